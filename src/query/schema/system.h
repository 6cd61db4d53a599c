/* system.h: the system tables, which drivers and tools read. They store nothing: their rows are
 * generated from the schema for each query. Threads: any. */
#pragma once

#include "query/exec/evaluate.h"

/* Returns the definitions of the tables. The first call builds them, so make it at startup, while
 * there is certain to be memory for their types. */
const ClnSchema *cln_cql_system_schema(void);

/* Finds a keyspace of @schema, or a system keyspace. */
const ClnKeyspace *cln_cql_find_keyspace(const ClnSchema *schema, const char *name, GError **error);

/* Returns the keyspaces that @login may see, system ones included, sorted by name. The caller frees
 * the array. */
GPtrArray *cln_cql_visible_keyspaces(const ClnLogin *login, const ClnSchema *schema);

gboolean cln_cql_is_system_table(const ClnFamily *family);

/* Like cln_cql_execute_select, for a system table. */
gboolean cln_cql_execute_system_select(const ClnCqlPlan *plan, const ClnCqlScope *scope,
                                       GError **error);
