/* create.h: builds a column family from CREATE TABLE, and adds columns to one for ALTER TABLE. */
#pragma once

#include "model/schema.h"
#include "query/syntax/ast.h"

enum {
    CLN_CQL_MAX_COLUMNS = 4096, /* in a table, and fields in a user type */
};

/* Returns a family, which the caller frees; or NULL. */
ClnFamily *cln_cql_read_table(const ClnCqlAst *ast, const ClnKeyspace *keyspace,
                              const char *const *plugin_dirs, GError **error);

/* Adds a regular or static column. For a table, call cln_table_derive_types afterwards. */
gboolean cln_cql_add_column(ClnFamily *family, const ClnCqlClause *definition,
                            const ClnKeyspace *keyspace, const char *const *plugin_dirs,
                            GError **error);
