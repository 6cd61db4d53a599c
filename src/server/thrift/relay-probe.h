/* relay-probe.h: builds a probe, which is a SELECT of the timestamps of the columns that a
 * statement writes. relay-timestamps.c runs it.
 * Ownership: a probe lives in an arena, and borrows the statement's bound values. */
#pragma once

#include "protocol/native/rows.h"
#include "query/syntax/ast.h"

/* Lists the columns of a table. Its markers are the keyspace and the table. */
#define CLN_PROBE_TABLE_QUERY                                                                      \
    "SELECT column_name, kind, type FROM system_schema.columns "                                   \
    "WHERE keyspace_name = ? AND table_name = ?"

typedef struct {
    const char *name;
    gboolean is_removed;    /* the statement sets it to null or deletes it */
    gboolean is_multi_cell; /* a collection or a user type that is not frozen */
} ClnProbedColumn;

typedef struct {
    const char *text; /* selects the node's time, and then the WRITETIME of each column */
    ClnBoundValues bound;
    ClnProbedColumn *columns;
    guint count;
    gboolean makes_row, deletes_row;
} ClnProbe;

/* @ast is an INSERT, an UPDATE or a DELETE, and @table is the result of CLN_PROBE_TABLE_QUERY.
 * Multi-cell columns are probed only if the cluster @has_max_writetime, as Cassandra 5 does.
 * Returns FALSE if no SELECT can find the statement's row. */
gboolean cln_probe_build(const ClnCqlAst *ast, const char *keyspace, ClnRows table,
                         gboolean has_max_writetime, ClnBoundValues bound, ClnArena *arena,
                         ClnProbe *probe);
