/* driver-private.h: the state that all of a driver's threads share. */
#pragma once

#include "base/arena.h"
#include "client/cql/driver.h"
#include "client/cql/wakeup.h"
#include "net/tls.h"

/* The reasons for which an I/O thread wakes the control thread. */
enum {
    CLN_TOPOLOGY_CHANGED = 1 << 0, /* or may have */
    CLN_CONTROL_CONNECTION_LOST = 1 << 1,
    CLN_NODE_STATE_CHANGED = 1 << 2, /* a node of the ring went up or down */
};

struct ClnDriver {
    /* These do not change once the driver is open. */
    ClnDriverOptions options;
    ClnClusterInfo info;
    ClnArena strings; /* of @options and @info */
    ClnTls *tls;
    GPtrArray *io_threads;
    struct ClnControl *control;

    ClnWakeup control_wakeup;
};

static inline gboolean cln_driver_is_closing(const ClnDriver *driver)
{
    return driver->control_wakeup.is_cancelled;
}

/* The driver's internal queries get at least 10 s, however short the configured timeout is. */
static inline guint cln_driver_internal_timeout_ms(const ClnDriver *driver)
{
    return MAX(driver->options.timeout_ms, 10000);
}

/* Copies @text, which may be NULL, into @arena. */
static inline const char *cln_keep_string(ClnArena *arena, const char *text)
{
    return text ? (const char *)cln_arena_copy(arena, cln_bytes_of(text)).data : NULL;
}
