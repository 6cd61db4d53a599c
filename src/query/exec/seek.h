/* seek.h: the row keys and the ranges of names that a WHERE clause comes to. */
#pragma once

#include "model/query.h"
#include "query/plan/where.h"

enum {
    CLN_CQL_MOST_CHOICES = 65535, /* combinations of values that the INs of a key make */
    CLN_CQL_MOST_CHOSEN_MB = 32,  /* their size */
};

/* Combinations of @width values each, in the order of their types and without repeats. */
typedef struct {
    ClnBytes *values;
    guint count, width;
} ClnCqlChoices;

/* For the partition key, which @where has; and for the first clustering columns. */
gboolean cln_cql_choose_partitions(const ClnCqlWhere *where, const ClnCqlScope *scope,
                                   ClnCqlChoices *choices, GError **error);
gboolean cln_cql_choose_prefixes(const ClnCqlWhere *where, const ClnCqlScope *scope,
                                 ClnCqlChoices *choices, GError **error);

/* Returns the checked row keys of @partitions, or NULL. */
ClnBytes *cln_cql_keys_of(const ClnCqlTable *table, const ClnCqlChoices *partitions,
                          ClnArena *arena, GError **error);

/* Adds to @ranges, of ClnInnerRange, the cells of the rows that the clustering columns select. No
 * static cell is among them. */
gboolean cln_cql_find_ranges(const ClnCqlWhere *where, const ClnCqlScope *scope, GArray *ranges,
                             GError **error);

/* Starts a slice of @table that selects nothing, which the caller clears. */
void cln_cql_slice_init(ClnSlice *slice, const ClnCqlTable *table);
gboolean cln_cql_slice_add(ClnSlice *slice, const ClnCqlWhere *where, const ClnCqlScope *scope,
                           GError **error);

/* Sets the bounds of @scan to those on the token. */
gboolean cln_cql_bound_scan(const ClnCqlWhere *where, const ClnCqlScope *scope, ClnScan *scan,
                            GError **error);

/* Whether the row @key is within those. */
gboolean cln_cql_scan_holds(const ClnScan *scan, ClnBytes key);
