/* walk.h: a server as a source. It reads every live column of a family, in pages that it fits to
 * the data and to the server's limits.
 *
 * Rows are paged by their keys alone. Cassandra 0.6 cannot go from a key to a token, and its ranges
 * of tokens come back out of order where they wrap. */
#pragma once

#include "tools/migrate/link.h"
#include "tools/migrate/pump.h"

/* A row, and a column or a super column in it. */
typedef struct {
    ClnBytes key, entry;
} ClnBookmark;

/* Feeds @pump with the family at @place in @outline: all of it, or from @start on. */
gboolean cln_walk(ClnRemote *remote, const ClnOutline *outline, guint place,
                  const ClnBookmark *start, ClnPump *pump, GError **error);

/* Reads the first row of @family, and fails where the server refuses that. *@has_rows is FALSE only
 * where the server has answered that there is none, not even a deleted one that it still lists. */
gboolean cln_walk_peek(ClnRemote *remote, const ClnShape *family, gboolean *has_rows,
                       GError **error);
