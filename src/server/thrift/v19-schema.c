/* The 19.x methods that change the schema. */
#include "base/error.h"
#include "server/thrift/v19-defs.h"
#include "server/thrift/v19-handlers.h"

typedef struct {
    ClnCall *call;
    gconstpointer argument;
} Request;

static gboolean permit(const ClnCall *call, ClnRight right, const char *keyspace, GError **error)
{
    return cln_login_authorize(&call->login, right, cln_bytes_of(keyspace), CLN_ABSENT, error);
}

/* The changes. Those that take a gpointer are ClnChangeFuncs, and their data is a Request. */

static gboolean change_family(ClnSchema *draft, const ClnCall *call, const V19CfDef *def,
                              gboolean is_new, GError **error)
{
    if (!permit(call, CLN_MAY_ALTER_FAMILIES, def->keyspace, error))
        return FALSE;
    g_autoptr(ClnFamily) family =
        cln_v19_read_family(def, (const char *const *)call->service->config->plugin_dirs, error);
    return family &&
           (is_new ? cln_change_add_family : cln_change_update_family)(draft, family, error);
}

static gboolean add_family(ClnSchema *draft, gpointer data, GError **error)
{
    const Request *request = data;
    return change_family(draft, request->call, request->argument, TRUE, error);
}

static gboolean update_family(ClnSchema *draft, gpointer data, GError **error)
{
    const Request *request = data;
    return change_family(draft, request->call, request->argument, FALSE, error);
}

static gboolean drop_family(ClnSchema *draft, gpointer data, GError **error)
{
    const Request *request = data;
    const ClnKeyspace *keyspace = cln_call_keyspace(request->call, error);
    return keyspace && permit(request->call, CLN_MAY_ALTER_FAMILIES, keyspace->name, error) &&
           cln_change_drop_family(draft, keyspace->name, cln_bytes_of(request->argument), error);
}

static gboolean truncate_family(ClnSchema *draft, gpointer data, GError **error)
{
    ClnCall *call = ((Request *)data)->call;
    ClnBytes name = cln_value_bytes(call->args[CLN_ARG_FAMILY]);
    const ClnFamily *family =
        cln_call_family_in(call, cln_call_keyspace(call, error), CLN_MAY_WRITE, name, error);
    return family && cln_change_truncate(draft, family->keyspace, name, error);
}

static gboolean change_keyspace(ClnSchema *draft, const Request *request, gboolean is_new,
                                GError **error)
{
    const V19KsDef *def = request->argument;
    ClnKeyspaceDef keyspace;
    if (!permit(request->call, CLN_MAY_ALTER_KEYSPACE, def->name, error) ||
        !cln_v19_read_keyspace(def, &keyspace, error))
        return FALSE;
    gboolean changed =
        (is_new ? cln_change_add_keyspace : cln_change_update_keyspace)(draft, &keyspace, error);
    g_tree_unref(keyspace.replication);
    return changed;
}

static gboolean add_keyspace(ClnSchema *draft, gpointer data, GError **error)
{
    const Request *request = data;
    const V19KsDef *def = request->argument;
    if (!change_keyspace(draft, request, TRUE, error))
        return FALSE;
    for (guint i = 0; i < def->cf_defs->len; i++) {
        const V19CfDef *family = def->cf_defs->pdata[i];
        if (!g_str_equal(family->keyspace, def->name))
            return cln_invalid(error, "keyspace \"%s\": column family %s names the keyspace %s",
                               def->name, CLN_QUOTE_TEXT(family->name),
                               CLN_QUOTE_TEXT(family->keyspace));
        if (!change_family(draft, request->call, family, TRUE, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean update_keyspace(ClnSchema *draft, gpointer data, GError **error)
{
    const V19KsDef *def = ((Request *)data)->argument;
    if (def->cf_defs->len)
        return cln_invalid(error,
                           "keyspace %s: an update takes no cf_defs; use "
                           "system_update_column_family for each",
                           CLN_QUOTE_TEXT(def->name));
    return change_keyspace(draft, data, FALSE, error);
}

static gboolean drop_keyspace(ClnSchema *draft, gpointer data, GError **error)
{
    const Request *request = data;
    return permit(request->call, CLN_MAY_ALTER_KEYSPACE, request->argument, error) &&
           cln_change_drop_keyspace(draft, request->argument, error);
}

/* The methods */

gboolean cln_v19_truncate(ClnCall *call, GError **error)
{
    return cln_service_change_schema(call->service, truncate_family, &(Request){call}, error);
}

static gboolean apply_change(V19CassandraIf *handler, ClnChangeFunc change, gconstpointer argument,
                             char **version, V19InvalidRequestException **ire, GError **error)
{
    ClnCall *call = cln_generated_call(handler);
    GError *cause = NULL;
    if (!cln_service_change_schema(call->service, change, &(Request){call, argument}, &cause))
        return cln_v19_refuse(handler, ire, cause, error);
    cln_store_refresh_schema(call->service->store, &call->schema);
    *version = g_strdup(call->schema->version);
    return TRUE;
}

/* Defines the method system_CHANGE for the generated processor. */
#define METHOD(change, Argument)                                                                   \
    static gboolean system_##change(V19CassandraIf *handler, char **version,                       \
                                    const Argument *argument, V19InvalidRequestException **ire,    \
                                    V19SchemaDisagreementException **sde G_GNUC_UNUSED,            \
                                    GError **error)                                                \
    {                                                                                              \
        return apply_change(handler, change, argument, version, ire, error);                       \
    }

METHOD(add_keyspace, V19KsDef)
METHOD(update_keyspace, V19KsDef)
METHOD(drop_keyspace, char)
METHOD(add_family, V19CfDef)
METHOD(update_family, V19CfDef)
METHOD(drop_family, char)

void cln_v19_schema_install(V19CassandraHandlerClass *class)
{
    class->system_add_keyspace = system_add_keyspace;
    class->system_update_keyspace = system_update_keyspace;
    class->system_drop_keyspace = system_drop_keyspace;
    class->system_add_column_family = system_add_family;
    class->system_update_column_family = system_update_family;
    class->system_drop_column_family = system_drop_family;
}
