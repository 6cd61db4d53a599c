/* The 19.x methods that change the schema. */
#include "base/error.h"
#include "server/thrift/args.h"
#include "server/thrift/bindings.h"
#include "server/thrift/v19-defs.h"

/* A call of one of the system_* methods. Its argument is one of the last two. */
typedef struct {
    const ClnCall *call;
    const char *name;
    json_t *def; /* a KsDef or a CfDef */
} Request;

static gboolean permit(const ClnCall *call, ClnRight right, const char *keyspace, GError **error)
{
    return cln_login_authorize(&call->login, right, cln_bytes_of(keyspace), CLN_ABSENT, error);
}

static gboolean change_family(ClnSchema *draft, const ClnCall *call, json_t *def, gboolean is_new,
                              GError **error)
{
    if (!permit(call, CLN_MAY_ALTER_FAMILIES, cln_json_get_string(def, "keyspace"), error))
        return FALSE;
    g_autoptr(ClnFamily) family =
        cln_v19_read_family(def, (const char *const *)call->service->config->plugin_dirs, error);
    return family &&
           (is_new ? cln_change_add_family : cln_change_update_family)(draft, family, error);
}

static gboolean drop_family(ClnSchema *draft, const ClnCall *call, const char *name, GError **error)
{
    const ClnKeyspace *keyspace = cln_call_keyspace(call, error);
    return keyspace && permit(call, CLN_MAY_ALTER_FAMILIES, keyspace->name, error) &&
           cln_change_drop_family(draft, keyspace->name, cln_bytes_of(name), error);
}

static gboolean change_keyspace(ClnSchema *draft, const ClnCall *call, json_t *def, gboolean is_new,
                                GError **error)
{
    const char *name = cln_json_get_string(def, "name");
    json_t *families = json_object_get(def, "cf_defs");
    if (!is_new && json_array_size(families))
        return cln_invalid(error,
                           "keyspace %s: an update takes no cf_defs; use "
                           "system_update_column_family for each",
                           CLN_QUOTE_TEXT(name));
    ClnKeyspaceDef keyspace;
    if (!permit(call, CLN_MAY_ALTER_KEYSPACE, name, error) ||
        !cln_v19_read_keyspace(def, &keyspace, error))
        return FALSE;
    gboolean is_changed =
        (is_new ? cln_change_add_keyspace : cln_change_update_keyspace)(draft, &keyspace, error);
    g_tree_unref(keyspace.replication);
    for (guint i = 0; is_changed && i < json_array_size(families); i++) {
        json_t *family = json_array_get(families, i);
        const char *owner = cln_json_get_string(family, "keyspace");
        if (!g_str_equal(owner, name))
            return cln_invalid(error, "keyspace \"%s\": column family %s names the keyspace %s",
                               name, CLN_QUOTE_TEXT(cln_json_get_string(family, "name")),
                               CLN_QUOTE_TEXT(owner));
        is_changed = change_family(draft, call, family, TRUE, error);
    }
    return is_changed;
}

static gboolean change(ClnSchema *draft, gpointer data, GError **error)
{
    const Request *request = data;
    const ClnCall *call = request->call;
    ClnMethodId id = (ClnMethodId)(call->method - call->api->methods);
    if (call->args[CLN_ARG_KS_DEF])
        return change_keyspace(draft, call, request->def, id == CLN_METHOD_SYSTEM_ADD_KEYSPACE,
                               error);
    if (call->args[CLN_ARG_CF_DEF])
        return change_family(draft, call, request->def, id == CLN_METHOD_SYSTEM_ADD_COLUMN_FAMILY,
                             error);
    if (id == CLN_METHOD_SYSTEM_DROP_COLUMN_FAMILY)
        return drop_family(draft, call, request->name, error);
    return permit(call, CLN_MAY_ALTER_KEYSPACE, request->name, error) &&
           cln_change_drop_keyspace(draft, request->name, error);
}

/* Serves all the system_* methods. */
static gboolean change_schema(ClnCall *call, GError **error)
{
    ClnArg arg = call->method->args[0];
    g_autofree char *name = NULL;
    json_auto_t *def = NULL;
    if (arg == CLN_ARG_KS_DEF || arg == CLN_ARG_CF_DEF)
        def = cln_read_def(call, arg, error);
    else
        name = cln_read_text(call, arg, error);
    if ((!def && !name) ||
        !cln_service_change_schema(call->service, change, &(Request){call, name, def}, error))
        return FALSE;
    cln_store_refresh_schema(call->service->store, &call->schema);
    cln_wire_text_field(call->out, CLN_ID_RESULT, call->schema->version);
    return TRUE;
}

static gboolean truncate_family(ClnSchema *draft, gpointer data, GError **error)
{
    ClnCall *call = data;
    ClnBytes name = cln_value_bytes(call->args[CLN_ARG_FAMILY]);
    const ClnFamily *family =
        cln_call_family_in(call, cln_call_keyspace(call, error), CLN_MAY_WRITE, name, error);
    return family && cln_change_truncate(draft, family->keyspace, name, error);
}

static gboolean truncate_rows(ClnCall *call, GError **error)
{
    return cln_service_change_schema(call->service, truncate_family, call, error);
}

const ClnMethodBinding cln_schema_methods[CLN_METHODS] = {
    [CLN_METHOD_TRUNCATE] = {CLN_RUN_BLOCKING, truncate_rows},
    [CLN_METHOD_SYSTEM_ADD_KEYSPACE] = {CLN_RUN_BLOCKING, change_schema, CLN_FETCHES_SCHEMA},
    [CLN_METHOD_SYSTEM_UPDATE_KEYSPACE] = {CLN_RUN_BLOCKING, change_schema, CLN_FETCHES_SCHEMA},
    [CLN_METHOD_SYSTEM_DROP_KEYSPACE] = {CLN_RUN_BLOCKING, change_schema, CLN_FETCHES_SCHEMA},
    [CLN_METHOD_SYSTEM_ADD_COLUMN_FAMILY] = {CLN_RUN_BLOCKING, change_schema, CLN_FETCHES_SCHEMA},
    [CLN_METHOD_SYSTEM_UPDATE_COLUMN_FAMILY] = {CLN_RUN_BLOCKING, change_schema,
                                                CLN_FETCHES_SCHEMA},
    [CLN_METHOD_SYSTEM_DROP_COLUMN_FAMILY] = {CLN_RUN_BLOCKING, change_schema, CLN_FETCHES_SCHEMA},
};
