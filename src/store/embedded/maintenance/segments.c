#include "store/embedded/maintenance/segments.h"

#include "store/embedded/rocksdb/compaction.h"
#include "store/embedded/rows/garbage.h"
#include "store/embedded/rows/large-values.h"

enum {
    /* A quiet segment is compacted once an eighth of it is garbage. One that is still getting
     * garbage, such as the file that a time series is expiring in, may soon hold nothing else. It
     * waits until a third of it, and of its whole CF, is garbage. */
    QUIET_SHARE = 8,
    BUSY_SHARE = 3,
    MIN_GARBAGE_BYTES = 256 * 1024, /* in a CF */
    MEMORY_PER_COMMIT = 1 << 20,

    /* Keys that are written in order stay in files of the size of a memtable. */
    MAX_FILES_UNMERGED = 2048,
    MIN_FILES_PER_MERGE = 16,
    BYTES_PER_MERGE = 64 << 20,
};

typedef struct {
    ClnBytes start;
    guint64 bytes; /* of garbage */
    gint64 due;    /* of the latest */
    ClnBuffer first_key, last_key;
    ClnBuffer record_key; /* of the one garbage record that has all this */
} Segment;

typedef struct {
    ClnTxn txn;
    gboolean compacts_all;
    GStringChunk *arena;
    GArray *segments[CLN_CF_COUNT]; /* of Segment, in key order; NULL until they are needed */
} CompactionPlan;

static void segment_clear(gpointer data)
{
    Segment *segment = data;
    cln_buffer_clear(&segment->first_key);
    cln_buffer_clear(&segment->last_key);
    cln_buffer_clear(&segment->record_key);
}

static void plan_clear(CompactionPlan *plan)
{
    for (ClnCf cf = 0; cf < CLN_CF_COUNT; cf++)
        g_clear_pointer(&plan->segments[cf], g_array_unref);
    g_string_chunk_free(plan->arena);
    cln_txn_end(&plan->txn);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CompactionPlan, plan_clear)

/* Adding up */

/* The files of CLN_CF_VALUES hold only keys, and are cheap to compact all at once. */
static gboolean is_one_segment(const CompactionPlan *plan, ClnCf cf)
{
    return plan->compacts_all || cf == CLN_CF_VALUES;
}

static GArray *segments_of(CompactionPlan *plan, ClnCf cf)
{
    if (plan->segments[cf])
        return plan->segments[cf];
    GArray *segments = plan->segments[cf] = g_array_new(FALSE, FALSE, sizeof(Segment));
    g_array_set_clear_func(segments, segment_clear);
    g_auto(ClnBuffer) start = {0};
    g_array_append_vals(segments,
                        &(Segment){cln_bytes_copy(plan->arena, cln_key_of_cf(&start, cf))}, 1);
    if (is_one_segment(plan, cf))
        return segments;
    g_autoptr(GArray) files = cln_db_last_level(plan->txn.reader.db, cf, plan->arena);
    for (guint i = 1; i < files->len; i++)
        g_array_append_vals(segments, &(Segment){g_array_index(files, ClnDataFile, i).first_key},
                            1);
    return segments;
}

static Segment *segment_of(CompactionPlan *plan, ClnBytes key)
{
    GArray *segments = segments_of(plan, key.data[0]);
    guint low = 0;
    for (guint high = segments->len; high - low > 1;) {
        guint middle = low + (high - low) / 2;
        *(cln_precedes(key, g_array_index(segments, Segment, middle).start) ? &high : &low) =
            middle;
    }
    return &g_array_index(segments, Segment, low);
}

/* Also replaces the segment's records with their sum, so that the next pass has less to read. */
static void add_garbage(CompactionPlan *plan, ClnBytes record_key, const ClnGarbage *garbage)
{
    Segment *segment = segment_of(plan, garbage->first_key);
    gboolean is_first = !segment->record_key.len;
    if (is_first || cln_precedes(garbage->first_key, cln_buffer_bytes(&segment->first_key)))
        cln_buffer_set(&segment->first_key, garbage->first_key);
    if (cln_precedes(cln_buffer_bytes(&segment->last_key), garbage->last_key))
        cln_buffer_set(&segment->last_key, garbage->last_key);
    segment->bytes += garbage->bytes;
    segment->due = garbage->due;
    if (is_first) {
        cln_buffer_set(&segment->record_key, record_key);
        return;
    }
    cln_txn_delete(&plan->txn, cln_buffer_bytes(&segment->record_key));
    cln_buffer_set(&segment->record_key, record_key);
    cln_garbage_put_at(&plan->txn, record_key,
                       &(ClnGarbage){segment->due, segment->bytes,
                                     cln_buffer_bytes(&segment->first_key),
                                     cln_buffer_bytes(&segment->last_key)});
}

static gboolean add_up(CompactionPlan *plan, GError **error)
{
    g_auto(ClnTxn) list = cln_txn_begin(plan->txn.reader.db, plan->txn.now, CLN_BLOCKING);
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) end = {0};
    gsize prefix_len = cln_key_of_meta(&key, CLN_META_GARBAGE).len;
    cln_garbage_key_start(&end, list.now + 1);
    for (ClnRecord found; cln_txn_next(&list, &key, prefix_len, &found) &&
                          cln_precedes(found.key, cln_buffer_bytes(&end));) {
        ClnGarbage garbage;
        if (cln_garbage_decode(found, &garbage))
            add_garbage(plan, found.key, &garbage);
        if (plan->txn.memory > MEMORY_PER_COMMIT && !cln_txn_commit_and_continue(&plan->txn, error))
            return FALSE;
    }
    return cln_txn_check(&list, error) && cln_txn_commit_and_continue(&plan->txn, error);
}

