/* row.h: a CQL row in memory, and the encoding of CQL keys as row keys and cell names. */
#pragma once

#include "model/composite.h"
#include "query/plan/table.h"

/* What WRITETIME and TTL report of a cell. Both are big-endian, so their bytes are CQL values. */
typedef struct {
    gint64 timestamp;
    gint32 ttl_left; /* 0 if it does not expire */
} ClnCqlLiveness;

static inline ClnBytes cln_cql_writetime_of(const ClnCqlLiveness *cell)
{
    return cln_bytes(&cell->timestamp, sizeof cell->timestamp);
}

static inline ClnBytes cln_cql_ttl_of(const ClnCqlLiveness *cell)
{
    return cell->ttl_left ? cln_bytes(&cell->ttl_left, sizeof cell->ttl_left) : CLN_ABSENT;
}

/* A row borrows everything. As it is read, it has a value for each column of its table, by ordinal.
 * After projection, it has one for each output of the SELECT, and no @liveness. */
typedef struct {
    ClnBytes *values;         /* absent for null */
    ClnCqlLiveness *liveness; /* of each value */
    guint64 partition;        /* a number that changes with each new partition */

    /* Where the row is stored, for the paging state. In CLN_LAYOUT_TABLE, @name is the prefix that
     * the names of its cells share. Where a row is one cell, it is the name of that cell. */
    ClnBytes key, super, name;
    gboolean is_static; /* it stands in for a partition that has static values and no rows */
} ClnCqlRow;

enum {
    CLN_CQL_COMPONENT_OVERHEAD = 3, /* its length, and its end-of-component byte */
};

/* Writes @value at @at, as a component of a composite. Returns where that ends. */
static inline guint8 *cln_cql_put_component(guint8 *at, ClnBytes value)
{
    cln_put_be(at, value.len, 2);
    at = value.len ? mempcpy(at + 2, value.data, value.len) : at + 2;
    *at = CLN_EOC_EXACT;
    return at + 1;
}

/* Encodes @count @values as the components of a composite, after @prefix. The last component gets
 * the end-of-component byte @end. Fails if the result is too long for a key or a name. */
gboolean cln_cql_join_components(ClnBytes prefix, const ClnBytes *values, guint count, gint8 end,
                                 ClnArena *arena, ClnBytes *joined, GError **error);

/* Makes a row key from @values, which has one for each column of the partition key. */
gboolean cln_cql_key_of(const ClnCqlTable *table, const ClnBytes *values, ClnArena *arena,
                        ClnBytes *key, GError **error);

/* Returns the prefix of the names of a table's static cells, with @end as its last byte. */
ClnBytes cln_cql_static_prefix(const ClnCqlTable *table, gint8 end, ClnArena *arena);

/* Returns the sort key of @value, for a hash table in which equal values are one. */
ClnBytes *cln_cql_sort_key(const ClnType *type, ClnBytes value, ClnArena *arena);
