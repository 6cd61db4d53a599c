/* driver-private.h: what a driver's threads share. */
#pragma once

#include "client/cql/driver.h"
#include "client/cql/ring.h"
#include "net/tls.h"

typedef struct ClnWorker ClnWorker;
typedef struct ClnControl ClnControl;

struct ClnDriver {
    /* None of these changes once it is open. */
    ClnDriverOptions options;
    ClnClusterFacts facts;
    ClnArena texts; /* of both */
    ClnTls *tls;
    GPtrArray *workers;
    ClnControl *control;

    _Atomic gboolean is_closing;
};

/* The driver's own queries get this long, even where those of its users get less. */
static inline guint cln_driver_patience_ms(const ClnDriver *driver)
{
    return MAX(driver->options.timeout_ms, 10000);
}
