/* Range scans: rows in token order, found by iterating over row headers or over index entries. */
#include "base/ordered.h"
#include "store/embedded/core/fence.h"
#include "store/embedded/maintenance/tasks.h"
#include "store/embedded/private.h"
#include "store/embedded/rocksdb/compaction.h"
#include "store/embedded/rows/index.h"
#include "store/embedded/rows/table-lookup.h"

enum {
    /* A scan takes this many times as long for a dead record as RocksDB does for a deleted one. */
    SKIPS_PER_EXPIRED_RECORD = 4,
};

typedef struct {
    ClnEmbedded *store;
    const ClnScan *scan;
    const ClnFamily *family;
    ClnTxn txn;
    ClnSlicer slicer;
    GArray *sources; /* of ClnScanSource: the family's row headers, or each usable index */
    ClnBuffer id;    /* the id of the current row */
    ClnBuffer key, scratch;
    gint32 left;
} RangeScanner;

static void scanner_clear(RangeScanner *scanner)
{
    cln_slicer_clear(&scanner->slicer);
    g_clear_pointer(&scanner->sources, g_array_unref);
    cln_buffer_clear(&scanner->id);
    cln_buffer_clear(&scanner->key);
    cln_buffer_clear(&scanner->scratch);
    cln_txn_end(&scanner->txn);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RangeScanner, scanner_clear)

/* Sources of rows */

static ClnScanSource *source_at(const RangeScanner *scanner, guint index)
{
    return &g_array_index(scanner->sources, ClnScanSource, index);
}

static void add_source(RangeScanner *scanner, const ClnColumnDef *column)
{
    ClnScanSource source = {cln_txn_copy(&scanner->txn, cln_buffer_bytes(&scanner->key)), column};
    g_array_append_val(scanner->sources, source);
}

/* An index that is still being built is not used, so results are complete even during the build. */
static gboolean is_usable(RangeScanner *scanner, const ClnFilter *filter)
{
    if (!cln_filter_is_indexed(filter))
        return FALSE;
    ClnBytes still_building =
        cln_key_of_task(&scanner->key, CLN_META_INDEX_BUILD, filter->column->index_id);
    return !cln_txn_get(&scanner->txn, still_building, &scanner->scratch);
}

static void choose_sources(RangeScanner *scanner)
{
    const GArray *filters = scanner->scan->filters;
    scanner->sources = g_array_new(FALSE, FALSE, sizeof(ClnScanSource));
    for (guint i = 0; i < filters->len; i++) {
        const ClnFilter *filter = &g_array_index(filters, ClnFilter, i);
        if (is_usable(scanner, filter)) {
            cln_index_key_start(&scanner->key, scanner->family, filter);
            add_source(scanner, filter->column);
        }
    }
    if (!scanner->sources->len) {
        cln_key_start(&scanner->key, CLN_CF_HEADERS, scanner->family->id);
        add_source(scanner, NULL);
    }
}

/* Seeks to the current row in one source. */
static gboolean seek_source(RangeScanner *scanner, ClnBytes prefix, ClnSeek how, ClnRecord *found)
{
    cln_buffer_set(&scanner->key, prefix);
    cln_buffer_append(&scanner->key, cln_buffer_bytes(&scanner->id));
    return cln_txn_seek(&scanner->txn, how, cln_buffer_bytes(&scanner->key), prefix.len, found);
}

static gboolean has_expired(RangeScanner *scanner, ClnRecord entry)
{
    gboolean is_expired = cln_index_entry_expires(entry.value) <= scanner->txn.now;
    source_at(scanner, 0)->expired += is_expired;
    return is_expired;
}

/* Reports what has expired in each source, so that a compaction spares later scans from it. */
static void note_expired(RangeScanner *scanner)
{
    for (guint i = 0; i < scanner->sources->len; i++) {
        const ClnScanSource *source = source_at(scanner, i);
        cln_buffer_set(&scanner->key, source->prefix);
        cln_prefix_successor(&scanner->key);
        cln_db_note_skips(scanner->store->db,
                          (ClnInterval){source->prefix, cln_buffer_bytes(&scanner->key)},
                          source->expired * SKIPS_PER_EXPIRED_RECORD);
    }
}

/* Advances @id to the next row before @end that all sources have. This is a leapfrog join: each
 * source seeks to where the previous one stopped, so the smallest decides the cost. */
static gboolean next_candidate(RangeScanner *scanner, ClnSeek how, ClnBytes end, ClnRecord *found)
{
    const GArray *sources = scanner->sources;
    for (guint agreed = 0, turn = 0;; turn++, how = CLN_AT_OR_AFTER) {
        ClnBytes prefix = source_at(scanner, turn % sources->len)->prefix;
        if (!seek_source(scanner, prefix, how, found))
            return FALSE;
        ClnBytes id = cln_bytes_after(found->key, prefix.len);
        if (!cln_precedes(id, end))
            return FALSE;
        agreed = cln_bytes_equal(id, cln_buffer_bytes(&scanner->id)) ? agreed + 1 : 1;
        cln_buffer_set(&scanner->id, id);
        if (agreed == sources->len)
            return TRUE;
    }
}

/* Rows */

