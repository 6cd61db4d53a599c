#include "store/embedded/rows/timestamp-bounds.h"

#include "base/error.h"

enum {
    /* Families whose ids have the same last byte share a stored bound. */
    STORED_BOUNDS = 256,
    /* A stored bound is set ahead by timestamp >> HEADROOM_SHIFT, so that it is seldom rewritten.
     * That is some seconds, whether clients count in microseconds or nanoseconds. For that long
     * after a restart, writes cannot be blind. */
    HEADROOM_SHIFT = 28,
    MIN_HEADROOM = 1024,
};

struct ClnTimestampBounds {
    gint64 by_lock[CLN_LOCKS];
    gint64 at_opening[STORED_BOUNDS];
    _Atomic gint64 stored[STORED_BOUNDS];
    GMutex raising; /* held to store a bound, so that it never goes down */
};

ClnTimestampBounds *cln_timestamp_bounds_load(ClnTxn *txn)
{
    ClnTimestampBounds *bounds = g_new(ClnTimestampBounds, 1);
    g_mutex_init(&bounds->raising);
    for (guint lock = 0; lock < CLN_LOCKS; lock++)
        bounds->by_lock[lock] = G_MININT64;
    g_auto(ClnBuffer) key = {0};
    for (guint i = 0; i < STORED_BOUNDS; i++) {
        bounds->at_opening[i] =
            cln_txn_get_int64(txn, cln_key_of_timestamp_bound(&key, (guint8)i), G_MININT64);
        atomic_init(&bounds->stored[i], bounds->at_opening[i]);
    }
    return bounds;
}

void cln_timestamp_bounds_free(ClnTimestampBounds *bounds)
{
    g_mutex_clear(&bounds->raising);
    g_free(bounds);
}

gint64 cln_timestamp_bound(const ClnTimestampBounds *bounds, const ClnFamily *family, guint lock)
{
    return MAX(bounds->by_lock[lock], bounds->at_opening[family->id % STORED_BOUNDS]);
}

void cln_timestamp_bound_prefetch(const ClnTimestampBounds *bounds, guint lock)
{
    __builtin_prefetch(&bounds->by_lock[lock], 1);
}

/* Commits its own transaction, so that the bound comes before @for_txn in the log. */
static void store_bound(ClnTimestampBounds *bounds, ClnTxn *for_txn, guint8 which, gint64 timestamp)
{
    gint64 bound = 0;
    if (__builtin_add_overflow(timestamp, MAX(timestamp >> HEADROOM_SHIFT, MIN_HEADROOM), &bound))
        bound = G_MAXINT64;
    g_auto(ClnTxn) txn = cln_txn_begin(for_txn->reader.db, for_txn->now, for_txn->reader.mode);
    g_auto(ClnBuffer) key = {0};
    cln_txn_put_int64(&txn, cln_key_of_timestamp_bound(&key, which), bound);
    if (cln_txn_commit(&txn, &for_txn->error))
        bounds->stored[which] = bound;
}

void cln_timestamp_bounds_raise(ClnTimestampBounds *bounds, ClnTxn *txn, const ClnFamily *family,
                                guint lock, gint64 timestamp)
{
    guint8 which = family->id % STORED_BOUNDS;
    bounds->by_lock[lock] = MAX(bounds->by_lock[lock], timestamp);
    if (timestamp <= bounds->stored[which] || txn->error)
        return;
    if (txn->reader.mode == CLN_BLOCKING) {
        g_mutex_lock(&bounds->raising);
    } else if (!g_mutex_trylock(&bounds->raising)) {
        g_set_error_literal(&txn->error, CLN_ERROR, CLN_ERROR_WOULD_BLOCK,
                            "a timestamp bound is being stored");
        return;
    }
    if (timestamp > bounds->stored[which])
        store_bound(bounds, txn, which, timestamp);
    g_mutex_unlock(&bounds->raising);
}
