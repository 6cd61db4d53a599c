/* listing.h: makes the rows of one of the server's own tables, from text. */
#pragma once

#include "query/schema/system.h"

typedef struct {
    const ClnCqlRun *run;
    const ClnSchema *schema;
    const ClnCqlTable *table;
    ClnCqlRowFunc take;
    gpointer data;
    gboolean is_over;
    ClnArena arena; /* of the row at hand */
    ClnBytes *values;
} ClnCqlListing;

/* Each sets a column of the row at hand, if the table has it. @text is a constant without its
 * quotes, or NULL for null. The members of a collection are texts; a map's keys and values in turn.
 */
void cln_cql_list_bytes(ClnCqlListing *listing, const char *name, ClnBytes value);
void cln_cql_list_text(ClnCqlListing *listing, const char *name, const char *text);
void cln_cql_list_members(ClnCqlListing *listing, const char *name, const char *const *members,
                          guint count);
void cln_cql_list_map(ClnCqlListing *listing, const char *name, GTree *map);

/* Hands that row over, and begins another. */
void cln_cql_list_row(ClnCqlListing *listing);

/* system-rows.c: the first lists all its rows, and the others those of one keyspace or table. */
void cln_cql_list_local(ClnCqlListing *listing);
void cln_cql_list_keyspace(ClnCqlListing *listing, const ClnKeyspace *keyspace);
void cln_cql_list_types(ClnCqlListing *listing, const ClnKeyspace *keyspace);
void cln_cql_list_table(ClnCqlListing *listing, const ClnCqlTable *table);
void cln_cql_list_columns(ClnCqlListing *listing, const ClnCqlTable *table);
void cln_cql_list_old_columns(ClnCqlListing *listing, const ClnCqlTable *table);
void cln_cql_list_indexes(ClnCqlListing *listing, const ClnCqlTable *table);
