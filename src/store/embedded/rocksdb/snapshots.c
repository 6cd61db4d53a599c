/* A snapshot is a sequence number. At first that is all it needs, since the memtables keep every
 * version and RocksDB has nothing newer. Before a flush copies newer commits, it gives the snapshot
 * one of RocksDB's own. So a long read holds no memtable in memory. */
#include "store/embedded/rocksdb/private.h"

ClnDbSnapshot *cln_db_snapshot_new(ClnDb *db)
{
    ClnDbSnapshot *snapshot = g_new0(ClnDbSnapshot, 1);
    snapshot->link.data = snapshot;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&db->snapshots.mutex);
    snapshot->sequence = db->sequence;
    g_queue_push_tail_link(&db->snapshots.unpinned, &snapshot->link);
    return snapshot;
}

void cln_db_snapshot_free(ClnDb *db, ClnDbSnapshot *snapshot)
{
    g_mutex_lock(&db->snapshots.mutex);
    if (!snapshot->rocks)
        g_queue_unlink(&db->snapshots.unpinned, &snapshot->link);
    g_mutex_unlock(&db->snapshots.mutex);
    if (snapshot->rocks)
        rocksdb_release_snapshot(db->rocks, snapshot->rocks);
    g_free(snapshot);
}

guint64 cln_db_pin_snapshots(ClnDb *db, guint64 copied)
{
    GQueue *unpinned = &db->snapshots.unpinned;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&db->snapshots.mutex);
    for (ClnDbSnapshot *oldest; (oldest = g_queue_peek_head(unpinned));) {
        if (oldest->sequence > copied)
            return oldest->sequence;
        g_queue_pop_head_link(unpinned);
        oldest->rocks = rocksdb_create_snapshot(db->rocks);
    }
    return G_MAXUINT64;
}
