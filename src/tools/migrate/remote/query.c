#include "tools/migrate/remote/query.h"

#include "base/quoting.h"

/* The cached result of preparing a statement. A refusal is cached too, to avoid asking again. */
typedef struct {
    gboolean is_refused;
    gint32 id;
} PreparedId;

static const ClnStructSpec prepared_spec = {"CqlPreparedResult",
                                            {[1] = {"itemId", CLN_T_I32, TRUE}}};

gboolean cln_remote_prepare(ClnRemoteConnection *connection, const char *text, gint32 *id,
                            GError **error)
{
    GError *cause = NULL;
    ClnValue result;
    ClnStruct found = {0};
    const ClnThriftRequest request = {CLN_METHOD_PREPARE_CQL3_QUERY, .text = text};
    gboolean is_prepared = cln_remote_call(connection, request, &result, &cause) &&
                           cln_value_struct(&result, &prepared_spec, &found, &cause);
    PreparedId prepared = {!is_prepared, *id = cln_value_i32(found.field[1], 0)};
    if (is_prepared || cln_error_is(cause, CLN_ERROR_INVALID))
        g_hash_table_insert(connection->statement_ids, g_strdup(text),
                            g_memdup2(&prepared, sizeof prepared));
    return is_prepared || cln_remote_propagate(&cause, error);
}

gboolean cln_remote_execute(ClnRemoteConnection *connection, gint32 id, const ClnBytes *values,
                            guint count, ClnValue *result, GError **error)
{
    const ClnThriftRequest request = {CLN_METHOD_EXECUTE_PREPARED_CQL3_QUERY, .statement_id = id,
                                      .items = values, .n_items = count,
                                      .allows_large_reply = TRUE};
    return cln_remote_call(connection, request, result, error);
}

static gboolean run(ClnRemoteConnection *connection, const char *text, const ClnBytes *values,
                    guint count, ClnValue *result, GError **error)
{
    const ClnThriftRequest request = {CLN_METHOD_EXECUTE_CQL3_QUERY, .text = text,
                                      .allows_large_reply = TRUE};
    if (!count)
        return cln_remote_call(connection, request, result, error);
    const PreparedId *known = g_hash_table_lookup(connection->statement_ids, text);
    g_autoptr(GError) cause = NULL;
    gint32 id;
    if (known && known->is_refused)
        return cln_invalid(error, "%s refused the statement", connection->remote->name);
    if (known && cln_remote_execute(connection, known->id, values, count, result, &cause))
        return TRUE;
    if (known && !cln_error_is(cause, CLN_ERROR_INVALID))
        return cln_remote_propagate(&cause, error);
    /* The statement is new, or the server has dropped it from its cache. */
    return cln_remote_prepare(connection, text, &id, error) &&
           cln_remote_execute(connection, id, values, count, result, error);
}

GArray *cln_remote_query(ClnRemoteConnection *connection, const char *text, const ClnBytes *values,
                         guint count, guint width, GError **error)
{
    ClnValue result = NULL;
    return run(connection, text, values, count, &result, error)
               ? cln_thrift_read_cql_rows(result, width, error)
               : NULL;
}

const char *cln_query_name(ClnArena *arena, const char *name)
{
    g_autoptr(GString) quoted = g_string_new(NULL);
    cln_append_quoted(quoted, name, '"');
    return cln_arena_printf(arena, "%s", quoted->str);
}

const char *cln_query_table(ClnArena *arena, const ClnMoveFamily *family)
{
    return cln_arena_printf(arena, "%s.%s", cln_query_name(arena, family->keyspace),
                            cln_query_name(arena, family->name));
}

const char *cln_query_default_name(ClnArena *arena, gboolean is_key, guint position)
{
    if (is_key && !position)
        return "key";
    return cln_arena_printf(arena, "%s%u", is_key ? "key" : "column", position + 1);
}

const char *cln_query_key_name(ClnArena *arena, const ClnMoveFamily *family, gboolean is_key,
                               guint position)
{
    const char *member = is_key ? "cql_key" : "cql_clustering";
    const char *name = json_string_value(cln_json_at(family->def, member, position));
    return cln_query_name(arena, name ? name : cln_query_default_name(arena, is_key, position));
}
