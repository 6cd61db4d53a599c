/* row.h: one CQL row, and the spelling of keys and names. */
#pragma once

#include "query/plan/table.h"

typedef struct {
    ClnBytes value; /* absent for null */
    gint64 timestamp;
    gint32 ttl_left; /* 0 for none */
} ClnCqlValue;

/* Borrows everything. */
typedef struct {
    ClnCqlValue *values; /* by their columns' places */
    ClnBytes key;
    ClnBytes super, name; /* of its cell; in a table, what the names of its cells begin with */
    gboolean is_static;   /* stands for a partition that has static values and no row */
} ClnCqlRow;

/* Returns @prefix, then @count @values as the parts of a composite, of which the last has the end
 * byte @end. Fails where that is too long for a key or a name. */
gboolean cln_cql_join(ClnBytes prefix, const ClnBytes *values, guint count, gint8 end,
                      ClnArena *arena, ClnBytes *joined, GError **error);

/* The row key of a value for each column of the partition key. */
gboolean cln_cql_key_of(const ClnCqlTable *table, const ClnBytes *values, ClnArena *arena,
                        ClnBytes *key, GError **error);

/* What the names of a table's static cells begin with, with @end as its last byte. */
ClnBytes cln_cql_static_prefix(const ClnCqlTable *table, gint8 end, ClnArena *arena);
