#include "server/thrift/call.h"

#include "base/error.h"
#include "model/system.h"

/* An argument that has a default in the IDL is not required, as in Cassandra's generated code. */
static const ClnFieldSpec arg_specs[CLN_ARGS] = {
    [CLN_ARG_KEYSPACE] = {"keyspace", CLN_T_STRING, TRUE},
    [CLN_ARG_FAMILY] = {"column_family", CLN_T_STRING, TRUE},
    [CLN_ARG_KEY] = {"key", CLN_T_STRING, TRUE},
    [CLN_ARG_KEYS] = {"keys", CLN_T_LIST, TRUE},
    [CLN_ARG_PATH] = {"column_path", CLN_T_STRUCT, TRUE},
    [CLN_ARG_PARENT] = {"column_parent", CLN_T_STRUCT, TRUE},
    [CLN_ARG_PREDICATE] = {"predicate", CLN_T_STRUCT, TRUE},
    [CLN_ARG_START_KEY] = {"start_key", CLN_T_STRING},
    [CLN_ARG_END_KEY] = {"finish_key", CLN_T_STRING},
    [CLN_ARG_ROW_COUNT] = {"row_count", CLN_T_I32},
    [CLN_ARG_KEY_RANGE] = {"range", CLN_T_STRUCT, TRUE},
    [CLN_ARG_START_COLUMN] = {"start_column", CLN_T_STRING, TRUE},
    [CLN_ARG_INDEX_CLAUSE] = {"index_clause", CLN_T_STRUCT, TRUE},
    [CLN_ARG_REQUEST] = {"request", CLN_T_STRUCT, TRUE},
    [CLN_ARG_START_TOKEN] = {"start_token", CLN_T_STRING, TRUE},
    [CLN_ARG_END_TOKEN] = {"end_token", CLN_T_STRING, TRUE},
    [CLN_ARG_KEYS_PER_SPLIT] = {"keys_per_split", CLN_T_I32, TRUE},
    [CLN_ARG_VALUE] = {"value", CLN_T_STRING, TRUE},
    [CLN_ARG_TIMESTAMP] = {"timestamp", CLN_T_I64, TRUE},
    [CLN_ARG_COLUMN] = {"column", CLN_T_STRUCT, TRUE},
    [CLN_ARG_FAMILY_MAP] = {"cfmap", CLN_T_MAP, TRUE},
    [CLN_ARG_MUTATION_MAP] = {"mutation_map", CLN_T_MAP, TRUE},
    [CLN_ARG_EXPECTED] = {"expected", CLN_T_LIST},
    [CLN_ARG_UPDATES] = {"updates", CLN_T_LIST},
    [CLN_ARG_CREDENTIALS] = {"auth_request", CLN_T_STRUCT, TRUE},
    [CLN_ARG_QUERY] = {"query", CLN_T_STRING, TRUE},
    [CLN_ARG_COMPRESSION] = {"compression", CLN_T_I32, TRUE},
    [CLN_ARG_ITEM_ID] = {"itemId", CLN_T_I32, TRUE},
    [CLN_ARG_VALUES] = {"values", CLN_T_LIST, TRUE},
    [CLN_ARG_VERSION] = {"version", CLN_T_STRING, TRUE},
    [CLN_ARG_ANY_LEVEL] = {"consistency", CLN_T_I32, TRUE},
    [CLN_ARG_READ_LEVEL] = {"consistency_level", CLN_T_I32},
    [CLN_ARG_WRITE_LEVEL] = {"consistency_level", CLN_T_I32},
    [CLN_ARG_SERIAL_LEVEL] = {"serial_consistency_level", CLN_T_I32},
};

/* Consistency levels */

enum {
    READS = 1,
    WRITES = 2,
    SERIAL = 4,

    USUAL_UNAVAILABLE_ID = 2,
};

typedef struct {
    const char *name;
    guint uses;
    ClnLevel level;
} Level;

static const Level classic_levels[] = {
    {"ZERO", WRITES, CLN_LEVEL_ANY},
    {"ONE", READS | WRITES, CLN_LEVEL_ONE},
    {"QUORUM", READS | WRITES, CLN_LEVEL_QUORUM},
    {"DCQUORUM", READS | WRITES, CLN_LEVEL_LOCAL_QUORUM},
    {"DCQUORUMSYNC", READS | WRITES, CLN_LEVEL_EACH_QUORUM},
    {"ALL", READS | WRITES, CLN_LEVEL_ALL},
    {"ANY", WRITES, CLN_LEVEL_ANY},
};