static gboolean passes(RangeScanner *scanner, const ClnFilter *filter)
{
    ClnCell cell;
    scanner->scratch.len = 0;
    cln_path_append(&scanner->scan->slice.parent, filter->name, &scanner->scratch);
    return cln_cursor_find(&scanner->slicer.cursor, cln_buffer_bytes(&scanner->scratch), &cell) &&
           cln_cursor_load_value(&scanner->slicer.cursor, &cell) &&
           cln_filter_accepts(filter, cell.value);
}

static gboolean is_wanted(RangeScanner *scanner)
{
    const ClnScan *scan = scanner->scan;
    ClnCursor *cursor = &scanner->slicer.cursor;
    if (cln_cursor_row_is_purgeable(cursor)) {
        source_at(scanner, 0)->expired++;
        return FALSE;
    }
    for (guint i = 0; i < scan->filters->len && !cln_family_is_table(cursor->family); i++) {
        if (!passes(scanner, &g_array_index(scan->filters, ClnFilter, i)))
            return FALSE;
    }
    if (!scan->only_live)
        return TRUE;
    cln_cursor_seek(cursor, CLN_UNBOUNDED, FALSE);
    return cln_cursor_next(cursor, &(ClnCell){0});
}

/* The result lasts until the scratch buffer is used again. */
static ClnBytes key_of(RangeScanner *scanner, ClnBytes id)
{
    return cln_row_id_to_key(scanner->scan->schema->partitioner, id, &scanner->scratch);
}

static void deliver(RangeScanner *scanner, ClnBytes id)
{
    ClnBytes key = key_of(scanner, id);
    gboolean is_start = cln_bytes_equal(key, scanner->scan->start.key);
    scanner->left = cln_slicer_run(&scanner->slicer, key, is_start) ? scanner->left - 1 : 0;
}

static void scan_interval(RangeScanner *scanner, ClnInterval ids)
{
    if (source_at(scanner, 0)->column && cln_family_is_table(scanner->family)) {
        if (scanner->left &&
            !cln_table_lookup(scanner->scan, scanner->sources, ids, &scanner->slicer))
            scanner->left = 0;
        return;
    }
    ClnRecord found;
    cln_buffer_set(&scanner->id, ids.from);
    for (ClnSeek how = CLN_AT_OR_AFTER;
         scanner->left && next_candidate(scanner, how, ids.to, &found); how = CLN_AFTER) {
        ClnBytes id = cln_buffer_bytes(&scanner->id);
        if (found.key.data[0] == CLN_CF_HEADERS)
            cln_cursor_open_found(&scanner->slicer.cursor, found);
        else if (!has_expired(scanner, found))
            cln_cursor_open(&scanner->slicer.cursor, id);
        else
            continue;
        if (is_wanted(scanner))
            deliver(scanner, id);
    }
}

/* Bounds */

/* The first row id at @bound or, with @past, the first after the rows there. */
static ClnBytes id_at(RangeScanner *scanner, const ClnRowBound *bound, gboolean past)
{
    const ClnPartitioner *partitioner = scanner->scan->schema->partitioner;
    ClnBuffer *id = &scanner->scratch;
    if (!bound->key.len && !bound->token.len)
        return CLN_EMPTY;
    /* A leading 00 absorbs the carry if the token is all FF bytes. The result is then empty. */
    id->len = 0;
    cln_buffer_append_byte(id, 0);
    if (bound->key.len)
        cln_row_id_append(partitioner, bound->key, id);
    else
        cln_row_id_append_token(partitioner, cln_buffer_bytes(&bound->token), id);
    if (past)
        cln_prefix_successor(id);
    return cln_arena_copy(&scanner->txn.arena, cln_bytes_after(cln_buffer_bytes(id), 1));
}

static void scan_ring(RangeScanner *scanner)
{
    const ClnScan *scan = scanner->scan;
    ClnBytes from =
        id_at(scanner, &scan->start, !scan->start.key.data && !scan->start.inverts_inclusion);
    ClnBytes to = id_at(scanner, &scan->end, !scan->end.inverts_inclusion);
    if (scan->never_wraps) {
        if (from.len || !scan->start.token.len)
            scan_interval(scanner, (ClnInterval){from, to.len ? to : CLN_ABSENT});
    } else if (cln_precedes(from, to)) {
        scan_interval(scanner, (ClnInterval){from, to});
    } else {
        scan_interval(scanner, (ClnInterval){from, CLN_ABSENT});
        scan_interval(scanner, (ClnInterval){CLN_EMPTY, to});
    }
}

gboolean cln_embedded_scan(ClnStore *base, const ClnScan *scan, ClnSink *sink, GError **error)
{
    ClnEmbedded *store = cln_embedded_of(base);
    g_auto(RangeScanner) scanner = {store, scan, scan->slice.parent.family, .left = scan->count};
    scanner.txn = cln_embedded_begin(store, CLN_BLOCKING);
    /* The snapshot must match the family, or a dropped index would look like an empty one. */
    cln_db_reader_take_snapshot(&scanner.txn.reader);
    if (!cln_fence_check_current(store, scanner.family, error))
        return FALSE;
    cln_slicer_init(&scanner.slicer, &scanner.txn, &scan->slice, sink);
    choose_sources(&scanner);
    scan_ring(&scanner);
    note_expired(&scanner);
    cln_maintenance_report_runs(store->maintenance, &scanner.txn);
    return cln_txn_check(&scanner.txn, error);
}
