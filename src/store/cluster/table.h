/* table.h: the prepared statements that read and write a family's table, and the binding of their
 * values. Each statement is built on first use. A cell is one column of a family's row, which is
 * one CQL row. Threads: any. Ownership: a schema owns its tables, and a table its statements. */
#pragma once

#include "base/arena.h"
#include "client/cql/request-group.h"
#include "model/names.h"
#include "store/cluster/layout.h"

/* How a WHERE clause restricts the column name. The first four are combinations of two bits. */
typedef enum {
    CLN_RESTRICT_NONE,
    CLN_RESTRICT_FROM,
    CLN_RESTRICT_TO,
    CLN_RESTRICT_BETWEEN,
    CLN_RESTRICT_EQUAL,
    CLN_RESTRICT_IN,
    CLN_NAME_RESTRICTIONS,
} ClnNameRestriction;

/* For a SELECT, the comment lists the result's columns. For the others, it lists the values that
 * are bound before those of the WHERE clause. */
typedef enum {
    CLN_SELECT_CELLS, /* [super column's sort key,] [super column,] name, timestamp, value, TTL */
    CLN_SELECT_NAMES, /* the same without the last two */
    CLN_PUT_CELL,     /* TTL, timestamp, value, original names */
    CLN_PUT_CELL_NOW, /* TTL, value, original names */
    CLN_ADD_TO_CELL,  /* amount */
    CLN_DELETE_CELLS, /* timestamp, unless they are counters */
    CLN_EXPECT_CELL,  /* an unset value; and after the clause, the expected one */
    CLN_SELECT_GUARD, /* the guard */
    CLN_RENEW_GUARD,  /* the new guard; and after the clause, the expected one */
    CLN_TABLE_OPERATIONS,
} ClnTableOperation;

/* Which keys a scan lists. The values in the comments are bound after the tokens. */
typedef enum {
    CLN_SCAN_ALL,
    CLN_SCAN_BY_NAME,  /* name */
    CLN_SCAN_BY_VALUE, /* name, value */
    CLN_SCAN_KINDS,
} ClnScanKind;

enum {
    CLN_MAX_BOUND_VALUES = 9, /* of any statement */
};

typedef struct {
    const ClnLayout *layout;
    _Atomic gint32 super_width; /* the average subcolumn count in the latest read */

    /* Private. Indexed by the arguments that the statements are built from. */
    ClnStatement *_Atomic row_statements[CLN_TABLE_OPERATIONS][CLN_NAME_RESTRICTIONS][2][2];
    ClnStatement *_Atomic scan_statements[CLN_SCAN_KINDS][2][2][2];
} ClnTable;

ClnTable *cln_table_new(const ClnLayout *layout);
void cln_table_free(ClnTable *table);

/* Collects the values for a statement on one row, in the order of its markers. */
typedef struct {
    ClnTable *table;
    ClnParent parent;
    ClnBytes super;  /* as its clustering column holds it */
    ClnArena *arena; /* for the values that are made here */
    ClnBoundValues bound;
    ClnNameRestriction restriction; /* of the WHERE clause, once that is bound */
} ClnBinding;

ClnBinding cln_binding_start(ClnTable *table, ClnParent parent, ClnArena *arena);

/* Starts the values of another statement with the same parent. */
void cln_binding_restart(ClnBinding *binding);

static inline void cln_bind(ClnBinding *binding, ClnBytes value)
{
    binding->bound.values[binding->bound.count++] = value;
}

void cln_bind_number(ClnBinding *binding, gint64 number, gsize width);

/* Binds the parent's super column name and @name, each only if the table holds its sort key. */
void cln_bind_original_names(ClnBinding *binding, ClnBytes name);

/* Returns what the clustering column holds for @name: the name itself, or its sort key. */
ClnBytes cln_binding_clustering(const ClnBinding *binding, ClnBytes name);

/* Each binds a WHERE clause (key, [super column,] names). */
void cln_bind_range(ClnBinding *binding, ClnBytes key, ClnRange names);
void cln_bind_list(ClnBinding *binding, ClnBytes key, const ClnRange *names, guint count);

/* Returns the statement with the values that were bound. */
ClnBoundStatement cln_binding_end(const ClnBinding *binding, ClnTableOperation operation,
                                  gboolean reversed);

/* Returns a statement that selects keys in token order. */
ClnStatement *cln_table_scan(ClnTable *table, ClnScanKind kind, gboolean has_start,
                             gboolean includes_start, gboolean has_end);
