/* query.h: CQL3 through the 19.x API, for what its other methods do not tell. */
#pragma once

#include "tools/migrate/link.h"

/* Runs @text, which has a marker for each of the @count @values. Returns the @width values of each
 * row, one after another, as ClnBytes that last until the link's next call. A null is absent. The
 * caller frees the array. A server without CQL3 refuses. */
GArray *cln_remote_query(ClnRemoteLink *link, const char *text, const ClnBytes *values, guint count,
                         guint width, GError **error);

/* The two steps of that, for a statement without markers whose result does not matter. */
gboolean cln_remote_prepare(ClnRemoteLink *link, const char *text, gint32 *id, GError **error);
gboolean cln_remote_execute(ClnRemoteLink *link, gint32 id, GError **error);

/* Appends a name, quoted; and two, as a table's. */
void cln_query_append_name(GString *out, ClnBytes name);
void cln_query_append_table(GString *out, const char *keyspace, const char *name);

/* What CQL calls a part of a family's key or of its names, until that is renamed. The caller frees
 * it. */
char *cln_query_usual_name(gboolean is_key, guint position);
