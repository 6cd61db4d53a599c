/* A run's key has any path inside the run, and its value has both ends. So a run grows in either
 * direction under the same key, and leaves no deleted keys for later seeks to step over. */
#include "store/embedded/rows/expired-runs.h"

#include "base/packed.h"

enum {
    /* A run is kept this long beyond the grace period, by when compaction has removed its pages. */
    EXTRA_SECONDS = 24 * 60 * 60,
    MAX_REPORTS = 256, /* from one transaction */
};

void cln_expired_run_clear(ClnExpiredRun *run)
{
    cln_buffer_clear(&run->key);
    cln_buffer_clear(&run->value);
}

static ClnBytes key_of(ClnBuffer *key, const ClnRowHeader *header, ClnBytes path)
{
    cln_key_of_meta(key, CLN_META_EXPIRED_RUN);
    cln_buffer_append_be(key, header->page_group, 8);
    cln_buffer_append(key, path);
    return cln_buffer_bytes(key);
}

gint64 cln_expired_run_ends_at(ClnBytes value)
{
    return (gint64)cln_unpack_varint(&(ClnUnpacker){value});
}

static void put(ClnTxn *txn, const ClnFamily *family, ClnBytes key, ClnInterval paths)
{
    g_auto(ClnBuffer) value = {0};
    cln_pack_varint(&value, (guint64)(txn->now + family->gc_grace + EXTRA_SECONDS));
    cln_pack_string(&value, paths.from);
    cln_buffer_append(&value, paths.to);
    cln_txn_put(txn, key, cln_buffer_bytes(&value));
}

static gboolean seek(ClnTxn *txn, ClnSeek how, ClnBytes key, gsize prefix_len, ClnExpiredRun *run)
{
    ClnRecord found;
    if (!cln_txn_seek(txn, how, key, prefix_len, &found))
        return FALSE;
    cln_buffer_set(&run->key, found.key);
    cln_buffer_set(&run->value, found.value);
    ClnUnpacker in = {cln_buffer_bytes(&run->value)};
    cln_unpack_varint(&in);
    run->paths.from = cln_unpack_string(&in);
    run->paths.to = in.rest;
    return TRUE;
}

gboolean cln_expired_run_find(ClnTxn *txn, const ClnRowHeader *header, ClnBytes path,
                              ClnExpiredRun *run)
{
    if (!header->has_expired_runs)
        return FALSE;
    g_auto(ClnBuffer) buffer = {0};
    ClnBytes key = key_of(&buffer, header, path);
    gsize prefix_len = key.len - path.len;
    /* @path may be in @run, which a seek overwrites. */
    path = cln_bytes_after(key, prefix_len);
    return (seek(txn, CLN_BEFORE, key, prefix_len, run) && cln_precedes(path, run->paths.to)) ||
           seek(txn, CLN_AT_OR_AFTER, key, prefix_len, run);
}

/* Finds the first run that overlaps @paths. */
static gboolean find_overlap(ClnTxn *txn, const ClnRowHeader *header, ClnInterval paths,
                             ClnExpiredRun *run)
{
    return cln_expired_run_find(txn, header, paths.from, run) &&
           cln_precedes(run->paths.from, paths.to);
}

void cln_expired_runs_add(ClnTxn *txn, const ClnFamily *family, ClnRowHeader *header,
                          ClnInterval paths)
{
    g_auto(ClnExpiredRun) old = {0};
    g_auto(ClnBuffer) key = {0};
    key_of(&key, header, paths.from);
    while (find_overlap(txn, header, paths, &old)) {
        if (cln_precedes(old.paths.from, paths.from))
            paths.from = cln_txn_copy(txn, old.paths.from);
        if (cln_precedes(paths.to, old.paths.to))
            paths.to = cln_txn_copy(txn, old.paths.to);
        cln_buffer_set(&key, cln_buffer_bytes(&old.key));
        cln_txn_delete(txn, cln_buffer_bytes(&key));
    }
    put(txn, family, cln_buffer_bytes(&key), paths);
    header->has_expired_runs = TRUE;
}

gboolean cln_expired_runs_cut(ClnTxn *txn, const ClnFamily *family, const ClnRowHeader *header,
                              const ClnCellArray *cells, guint from, guint to)
{
    if (G_LIKELY(!header->has_expired_runs))
        return FALSE;
    while (from < to && !cln_raw_cell_is_live(&cells->raw[from], txn->now))
        from++;
    while (from < to && !cln_raw_cell_is_live(&cells->raw[to - 1], txn->now))
        to--;
    if (from == to)
        return FALSE;

    g_auto(ClnExpiredRun) old = {0};
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) end = {0};
    ClnInterval live = {cells->raw[from].path, cln_successor(&end, cells->raw[to - 1].path)};
    gboolean was_cut = FALSE;
    for (; find_overlap(txn, header, live, &old); was_cut = TRUE) {
        cln_txn_delete(txn, cln_buffer_bytes(&old.key));
        const ClnInterval rest[] = {{old.paths.from, live.from}, {live.to, old.paths.to}};
        for (gsize i = 0; i < G_N_ELEMENTS(rest); i++) {
            if (cln_precedes(rest[i].from, rest[i].to))
                put(txn, family, key_of(&key, header, rest[i].from), rest[i]);
        }
    }
    return was_cut;
}

void cln_expired_runs_report(ClnTxn *txn, const ClnRow *row, ClnBytes path)
{
    if (!txn->expired_runs)
        txn->expired_runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    if (txn->expired_runs->len == MAX_REPORTS)
        return;
    ClnBuffer report = {0};
    cln_buffer_append_be(&report, row->family->id, CLN_ID_SIZE);
    cln_buffer_append(&report, row->id);
    cln_buffer_append(&report, path);
    g_ptr_array_add(txn->expired_runs, g_bytes_new_take(report.data, report.len));
}
