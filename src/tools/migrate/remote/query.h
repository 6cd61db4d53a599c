/* query.h: runs CQL3 through the 19.x API, to learn what its other methods do not report.
 * Threads: any, each with a connection of its own. */
#pragma once

#include "tools/migrate/core/schema.h"
#include "tools/migrate/remote/connection.h"

/* Runs @text, which has a bind marker for each of the @count @values, and whose rows have @width
 * columns. Returns all values, row after row, as ClnBytes that are valid until the connection's
 * next call. A null is absent. The caller frees the array. A server without CQL3 refuses the
 * call. */
GArray *cln_remote_query(ClnRemoteConnection *connection, const char *text, const ClnBytes *values,
                         guint count, guint width, GError **error);

/* Prepare and execute as separate steps. @result may be NULL. */
gboolean cln_remote_prepare(ClnRemoteConnection *connection, const char *text, gint32 *id,
                            GError **error);
gboolean cln_remote_execute(ClnRemoteConnection *connection, gint32 id, const ClnBytes *values,
                            guint count, ClnValue *result, GError **error);

/* Names for a statement, in @arena. These two are a quoted identifier and a quoted KEYSPACE.TABLE.
 */
const char *cln_query_name(ClnArena *arena, const char *name);
const char *cln_query_table(ClnArena *arena, const ClnMoveFamily *family);

/* The name that CQL gives a family's key or clustering column until it is renamed: "key", "key2"
 * and so on, or "column1", "column2" and so on. */
const char *cln_query_default_name(ClnArena *arena, gboolean is_key, guint position);

/* The quoted name that such a column of @family has now. */
const char *cln_query_key_name(ClnArena *arena, const ClnMoveFamily *family, gboolean is_key,
                               guint position);
