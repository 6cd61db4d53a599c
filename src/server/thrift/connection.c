/* The handlers that set or report the state of a connection, such as its login and its keyspace. */
#include <uuid.h>

#include "protocol/thrift/structs.h"
#include "server/thrift/bindings.h"

gboolean cln_call_submit_login(ClnCall *call, GError **error)
{
    ClnStruct request;
    ClnItems credentials;
    if (!cln_value_struct(&call->args[CLN_ARG_CREDENTIALS], &cln_authentication_spec, &request,
                          error) ||
        !cln_value_map(request.field[CLN_ID_AUTHENTICATION_CREDENTIALS], CLN_T_STRING,
                       "credentials", &credentials, error))
        return FALSE;
    ClnBytes name = CLN_EMPTY, password = CLN_EMPTY;
    while (credentials.left--) {
        ClnBytes key = cln_items_take_bytes(&credentials);
        ClnBytes value = cln_items_take_bytes(&credentials);
        if (cln_bytes_equal(key, cln_bytes_of("username")))
            name = value;
        else if (cln_bytes_equal(key, cln_bytes_of("password")))
            password = value;
    }
    cln_login_submit(&call->login, name, password);
    return TRUE;
}

static gboolean finish_login(ClnCall *call, GError **error G_GNUC_UNUSED)
{
    ClnBytes keyspace = cln_value_bytes(call->args[CLN_ARG_KEYSPACE]);
    g_autoptr(GError) denial = NULL;
    if (cln_login_is_required(&call->login)) {
        cln_call_throw(call, CLN_EXCEPTION_AUTHENTICATION,
                       "the credentials hold no valid \"username\" and \"password\"");
    } else if (keyspace.data &&
               !cln_login_authorize_keyspace(&call->login, call->schema, keyspace, &denial)) {
        cln_login_clear(&call->login);
        cln_call_throw(call, CLN_EXCEPTION_AUTHORIZATION, denial->message);
    }
    return TRUE;
}

/* Some clients call set_keyspace before they log in. The name is then accepted unchecked, which is
 * safe because each later call looks the keyspace up again. */
static gboolean set_keyspace(ClnCall *call, GError **error)
{
    ClnBytes name = cln_value_bytes(call->args[CLN_ARG_KEYSPACE]);
    gboolean is_deferred = cln_login_is_required(&call->login) &&
                           name.len <= CLN_MAX_SCHEMA_NAME_SIZE && cln_bytes_are_printable(name);
    if (!is_deferred && !cln_call_find_keyspace(call, name, error))
        return FALSE;
    g_free(call->keyspace);
    call->keyspace = g_strndup((const char *)name.data, name.len);
    return TRUE;
}

static gboolean trace_next_query(ClnCall *call, GError **error G_GNUC_UNUSED)
{
    uuid_t id;
    uuid_generate_time(id);
    char text[UUID_STR_LEN];
    uuid_unparse_lower(id, text);
    call->next_trace = g_strdup(text); /* the session has taken over any earlier id */
    cln_wire_bytes_field(call->out, CLN_ID_RESULT, cln_bytes(id, sizeof id));
    return TRUE;
}

/* Colonnade's own two methods, for `colonnade copy`. After the first, reads on this connection give
 * the TTL that a column has left, and not the one that it was written with. */

static gboolean use_remaining_ttls(ClnCall *call, GError **error G_GNUC_UNUSED)
{
    call->wants_remaining_ttls = TRUE;
    return TRUE;
}

static gboolean count_hidden_keyspaces(ClnCall *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) keyspaces = cln_schema_keyspaces(call->schema);
    guint count = 0;
    for (guint i = 0; i < keyspaces->len; i++)
        count += !cln_call_may_see(call, ((const ClnKeyspace *)keyspaces->pdata[i])->name, NULL);
    cln_wire_number_field(call->out, CLN_ID_RESULT, CLN_T_I32, count);
    return TRUE;
}

const ClnMethodBinding cln_connection_methods[CLN_METHODS] = {
    [CLN_METHOD_LOGIN] = {CLN_RUN_LOGIN, finish_login},
    [CLN_METHOD_SET_KEYSPACE] = {CLN_RUN_NONBLOCKING, set_keyspace, .is_public = TRUE},
    [CLN_METHOD_TRACE_NEXT_QUERY] = {CLN_RUN_BLOCKING, trace_next_query},
    [CLN_METHOD_USE_REMAINING_TTLS] = {CLN_RUN_NONBLOCKING, use_remaining_ttls},
    [CLN_METHOD_COUNT_HIDDEN_KEYSPACES] = {CLN_RUN_NONBLOCKING, count_hidden_keyspaces},
};
