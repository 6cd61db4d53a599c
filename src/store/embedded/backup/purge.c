#include "store/embedded/backup/purge.h"

#include "store/embedded/catalog/json.h"
#include "store/embedded/rows/expired-runs.h"
#include "store/embedded/rows/tombstones.h"

enum {
    META_SIZE = 2, /* a family's key starts with its CF and its kind */
    MEMORY_PER_COMMIT = 1 << 20,
};

struct ClnPurge {
    ClnDb *db;
    /* Maps a family's id to the latest Unix second whose deletes and expiries have ever been past
     * their grace period. That period can grow, so the current one does not tell. */
    GHashTable *gc_before;
};

ClnPurge *cln_purge_new(ClnDb *db)
{
    return g_memdup2(&(ClnPurge){db, g_hash_table_new_full(NULL, NULL, NULL, g_free)},
                     sizeof(ClnPurge));
}

void cln_purge_free(ClnPurge *purge)
{
    g_hash_table_unref(purge->gc_before);
    g_free(purge);
}

/* Notes that the definition in @family, a catalog record, was in effect at the time of @txn. */
static void note_grace(ClnPurge *purge, const ClnTxn *txn, ClnRecord family)
{
    gpointer id = GUINT_TO_POINTER(cln_task_key_id(family.key));
    gint64 time = txn->now - cln_catalog_decode_grace(family.value);
    const gint64 *known = g_hash_table_lookup(purge->gc_before, id);
    if (!known || *known < time)
        g_hash_table_insert(purge->gc_before, id, g_memdup2(&time, sizeof time));
}

gboolean cln_purge_observe(ClnPurge *purge, ClnChange change, gint64 time, GError **error)
{
    ClnBytes key = change.key;
    if (key.data[0] != CLN_CF_META || key.len != META_SIZE + CLN_ID_SIZE ||
        key.data[1] != CLN_META_FAMILY)
        return TRUE;
    g_auto(ClnTxn) txn = cln_txn_begin(purge->db, time / G_USEC_PER_SEC, CLN_BLOCKING);
    g_auto(ClnBuffer) old = {0};
    if (cln_txn_get(&txn, key, &old))
        note_grace(purge, &txn, (ClnRecord){key, cln_buffer_bytes(&old)});
    return cln_txn_check(&txn, error);
}

static gboolean is_purgeable(ClnRecord record, gint64 before, ClnCellArray *scratch)
{
    if (record.key.data[0] == CLN_CF_META)
        return cln_expired_run_ends_at(record.value) <= before;
    if (record.key.data[0] == CLN_CF_TOMBSTONES)
        return cln_tombstone_deleted_at(record.value) <= before;
    return cln_cells_load(scratch, record.value) &&
           cln_cells_latest_expiry(scratch, 0, scratch->count) <= before;
}

/* Visits the records that have the prefix in @key, and adds their deletes to @txn. */
static gboolean purge_records(ClnTxn *txn, ClnBuffer *key, gint64 before, GError **error)
{
    g_auto(ClnTxn) list = cln_txn_begin(txn->reader.db, txn->now, CLN_BLOCKING);
    g_auto(ClnCellArray) scratch = {0};
    gsize prefix_len = key->len;
    for (ClnRecord found; cln_txn_next(&list, key, prefix_len, &found);) {
        if (is_purgeable(found, before, &scratch))
            cln_txn_delete(txn, found.key);
        if (txn->memory > MEMORY_PER_COMMIT && !cln_txn_commit_and_continue(txn, error))
            return FALSE;
    }
    return cln_txn_check(&list, error);
}

gboolean cln_purge_run(ClnPurge *purge, gint64 time, GError **error)
{
    g_auto(ClnTxn) txn = cln_txn_begin(purge->db, time / G_USEC_PER_SEC, CLN_BLOCKING);
    g_auto(ClnBuffer) key = {0};
    cln_key_of_meta(&key, CLN_META_FAMILY);
    for (ClnRecord found; cln_txn_next(&txn, &key, META_SIZE, &found);)
        note_grace(purge, &txn, found);

    GHashTableIter iter;
    g_hash_table_iter_init(&iter, purge->gc_before);
    for (gpointer id, before; g_hash_table_iter_next(&iter, &id, &before);) {
        for (ClnCf cf = CLN_CF_PAGES; cf <= CLN_CF_TOMBSTONES; cf++) {
            cln_key_start(&key, cf, GPOINTER_TO_UINT(id));
            if (!purge_records(&txn, &key, *(const gint64 *)before, error))
                return FALSE;
        }
    }
    cln_key_of_meta(&key, CLN_META_EXPIRED_RUN);
    return purge_records(&txn, &key, txn.now, error) && cln_txn_commit(&txn, error);
}
