/* wakeup.h: lets a background thread sleep until another thread gives it a reason to wake, or until
 * a timeout. Reasons are bits, and each stays set until a wait returns it.
 * Threads: one waits, and any may signal. */
#pragma once

#include <glib.h>

typedef struct {
    GMutex mutex;
    GCond cond;
    guint reasons;
    _Atomic gboolean is_cancelled;
} ClnWakeup;

/* @wakeup must be all zeros. */
void cln_wakeup_init(ClnWakeup *wakeup);
void cln_wakeup_clear(ClnWakeup *wakeup);

void cln_wakeup_signal(ClnWakeup *wakeup, guint reasons);

/* Makes the current wait, and all later ones, return at once. */
void cln_wakeup_cancel(ClnWakeup *wakeup);

/* Waits up to @ms for one of the @wanted reasons. Returns those that are set, and clears them. */
guint cln_wakeup_wait(ClnWakeup *wakeup, guint wanted, guint ms);
