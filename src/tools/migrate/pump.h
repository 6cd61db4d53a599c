/* pump.h: carries columns from a source to a target.
 *
 * The thread that reads the source feeds it. It gathers sheaves, has several worked on at once, and
 * finishes them in their order. It holds at most two for each job, so a slow target holds the
 * source back. */
#pragma once

#include "tools/migrate/sheaf.h"

typedef struct {
    guint jobs;
    guint64 rate; /* in columns a second, or 0 for no limit */
} ClnPumping;

typedef struct {
    /* Called on any thread, for several sheaves at once. */
    gboolean (*work)(gpointer data, ClnSheaf *sheaf, GError **error);
    /* Optional. Called on the feeding thread, once all before it are finished. */
    gboolean (*finish)(gpointer data, ClnSheaf *sheaf, GError **error);
    gpointer data;
} ClnOutlet;

typedef struct ClnPump ClnPump;

/* Counts what it finishes in @tally, and shows the progress. */
ClnPump *cln_pump_new(const ClnPumping *pumping, ClnOutlet outlet, ClnTally *tally);

/* Waits for the work that has begun, and drops the rest. */
void cln_pump_free(ClnPump *pump);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnPump, cln_pump_free)

/* Starts a part of the source that has an estimate of its own. Drains first. */
gboolean cln_pump_begin(ClnPump *pump, const char *title, GError **error);

/* Says how much of that part has been read, from 0 to 1. */
void cln_pump_set_share(ClnPump *pump, double share);

/* For a source that may give one counter twice: such sheaves are then worked on one at a time. */
void cln_pump_expect_repeats(ClnPump *pump);

/* Copies @datum. The error may be that of any earlier one, after which nothing more is finished. */
gboolean cln_pump_feed(ClnPump *pump, const ClnShape *family, const ClnDatum *datum,
                       GError **error);

/* Finishes all that was fed. */
gboolean cln_pump_drain(ClnPump *pump, GError **error);
