/* types.h: types as CQL writes them. */
#pragma once

#include "model/schema.h"
#include "query/syntax/tree.h"

/* Returns the type that @term names in @keyspace. *@is_multi_cell says whether it is a collection
 * or a user type that is not frozen; where that is NULL, such a one is refused. */
const ClnType *cln_cql_find_type(const ClnCqlTerm *term, const ClnKeyspace *keyspace,
                                 const char *const *plugin_dirs, gboolean *is_multi_cell,
                                 GError **error);

void cln_cql_append_type(GString *out, const ClnType *type, gboolean is_multi_cell);

/* The same without "frozen", for a message. The result lives in @arena. */
const char *cln_cql_type_name(const ClnType *type, ClnArena *arena);
