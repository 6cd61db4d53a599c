/* locks.h: row locks. Rows share a fixed number of them by hash, and a thread takes all that it
 * needs at once and in order, so that no two wait for each other.
 * Readers take none. They watch a row's lock instead, which tells whether it may have changed. */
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

typedef struct {
    const _Atomic guint64 *version; /* the moment of the lock's last release; the highest if held */
    guint64 since;
} ClnVersionCheck;

/* Returns a moment to watch from. */
guint64 cln_locks_version(const ClnLocks *locks);

ClnVersionCheck cln_locks_version_check(const ClnLocks *locks, guint lock, guint64 since);

/* A watch that always holds, for whoever has the locks of all rows that it looks at. */
ClnVersionCheck cln_version_check_under_lock(void);

/* Whether the lock has been free all the while. */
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
void cln_lock_set_add_all(ClnLockSet *set);

/* Returns FALSE, holding none, where a quick caller would wait for long. */
gboolean cln_lock_set_take(ClnLockSet *set, ClnLocks *locks, ClnWaitMode mode);

/* Does nothing to a set that is not held. */
void cln_lock_set_release(ClnLockSet *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnLockSet, cln_lock_set_release)