/* Choosing */

static gboolean is_worth_compacting(const CompactionPlan *plan, const GArray *segments, guint index,
                                    gboolean accepts_busy)
{
    const Segment *segment = &g_array_index(segments, Segment, index);
    gboolean is_quiet = segment->due + CLN_SEGMENT_QUIET_SECONDS <= plan->txn.now;
    if (!segment->bytes || !(is_quiet || accepts_busy))
        return FALSE;
    ClnInterval keys = {segment->start, index + 1 < segments->len ? segment[1].start : CLN_ABSENT};
    if (!cln_precedes(cln_buffer_bytes(&segment->last_key), keys.to))
        keys.to = cln_buffer_bytes(&segment->last_key);
    return segment->bytes * (is_quiet ? QUIET_SHARE : BUSY_SHARE) >=
           cln_db_size_of(plan->txn.reader.db, keys);
}

/* Compacts the segments from @first up to @end, and deletes their garbage records. */
static gboolean compact(CompactionPlan *plan, const Segment *first, const Segment *end,
                        GError **error)
{
    ClnCf cf = first->start.data[0];
    ClnBytes last = CLN_EMPTY;
    for (const Segment *segment = first; segment < end; segment++) {
        if (cln_precedes(last, cln_buffer_bytes(&segment->last_key)))
            last = cln_buffer_bytes(&segment->last_key);
        if (segment->record_key.len)
            cln_txn_delete(&plan->txn, cln_buffer_bytes(&segment->record_key));
    }
    ClnDb *db = plan->txn.reader.db;
    ClnInterval keys = {first->start, is_one_segment(plan, cf) ? CLN_ABSENT : last};
    /* RocksDB does not show the compaction filter a row header that it has just merged with its
     * operands, so it takes a second compaction to drop the expired cells of those. */
    gboolean repeats = cf == CLN_CF_HEADERS;
    return (cf != CLN_CF_VALUES || cln_large_values_delete_expired(db, plan->txn.now, error)) &&
           cln_db_compact(db, keys, error) && (!repeats || cln_db_compact(db, keys, error)) &&
           cln_txn_commit_and_continue(&plan->txn, error);
}

static gboolean compact_chosen(CompactionPlan *plan, const GArray *segments, GError **error)
{
    ClnDb *db = plan->txn.reader.db;
    const Segment *all = &g_array_index(segments, Segment, 0);
    guint64 total = 0;
    for (guint i = 0; i < segments->len; i++)
        total += all[i].bytes;
    if (total < MIN_GARBAGE_BYTES)
        return TRUE;
    /* A compaction flushes the memtable early, which a busy CF must not have to do often. */
    gboolean accepts_busy = total >= cln_db_write_buffer_size(db) &&
                            total * BUSY_SHARE >= cln_db_size_of(db, (ClnInterval){all->start});
    for (guint first = 0, end = 0; first < segments->len; first = ++end) {
        while (end < segments->len && is_worth_compacting(plan, segments, end, accepts_busy))
            end++;
        if (end > first && !compact(plan, all + first, all + end, error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_segments_compact(ClnEmbedded *store, gboolean compacts_all, GError **error)
{
    g_auto(CompactionPlan) plan = {cln_embedded_begin(store, CLN_BLOCKING), compacts_all,
                                   g_string_chunk_new(4096)};
    if (!add_up(&plan, error))
        return FALSE;
    /* CLN_CF_META comes last, since it has the records that the others delete. */
    for (ClnCf cf = CLN_CF_COUNT; cf--;) {
        if (compacts_all) {
            const Segment *whole = &g_array_index(segments_of(&plan, cf), Segment, 0);
            if (!compact(&plan, whole, whole + 1, error))
                return FALSE;
        } else if (plan.segments[cf] && !compact_chosen(&plan, plan.segments[cf], error)) {
            return FALSE;
        }
    }
    return TRUE;
}

/* Small files */

/* Returns the keys of the first long series of @files that would fit in one, or an absent @from. */
static ClnInterval find_small_series(const GArray *files)
{
    const ClnDataFile *all = (const ClnDataFile *)(void *)files->data;
    for (guint first = 0; first < files->len; first++) {
        guint end = first;
        for (guint64 size = 0; end < files->len && (size += all[end].size) <= BYTES_PER_MERGE;)
            end++;
        if (end - first >= MIN_FILES_PER_MERGE)
            return (ClnInterval){all[first].first_key, all[end - 1].first_key};
    }
    return (ClnInterval){0};
}

gboolean cln_segments_merge_small(ClnDb *db, gboolean *merged, GError **error)
{
    *merged = FALSE;
    for (ClnCf cf = 0; cf < CLN_CF_COUNT; cf++) {
        g_autoptr(GStringChunk) arena = g_string_chunk_new(4096);
        g_autoptr(GArray) files = cln_db_last_level(db, cf, arena);
        ClnInterval keys = find_small_series(files);
        *merged = files->len > MAX_FILES_UNMERGED && keys.from.data;
        if (*merged)
            return cln_db_compact(db, keys, error);
    }
    return TRUE;
}
