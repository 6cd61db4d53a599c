/* deliver.h: a server as a target. Delivering a sheaf again changes nothing, so it can be repeated
 * after any failure: a column keeps its timestamp, and a counter is given only what it lacks. */
#pragma once

#include "tools/migrate/ledger.h"
#include "tools/migrate/link.h"

typedef struct {
    ClnRemote *target;
    ClnLedger *ledger; /* may be NULL; see counters.h */
    gboolean overwrites_counters;
} ClnDelivery;

/* Writes @sheaf to the twin of its family, and reads it back. A column that the target cannot take,
 * or does not show afterwards, is a fault in it. */
gboolean cln_deliver(const ClnDelivery *delivery, ClnSheaf *sheaf, GError **error);
