/* gauge.h: how much of a family lies before a key, for an estimate. Starts as {link, family}. */
#pragma once

#include "tools/migrate/link.h"
#include "tools/migrate/outline.h"

typedef struct {
    ClnRemoteLink *link;
    const ClnShape *family;

    /* Private. */
    guint readings;
    GPtrArray *marks; /* of GBytes: tokens that are about as many rows apart */
    guint passed;
} ClnGauge;

void cln_gauge_clear(ClnGauge *gauge);

/* Takes keys in their order. Returns from 0 to 1, or a negative number. May call the server. */
double cln_gauge_read(ClnGauge *gauge, ClnBytes key);
