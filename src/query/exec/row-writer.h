/* row-writer.h: adds the puts and the tombstones for one CQL row to the execution's write, with the
 * cell names that the layout of its table calls for. Each function reports a failure in the
 * writer's @error. */
#pragma once

#include "query/exec/evaluate.h"
#include "query/plan/modification.h"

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

/* Makes room for about @count mutations, so that the write is not copied as it grows. */
gboolean cln_cql_expect_mutations(ClnCqlExecution *exec, gsize count, GError **error);

/* An absent @value writes a tombstone. */
gboolean cln_cql_set_cell(const ClnCqlRowWriter *writer, ClnBytes name, ClnBytes value);
gboolean cln_cql_set_element(const ClnCqlRowWriter *writer, const ClnCqlColumn *column,
                             ClnBytes element, ClnBytes value);
gboolean cln_cql_add_to_cell(const ClnCqlRowWriter *writer, ClnBytes name, gint64 amount);
gboolean cln_cql_delete_cells(const ClnCqlRowWriter *writer, ClnRange names, gint64 timestamp);

/* The total length of the names of the cells that the plain @mod can write to the writer's row. */
static inline gsize cln_cql_plain_names_size(const ClnCqlRowWriter *writer,
                                             const ClnCqlModification *mod)
{
    return (mod->assignments.count + 1) * (writer->row.len + CLN_CQL_COMPONENT_OVERHEAD) +
           mod->names_size;
}

/* Adds all the cells of the plain @mod, and makes room for them only once. It checks no name's
 * length, so cln_cql_plain_names_size must not exceed CLN_MAX_NAME_LEN. Call
 * cln_cql_check_write_size afterwards. */
gboolean cln_cql_write_plain_row(const ClnCqlRowWriter *writer, const ClnCqlModification *mod);
