/* locks.h: row locks. Rows share a fixed number of them by hash, and a thread takes all that it
 * needs at once and in order, so that no two wait for each other. */
#pragma once

#include "store/embedded/keys.h"
#include "store/store.h"

typedef struct ClnLocks ClnLocks;

ClnLocks *cln_locks_new(void);
void cln_locks_free(ClnLocks *locks);

enum {
    CLN_LOCK_WORDS = 256,
};

/* A set of locks. All zeros is an empty one. */
typedef struct {
    ClnLocks *held_in; /* NULL until they are taken */
    guint64 used[CLN_LOCK_WORDS / 64];
    guint64 words[CLN_LOCK_WORDS];
} ClnLockSet;

void cln_lock_set_add(ClnLockSet *set, const ClnRow *row);
void cln_lock_set_add_all(ClnLockSet *set);

/* Returns FALSE, holding none, where a quick caller would wait for long. */
gboolean cln_lock_set_take(ClnLockSet *set, ClnLocks *locks, ClnPace pace);

/* Does nothing to a set that is not held. */
void cln_lock_set_release(ClnLockSet *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnLockSet, cln_lock_set_release)