static const Level modern_levels[] = {
    {NULL},
    {"ONE", READS | WRITES, CLN_LEVEL_ONE},
    {"QUORUM", READS | WRITES, CLN_LEVEL_QUORUM},
    {"LOCAL_QUORUM", READS | WRITES, CLN_LEVEL_LOCAL_QUORUM},
    {"EACH_QUORUM", READS | WRITES, CLN_LEVEL_EACH_QUORUM},
    {"ALL", READS | WRITES, CLN_LEVEL_ALL},
    {"ANY", WRITES, CLN_LEVEL_ANY},
    {"TWO", READS | WRITES, CLN_LEVEL_TWO},
    {"THREE", READS | WRITES, CLN_LEVEL_THREE},
    {"SERIAL", READS | SERIAL, CLN_LEVEL_SERIAL},
    {"LOCAL_SERIAL", READS | SERIAL, CLN_LEVEL_LOCAL_SERIAL},
    {"LOCAL_ONE", READS | WRITES, CLN_LEVEL_LOCAL_ONE},
};

gboolean cln_call_read_level(ClnValue value, ClnLevel *level, GError **error)
{
    gint32 number = cln_value_i32(value, 0);
    if (number <= 0 || (gsize)number >= G_N_ELEMENTS(modern_levels))
        return cln_invalid(error, "there is no consistency level %d", number);
    *level = modern_levels[number].level;
    return TRUE;
}

gboolean cln_call_set_level(ClnCall *call, ClnArg use, ClnValue level, GError **error)
{
    if (!level)
        return TRUE;
    gint32 number = cln_value_i32(level, 0);
    const Level *levels = call->api->is_modern ? modern_levels : classic_levels;
    gsize count = call->api->is_modern ? G_N_ELEMENTS(modern_levels) : G_N_ELEMENTS(classic_levels);
    if (number < 0 || (gsize)number >= count || !levels[number].name)
        return cln_invalid(error, "there is no consistency level %d", number);
    const char *name = levels[number].name;
    *(use == CLN_ARG_SERIAL_LEVEL ? &call->serial_level : &call->level) = levels[number].level;
    if (use == CLN_ARG_SERIAL_LEVEL)
        return levels[number].uses & SERIAL ||
               cln_invalid(error, "the serial consistency level is %s; use SERIAL", name);
    gboolean reads = use == CLN_ARG_READ_LEVEL;
    return levels[number].uses & (reads ? READS : WRITES) ||
           cln_invalid(error, "consistency level %s is not for %s; use ONE or QUORUM", name,
                       reads ? "reads" : "writes");
}

guint16 cln_call_unavailable_id(const ClnCall *call)
{
    const ClnMethod *method = call->method;
    for (gsize i = 0; !method->unavailable_id && i < G_N_ELEMENTS(method->args); i++) {
        if (method->args[i] >= CLN_ARG_ANY_LEVEL)
            return USUAL_UNAVAILABLE_ID;
    }
    return method->unavailable_id;
}

gboolean cln_call_read_args(ClnCall *call, GError **error)
{
    const ClnArg *args = call->method->args;
    ClnStructSpec spec = {call->method->name};
    for (guint id = 1; id < CLN_FIELD_IDS; id++)
        spec.fields[id] = arg_specs[args[id - 1]];
    ClnStruct found;
    if (!cln_value_struct(&(ClnValue){call->body.data}, &spec, &found, error))
        return FALSE;
    memset(call->args, 0, sizeof call->args);
    for (guint id = 1; id < CLN_FIELD_IDS; id++)
        call->args[args[id - 1]] = found.field[id];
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
        !cln_login_permit_keyspace(&call->login, call->schema, name, error))
        return NULL;
    return call->api->is_modern ? cln_system_find(call->schema, name, error)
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
        !cln_login_permit(&call->login, right, cln_bytes_of(keyspace->name), name, error))
        return NULL;
    const ClnFamily *family = cln_keyspace_find(keyspace, name, error);
    call->spans_families |= call->family && call->family != family;
    call->family = family;
    return family;
}

const ClnFamily *cln_call_family(ClnCall *call, ClnBytes name, GError **error)
{
    ClnRight right = call->method->kind == CLN_METHOD_WRITE ? CLN_MAY_WRITE : CLN_MAY_READ;
    return cln_call_family_in(call, cln_call_keyspace(call, error), right, name, error);
}

gboolean cln_call_may_see(const ClnCall *call, const char *keyspace, GError **error)
{
    return cln_login_permit_keyspace(&call->login, call->schema, cln_bytes_of(keyspace), error);
}

void cln_call_throw(ClnCall *call, guint16 id, const char *why)
{
    call->outcome = CLN_CALL_REFUSED;
    cln_wire_field(call->out, CLN_T_STRUCT, id);
    cln_wire_text_field(call->out, 1, why);
    cln_wire_stop(call->out);
}

gboolean cln_call_make_room(ClnCall *call, gsize start, gsize size, GError **error)
{
    return cln_service_make_room(call->service, call->connection,
                                 cln_connection_tracked_output(call->connection), start, size,
                                 call->family, error);
}
