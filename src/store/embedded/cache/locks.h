/* locks.h: striped row locks, with a version for each. Rows are hashed to a fixed number of locks.
 * A writer takes all the locks that it needs at once and in order, so writers cannot deadlock.
 *
 * Readers take no lock. As with a seqlock, a reader notes the current version before it starts, and
 * checks after each lookup that the row's lock has no later version.
 * Threads: any. A lock set and a version check each belong to one thread. */
#pragma once

#include <stdatomic.h>

#include "store/embedded/format/keys.h"
#include "store/store.h"

typedef struct ClnLocks ClnLocks;

ClnLocks *cln_locks_new(void);
void cln_locks_free(ClnLocks *locks);

enum {
    CLN_LOCK_WORDS = 256,
    CLN_LOCKS = CLN_LOCK_WORDS * 64,
};

guint cln_lock_of(const ClnRow *row);

/* Waits until each lock that is held now has been released once. It takes none, so it delays no
 * writer. Only one thread at a time may call this. */
void cln_locks_drain(ClnLocks *locks);

typedef struct {
    const _Atomic guint64 *version; /* of the lock's last release; G_MAXUINT64 while it is held */
    guint64 since;
} ClnVersionCheck;

/* Returns the latest version of any lock, for use as @since. */
guint64 cln_locks_version(const ClnLocks *locks);

ClnVersionCheck cln_locks_version_check(const ClnLocks *locks, guint lock, guint64 since);

/* The same from this moment on. It never passes if the lock is held now. */
ClnVersionCheck cln_locks_version_check_from_now(const ClnLocks *locks, guint lock);

/* Returns a check that always passes, for a caller that holds the locks of the rows it reads. */
ClnVersionCheck cln_version_check_under_lock(void);

/* Whether no writer has held the lock at any time after @since. */
static inline gboolean cln_version_is_unchanged(const ClnVersionCheck *check)
{
    return *check->version <= check->since;
}

/* A set of locks. All zeros is an empty one. */
typedef struct {
    ClnLocks *held_in; /* NULL until they are taken */
    guint64 used[CLN_LOCK_WORDS / 64];
    guint64 words[CLN_LOCK_WORDS];
} ClnLockSet;

void cln_lock_set_add(ClnLockSet *set, guint lock);

/* Takes all locks of @set. A non-blocking call that waits 5 ms for one of them releases the others
 * and returns FALSE. */
gboolean cln_lock_set_take(ClnLockSet *set, ClnLocks *locks, ClnWaitMode mode);

/* Does nothing to a set that is not held. */
void cln_lock_set_release(ClnLockSet *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnLockSet, cln_lock_set_release)
