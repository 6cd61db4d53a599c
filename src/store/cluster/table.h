/* table.h: the statements that read and write a family's table. Each is made on first use.
 * Threads: any. Ownership: a table belongs to its schema, and its statements to it. */
#pragma once

#include "client/cql/exchange.h"
#include "model/names.h"
#include "model/schema.h"
#include "store/cluster/layout.h"

/* Which names a statement takes in. The first four are sets of bits. */
typedef enum {
    CLN_SPREAD_ALL,
    CLN_SPREAD_FROM,
    CLN_SPREAD_TO,
    CLN_SPREAD_BETWEEN,
    CLN_SPREAD_ONE,
    CLN_SPREAD_LIST,
    CLN_SPREADS,
} ClnSpread;

/* Each comment gives the markers before the WHERE clause, or else the columns of the result. */
typedef enum {
    CLN_SELECT_CELLS, /* [super column's sort key,] [super column,] name, time, value, TTL */
    CLN_SELECT_NAMES, /* the same without the last two */
    CLN_PUT_CELL,     /* TTL, time, value, spellings */
    CLN_PUT_CELL_NOW, /* TTL, value, spellings */
    CLN_ADD_TO_CELL,  /* amount */
    CLN_DELETE_CELLS, /* time, unless they are counters */
    CLN_EXPECT_CELL,  /* an unset value; and after the clause, the expected one */
    CLN_SELECT_GUARD, /* the guard */
    CLN_RENEW_GUARD,  /* the new guard; and after the clause, the expected one */
    CLN_VERBS,
} ClnVerb;

/* How a scan finds its keys. After the markers of the tokens come those named here. */
typedef enum {
    CLN_FIND_ALL,
    CLN_FIND_BY_NAME,  /* name */
    CLN_FIND_BY_VALUE, /* name, value */
    CLN_FINDINGS,
} ClnFinding;

/* The markers of a WHERE clause and their values: key, [super column,] names. */
enum {
    CLN_MOST_VALUES = 9, /* of any statement */
};

typedef struct {
    const ClnLayout *layout;
    _Atomic gint32 super_width; /* how many columns its super columns have had lately */

    /* Private. */
    ClnStatement *_Atomic on_rows[CLN_VERBS][CLN_SPREADS][2][2];
    ClnStatement *_Atomic on_ring[CLN_FINDINGS][2][2][2];
} ClnTable;

ClnTable *cln_table_new(const ClnLayout *layout);
void cln_table_free(ClnTable *table);

/* A statement on one row, for which the caller gathers values. */
typedef struct {
    ClnTable *table;
    ClnParent parent;
    ClnBytes super;  /* as its clustering column holds it */
    ClnArena *arena; /* for the values that are made here */
    ClnBoundValues bound;
} ClnBinding;

ClnBinding cln_binding_start(ClnTable *table, ClnParent parent, ClnArena *arena);

/* Goes on to another statement on the same parent. */
void cln_binding_restart(ClnBinding *binding);

static inline void cln_bind(ClnBinding *binding, ClnBytes value)
{
    binding->bound.values[binding->bound.count++] = value;
}

void cln_bind_number(ClnBinding *binding, gint64 number, gsize width);

/* The spellings that the table keeps of the parent's super column and of @name. */
void cln_bind_spellings(ClnBinding *binding, ClnBytes name);

/* A name in the parent, as its clustering column holds it. */
ClnBytes cln_binding_clustering(const ClnBinding *binding, ClnBytes name);

/* Each binds a WHERE clause, and returns its spread. */
ClnSpread cln_bind_range(ClnBinding *binding, ClnBytes key, ClnRange names);
ClnSpread cln_bind_list(ClnBinding *binding, ClnBytes key, const ClnRange *names, guint count);

ClnBoundStatement cln_binding_end(const ClnBinding *binding, ClnVerb verb, ClnSpread spread,
                                  gboolean reversed);

/* Selects keys in token order. */
ClnStatement *cln_table_scan(ClnTable *table, ClnFinding finding, gboolean has_start,
                             gboolean includes_start, gboolean has_end);
