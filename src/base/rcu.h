/* rcu.h: read-copy-update. Readers use a shared object without a lock, and without writing to a
 * cache line that other threads use. A writer replaces the object, waits for the readers that may
 * still see the old one, and can then free it. All zeros is ready for use.
 * Threads: any may read. Only one at a time may call cln_rcu_synchronize. */
#pragma once

#include <glib.h>
#include <stdatomic.h>

enum {
    CLN_RCU_SLOTS = 128, /* threads beyond this many share a slot */
};

/* One thread's count of open read sections. */
typedef atomic_uint ClnRcuReader;

typedef struct {
    /* Private. */
    atomic_uint epoch;
    struct {
        guint8 padding[64 - 2 * sizeof(ClnRcuReader)];
        ClnRcuReader readers[2]; /* by the parity of the epoch in which they began */
    } slots[CLN_RCU_SLOTS];
} ClnRcu;

/* Begins a read section, which never waits. The writer waits for its end, so keep it short. */
ClnRcuReader *cln_rcu_enter(ClnRcu *rcu);

static inline void cln_rcu_leave(ClnRcuReader *reader)
{
    --*reader;
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnRcuReader, cln_rcu_leave)

/* Returns once all read sections that began before this call have ended. */
void cln_rcu_synchronize(ClnRcu *rcu);
