#include "store/embedded/horizon.h"

#include "base/error.h"

enum {
    /* Families share a ceiling by the last byte of their ids. */
    CEILINGS = 256,
    /* A ceiling is set this far ahead: some seconds, whether clients count in micro- or
     * nanoseconds. That is how long writes read first after a restart. */
    HEADROOM_SHIFT = 28,
    LEAST_HEADROOM = 1024,
};

struct ClnHorizon {
    gint64 by_lock[CLN_LOCKS];
    gint64 at_opening[CEILINGS];
    _Atomic gint64 ceilings[CEILINGS];
    GMutex raising; /* keeps a lower ceiling from being stored after a higher one */
};

ClnHorizon *cln_horizon_load(ClnTxn *txn)
{
    ClnHorizon *horizon = g_new(ClnHorizon, 1);
    g_mutex_init(&horizon->raising);
    for (guint lock = 0; lock < CLN_LOCKS; lock++)
        horizon->by_lock[lock] = G_MININT64;
    g_auto(ClnBuffer) key = {0};
    for (guint i = 0; i < CEILINGS; i++) {
        horizon->at_opening[i] =
            cln_txn_get_int64(txn, cln_key_of_ceiling(&key, (guint8)i), G_MININT64);
        atomic_init(&horizon->ceilings[i], horizon->at_opening[i]);
    }
    return horizon;
}

void cln_horizon_free(ClnHorizon *horizon)
{
    g_mutex_clear(&horizon->raising);
    g_free(horizon);
}

gboolean cln_horizon_is_below(const ClnHorizon *horizon, const ClnFamily *family, guint lock,
                              gint64 timestamp)
{
    return horizon->by_lock[lock] < timestamp &&
           horizon->at_opening[family->id % CEILINGS] < timestamp;
}

/* In a transaction of its own, which comes before @for_txn in the log. */
static void store_ceiling(ClnHorizon *horizon, ClnTxn *for_txn, guint8 which, gint64 timestamp)
{
    gint64 ceiling = 0;
    if (__builtin_add_overflow(timestamp, MAX(timestamp >> HEADROOM_SHIFT, LEAST_HEADROOM),
                               &ceiling))
        ceiling = G_MAXINT64;
    g_auto(ClnTxn) txn = {0};
    g_auto(ClnBuffer) key = {0};
    cln_txn_begin(&txn, for_txn->view.db, for_txn->now, for_txn->view.mode);
    cln_txn_put_int64(&txn, cln_key_of_ceiling(&key, which), ceiling);
    if (cln_txn_commit(&txn, &for_txn->error))
        horizon->ceilings[which] = ceiling;
}

void cln_horizon_raise(ClnHorizon *horizon, ClnTxn *txn, const ClnFamily *family, guint lock,
                       gint64 timestamp)
{
    guint8 which = family->id % CEILINGS;
    horizon->by_lock[lock] = MAX(horizon->by_lock[lock], timestamp);
    if (timestamp <= horizon->ceilings[which] || txn->error)
        return;
    if (txn->view.mode == CLN_BLOCKING) {
        g_mutex_lock(&horizon->raising);
    } else if (!g_mutex_trylock(&horizon->raising)) {
        g_set_error_literal(&txn->error, CLN_ERROR, CLN_ERROR_WOULD_BLOCK, "a ceiling is rising");
        return;
    }
    if (timestamp > horizon->ceilings[which])
        store_ceiling(horizon, txn, which, timestamp);
    g_mutex_unlock(&horizon->raising);
}
