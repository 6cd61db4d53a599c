/* What the threads of a backup have in common. */
#include "store/embedded/backup/private.h"

ClnDb *cln_backup_hold_db(ClnBackup *backup)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backup->mutex);
    backup->db_users += backup->db != NULL;
    return backup->db;
}

void cln_backup_release_db(ClnBackup *backup)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backup->mutex);
    backup->db_users--;
    if (backup->is_stopping)
        g_cond_broadcast(&backup->changed);
}

gboolean cln_backup_wait(ClnBackup *backup, gint64 until)
{
    return !backup->is_stopping && g_cond_wait_until(&backup->changed, &backup->mutex, until);
}

/* The messages of one outage differ in their file names, so only the first is logged. */
void cln_backup_record_outcome(char **failure, const GError *error)
{
    if (error && !*failure)
        g_warning("the backup is held up, and will be tried again: %s", error->message);
    g_free(*failure);
    *failure = error ? g_strdup(error->message) : NULL;
}
