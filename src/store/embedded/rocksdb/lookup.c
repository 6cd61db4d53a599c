/* Gets and seeks below the cache. Each combines what the memtables have with what RocksDB has.
 *
 * A flush copies a memtable only after every read section has it as the frozen one, and drops it
 * only after the copy. So within one section, the view and RocksDB together have every commit.
 * RocksDB may also have some of the frozen memtable's changes, which are then applied twice. */
#include "base/error.h"
#include "base/ordered.h"
#include "base/random.h"
#include "store/embedded/format/row-header.h"
#include "store/embedded/rocksdb/compaction.h"
#include "store/embedded/rocksdb/private.h"

enum {
    MEMORY_ONLY = 1, /* RocksDB's kBlockCacheTier */
    /* An iterator keeps RocksDB's old memtables and files, so a long read replaces it. */
    SEEKS_PER_ITERATOR = 4096,
    LOOKUPS_PER_BLOCK_KEPT = 16,
};

static guint64 sequence_of(const ClnDbReader *reader)
{
    return reader->snapshot ? reader->snapshot->sequence : G_MAXUINT64;
}

static rocksdb_readoptions_t *new_options(ClnDbReader *reader)
{
    const ClnDb *db = reader->db;
    rocksdb_readoptions_t *options = cln_db_read_options();
    if (reader->mode == CLN_NONBLOCKING &&
        (db->always_cache_only || cln_disk_monitor_is_busy(&db->disk))) {
        rocksdb_readoptions_set_read_tier(options, MEMORY_ONLY);
        reader->is_cache_only = TRUE;
    }
    return options;
}

/* Call this in the read section in which @options are used for @key.
 *
 * The record cache keeps what it needs more densely than the block cache could, so a lookup for it
 * has no use for keeping its data block. But RocksDB can keep the index's blocks only together with
 * that, so some of those lookups still keep both. */
static rocksdb_readoptions_t *prepare(const ClnDbReader *reader, rocksdb_readoptions_t *options,
                                      ClnBytes key)
{
    if (reader->snapshot)
        rocksdb_readoptions_set_snapshot(options, reader->snapshot->rocks);
    rocksdb_readoptions_set_fill_cache(options, !cln_db_reader_caches(reader, key) ||
                                                    cln_random() % LOOKUPS_PER_BLOCK_KEPT == 0);
    return options;
}

/* Gets */

static gboolean get_from_rocksdb(ClnDbReader *reader, ClnBytes key, ClnBytes operand,
                                 ClnBuffer *value, GError **error)
{
    ClnDb *db = reader->db;
    if (!reader->read)
        reader->read = new_options(reader);
    char *status = NULL;
    gint64 started = g_get_monotonic_time();
    rocksdb_pinnableslice_t *found =
        rocksdb_get_pinned_cf(db->rocks, prepare(reader, reader->read, key), db->cfs[key.data[0]],
                              CLN_ROCKSDB_KEY(key), &status);
    cln_disk_monitor_record(&db->disk, started);
    ClnBytes stored = CLN_ABSENT;
    if (found)
        stored.data = (const guint8 *)rocksdb_pinnableslice_value(found, &stored.len);
    gboolean is_read = cln_db_check(status, "read", error);
    /* Before RocksDB 9.1, a cache-only lookup in a file that is not open finds an empty value. */
    if (found && !stored.len && reader->is_cache_only)
        is_read = cln_fail(error, CLN_ERROR_WOULD_BLOCK, "a file may have to be opened");
    else if (is_read && operand.data)
        is_read = cln_row_header_apply(stored, operand, value, error);
    else if (found)
        cln_buffer_set(value, stored);
    gboolean exists = found || operand.data;
    rocksdb_pinnableslice_destroy(found);
    return is_read && exists;
}

gboolean cln_db_lookup_get(ClnDbReader *reader, ClnBytes key, ClnBuffer *value, GError **error)
{
    ClnDb *db = reader->db;
    if (key.data[0] >= db->n_cfs)
        return FALSE;
    g_auto(ClnBuffer) scratch = {0};
    g_autoptr(ClnRcuReader) section = cln_rcu_enter(&db->rcu);
    ClnChange change = cln_memtables_get(db->view, key, sequence_of(reader), &scratch);
    if (change.kind == CLN_CHANGE_PUT)
        cln_buffer_set(value, change.value);
    else if (change.kind != CLN_CHANGE_DELETE)
        return get_from_rocksdb(reader, key, change.value, value, error);
    return change.kind == CLN_CHANGE_PUT;
}

/* Seeks */

/* The last seek in one of the two sources. When their keys interleave, the source whose key is
 * further on is asked again and again, and this has the answer. */
typedef struct {
    gboolean is_valid;
    ClnSeek how;
    ClnBuffer from;
    ClnBuffer key; /* that it found, with the CF byte; empty for none */
} SeekResult;

