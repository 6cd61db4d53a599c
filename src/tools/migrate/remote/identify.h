/* identify.h: finds out what a server is: its API and framing, whether it is Colonnade or
 * Cassandra, its store and its partitioner. Threads: call it before the remote is shared. */
#pragma once

#include "tools/migrate/remote/connection.h"

/* Fills in that part of @remote, before any other call. Refuses Colonnade's classic port, which
 * hides TTLs, counters and much of the schema. */
gboolean cln_identify(ClnRemote *remote, GError **error);
