/* clock.h: a node stamps a lightweight transaction with its own time, and reports it as applied
 * even where it loses to a column with a later timestamp. Threads: any. */
#pragma once

#include "base/bytes.h"

/* A selector for the time of the node that runs the SELECT. */
#define CLN_CLOCK_SELECTOR "toUnixTimestamp(now())"

/* Blocking. @time is a value of that selector. Returns once a transaction on that node will replace
 * the column @name, which has @timestamp. Refuses where that is more than a moment away. */
gboolean cln_clock_await(ClnBytes time, ClnBytes name, gint64 timestamp, GError **error);
