/* model.h: the rules of docs/data-model.md, on a plain array with a place for every column that a
 * test can name. Keys and names are their numbers in the pools.
 *
 * A delete suppresses late writes for at least the grace period, and may do so for longer. So a
 * test lets time pass only in steps that are far smaller than GRACE in all, or far larger. */
#pragma once

#include "pool.h"
#include "result.h"

enum {
    GRACE = 1000000,
    NONE = -1,
};

/* Both ends are included, and NONE is open. */
typedef struct {
    gint low, high;
} NameRange;

#define EVERYTHING ((NameRange){NONE, NONE})

typedef struct {
    gboolean is_written;
    gint32 ttl;
    ClnBytes value;
    gint64 timestamp; /* or the sum, in a counter */
    gint64 expires;
    gint64 deleted_up_to; /* a timestamp, which counts before @deleted_until */
    gint64 deleted_until;
} Cell;

/* A column family. A standard one has a single super column, without a name. */
typedef struct {
    const char *name;
    gboolean is_super, is_counter, is_plain;
    gint32 default_ttl;
    const Pool *keys;
    Pool supers, names;
    Cell *cells;
    gboolean *was_touched; /* for each row */
} Table;

typedef struct {
    ClnMutationKind kind;
    Table *table;
    gint key;
    gint super;      /* NONE: the row itself */
    NameRange names; /* of super columns, where the row itself holds those */
    ClnBytes value;
    gint64 timestamp; /* or the amount to add */
    gint32 ttl;
} Change;

typedef struct {
    Table *table;
    gint super; /* as in a change */
    NameRange ranges[40];
    gint n_ranges;
    gboolean reversed;
    gint32 count;
} Selection;

/* Removes all cells from a table, whose pools must be set. */
void table_empty(Table *table);
void table_clear(Table *table);

/* The names directly inside @super or, for NONE, inside a row. */
const Pool *table_pool(const Table *table, gint super);

void model_apply(const Change *change);

/* Returns NULL where that column of a standard family is not live. */
const Cell *model_find(const Table *table, gint key, gint name);
/* The highest timestamp that can suppress a write to that column, or G_MININT64. */
gint64 model_highest_timestamp(const Table *table, gint key, gint name);
gboolean model_is_live(const Table *table, gint key);
/* Whether scans must return the row. They may return any that was touched. */
gboolean model_is_remembered(const Table *table, gint key);

void model_slice(const Selection *selection, gint key, Result *out);
