/* scan.h: reads every live column of a family from a server, in pages whose size adapts to the data
 * and to the server's limits.
 *
 * Rows are paged by key and never by token. Cassandra 0.6 cannot convert a key to a token, and it
 * returns a token range out of order if the range wraps around the ring.
 * Threads: call these on the thread that owns the pipeline. */
#pragma once

#include "tools/migrate/core/pipeline.h"
#include "tools/migrate/remote/connection.h"

/* Pushes the columns of the family at @index in @schema into @pipeline. Begins at @start,
 * inclusive, or at the first row if @start is NULL. */
gboolean cln_move_scan(ClnRemote *remote, const ClnMoveSchema *schema, guint index,
                       const ClnMovePosition *start, ClnMovePipeline *pipeline, GError **error);

/* Checks that @family can be read, by asking for its first row. Sets *@has_rows to FALSE only if
 * the server returns no row. A deleted row that it still lists counts as a row. */
gboolean cln_move_probe(ClnRemote *remote, const ClnMoveFamily *family, gboolean *has_rows,
                        GError **error);
