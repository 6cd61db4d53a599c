/* identify.h: what a server is: its API and framing, its maker, its store and its partitioner. */
#pragma once

#include "tools/migrate/link.h"

/* Fills in that part of @remote, before any other call. Refuses Colonnade's classic port, which
 * hides TTLs, counters and much of the schema. */
gboolean cln_identify(ClnRemote *remote, GError **error);
