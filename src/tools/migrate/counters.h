/* counters.h: which of a target's counters may be given the source's value. One may if the target
 * lacks it, or has only what this command or an earlier copy has added.
 * Threads: one at a time. */
#pragma once

#include "tools/migrate/ledger.h"

typedef struct {
    ClnSheaf *sheaf;
    ClnLedger *ledger; /* NULL where nothing is known of earlier runs */
    gboolean overwrites;
    guint timeouts; /* of the adds so far, each of which may yet be applied */

    /* Private. */
    GArray *attempts;
} ClnCounterGuard;

void cln_counter_guard_clear(ClnCounterGuard *guard);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnCounterGuard, cln_counter_guard_clear)

/* Comes before each attempt to write the counters from @first on, which the target has as @present.
 * One that it has changed on its own is a fault in the sheaf. */
gboolean cln_counter_guard_check(ClnCounterGuard *guard, guint first, const ClnSheaf *present,
                                 GError **error);

/* Records that the adds are done. */
gboolean cln_counter_guard_commit(ClnCounterGuard *guard, GError **error);
