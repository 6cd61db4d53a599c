/* table.h: how the rows of a CQL table are stored as cells, in the way of Cassandra 2.x.
 *
 * A table is a family whose comparator is CompositeType(clustering types..., UTF8Type,
 * ColumnToCollectionType(...)). Each partition is one row of that family. A cell's name is the CQL
 * row's clustering values, then the column's name, and in a collection the element. For example,
 * with the clustering value 7:
 *
 *   (7, "")             the row marker, which says that the CQL row was inserted
 *   (7, "title")        a regular column
 *   (7, "tags", "red")  an element of a collection
 *
 * A static cell's name begins with the bytes FFFF, and has empty clustering values. type-key.c
 * defines sort keys and prefix-free keys. Threads: any. */
#pragma once

#include "model/family.h"

static inline guint cln_table_clustering_count(const ClnFamily *table)
{
    return table->comparator->count - 2;
}

/* The sort keys of static cells come before this one, and all others after it. */
#define CLN_TABLE_ROWS_KEY cln_bytes("\1", 1)

/* The parts of a cell's name or of its sort key, borrowed from it. */
typedef struct {
    gboolean is_static;
    ClnBytes row;     /* the prefix that all cells of the CQL row share */
    ClnBytes column;  /* absent where a name stops before it */
    ClnBytes element; /* may be absent; in a sort key, it is a prefix-free key */
} ClnTableCell;

/* @name is a value of the table's comparator. */
ClnTableCell cln_table_split_name(const ClnType *comparator, ClnBytes name);

/* @key is the sort key of a complete cell name. Its column may have been dropped. */
ClnTableCell cln_table_split_key(const ClnType *comparator, ClnBytes key);

/* Fills in the column and the element of @cell from the sort key @key, once cell->row is set. A
 * column's name has no NUL, so its prefix-free key is the name and two more bytes. */
static inline void cln_table_split_rest(ClnBytes key, ClnTableCell *cell)
{
    ClnBytes rest = cln_bytes_after(key, cell->row.len);
    gsize len = 0;
    while (rest.data[len])
        len++;
    cell->column = cln_bytes(rest.data, len);
    cell->element =
        rest.len > len + 3 ? cln_bytes(rest.data + len + 3, rest.len - len - 4) : CLN_ABSENT;
}

/* Decodes the clustering values in the sort key @key, which is not a static cell's, and appends
 * them as the prefix of a cell name. Returns the size of the same prefix in @key, or 0 if the
 * comparator cannot decode its sort keys. */
gsize cln_table_restore_row(const ClnType *comparator, ClnBytes key, ClnBuffer *out);

/* The prefix-free key of the clustering value at @position in the sort key @key. */
ClnBytes cln_table_clustering_key(const ClnType *comparator, ClnBytes key, guint position);

/* Appends the prefix of every static cell's name. */
void cln_table_append_static(const ClnFamily *table, ClnBuffer *out);

/* Returns the type of the value in the cell for @element, in a multi-cell column of @type. Returns
 * NULL if @type is a user type that has no such field. */
const ClnType *cln_table_element_value_type(const ClnType *type, ClnBytes element);

/* Returns the type of the value in the cell @name, which is valid for the comparator. Returns NULL,
 * with a static string in @problem, if the table cannot have such a cell. */
const ClnType *cln_table_value_type(const ClnFamily *table, ClnBytes name, const char **problem);

/* Whether the cell with the sort key @key is left over from a dropped column. */
gboolean cln_table_is_dropped(const ClnFamily *table, ClnBytes key);

/* Sets the table's key type and comparator from its columns. */
gboolean cln_table_derive_types(ClnFamily *table, GError **error);