typedef struct ClnDbIterator {
    ClnBuffer prefix;      /* with the CF byte */
    ClnBuffer upper_bound; /* the least key after those with the prefix; empty for a whole CF */
    guint seeks;
    guint64 view_number; /* of the view in which @rocks was made */

    rocksdb_iterator_t *rocks;
    rocksdb_readoptions_t *options;
    rocksdb_perfcontext_t *counters; /* RocksDB's, for this thread */
    SeekResult stored;

    SeekResult changed; /* in the memtables */
    ClnChangeKind kind;
    ClnBuffer value;

    ClnBuffer scratch, position;
} Iterator;

void cln_db_iterator_free(Iterator *iterator)
{
    g_clear_pointer(&iterator->rocks, rocksdb_iter_destroy);
    rocksdb_readoptions_destroy(iterator->options);
    rocksdb_perfcontext_destroy(iterator->counters);
    ClnBuffer *buffers[] = {&iterator->prefix,     &iterator->upper_bound,  &iterator->stored.from,
                            &iterator->stored.key, &iterator->changed.from, &iterator->changed.key,
                            &iterator->value,      &iterator->scratch,      &iterator->position};
    for (gsize i = 0; i < G_N_ELEMENTS(buffers); i++)
        cln_buffer_clear(buffers[i]);
    g_free(iterator);
}

static gboolean answers(const SeekResult *last, ClnSeek how, ClnBytes key)
{
    if (!last->is_valid || (how == CLN_BEFORE) != (last->how == CLN_BEFORE))
        return FALSE;
    int to_start = cln_seek_compare(how, key, cln_buffer_bytes(&last->from));
    int to_end = last->key.len ? cln_seek_compare(how, key, cln_buffer_bytes(&last->key)) : -1;
    return (to_start > 0 || (!to_start && (how == last->how || how == CLN_AFTER))) &&
           (to_end < 0 || (!to_end && how == CLN_AT_OR_AFTER));
}

static void record_start(SeekResult *result, ClnSeek how, ClnBytes key)
{
    result->is_valid = TRUE;
    result->how = how;
    cln_buffer_set(&result->from, key);
}

static void drop_rocksdb_iterator(Iterator *iterator)
{
    g_clear_pointer(&iterator->rocks, rocksdb_iter_destroy);
    iterator->stored.is_valid = iterator->changed.is_valid = FALSE;
    iterator->stored.key.len = 0;
}

/* Returns the CF's iterator, bounded to @prefix. Without bounds, RocksDB would step through all its
 * own tombstones beyond the prefix in search of a live key. */
static Iterator *iterator_within(ClnDbReader *reader, ClnBytes prefix)
{
    Iterator *iterator = reader->iterators[prefix.data[0]];
    if (!iterator) {
        iterator = reader->iterators[prefix.data[0]] = g_new0(Iterator, 1);
        iterator->options = new_options(reader);
        iterator->counters = rocksdb_perfcontext_create();
    } else if (++iterator->seeks % SEEKS_PER_ITERATOR &&
               cln_bytes_equal(prefix, cln_buffer_bytes(&iterator->prefix))) {
        return iterator;
    }
    drop_rocksdb_iterator(iterator);
    cln_buffer_set(&iterator->prefix, prefix);
    rocksdb_readoptions_set_iterate_lower_bound(iterator->options,
                                                CLN_ROCKSDB_KEY(iterator->prefix));
    if (prefix.len > 1) {
        cln_buffer_set(&iterator->upper_bound, prefix);
        cln_prefix_successor(&iterator->upper_bound);
        rocksdb_readoptions_set_iterate_upper_bound(iterator->options,
                                                    CLN_ROCKSDB_KEY(iterator->upper_bound));
    } else {
        iterator->upper_bound.len = 0;
        rocksdb_readoptions_set_iterate_upper_bound(iterator->options, NULL, 0);
    }
    return iterator;
}

/* Also makes RocksDB's iterator, for the same view. That then keeps what it sees, and so can take
 * as long as it needs outside the read section. */
static void seek_memtables(ClnDbReader *reader, Iterator *iterator, ClnSeek how, ClnBytes key)
{
    ClnDb *db = reader->db;
    g_autoptr(ClnRcuReader) section = cln_rcu_enter(&db->rcu);
    const ClnMemtableView *view = db->view;
    if (!iterator->rocks || iterator->view_number != view->number) {
        drop_rocksdb_iterator(iterator);
        iterator->rocks = rocksdb_create_iterator_cf(
            db->rocks, prepare(reader, iterator->options, key), db->cfs[key.data[0]]);
        iterator->view_number = view->number;
    }
    ClnChange change = cln_memtables_seek(view, how, key, cln_buffer_bytes(&iterator->prefix),
                                          sequence_of(reader), &iterator->scratch);
    record_start(&iterator->changed, how, key);
    cln_buffer_set(&iterator->changed.key, change.key);
    cln_buffer_set(&iterator->value, change.value);
    iterator->kind = change.kind;
}

