/* editor.h: puts and deletes for one row, as the layout of its table spells them. */
#pragma once

#include "query/plan/change.h"

typedef struct {
    const ClnCqlScope *scope;
    const ClnCqlTable *table;
    ClnTarget target;
    ClnBytes row;     /* as the name of ClnCqlRow; absent where only static columns change */
    ClnBytes statics; /* what the names of those begin with */
    gint64 timestamp;
    gboolean is_timestamp_given; /* by USING TIMESTAMP */
    gint32 ttl;
    GError **error;
} ClnCqlEditor;

/* The name of the cell of @column, or of the row's marker where that is NULL; and, unless it is
 * absent, of the @element in that. */
gboolean cln_cql_cell_name(const ClnCqlEditor *editor, const ClnCqlColumn *column, ClnBytes element,
                           gint8 end, ClnBytes *name);

/* The names of all cells of a column that has many. */
gboolean cln_cql_column_range(const ClnCqlEditor *editor, const ClnCqlColumn *column,
                              ClnRange *range);

/* Fails where the request's write, or the keys and names made for it, have grown too large. */
gboolean cln_cql_check_growth(const ClnCqlEditor *editor);

/* An absent @value deletes. */
gboolean cln_cql_set_cell(const ClnCqlEditor *editor, ClnBytes name, ClnBytes value);
gboolean cln_cql_set_element(const ClnCqlEditor *editor, const ClnCqlColumn *column,
                             ClnBytes element, ClnBytes value);
gboolean cln_cql_add_to_cell(const ClnCqlEditor *editor, ClnBytes name, gint64 amount);
gboolean cln_cql_delete_cells(const ClnCqlEditor *editor, ClnRange names, gint64 timestamp);

/* For a column of many cells, other than a list that the statement reads. @value is that of the
 * assignment, and is not unset. */
gboolean cln_cql_edit_collection(const ClnCqlEditor *editor, const ClnCqlAssignment *assignment,
                                 ClnBytes value);
