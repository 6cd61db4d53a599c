/* table.h: a column family as CQL sees it: a table with a primary key and typed columns.
 * Ownership: a table lives in an arena, and borrows its family. */
#pragma once

#include "base/arena.h"
#include "model/names.h"

typedef enum {
    CLN_LAYOUT_TABLE, /* made by CREATE TABLE: a row is many cells; see model/table.h */
    CLN_LAYOUT_NAMED, /* static compact: a row is a partition, with the family's named columns */
    CLN_LAYOUT_CELLS, /* dense: a row is one cell */
    CLN_LAYOUT_SUPER, /* a row is one cell of a super column */
} ClnCqlLayout;

typedef struct ClnCqlColumn ClnCqlColumn;
struct ClnCqlColumn {
    const char *name;
    const ClnType *type; /* never reversed; see @is_descending */
    ClnColumnKind kind;
    guint ordinal;  /* its index in the table's @columns */
    guint position; /* its index in the partition key, or among the clustering columns */
    gboolean is_descending;
    gboolean is_multi_cell;
    const ClnColumnDef *def; /* NULL for a generated column such as "column1" */
    ClnBytes cell;           /* its name in storage, in CLN_LAYOUT_TABLE and CLN_LAYOUT_NAMED */
    /* The column whose cell usually comes after this one's, in a forward and in a reversed read.
     * After a row's last column, that is the next row's first. */
    const ClnCqlColumn *successors[2];
};

typedef struct {
    const ClnFamily *family;
    ClnCqlLayout layout;
    /* In the order of SELECT *: partition key, clustering, static, regular. */
    ClnCqlColumn *columns;
    guint count, n_partition, n_clustering, n_static;
    gboolean has_composite_key;
    gboolean has_composite_names; /* a cell's name has a component for each clustering column */

    /* Private. */
    const ClnCqlColumn **by_name, **by_cell;
} ClnCqlTable;

/* With @as_cells, a family that would have CLN_LAYOUT_NAMED gets CLN_LAYOUT_CELLS. */
const ClnCqlTable *cln_cql_table_of(const ClnFamily *family, gboolean as_cells, ClnArena *arena);

/* Each returns NULL if there is no such column. */
const ClnCqlColumn *cln_cql_column(const ClnCqlTable *table, const char *name, GError **error);
const ClnCqlColumn *cln_cql_column_of_cell(const ClnCqlTable *table, ClnBytes cell);

static inline const ClnCqlColumn *cln_cql_clustering(const ClnCqlTable *table, guint position)
{
    return &table->columns[table->n_partition + position];
}

static inline guint cln_cql_n_key_columns(const ClnCqlTable *table)
{
    return table->n_partition + table->n_clustering;
}

static inline gboolean cln_cql_is_key(const ClnCqlColumn *column)
{
    return column->kind >= CLN_COLUMN_PARTITION;
}

/* Appends "PRIMARY KEY (...)" of @count @columns, of which the first @n_partition are the partition
 * key. */
void cln_cql_append_primary_key(GString *out, const ClnCqlColumn *const *columns, guint count,
                                guint n_partition);
void cln_cql_append_table_key(GString *out, const ClnCqlTable *table);

/* Quotes a column's name for a message. The result lasts to the end of the enclosing block. */
#define CLN_QUOTE_COLUMN(column) CLN_QUOTE_TEXT((column)->name)
