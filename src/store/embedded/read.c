/* Reads of rows by their keys, and compare-and-set, which is one of those before a write. */
#include "store/embedded/slicer.h"
#include "store/embedded/store-private.h"

static void open_row(ClnCursor *cursor, const ClnSchema *schema, ClnBytes key, ClnBuffer *id)
{
    id->len = 0;
    cln_row_id_append(schema->partitioner, key, id);
    cln_cursor_open(cursor, cln_buffer_bytes(id));
}

static void slice_rows(ClnTxn *txn, const ClnSchema *schema, const ClnSlice *slice,
                       const ClnBytes *keys, gsize n_keys, ClnSink *sink)
{
    g_auto(ClnCursor) cursor = {0};
    g_auto(ClnSlicer) slicer = {0};
    g_auto(ClnBuffer) id = {0};
    cln_cursor_init(&cursor, txn, slice->parent.family);
    cln_slicer_init(&slicer, &cursor, slice, sink);
    for (gsize i = 0; i < n_keys; i++) {
        open_row(&cursor, schema, keys[i], &id);
        if (!cln_slicer_run(&slicer, keys[i]))
            break;
    }
}

gboolean cln_store_read(ClnStore *store, const ClnSchema *schema, const ClnSlice *slice,
                        const ClnBytes *keys, gsize n_keys, ClnPace pace, ClnSink *sink,
                        GError **error)
{
    g_auto(ClnTxn) txn = {0};
    cln_store_begin(store, &txn, pace);
    cln_txn_freeze(&txn);
    slice_rows(&txn, schema, slice, keys, n_keys, sink);
    return cln_txn_check(&txn, error);
}

/* Compare and set */

typedef struct {
    ClnStore *store;
    ClnCas *cas;
    ClnSink *sink;
    gboolean applied;
} Attempt;

static gboolean is_as_expected(ClnTxn *txn, const ClnCas *cas)
{
    const ClnParent *parent = &cas->target.parent;
    g_auto(ClnCursor) cursor = {0};
    g_auto(ClnBuffer) scratch = {0};
    cln_cursor_init(&cursor, txn, parent->family);
    open_row(&cursor, cas->write.schema, cas->target.key, &scratch);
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
    cln_cursor_seek(&cursor, CLN_WHOLE_SPAN, FALSE);
    return !cln_cursor_next(&cursor, &cell);
}

/* Where nothing was expected, the row's first column is the evidence. */
static void report_current(ClnTxn *txn, const ClnCas *cas, ClnSink *sink)
{
    g_auto(ClnSlice) slice = {0};
    cln_slice_init(&slice, cas->target.parent, NULL);
    for (guint i = 0; i < cas->expected->len; i++)
        cln_slice_add_name(&slice, g_array_index(cas->expected, ClnColumn, i).name, NULL);
    if (!cas->expected->len) {
        cln_slice_add_all(&slice);
        slice.count = 1;
    }
    slice_rows(txn, cas->write.schema, &slice, &cas->target.key, 1, sink);
}

/* Each is above the last, so that of two updates in one microsecond the later wins. */
static gint64 next_timestamp(ClnStore *store)
{
    gint64 now = store->clock(), last = atomic_load(&store->last_timestamp);
    while (!atomic_compare_exchange_weak(&store->last_timestamp, &last, MAX(now, last + 1)))
        continue;
    return MAX(now, last + 1);
}

static gboolean compare(ClnTxn *txn, gpointer data)
{
    Attempt *attempt = data;
    attempt->applied = is_as_expected(txn, attempt->cas);
    if (!attempt->applied)
        report_current(txn, attempt->cas, attempt->sink);
    GArray *updates = attempt->cas->write.mutations;
    gint64 timestamp = next_timestamp(attempt->store);
    for (guint i = 0; i < updates->len; i++)
        g_array_index(updates, ClnMutation, i).put.timestamp = timestamp;
    return attempt->applied;
}

gboolean cln_store_cas(ClnStore *store, ClnCas *cas, gboolean *applied, ClnSink *sink,
                       GError **error)
{
    Attempt attempt = {store, cas, sink};
    cln_store_write_if(store, &cas->write, &cas->target, compare, &attempt);
    *applied = attempt.applied;
    if (!cas->write.error)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&cas->write.error));
    return FALSE;
}
