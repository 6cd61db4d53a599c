/* types.h: resolves and prints the names of CQL types, such as frozen<map<text, int>>. */
#pragma once

#include "model/schema.h"
#include "query/syntax/ast.h"

/* Returns the type that @term names in @keyspace. Sets *@is_multi_cell to whether it is a
 * collection or a user type that is not frozen. If @is_multi_cell is NULL, such a type is an
 * error. */
const ClnType *cln_cql_find_type(const ClnCqlTerm *term, const ClnKeyspace *keyspace,
                                 const char *const *plugin_dirs, gboolean *is_multi_cell,
                                 GError **error);

void cln_cql_append_type(GString *out, const ClnType *type, gboolean is_multi_cell);

/* Returns that text in @arena. Error messages set @is_multi_cell, to omit an outer "frozen". */
const char *cln_cql_type_name(const ClnType *type, gboolean is_multi_cell, ClnArena *arena);

/* Returns the type of token(). A partitioner with tokens of a fixed size has numeric ones. */
const ClnType *cln_cql_token_type(const ClnPartitioner *partitioner);
