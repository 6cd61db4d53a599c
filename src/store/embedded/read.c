/* Reads of rows by key, and compare-and-set. */
#include "base/error.h"
#include "store/embedded/core/fence.h"
#include "store/embedded/maintenance/tasks.h"
#include "store/embedded/private.h"
#include "store/embedded/rows/slicer.h"
#include "store/embedded/statistics/hot-rows.h"

gboolean cln_embedded_read(ClnStore *base, const ClnRead *read, ClnSink *sink, GError **error)
{
    ClnEmbedded *store = cln_embedded_of(base);
    const ClnSchema *schema = read->schema;
    g_auto(ClnTxn) txn = cln_embedded_begin(store, read->mode);
    g_auto(ClnBuffer) id = {0};
    g_auto(ClnSlicer) slicer;
    cln_slicer_init(&slicer, &txn, read->slice, sink);
    const ClnFamily *family = read->slice->parent.family;
    /* Every write changes the store's version, so loading it is a cache miss. A read of one row
     * needs only that row's version. */
    guint64 version = read->n_keys > 1 ? cln_locks_version(store->locks) : 0;
    gboolean has_snapshot = FALSE, is_gone = FALSE;
    for (gsize i = 0; i < read->n_keys; i++) {
        ClnRow row = {family, cln_row_id_of_key(schema->partitioner, read->keys[i], &id)};
        guint lock = cln_lock_of(&row);
        txn.reader.version_check = read->n_keys > 1
                                       ? cln_locks_version_check(store->locks, lock, version)
                                       : cln_locks_version_check_from_now(store->locks, lock);
        if (!i) {
            /* A non-blocking read of one row needs no snapshot: if the row changes meanwhile, it
             * fails with CLN_ERROR_WOULD_BLOCK and is repeated. */
            has_snapshot = read->n_keys > 1 || read->mode == CLN_BLOCKING ||
                           !cln_version_is_unchanged(&txn.reader.version_check);
            if (has_snapshot)
                cln_db_reader_take_snapshot(&txn.reader);
            /* A CQL table may have cells of new columns, which an old schema cannot read. */
            if (cln_family_is_table(family) && !cln_fence_check_current(store, family, error))
                return FALSE;
            /* The records of a dropped or truncated family stay until compaction removes them, and
             * it removes some before others. So the read must treat that family as empty. */
            is_gone = cln_fence_is_dropped(store, family);
        }
        if (is_gone)
            cln_cursor_open_empty(&slicer.cursor);
        else
            cln_cursor_open(&slicer.cursor, row.id);
        if (!cln_slicer_run(&slicer, read->keys[i], !i))
            break;
    }
    cln_maintenance_report_runs(store->maintenance, &txn);
    if (!has_snapshot && !is_gone && !cln_fence_check_current(store, family, NULL))
        return cln_fail(error, CLN_ERROR_WOULD_BLOCK, "the family was changed during the read");
    for (gsize i = 0; !txn.error && i < read->n_keys; i++)
        cln_hot_rows_count(store->hot_rows, family, read->keys[i], FALSE);
    return cln_txn_check(&txn, error);
}

/* Compare and set */

typedef struct {
    ClnEmbedded *store;
    ClnCas *cas;
    ClnSink *sink;
    gboolean applied;
} CasAttempt;

static gboolean is_as_expected(ClnTxn *txn, const ClnCas *cas)
{
    const ClnParent *parent = &cas->target.parent;
    g_auto(ClnCursor) cursor = {txn, parent->family};
    g_auto(ClnBuffer) scratch = {0};
    cln_cursor_open(&cursor,
                    cln_row_id_of_key(cas->write.schema->partitioner, cas->target.key, &scratch));
    ClnCell cell;
    for (guint i = 0; i < cas->expected->len; i++) {
        const ClnColumn *expected = &g_array_index(cas->expected, ClnColumn, i);
        scratch.len = 0;
        cln_path_append(parent, expected->name, &scratch);
        if (!cln_cursor_find(&cursor, cln_buffer_bytes(&scratch), &cell) ||
            !cln_bytes_equal(cell.value, expected->value))
            return FALSE;
    }
    if (cas->expected->len)
        return TRUE;
    cursor.skips_values = TRUE;
    cln_cursor_seek(&cursor, CLN_UNBOUNDED, FALSE);
    return !cln_cursor_next(&cursor, &cell);
}

static void report_current(ClnTxn *txn, const ClnCas *cas, ClnSink *sink)
{
    g_auto(ClnSlice) slice = {0};
    cln_cas_init_slice(cas, &slice);
    g_auto(ClnBuffer) id = {0};
    g_auto(ClnSlicer) slicer;
    cln_slicer_init(&slicer, txn, &slice, sink);
    cln_cursor_open(&slicer.cursor,
                    cln_row_id_of_key(cas->write.schema->partitioner, cas->target.key, &id));
    cln_slicer_run(&slicer, cas->target.key, FALSE);
}

/* Runs while the row is locked, so no write can come between the comparison and the update. */
static gboolean compare(gpointer data, GError **error)
{
    CasAttempt *attempt = data;
    GArray *updates = attempt->cas->write.mutations;
    g_auto(ClnTxn) txn = cln_embedded_begin(attempt->store, CLN_BLOCKING);
    txn.reservation = attempt->cas->write.memory;
    txn.reader.version_check = cln_version_check_under_lock();
    attempt->applied = is_as_expected(&txn, attempt->cas);
    if (!attempt->applied) {
        report_current(&txn, attempt->cas, attempt->sink);
        g_array_set_size(updates, 0);
    }
    gint64 timestamp = cln_embedded_timestamp(&attempt->store->base);
    for (guint i = 0; i < updates->len; i++)
        g_array_index(updates, ClnMutation, i).put.timestamp = timestamp;
    cln_maintenance_report_runs(attempt->store->maintenance, &txn);
    cln_write_supersede(&attempt->cas->write, 0);
    return cln_txn_check(&txn, error);
}

gboolean cln_embedded_cas(ClnStore *base, ClnCas *cas, gboolean *applied, ClnSink *sink,
                          GError **error)
{
    CasAttempt attempt = {cln_embedded_of(base), cas, sink};
    gboolean done = cln_embedded_read_modify_write(base, &cas->write, &cas->target, 1, compare,
                                                   &attempt, error);
    *applied = attempt.applied;
    return done;
}
