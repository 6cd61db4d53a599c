/* table.h: a family as CQL sees it. README.md says how each layout spells its rows.
 * Ownership: a table lives in an arena, and borrows its family. */
#pragma once

#include "base/arena.h"
#include "model/names.h"

typedef enum {
    CLN_LAYOUT_TABLE, /* see model/table.h */
    CLN_LAYOUT_NAMED, /* a row is a family's row, and its columns are those described */
    CLN_LAYOUT_CELLS, /* a row is a cell */
    CLN_LAYOUT_SUPER, /* the same, in a super column */
} ClnCqlLayout;

typedef struct {
    const char *name;
    const ClnType *type; /* never a reversed one */
    ClnColumnKind kind;
    guint place;    /* among the table's columns */
    guint position; /* in the partition key, or among the clustering columns */
    gboolean is_descending;
    gboolean is_multi_cell;
    const ClnColumnDef *def; /* may be NULL */
    ClnBytes cell;           /* what its cells call it, in the first two layouts */
} ClnCqlColumn;

typedef struct {
    const ClnFamily *family;
    ClnCqlLayout layout;
    ClnCqlColumn *columns; /* as SELECT * has them: partition key, clustering, static, regular */
    guint count, n_partition, n_clustering, n_static;
    gboolean has_composite_key;
    gboolean has_composite_names; /* a cell's name has a part for each clustering value */

    /* Private. */
    const ClnCqlColumn **by_name, **by_cell;
} ClnCqlTable;

/* With @as_cells, a family that has described columns is seen as one that has none. */
const ClnCqlTable *cln_cql_table_of(const ClnFamily *family, gboolean as_cells, ClnArena *arena);

/* Each returns NULL where there is no such column. */
const ClnCqlColumn *cln_cql_column(const ClnCqlTable *table, const char *name, GError **error);
const ClnCqlColumn *cln_cql_column_of_cell(const ClnCqlTable *table, ClnBytes cell);

static inline const ClnCqlColumn *cln_cql_clustering(const ClnCqlTable *table, guint position)
{
    return &table->columns[table->n_partition + position];
}

static inline guint cln_cql_key_size(const ClnCqlTable *table)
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
void cln_cql_append_own_key(GString *out, const ClnCqlTable *table);

/* For a message. Lasts to the end of the enclosing block. */
#define CLN_QUOTE_COLUMN(column) CLN_QUOTE_TEXT((column)->name)
