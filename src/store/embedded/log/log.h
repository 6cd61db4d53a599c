/* log.h: the commit log of an open store. A commit is durable against a killed process once it has
 * been appended, and against a loss of power once the log has been synced.
 *
 * After a failed append or sync, the log refuses appends. If the cause can pass, as a full disk
 * can, each later sync tries to repair it. Ownership: it borrows its folder. Threads: any. */
#pragma once

#include "store/embedded/log/backlog.h"
#include "store/embedded/log/file.h"
#include "store/embedded/log/folder.h"
#include "store/store.h"

typedef struct ClnLog ClnLog;

/* Starts a log whose first commit will follow @sequence, and records in SYNCED that it is in use.
 * RocksDB must be open, and the files of the previous log deleted. @clock gives the times of
 * commits, in Unix microseconds. */
ClnLog *cln_log_open(const ClnFolder *folder, guint64 sequence, gint64 (*clock)(void),
                     GError **error);

/* If all commits are in the data files and RocksDB has closed, @is_obsolete deletes the log and
 * records a clean shutdown. */
void cln_log_close(ClnLog *log, gboolean is_obsolete);

/* The lock that puts commits in order. A non-blocking call fails if it waits for 5 ms. */
gboolean cln_log_lock(ClnLog *log, ClnWaitMode mode, GError **error);
void cln_log_unlock(ClnLog *log);

/* Under the lock. Appends one commit, as cln_log_file_append does. */
ClnBytes cln_log_append(ClnLog *log, ClnChanges changes, ClnArena *arena, GError **error);

/* The time that a commit would get now. */
gint64 cln_log_time(const ClnLog *log);

/* Blocking. Returns the end of the log and the current time. Needs a commit since the opening. */
ClnLogPosition cln_log_position(ClnLog *log);

/* Blocking. Makes every commit so far durable. */
gboolean cln_log_sync(ClnLog *log, GError **error);

/* Fails while the log refuses appends. */
gboolean cln_log_check(ClnLog *log, GError **error);

/* These two block, and only one thread at a time may call them. The first starts a new file. If it
 * succeeds it returns with the lock, so that the caller can switch memtables at the same commit. A
 * sync must succeed before it is called again. The second deletes all files but the newest. */
gboolean cln_log_rotate_and_lock(ClnLog *log, GError **error);
gboolean cln_log_delete_old_files(ClnLog *log, GError **error);
