#include "query/schema/listing.h"

#include "model/members.h"
#include "query/plan/constant.h"

void cln_cql_list_bytes(ClnCqlListing *listing, const char *name, ClnBytes value)
{
    const ClnCqlColumn *column = cln_cql_column(listing->table, name, NULL);
    if (column)
        listing->values[column->place] = cln_arena_keep(&listing->arena, value);
}

static ClnCqlTermKind spelling_of(const ClnType *type)
{
    switch (cln_native_scalar_of(type)) {
    case CLN_NATIVE_BOOLEAN:
        return CLN_TERM_BOOLEAN;
    case CLN_NATIVE_INT:
    case CLN_NATIVE_DOUBLE:
        return CLN_TERM_INTEGER;
    case CLN_NATIVE_UUID:
        return CLN_TERM_UUID;
    default:
        return CLN_TERM_STRING;
    }
}

void cln_cql_list_text(ClnCqlListing *listing, const char *name, const char *text)
{
    const ClnCqlColumn *column = text ? cln_cql_column(listing->table, name, NULL) : NULL;
    g_auto(ClnBuffer) value = {0};
    if (column &&
        !cln_cql_read_constant(&(ClnCqlTerm){spelling_of(column->type), cln_bytes_of(text)},
                               column->type, &value))
        cln_cql_list_bytes(listing, name, cln_buffer_bytes(&value));
}

void cln_cql_list_members(ClnCqlListing *listing, const char *name, const char *const *members,
                          guint count)
{
    const ClnCqlColumn *column = cln_cql_column(listing->table, name, NULL);
    if (!column || !cln_type_is_collection(column->type))
        return;
    g_auto(ClnBuffer) value = {0};
    cln_buffer_append_be(&value, count / column->type->count, CLN_MEMBER_LENGTH_SIZE);
    for (guint i = 0; i < count; i++)
        cln_members_append(&value, cln_bytes_of(members[i]));
    cln_cql_list_bytes(listing, name, cln_buffer_bytes(&value));
}

void cln_cql_list_map(ClnCqlListing *listing, const char *name, GTree *map)
{
    const char **members =
        cln_arena_new(&listing->arena, const char *, 2 * (gsize)g_tree_nnodes(map));
    guint count = 0;
    for (GTreeNode *at = g_tree_node_first(map); at; at = g_tree_node_next(at)) {
        members[count++] = g_tree_node_key(at);
        members[count++] = g_tree_node_value(at);
    }
    cln_cql_list_members(listing, name, members, count);
}

void cln_cql_list_row(ClnCqlListing *listing)
{
    listing->is_over = listing->is_over || !listing->take(listing->data, listing->values);
    memset(listing->values, 0, listing->table->count * sizeof(ClnBytes));
    cln_arena_clear(&listing->arena);
}
