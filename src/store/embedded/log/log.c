#include "store/embedded/log/log.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"
#include "store/embedded/log/synced.h"

enum {
    NONBLOCKING_WAIT_US = 5000,
    RETRY_AFTER_US = G_USEC_PER_SEC / 2,
};

struct ClnLog {
    const ClnFolder *folder;
    gint64 (*clock)(void);
    guint64 number; /* of the newest file; changes with @current */

    /* Whoever needs both mutexes takes this one first. */
    GMutex syncing;
    ClnLogFile *previous; /* until it has been synced after a rotation */
    ClnSyncedFile *synced_file;
    gboolean has_sync_failed; /* so that a later one proves nothing, before a repair */

    pthread_mutex_t appending; /* a GMutex has no timed wait */
    ClnLogFile *current;       /* is replaced under both mutexes */
    _Atomic guint64 sequence;  /* of the last commit */
    guint64 checksum;          /* of that */
    char *refusal;             /* why appends are refused, or NULL */
    _Atomic gint64 repair_at;  /* in monotonic time; 0 while there is no refusal */
};

ClnLog *cln_log_open(const ClnFolder *folder, guint64 sequence, gint64 (*clock)(void),
                     GError **error)
{
    ClnLog *log = g_new0(ClnLog, 1);
    log->folder = folder;
    log->clock = clock;
    log->number = cln_backlog_last_number(folder->log);
    log->sequence = sequence;
    g_mutex_init(&log->syncing);
    pthread_mutex_init(&log->appending, NULL);
    if ((log->synced_file = cln_synced_file_open(folder, error)) &&
        (log->current = cln_log_file_create(folder->log, ++log->number, error)))
        return log;
    cln_log_close(log, FALSE);
    return NULL;
}

void cln_log_close(ClnLog *log, gboolean is_obsolete)
{
    if (is_obsolete && cln_log_files_delete(log->folder->log, G_MAXUINT64, NULL))
        cln_synced_file_record_shutdown(log->synced_file);
    g_clear_pointer(&log->synced_file, cln_synced_file_close);
    g_clear_pointer(&log->previous, cln_log_file_close);
    g_clear_pointer(&log->current, cln_log_file_close);
    g_mutex_clear(&log->syncing);
    pthread_mutex_destroy(&log->appending);
    g_free(log->refusal);
    g_free(log);
}

gboolean cln_log_lock(ClnLog *log, ClnWaitMode mode, GError **error)
{
    if (mode == CLN_BLOCKING)
        return !pthread_mutex_lock(&log->appending);
    if (!pthread_mutex_trylock(&log->appending))
        return TRUE;
    gint64 until = g_get_real_time() + NONBLOCKING_WAIT_US;
    struct timespec deadline = {until / G_USEC_PER_SEC, until % G_USEC_PER_SEC * 1000};
    return !pthread_mutex_timedlock(&log->appending, &deadline) ||
           cln_fail(error, CLN_ERROR_WOULD_BLOCK, "the commit log is busy");
}

void cln_log_unlock(ClnLog *log)
{
    pthread_mutex_unlock(&log->appending);
}

/* Failures. The static functions need the lock. */

static void refuse_appends(ClnLog *log, const GError *failure, int cause)
{
    if (log->repair_at == G_MAXINT64)
        return;
    gboolean can_pass = cause == ENOSPC || cause == EDQUOT || cause == EMFILE || cause == ENFILE;
    g_free(log->refusal);
    log->refusal = g_strconcat(failure->message, "; writes are refused until ",
                               can_pass ? "that is over" : "the server is restarted", NULL);
    log->repair_at = can_pass ? g_get_monotonic_time() + RETRY_AFTER_US : G_MAXINT64;
}

static gboolean check_accepting(const ClnLog *log, GError **error)
{
    return !log->refusal || cln_fail(error, CLN_ERROR_SYSTEM, "%s", log->refusal);
}

gboolean cln_log_check(ClnLog *log, GError **error)
{
    if (!log->repair_at)
        return TRUE;
    cln_log_lock(log, CLN_BLOCKING, NULL);
    gboolean is_accepting = check_accepting(log, error);
    cln_log_unlock(log);
    return is_accepting;
}

/* Appending */

ClnBytes cln_log_append(ClnLog *log, ClnChanges changes, ClnArena *arena, GError **error)
{
    if (!check_accepting(log, error))
        return CLN_ABSENT;
    g_autoptr(GError) failure = NULL;
    ClnLogHeader header = {cln_log_record_size(changes), log->sequence + 1, log->clock()};
    ClnBytes record = cln_log_file_append(log->current, header, changes, arena, &failure);
    if (record.data) {
        log->sequence = header.sequence;
        log->checksum = cln_log_record_mark(record.data).checksum;
    } else {
        refuse_appends(log, failure, errno);
        check_accepting(log, error);
    }
    return record;
}

gint64 cln_log_time(const ClnLog *log)
{
    return log->clock();
}

ClnLogPosition cln_log_position(ClnLog *log)
{
    cln_log_lock(log, CLN_BLOCKING, NULL);
    ClnLogPosition end = {
        {log->sequence, log->checksum, log->clock()}, log->number, cln_log_file_size(log->current)};
    cln_log_unlock(log);
    return end;
}

/* Syncing. Since appends are refused, a repair needs no lock to keep them out. */

static gboolean repair(ClnLog *log, GError **error)
{
    if ((log->previous && !cln_log_file_repair(log->previous, error)) ||
        !cln_log_file_repair(log->current, error))
        return FALSE;
    log->has_sync_failed = FALSE;
    return TRUE;
}

static gboolean sync_files(ClnLog *log, GError **error)
{
    guint64 sequence = log->sequence;
    log->has_sync_failed = (log->previous && !cln_log_file_sync(log->previous, error)) ||
                           !cln_log_file_sync(log->current, error) ||
                           !cln_synced_file_advance(log->synced_file, sequence, error);
    if (!log->has_sync_failed)
        g_clear_pointer(&log->previous, cln_log_file_close);
    return !log->has_sync_failed;
}

gboolean cln_log_sync(ClnLog *log, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&log->syncing);
    g_autoptr(GError) failure = NULL;
    gint64 repair_at = log->repair_at;
    gboolean repairs = repair_at && repair_at <= g_get_monotonic_time();
    /* The commits from before a failed append do not wait for the repair. */
    if (!log->has_sync_failed)
        sync_files(log, &failure);
    if (repairs && !failure && repair(log, &failure))
        sync_files(log, &failure);
    int cause = errno;
    if (failure || repairs) {
        cln_log_lock(log, CLN_BLOCKING, NULL);
        if (failure) {
            refuse_appends(log, failure, cause);
        } else {
            g_clear_pointer(&log->refusal, g_free);
            log->repair_at = 0;
        }
        cln_log_unlock(log);
    }
    return cln_log_check(log, error);
}

/* Files */

gboolean cln_log_rotate_and_lock(ClnLog *log, GError **error)
{
    ClnLogFile *next = cln_log_check(log, error)
                           ? cln_log_file_create(log->folder->log, log->number + 1, error)
                           : NULL;
    if (!next)
        return FALSE;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&log->syncing);
    g_assert(!log->previous);
    cln_log_lock(log, CLN_BLOCKING, NULL);
    log->previous = log->current;
    log->current = next;
    log->number++;
    return TRUE;
}

gboolean cln_log_delete_old_files(ClnLog *log, GError **error)
{
    return cln_log_files_delete(log->folder->log, log->number, error);
}
