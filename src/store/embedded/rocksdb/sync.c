/* Syncs the log, and refuses writes after a sync has failed. The kernel may then have dropped the
 * pages that it could not write, so a later successful sync proves nothing about the log. */
#include <errno.h>

#include "base/files.h"
#include "store/embedded/rocksdb/private.h"

enum {
    RETRY_AFTER_US = G_USEC_PER_SEC / 2,
};

static void record_failure(ClnDb *db, const GError *failure, int cause)
{
    gboolean is_transient =
        cause == ENOSPC || cause == EDQUOT || cause == EMFILE || cause == ENFILE;
    db->retry_at = is_transient ? g_get_monotonic_time() + RETRY_AFTER_US : G_MAXINT64;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&db->failure_mutex);
    g_free(db->sync_failure);
    db->sync_failure = g_strconcat(failure->message, "; writes are refused until ",
                                   is_transient ? "that is over" : "the server is restarted", NULL);
    db->has_sync_failed = TRUE;
}

/* Recovers from a failed sync by flushing all memtables, which makes the log unnecessary. But
 * RocksDB must first clear any background error, which it does only while no flush runs. Even a
 * refused flush runs for a second, so none is started until the error is gone. */
static gboolean recover(ClnDb *db)
{
    if (g_get_monotonic_time() < db->retry_at)
        return FALSE;
    db->retry_at = g_get_monotonic_time() + RETRY_AFTER_US;
    return cln_db_check_background(db, NULL) && cln_files_sync_folder(db->folder->log, NULL) &&
           cln_db_flush(db, NULL);
}

gboolean cln_db_sync(ClnDb *db, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&db->syncing);
    if (db->has_sync_failed && !recover(db))
        return cln_db_check_synced(db, error);
    g_autoptr(GError) failure = NULL;
    if (cln_log_sync_run(db->log_sync, cln_db_sequence(db), &failure))
        db->has_sync_failed = FALSE;
    else
        record_failure(db, failure, errno);
    /* The kernel reports a failed write-back only once, and it may have reported it to RocksDB. */
    if (!cln_db_check_health(db, error))
        return FALSE;
    cln_log_sync_save_position(db->log_sync);
    return TRUE;
}
