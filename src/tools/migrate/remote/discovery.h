/* discovery.h: schema discovery, which reads the schema of a server of either API.
 * Ownership: the caller frees each result. Threads: only the main thread. */
#pragma once

#include "tools/migrate/core/schema.h"
#include "tools/migrate/core/stats.h"
#include "tools/migrate/remote/connection.h"

/* Returns the chosen part of the schema of @remote, on which cln_identify has been called. Each CQL
 * table that the server hides from Thrift is a problem in @stats, unless that is NULL. */
ClnMoveSchema *cln_discover_schema(ClnRemote *remote, const ClnMoveFilter *filter,
                                   ClnMoveStats *stats, GError **error);

/* Returns the schema that @target has for the keyspaces of @source. */
ClnMoveSchema *cln_discover_target_schema(ClnRemote *target, const ClnMoveSchema *source,
                                          GError **error);
