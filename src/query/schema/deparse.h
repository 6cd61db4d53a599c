/* deparse.h: writes the CREATE statements that would rebuild a part of the schema. None ends in a
 * newline. */
#pragma once

#include "model/schema.h"
#include "query/plan/table.h"

void cln_cql_append_create_keyspace(GString *out, const ClnKeyspace *keyspace);
void cln_cql_append_create_type(GString *out, const ClnType *type);
void cln_cql_append_create_table(GString *out, const ClnCqlTable *table);
void cln_cql_append_create_index(GString *out, const ClnCqlTable *table,
                                 const ClnCqlColumn *column);

/* Appends what CREATE INDEX has in parentheses, such as keys(m). */
void cln_cql_append_index_target(GString *out, const ClnCqlColumn *column);

static inline const char *cln_cql_index_of(const ClnCqlColumn *column)
{
    return column->def ? column->def->index_name : NULL;
}

/* Returns a new array of @items, sorted by the string that each has at @name_offset. The caller
 * frees it. */
GPtrArray *cln_cql_sorted(const GPtrArray *items, gsize name_offset);
