/* Commits. RocksDB has no part in one: it goes to the log and the active memtable. */
#include "store/embedded/rocksdb/private.h"

void cln_db_add_to_memtable(ClnDb *db, ClnBytes record)
{
    cln_memtable_add(db->active, record);
    db->active_bytes = db->active->arena.size;
    db->sequence = db->active->sequence;
}

static gboolean append(ClnDb *db, ClnChanges changes, ClnWaitMode mode, GError **error)
{
    if (!cln_log_lock(db->log, mode, error))
        return FALSE;
    gboolean was_full = cln_db_is_memtable_full(db);
    ClnBytes record = cln_log_append(db->log, changes, &db->active->arena, error);
    if (record.data)
        cln_db_add_to_memtable(db, record);
    gboolean has_filled = !was_full && cln_db_is_memtable_full(db);
    cln_log_unlock(db->log);
    if (has_filled)
        cln_flusher_wake(db);
    return record.data != NULL;
}

gboolean cln_db_commit(ClnDb *db, ClnChanges changes, ClnWaitMode mode, GError **error)
{
    if (!cln_throttle_await(&db->throttle, changes, mode, error) ||
        !cln_flusher_await_room(db, mode, error) || !append(db, changes, mode, error))
        return FALSE;
    /* One commit can be of any size, and counts as its request's memory only until this returns. If
     * the flush fails, the commit has succeeded all the same, and the next one gets the error. */
    if (mode == CLN_BLOCKING)
        cln_flusher_await_room(db, mode, NULL);
    return TRUE;
}

gboolean cln_db_delete_range(ClnDb *db, ClnInterval keys, GError **error)
{
    ClnChange change = {keys.from, CLN_CHANGE_DELETE_RANGE, keys.to};
    return cln_db_commit(db, (ClnChanges){&change, 1}, CLN_BLOCKING, error);
}

gboolean cln_db_sync(ClnDb *db, GError **error)
{
    return cln_log_sync(db->log, error);
}

ClnLogPosition cln_db_log_position(ClnDb *db)
{
    return cln_log_position(db->log);
}
