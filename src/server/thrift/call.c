#include "server/thrift/call.h"

#include "base/error.h"
#include "model/system.h"
#include "protocol/thrift/structs.h"

gboolean cln_call_set_level(ClnCall *call, ClnArg use, ClnValue value, GError **error)
{
    if (!value)
        return TRUE;
    gint32 number = cln_value_i32(value, 0);
    if (number < 0 || (guint)number >= call->api->n_levels || !call->api->levels[number].name)
        return cln_invalid(error, "there is no consistency level %d", number);
    const ClnThriftLevel *found = &call->api->levels[number];
    if (use == CLN_ARG_SERIAL_LEVEL) {
        call->serial_level = found->level;
        return found->uses & CLN_LEVEL_FOR_SERIAL ||
               cln_invalid(error, "the serial consistency level is %s; use SERIAL", found->name);
    }
    call->level = found->level;
    if (use == CLN_ARG_CQL_LEVEL)
        return TRUE;
    gboolean reads = use == CLN_ARG_READ_LEVEL;
    return found->uses & (reads ? CLN_LEVEL_FOR_READS : CLN_LEVEL_FOR_WRITES) ||
           cln_invalid(error, "consistency level %s is not for %s; use ONE or QUORUM", found->name,
                       reads ? "reads" : "writes");
}

gboolean cln_call_read_args(ClnCall *call, GError **error)
{
    if (!cln_method_read_args(call->method, call->body.data, call->args, error))
        return FALSE;
    call->level = CLN_LEVEL_ONE;
    call->serial_level = CLN_LEVEL_SERIAL;
    for (ClnArg use = CLN_ARG_READ_LEVEL; use <= CLN_ARG_SERIAL_LEVEL; use++) {
        if (!cln_call_set_level(call, use, call->args[use], error))
            return FALSE;
    }
    return TRUE;
}

const ClnKeyspace *cln_call_find_keyspace(const ClnCall *call, ClnBytes name, GError **error)
{
    if (call->login.authenticator &&
        !cln_login_authorize_keyspace(&call->login, call->schema, name, error))
        return NULL;
    return call->api->is_v19 ? cln_system_find(call->schema, name, error)
                             : cln_schema_find(call->schema, name, error);
}

const ClnKeyspace *cln_call_keyspace(const ClnCall *call, GError **error)
{
    if (call->args[CLN_ARG_KEYSPACE])
        return cln_call_find_keyspace(call, cln_value_bytes(call->args[CLN_ARG_KEYSPACE]), error);
    if (call->keyspace)
        return cln_call_find_keyspace(call, cln_bytes_of(call->keyspace), error);
    g_set_error_literal(error, CLN_ERROR, CLN_ERROR_INVALID,
                        "this connection has no keyspace; call set_keyspace first");
    return NULL;
}

const ClnFamily *cln_call_family_in(ClnCall *call, const ClnKeyspace *keyspace, ClnRight right,
                                    ClnBytes name, GError **error)
{
    if (!keyspace ||
        !cln_login_authorize(&call->login, right, cln_bytes_of(keyspace->name), name, error))
        return NULL;
    const ClnFamily *family = cln_keyspace_find(keyspace, name, error);
    call->spans_families |= call->family && call->family != family;
    call->family = family;
    return family;
}

const ClnFamily *cln_call_family(ClnCall *call, ClnBytes name, GError **error)
{
    return cln_call_family_in(call, cln_call_keyspace(call, error), call->right, name, error);
}

gboolean cln_call_may_see(const ClnCall *call, const char *keyspace, GError **error)
{
    return cln_login_authorize_keyspace(&call->login, call->schema, cln_bytes_of(keyspace), error);
}

void cln_call_throw(ClnCall *call, ClnException exception, const char *why)
{
    /* A column that is not found is an ordinary answer. */
    if (exception == CLN_EXCEPTION_UNAVAILABLE || exception == CLN_EXCEPTION_TIMED_OUT)
        call->outcome = CLN_CALL_FAILED;
    else if (exception != CLN_EXCEPTION_NOT_FOUND)
        call->outcome = CLN_CALL_REFUSED;
    cln_wire_field(call->out, CLN_T_STRUCT, cln_method_exception_id(call->method, exception));
    if (why)
        cln_wire_text_field(call->out, CLN_ID_EXCEPTION_WHY, why);
    cln_wire_stop(call->out);
}

gboolean cln_call_make_room(ClnCall *call, gsize start, gsize size, GError **error)
{
    return cln_service_reserve_reply(call->service, call->connection, call->memory, call->out,
                                     start, size, call->family, error);
}
