#include "base/rcu.h"

enum {
    POLL_US = 50,
};

static guint own_slot(void)
{
    static atomic_uint n_threads;
    static _Thread_local guint number;
    if (G_UNLIKELY(!number))
        number = ++n_threads;
    return number % CLN_RCU_SLOTS;
}

ClnRcuReader *cln_rcu_enter(ClnRcu *rcu)
{
    for (;;) {
        guint epoch = rcu->epoch;
        ClnRcuReader *reader = &rcu->slots[own_slot()].readers[epoch % 2];
        ++*reader;
        /* If the epoch has just ended, the writer may already have looked at this slot. */
        if (G_LIKELY(rcu->epoch == epoch))
            return reader;
        cln_rcu_leave(reader);
    }
}

void cln_rcu_synchronize(ClnRcu *rcu)
{
    guint ended = rcu->epoch++;
    for (guint slot = 0; slot < CLN_RCU_SLOTS; slot++) {
        while (rcu->slots[slot].readers[ended % 2])
            g_usleep(POLL_US);
    }
}
