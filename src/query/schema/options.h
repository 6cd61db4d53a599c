/* options.h: what may follow WITH. Cassandra's tuning is checked, kept and given back, and has no
 * effect. */
#pragma once

#include "model/change.h"
#include "query/syntax/tree.h"

/* Each changes only what @options, of ClnCqlClause, give. The first replaces the @def's replication
 * with one that the caller frees. */
gboolean cln_cql_read_keyspace_options(const ClnCqlList *options, ClnKeyspaceDef *def,
                                       GError **error);
gboolean cln_cql_read_table_options(const ClnCqlList *options, ClnFamily *family, GError **error);

/* Returns the value of the table option @name, as a constant's text; NULL where there is no such.
 */
const char *cln_cql_table_option(const ClnFamily *family, const char *name, ClnArena *arena);

/* The same for one that is a map, which the caller frees. */
GTree *cln_cql_table_option_map(const ClnFamily *family, const char *name);

/* Appends those that have an effect or have been set, each after @joint. */
void cln_cql_append_table_options(GString *out, const ClnFamily *family, const char *joint);

void cln_cql_append_map(GString *out, GTree *map);
