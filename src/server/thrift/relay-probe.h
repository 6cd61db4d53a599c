/* relay-probe.h: a SELECT of the timestamps of the columns that a statement writes.
 * Ownership: a probe lives in an arena, and borrows the statement's bound values. */
#pragma once

#include "protocol/native/rows.h"
#include "query/syntax/tree.h"

/* Its markers are a keyspace and a table. */
#define CLN_PROBE_TABLE_QUERY                                                                      \
    "SELECT column_name, kind, type FROM system_schema.columns "                                   \
    "WHERE keyspace_name = ? AND table_name = ?"

typedef struct {
    const char *name;
    gboolean is_removed;     /* the statement leaves it without a value */
    gboolean has_many_cells; /* a collection or a user type that is not frozen */
} ClnProbedColumn;

typedef struct {
    const char *text; /* selects the node's time, and then the WRITETIME of each column */
    ClnBoundValues bound;
    ClnProbedColumn *columns;
    guint count;
    gboolean makes_row, deletes_row;
} ClnProbe;

/* @tree is an INSERT, an UPDATE or a DELETE, and @table the answer to CLN_PROBE_TABLE_QUERY.
 * Columns of many cells are probed only where the cluster @has_max_writetime, as Cassandra 5 does.
 * Returns FALSE where no SELECT can find the statement's row. */
gboolean cln_probe_build(const ClnCqlTree *tree, const char *keyspace, ClnRows table,
                         gboolean has_max_writetime, ClnBoundValues bound, ClnArena *arena,
                         ClnProbe *probe);
