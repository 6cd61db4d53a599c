/* system.h: the server's own tables, which drivers and tools read. They are views of the catalog,
 * and hold nothing themselves. Threads: any. */
#pragma once

#include "query/exec/run.h"
#include "query/plan/table.h"

/* cqlsh sends DESCRIBE to no server that is older. */
#define CLN_CQL_RELEASE "4.0.0"
#define CLN_CQL_VERSION "3.4.4"

/* Defines the tables, while there is certain to be memory for their types. */
void cln_cql_system_init(void);

/* Finds a keyspace of @schema, or one of the server's own. */
const ClnKeyspace *cln_cql_find_keyspace(const ClnSchema *schema, const char *name, GError **error);

/* Returns those of either kind that @login may see, by name. The caller frees the array. */
GPtrArray *cln_cql_visible_keyspaces(const ClnLogin *login, const ClnSchema *schema);

gboolean cln_cql_is_system_table(const ClnFamily *family);

/* Hands @take the values of each row, by their columns' places, until it returns FALSE. */
typedef gboolean (*ClnCqlRowFunc)(gpointer data, const ClnBytes *values);
void cln_cql_list_system_rows(const ClnCqlRun *run, const ClnSchema *schema,
                              const ClnCqlTable *table, ClnCqlRowFunc take, gpointer data);
