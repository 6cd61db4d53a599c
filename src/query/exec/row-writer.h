/* row-writer.h: adds the puts and the tombstones for one CQL row to the execution's write, with the
 * cell names that the layout of its table calls for. Each function reports a failure in the
 * writer's @error. */
#pragma once

#include "query/exec/evaluate.h"

typedef struct {
    const ClnCqlScope *scope;
    const ClnCqlTable *table;
    ClnTarget target;
    ClnBytes row;     /* like ClnCqlRow's @name; absent if only static columns are written */
    ClnBytes statics; /* the prefix of the names of static cells */
    gint64 timestamp;
    gboolean is_timestamp_given; /* by USING TIMESTAMP */
    gint32 ttl;
    GError **error;
} ClnCqlRowWriter;

/* Makes the name of the cell of @column, or of the row marker if @column is NULL. Unless @element
 * is absent, it names that element of a multi-cell column. @end is its last end-of-component
 * byte. */
gboolean cln_cql_cell_name(const ClnCqlRowWriter *writer, const ClnCqlColumn *column,
                           ClnBytes element, gint8 end, ClnBytes *name);

/* Makes the range that covers all cells of a multi-cell column. */
gboolean cln_cql_column_range(const ClnCqlRowWriter *writer, const ClnCqlColumn *column,
                              ClnRange *range);

/* Fails if the execution's write, or the keys and names that were made for it, have grown too
 * large. A non-blocking execution has a lower limit, at which it fails with
 * CLN_ERROR_WOULD_BLOCK. */
gboolean cln_cql_check_write_size(const ClnCqlRowWriter *writer);

/* An absent @value writes a tombstone. */
gboolean cln_cql_set_cell(const ClnCqlRowWriter *writer, ClnBytes name, ClnBytes value);
gboolean cln_cql_set_element(const ClnCqlRowWriter *writer, const ClnCqlColumn *column,
                             ClnBytes element, ClnBytes value);
gboolean cln_cql_add_to_cell(const ClnCqlRowWriter *writer, ClnBytes name, gint64 amount);
gboolean cln_cql_delete_cells(const ClnCqlRowWriter *writer, ClnRange names, gint64 timestamp);
