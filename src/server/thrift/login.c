/* The handler of the login method, for both APIs. */
#include "protocol/thrift/structs.h"
#include "server/thrift/handlers.h"

gboolean cln_rpc_begin_login(ClnCall *call, GError **error)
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

gboolean cln_rpc_login(ClnCall *call, GError **error G_GNUC_UNUSED)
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
