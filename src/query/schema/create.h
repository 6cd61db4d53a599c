/* create.h: the family that CREATE TABLE asks for, and columns as ALTER TABLE adds them. */
#pragma once

#include "model/schema.h"
#include "query/syntax/tree.h"

enum {
    CLN_CQL_MOST_COLUMNS = 4096, /* in a table, and fields in a user type */
};

/* Returns a family, which the caller frees; or NULL. */
ClnFamily *cln_cql_read_table(const ClnCqlTree *tree, const ClnKeyspace *keyspace,
                              const char *const *plugin_dirs, GError **error);

/* Adds a column outside the primary key. A table has to be settled afterwards. */
gboolean cln_cql_add_column(ClnFamily *family, const ClnCqlClause *definition,
                            const ClnKeyspace *keyspace, const char *const *plugin_dirs,
                            GError **error);
