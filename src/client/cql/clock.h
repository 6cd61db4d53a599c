/* clock.h: waits for a node's clock before a lightweight transaction. A node stamps such a write
 * with its own time, and reports it as applied even if it loses to a column with a later timestamp.
 * Threads: any. */
#pragma once

#include "base/bytes.h"

/* A CQL selector for the current time of the node that runs the SELECT. */
#define CLN_CLOCK_SELECTOR "toUnixTimestamp(now())"

/* Blocking. Sleeps until the node's clock has passed @timestamp, which is that of the column @name.
 * @time is what the node returned for CLN_CLOCK_SELECTOR. Fails if that would take over 100 ms. */
gboolean cln_clock_await(ClnBytes time, ClnBytes name, gint64 timestamp, GError **error);
