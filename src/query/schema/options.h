/* options.h: the options after WITH, of keyspaces and tables. Cassandra's tuning options are
 * validated, stored and reported, but have no effect. */
#pragma once

#include "model/change.h"
#include "query/syntax/ast.h"

/* Each sets only what is in @options, a list of ClnCqlClause. The first may replace
 * def->replication, which the caller must free either way, and even after a failure. */
gboolean cln_cql_read_keyspace_options(const ClnCqlList *options, ClnKeyspaceDef *def,
                                       GError **error);
gboolean cln_cql_read_table_options(const ClnCqlList *options, ClnFamily *family, GError **error);

/* Returns the table option @name as the text of a literal, or NULL if there is no such option. */
const char *cln_cql_table_option(const ClnFamily *family, const char *name, ClnArena *arena);

/* The same for an option that is a map. The caller frees it. */
GTree *cln_cql_table_option_map(const ClnFamily *family, const char *name);

/* Appends the options that have an effect or have been set, each after @separator. */
void cln_cql_append_table_options(GString *out, const ClnFamily *family, const char *separator);

void cln_cql_append_map(GString *out, GTree *map);
