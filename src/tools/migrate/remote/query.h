/* query.h: runs CQL3 through the 19.x API, for what the API's other methods do not tell.
 * Threads: any, each with a connection of its own. */
#pragma once

#include "tools/migrate/remote/connection.h"

/* Runs @text, which has a bind marker for each of the @count @values, and whose rows have @width
 * columns. Returns all values, row after row, as ClnBytes that are valid until the connection's
 * next call. A null is absent. The caller frees the array. A server without CQL3 refuses the
 * call. */
GArray *cln_remote_query(ClnRemoteConnection *connection, const char *text, const ClnBytes *values,
                         guint count, guint width, GError **error);

/* Prepare and execute as separate steps, for a statement that has no bind markers and whose result
 * does not matter. */
gboolean cln_remote_prepare(ClnRemoteConnection *connection, const char *text, gint32 *id,
                            GError **error);
gboolean cln_remote_execute(ClnRemoteConnection *connection, gint32 id, GError **error);

/* Append a quoted identifier, and a quoted KEYSPACE.TABLE. */
void cln_query_append_name(GString *out, ClnBytes name);
void cln_query_append_table(GString *out, const char *keyspace, const char *name);

/* Returns the name that CQL gives a family's key or clustering column until it is renamed: "key",
 * "key2" and so on, or "column1", "column2" and so on. The caller frees it. */
char *cln_query_default_name(gboolean is_key, guint position);
