/* key-ranges.h: turns a WHERE clause and its bound values into what the store understands: row
 * keys, ranges of cell names, and a range of tokens. Results live in the arena of the scope. */
#pragma once

#include "model/query.h"
#include "query/exec/evaluate.h"
#include "query/plan/where.h"

enum {
    CLN_CQL_MAX_COMBINATIONS = 65535, /* of values, from the IN lists on one key */
    CLN_CQL_MAX_COMBINATIONS_MB = 32, /* their total size */
};

/* The cross product of the values that = and IN give to @width columns, sorted and without
 * duplicates. For example, "a = 1 AND b IN (3, 2)" gives (1, 2) and (1, 3). */
typedef struct {
    ClnBytes *values;
    guint count, width;
} ClnCqlCombinations;

/* Expands the restrictions on the leading clustering columns. */
gboolean cln_cql_expand_prefixes(const ClnCqlWhere *where, const ClnCqlScope *scope,
                                 ClnCqlCombinations *combinations, GError **error);

/* Returns the *@count row keys of @where, which must restrict the whole partition key; or NULL. */
ClnBytes *cln_cql_find_keys(const ClnCqlWhere *where, const ClnCqlScope *scope, guint *count,
                            GError **error);

/* Whether two statements have the same bytes bound to their one partition key. */
gboolean cln_cql_has_same_key(const ClnCqlWhere *where, const ClnCqlScope *scope,
                              const ClnCqlWhere *other, const ClnCqlScope *other_scope);

/* Appends to @ranges, an array of ClnInnerRange, the cells of the rows that the clustering
 * restrictions select. No static cell is among them. */
gboolean cln_cql_find_ranges(const ClnCqlWhere *where, const ClnCqlScope *scope, GArray *ranges,
                             GError **error);

/* Initializes @slice to select nothing of @table. The caller clears it. */
void cln_cql_slice_init(ClnSlice *slice, const ClnCqlTable *table, ClnReservation *memory);

/* Adds the cells that @where selects to @slice. */
gboolean cln_cql_slice_add(ClnSlice *slice, const ClnCqlWhere *where, const ClnCqlScope *scope,
                           GError **error);

/* Sets the start and the end of @scan from the restrictions on token(). */
gboolean cln_cql_set_token_range(const ClnCqlWhere *where, const ClnCqlScope *scope, ClnScan *scan,
                                 GError **error);

/* Whether the token of @key is within the token range of @scan. */
gboolean cln_cql_scan_contains(const ClnScan *scan, ClnBytes key);
