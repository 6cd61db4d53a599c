#include "tools/migrate/remote/query.h"

enum {
    UNCOMPRESSED = 2,
};

/* The cached result of preparing a statement. A refusal is cached too, so that it is not
 * repeated. */
typedef struct {
    gboolean is_refused;
    gint32 id;
} PreparedId;

static const ClnStructSpec prepared_spec = {"CqlPreparedResult",
                                            {[1] = {"itemId", CLN_T_I32, TRUE}}};
static const ClnStructSpec result_spec = {"CqlResult", {[2] = {"rows", CLN_T_LIST}}};
static const ClnStructSpec row_spec = {"CqlRow", {[2] = {"columns", CLN_T_LIST, TRUE}}};
static const ClnStructSpec value_spec = {"Column", {[2] = {"value", CLN_T_STRING}}};

static ClnBuffer *begin_with_text(ClnRemoteLink *link, const char *method, const char *text)
{
    ClnBuffer *out = cln_remote_begin(link, NULL, method);
    cln_wire_text_field(out, 1, text);
    cln_wire_number_field(out, 2, CLN_T_I32, UNCOMPRESSED);
    return out;
}

static gboolean call(ClnRemoteLink *link, ClnBuffer *out, ClnValue *result, GError **error)
{
    cln_wire_number_field(out, 3, CLN_T_I32, link->remote->level);
    link->takes_any_size = TRUE;
    return cln_remote_call(link, CLN_T_STRUCT, result, error);
}

gboolean cln_remote_prepare(ClnRemoteLink *link, const char *text, gint32 *id, GError **error)
{
    GError *cause = NULL;
    ClnValue result;
    ClnStruct found = {0};
    begin_with_text(link, "prepare_cql3_query", text);
    gboolean is_prepared = cln_remote_call(link, CLN_T_STRUCT, &result, &cause) &&
                           cln_value_struct(&result, &prepared_spec, &found, &cause);
    PreparedId prepared = {!is_prepared, *id = cln_value_i32(found.field[1], 0)};
    if (is_prepared || cln_error_is(cause, CLN_ERROR_INVALID))
        g_hash_table_insert(link->statement_ids, g_strdup(text),
                            g_memdup2(&prepared, sizeof prepared));
    return is_prepared || cln_remote_pass_on(&cause, error);
}

static gboolean execute(ClnRemoteLink *link, gint32 id, const ClnBytes *values, guint count,
                        ClnValue *result, GError **error)
{
    ClnBuffer *out = cln_remote_begin(link, NULL, "execute_prepared_cql3_query");
    cln_wire_number_field(out, 1, CLN_T_I32, id);
    cln_wire_field(out, CLN_T_LIST, 2);
    cln_wire_list(out, CLN_T_STRING, count);
    for (guint i = 0; i < count; i++)
        cln_wire_bytes(out, values[i]);
    return call(link, out, result, error);
}

gboolean cln_remote_execute(ClnRemoteLink *link, gint32 id, GError **error)
{
    return execute(link, id, NULL, 0, NULL, error);
}

static gboolean run(ClnRemoteLink *link, const char *text, const ClnBytes *values, guint count,
                    ClnValue *result, GError **error)
{
    if (!count)
        return call(link, begin_with_text(link, "execute_cql3_query", text), result, error);
    const PreparedId *known = g_hash_table_lookup(link->statement_ids, text);
    g_autoptr(GError) cause = NULL;
    gint32 id;
    if (known && known->is_refused)
        return cln_invalid(error, "%s refused the statement", link->remote->name);
    if (known && execute(link, known->id, values, count, result, &cause))
        return TRUE;
    if (known && !cln_error_is(cause, CLN_ERROR_INVALID))
        return cln_remote_pass_on(&cause, error);
    /* The statement is new, or the server has dropped it from its cache. */
    return cln_remote_prepare(link, text, &id, error) &&
           execute(link, id, values, count, result, error);
}

static gboolean read_rows(ClnValue result, guint width, GArray *out, GError **error)
{
    ClnStruct found;
    ClnItems rows, columns;
    if (!cln_value_struct(&result, &result_spec, &found, error) ||
        !cln_value_list(found.field[2], CLN_T_STRUCT, "rows", &rows, error))
        return FALSE;
    while (rows.left--) {
        if (!cln_value_struct(&rows.at, &row_spec, &found, error) ||
            !cln_value_list(found.field[2], CLN_T_STRUCT, "columns", &columns, error))
            return FALSE;
        if (columns.left != width)
            return cln_fail(error, CLN_ERROR_MALFORMED, "a query for %u columns gave %u", width,
                            columns.left);
        while (columns.left--) {
            cln_value_struct(&columns.at, &value_spec, &found, NULL);
            ClnBytes value = cln_value_bytes(found.field[2]);
            g_array_append_val(out, value);
        }
    }
    return TRUE;
}

GArray *cln_remote_query(ClnRemoteLink *link, const char *text, const ClnBytes *values, guint count,
                         guint width, GError **error)
{
    g_autoptr(GArray) out = g_array_new(FALSE, FALSE, sizeof(ClnBytes));
    ClnValue result = NULL;
    return run(link, text, values, count, &result, error) && read_rows(result, width, out, error)
               ? g_steal_pointer(&out)
               : NULL;
}

void cln_query_append_name(GString *out, ClnBytes name)
{
    g_string_append_c(out, '"');
    for (gsize i = 0; i < name.len; i++) {
        if (name.data[i] == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, (char)name.data[i]);
    }
    g_string_append_c(out, '"');
}

void cln_query_append_table(GString *out, const char *keyspace, const char *name)
{
    cln_query_append_name(out, cln_bytes_of(keyspace));
    g_string_append_c(out, '.');
    cln_query_append_name(out, cln_bytes_of(name));
}

char *cln_query_default_name(gboolean is_key, guint position)
{
    return is_key && !position ? g_strdup("key")
                               : g_strdup_printf("%s%u", is_key ? "key" : "column", position + 1);
}