/* Copies the current key of RocksDB's iterator, and returns whether that is @key. */
static gboolean update_position(Iterator *iterator, ClnBytes key)
{
    ClnBuffer *current = &iterator->stored.key;
    current->len = 0;
    if (!rocksdb_iter_valid(iterator->rocks))
        return FALSE;
    gsize len = 0;
    const char *data = rocksdb_iter_key(iterator->rocks, &len);
    cln_buffer_append_byte(current, key.data[0]);
    cln_buffer_append(current, cln_bytes(data, len));
    return cln_bytes_equal(cln_buffer_bytes(current), key);
}

static void move(Iterator *iterator, ClnSeek how, ClnBytes key)
{
    gboolean at_key = cln_bytes_equal(cln_buffer_bytes(&iterator->stored.key), key);
    if (!at_key) {
        (how == CLN_BEFORE ? rocksdb_iter_seek_for_prev : rocksdb_iter_seek)(iterator->rocks,
                                                                             CLN_ROCKSDB_KEY(key));
        at_key = update_position(iterator, key);
    }
    if (at_key && how != CLN_AT_OR_AFTER) {
        (how == CLN_BEFORE ? rocksdb_iter_prev : rocksdb_iter_next)(iterator->rocks);
        update_position(iterator, key);
    }
}

static gboolean seek_rocksdb(ClnDb *db, Iterator *iterator, ClnSeek how, ClnBytes key,
                             GError **error)
{
    gint64 started = g_get_monotonic_time();
    record_start(&iterator->stored, how, key);
    move(iterator, how, key);
    cln_disk_monitor_record(&db->disk, started);
    char *status = NULL;
    if (!iterator->stored.key.len)
        rocksdb_iter_get_error(iterator->rocks, &status);
    return iterator->stored.is_valid = cln_db_check(status, "read", error);
}

static ClnRecord stored_record(const Iterator *iterator)
{
    ClnRecord record = {0};
    if (iterator->stored.key.len) {
        record.key = cln_buffer_bytes(&iterator->stored.key);
        record.value.data = (const guint8 *)rocksdb_iter_value(iterator->rocks, &record.value.len);
    }
    return record;
}

/* Adds to *@deletes the memtables' deletes that it steps over. */
static gboolean seek_both(ClnDbReader *reader, Iterator *iterator, ClnSeek how, ClnBytes key,
                          ClnRecord *found, guint64 *deletes, GError **error)
{
    for (;; how = cln_seek_onward(how), ++*deletes) {
        if (!answers(&iterator->changed, how, key))
            seek_memtables(reader, iterator, how, key);
        if (!answers(&iterator->stored, how, key) &&
            !seek_rocksdb(reader->db, iterator, how, key, error))
            return FALSE;
        ClnRecord stored = stored_record(iterator);
        ClnRecord changed = {cln_buffer_bytes(&iterator->changed.key),
                             cln_buffer_bytes(&iterator->value)};
        int order = !changed.key.len  ? 1
                    : stored.key.data ? cln_seek_compare(how, changed.key, stored.key)
                                      : -1;
        if (order > 0 || iterator->kind == CLN_CHANGE_PUT) {
            *found = order > 0 ? stored : changed;
            return TRUE;
        }
        if (iterator->kind == CLN_CHANGE_MERGE) {
            gboolean is_merged = cln_row_header_apply(order ? CLN_ABSENT : stored.value,
                                                      changed.value, &iterator->scratch, error);
            *found = (ClnRecord){changed.key, cln_buffer_bytes(&iterator->scratch)};
            return is_merged;
        }
        cln_buffer_set(&iterator->position, changed.key);
        key = cln_buffer_bytes(&iterator->position);
    }
}

static guint64 deletes_skipped(const Iterator *iterator)
{
    return rocksdb_perfcontext_metric(iterator->counters, rocksdb_internal_delete_skipped_count);
}

/* The keys that a seek from @key has passed on its way to @found, which may be absent. */
static ClnInterval keys_passed(const Iterator *iterator, ClnSeek how, ClnBytes key, ClnBytes found)
{
    const ClnBuffer *bound = how == CLN_BEFORE ? &iterator->prefix : &iterator->upper_bound;
    ClnBytes reached = found.data ? found : cln_buffer_bytes(bound);
    return how == CLN_BEFORE ? (ClnInterval){reached, key}
                             : (ClnInterval){key, reached.len ? reached : CLN_ABSENT};
}

gboolean cln_db_lookup_seek(ClnDbReader *reader, ClnSeek how, ClnBytes key, gsize prefix_len,
                            ClnRecord *found, GError **error)
{
    *found = (ClnRecord){0};
    if (key.data[0] >= reader->db->n_cfs)
        return TRUE;
    Iterator *iterator = iterator_within(reader, cln_bytes(key.data, prefix_len));
    guint64 before = deletes_skipped(iterator), in_memtables = 0;
    if (!seek_both(reader, iterator, how, key, found, &in_memtables, error))
        return FALSE;
    cln_db_note_skips(reader->db, keys_passed(iterator, how, key, found->key),
                      deletes_skipped(iterator) - before + in_memtables);
    return TRUE;
}
