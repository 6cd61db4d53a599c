/* lookup.h: reads given columns from a server by key and name, so the server's order of rows does
 * not matter. Threads: any, each with a connection of its own. */
#pragma once

#include "tools/migrate/core/batch.h"
#include "tools/migrate/remote/connection.h"

/* Looks in @family for the @count columns of @batch that begin at @first. Returns a batch, which
 * the caller frees, with one result for each, in the same order. A result borrows its key and names
 * from @batch, and its name is absent if the server has no such column.
 *
 * Columns that are left out are not looked for. If a column occurs several times, all but the last
 * are returned as they were given. A lookup that the server refuses is a problem in @batch. */
ClnMoveBatch *cln_lookup(ClnRemoteConnection *connection, const ClnMoveFamily *family,
                         ClnMoveBatch *batch, guint first, guint count, GError **error);
