#include "store/embedded/maintenance/dropped.h"

#include "base/files.h"
#include "store/embedded/catalog/drops.h"
#include "store/embedded/maintenance/tasks.h"
#include "store/embedded/rocksdb/compaction.h"
#include "store/embedded/rows/garbage.h"

/* The disk is short of room when less than a tenth of it is free, and less than this. */
#define AMPLE_ROOM_BYTES (G_GUINT64_CONSTANT(10) << 30)

#define MIN_UPTIME_US (15 * G_TIME_SPAN_MINUTE)

enum {
    ROOM_SHARE = 10,
    MIN_BYTES_TO_COMPACT = 1 << 20,
};

static gboolean has_records(ClnTxn *txn, ClnInterval keys)
{
    return cln_txn_seek(txn, CLN_AFTER, keys.from, keys.from.len, &(ClnRecord){0});
}

/* RocksDB cannot tell how much of the blob files a range has, so that counts as much. */
static guint64 size_of(ClnTxn *txn, ClnInterval keys)
{
    return keys.from.data[0] == CLN_CF_VALUES && has_records(txn, keys)
               ? G_MAXUINT32
               : cln_db_size_of(txn->reader.db, keys);
}

/* Discarding */

/* How many more bytes should be free. */
static guint64 shortage_of(const ClnEmbedded *store)
{
    ClnDiskSpace disk = cln_files_disk_space(cln_db_folder(store->db)->data);
    guint64 wanted = MIN(disk.size / ROOM_SHARE, AMPLE_ROOM_BYTES);
    return wanted - MIN(disk.free, wanted);
}

static guint64 size_of_drop(ClnTxn *txn, const ClnDrop *drop)
{
    guint64 size = 0;
    g_autoptr(GPtrArray) families = cln_keyspace_families(drop->keyspace);
    for (guint i = 0; i < families->len; i++) {
        for (ClnCf cf = CLN_CF_HEADERS; cf < CLN_CF_COUNT; cf++)
            size += size_of(
                txn, cln_keys_of_id(cf, ((const ClnFamily *)families->pdata[i])->id, &txn->arena));
    }
    return size;
}

/* A server may start with a wrong clock, or after a stop in which nobody could undo a drop. */
static gint64 oldest_time_to_keep(const ClnEmbedded *store)
{
    gint64 period = store->keep_dropped_seconds * G_TIME_SPAN_SECOND;
    if (g_get_monotonic_time() - store->opened_at < MIN(period, MIN_UPTIME_US))
        return G_MININT64;
    return store->clock() - period;
}

/* Discards the drops that have had their time, and then the oldest until @shortage is made up. */
static gboolean discard_drops(ClnEmbedded *store, guint64 shortage, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->altering);
    g_auto(ClnDrop) drop = {0};
    for (guint64 freed = 0;;) {
        g_auto(ClnTxn) txn = cln_embedded_begin(store, CLN_BLOCKING);
        if (!cln_drop_next(&txn, NULL, &drop))
            return cln_txn_check(&txn, error);
        gboolean is_early = drop.time > oldest_time_to_keep(store);
        if (is_early && freed >= shortage)
            return TRUE;
        freed += shortage ? size_of_drop(&txn, &drop) : 0;
        cln_drop_discard(&txn, &drop, NULL);
        if (!cln_txn_commit(&txn, error))
            return FALSE;
        g_autofree char *what = cln_drop_describe(&drop, NULL);
        if (is_early)
            g_warning("the disk is short of room, so %s is no longer kept", what);
        else
            g_message("%s is no longer kept", what);
    }
}

/* Deleting */

static void delete_records(ClnTxn *txn, ClnInterval keys, gboolean is_urgent)
{
    ClnDb *db = txn->reader.db;
    if (!has_records(txn, keys) || !cln_db_delete_range(db, keys, &txn->error))
        return;
    guint64 bytes = size_of(txn, keys);
    if (is_urgent && bytes >= MIN_BYTES_TO_COMPACT) {
        cln_db_reader_clear(&txn->reader); /* its iterators would keep the old files */
        cln_db_compact(db, keys, txn->error ? NULL : &txn->error);
    } else if (bytes) {
        cln_garbage_put(txn, &(ClnGarbage){txn->now, bytes, keys.from, keys.to});
    }
}

/* The tasks of a dropped family or index have waited, in case it came back. */
static void delete_tasks(ClnTxn *txn, guint32 id)
{
    static const ClnMeta kinds[] = {CLN_META_DEFERRED_DELETE, CLN_META_INDEX_BUILD, CLN_META_PURGE};
    g_auto(ClnBuffer) key = {0};
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        gsize prefix_len = cln_key_of_task(&key, kinds[i], id).len;
        ClnRecord found;
        for (gboolean exists =
                 cln_txn_seek(txn, CLN_AT_OR_AFTER, cln_buffer_bytes(&key), prefix_len, &found);
             exists; exists = cln_txn_next(txn, &key, prefix_len, &found)) {
            cln_buffer_set(&key, found.key);
            cln_txn_delete(txn, cln_buffer_bytes(&key));
        }
    }
}

/* A read that still has a dropped id also has an older snapshot, whose records compaction keeps. */
static gboolean delete_id(ClnEmbedded *store, ClnBytes task, gboolean is_urgent, GError **error)
{
    guint32 id = cln_task_key_id(task);
    g_autoptr(ClnSchema) schema = cln_maintenance_schema(store);
    if (cln_schema_find_by_id(schema, id))
        return TRUE;
    g_auto(ClnTxn) txn = cln_embedded_begin(store, CLN_BLOCKING);
    for (ClnCf cf = CLN_CF_HEADERS; cf < CLN_CF_COUNT; cf++)
        delete_records(&txn, cln_keys_of_id(cf, id, &txn.arena), is_urgent);
    delete_tasks(&txn, id);
    cln_txn_delete(&txn, task);
    return cln_txn_commit(&txn, error);
}

static gboolean delete_discarded(ClnEmbedded *store, gboolean is_urgent, GError **error)
{
    g_auto(ClnBuffer) key = {0};
    gsize prefix_len = cln_key_of_meta(&key, CLN_META_RECLAIM).len;
    for (;;) {
        g_auto(ClnTxn) list = cln_embedded_begin(store, CLN_BLOCKING);
        if (!cln_txn_next(&list, &key, prefix_len, &(ClnRecord){0}))
            return cln_txn_check(&list, error);
        cln_txn_end(&list);
        if (!delete_id(store, cln_buffer_bytes(&key), is_urgent, error))
            return FALSE;
    }
}

gboolean cln_dropped_reclaim(ClnEmbedded *store, GError **error)
{
    g_auto(ClnTxn) txn = cln_embedded_begin(store, CLN_BLOCKING);
    gint64 oldest = cln_drop_oldest_time(&txn);
    if (!cln_txn_check(&txn, error))
        return FALSE;
    cln_txn_end(&txn);
    guint64 shortage = shortage_of(store);
    gboolean discards = oldest <= oldest_time_to_keep(store) || (shortage && oldest < G_MAXINT64);
    return (!discards || discard_drops(store, shortage, error)) &&
           delete_discarded(store, shortage > 0, error);
}
