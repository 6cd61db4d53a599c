/* source.h: the statements that would make a part of the schema again. None ends in a newline. */
#pragma once

#include "model/schema.h"
#include "query/plan/table.h"

void cln_cql_append_create_keyspace(GString *out, const ClnKeyspace *keyspace);
void cln_cql_append_create_type(GString *out, const ClnType *type);
void cln_cql_append_create_table(GString *out, const ClnCqlTable *table);
void cln_cql_append_create_index(GString *out, const ClnCqlTable *table,
                                 const ClnCqlColumn *column);

/* What is in the parentheses of the last. */
void cln_cql_append_index_target(GString *out, const ClnCqlColumn *column);

static inline const char *cln_cql_index_of(const ClnCqlColumn *column)
{
    return column->def ? column->def->index_name : NULL;
}

/* Returns @items in the order of the name that each has at an offset. The caller frees the array.
 */
GPtrArray *cln_cql_sorted(const GPtrArray *items, gsize name_offset);
