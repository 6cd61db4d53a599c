/* The 19.x methods that the generated processor serves: those that describe the server and its
 * schema, and those that change the schema. */
#include "base/error.h"
#include "model/system.h"
#include "server/thrift/bindings.h"
#include "server/thrift/generated.h"
#include "server/thrift/v19-defs.h"
#include "service/topology.h"

static gboolean describe_schema_versions(V19CassandraIf *handler, GHashTable **result,
                                         V19InvalidRequestException **ire G_GNUC_UNUSED,
                                         GError **error G_GNUC_UNUSED)
{
    const ClnCall *call = cln_generated_call(handler);
    GPtrArray *hosts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(ClnTopology) topology =
        cln_node_topology(call->service, call->connection, call->schema);
    for (guint i = 0; i < topology->count; i++)
        g_ptr_array_add(hosts, g_strdup(topology->addresses[i]));
    g_hash_table_insert(*result, g_strdup(call->schema->version), hosts);
    return TRUE;
}

static gboolean describe_keyspaces(V19CassandraIf *handler, GPtrArray **result,
                                   V19InvalidRequestException **ire G_GNUC_UNUSED,
                                   GError **error G_GNUC_UNUSED)
{
    const ClnCall *call = cln_generated_call(handler);
    const ClnSchema *schema = call->schema;
    g_autoptr(GPtrArray) keyspaces = cln_schema_keyspaces(schema);
    for (guint i = 0; i < keyspaces->len; i++) {
        const ClnKeyspace *keyspace = keyspaces->pdata[i];
        if (cln_call_may_see(call, keyspace->name, NULL))
            g_ptr_array_add(*result, cln_v19_describe_keyspace(keyspace));
    }
    const ClnKeyspace *system = cln_system_keyspace();
    if (cln_system_find(schema, cln_bytes_of(system->name), NULL) == system)
        g_ptr_array_add(*result, cln_v19_describe_keyspace(system));
    return TRUE;
}

static gboolean describe_keyspace(V19CassandraIf *handler, V19KsDef **result, const char *name,
                                  V19NotFoundException **nfe, V19InvalidRequestException **ire,
                                  GError **error)
{
    const ClnCall *call = cln_generated_call(handler);
    GError *cause = NULL;
    if (!cln_call_may_see(call, name, &cause))
        return cln_generated_refuse(handler, V19_TYPE_INVALID_REQUEST_EXCEPTION, ire, cause, error);
    const ClnKeyspace *keyspace = cln_call_find_keyspace(call, cln_bytes_of(name), NULL);
    if (!keyspace) {
        *nfe = g_object_new(V19_TYPE_NOT_FOUND_EXCEPTION, NULL);
        return FALSE;
    }
    g_clear_object(result);
    *result = cln_v19_describe_keyspace(keyspace);
    return TRUE;
}

static gboolean describe_text(V19CassandraIf *handler, char **result, GError **error G_GNUC_UNUSED)
{
    *result = g_strdup(cln_generated_text(handler, CLN_THRIFT19_VERSION));
    return TRUE;
}

static V19TokenRange *describe_range(const ClnTopology *topology, guint number,
                                     const char *data_center)
{
    V19TokenRange *range =
        g_object_new(V19_TYPE_TOKEN_RANGE, "start_token", cln_topology_start(topology, number),
                     "end_token", topology->tokens[number], NULL);
    for (guint place = 0; place < topology->n_endpoints; place++) {
        const char *address = cln_topology_endpoint(topology, number, place);
        g_ptr_array_add(range->endpoints, g_strdup(address));
        g_ptr_array_add(range->rpc_endpoints, g_strdup(address));
        g_ptr_array_add(range->endpoint_details,
                        g_object_new(V19_TYPE_ENDPOINT_DETAILS, "host", address, "datacenter",
                                     data_center, "rack", CLN_RACK, NULL));
    }
    range->__isset_rpc_endpoints = range->__isset_endpoint_details = TRUE;
    return range;
}

static gboolean describe_ring(V19CassandraIf *handler, GPtrArray **result, const char *keyspace,
                              V19InvalidRequestException **ire, GError **error)
{
    const ClnCall *call = cln_generated_call(handler);
    GError *cause = NULL;
    if (!cln_call_find_keyspace(call, cln_bytes_of(keyspace), &cause))
        return cln_generated_refuse(handler, V19_TYPE_INVALID_REQUEST_EXCEPTION, ire, cause, error);
    g_autoptr(ClnTopology) topology =
        cln_node_topology(call->service, call->connection, call->schema);
    for (guint i = 0; i < topology->count; i++)
        g_ptr_array_add(*result, describe_range(topology, i, cln_node_data_center(call->service)));
    return TRUE;
}

static gboolean describe_token_map(V19CassandraIf *handler, GHashTable **result,
                                   V19InvalidRequestException **ire G_GNUC_UNUSED,
                                   GError **error G_GNUC_UNUSED)
{
    const ClnCall *call = cln_generated_call(handler);
    g_autoptr(ClnTopology) topology =
        cln_node_topology(call->service, call->connection, call->schema);
    for (guint i = 0; i < topology->count; i++)
        g_hash_table_insert(*result, g_strdup(topology->tokens[i]),
                            g_strdup(topology->addresses[i]));
    return TRUE;
}

/* Schema changes */

typedef struct {
    ClnCall *call;
    gconstpointer argument; /* a V19KsDef, a V19CfDef or a name, as the method takes */
} Request;

static gboolean permit(const ClnCall *call, ClnRight right, const char *keyspace, GError **error)
{
    return cln_login_authorize(&call->login, right, cln_bytes_of(keyspace), CLN_ABSENT, error);
}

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

static gboolean drop_family(ClnSchema *draft, const ClnCall *call, const char *name, GError **error)
{
    const ClnKeyspace *keyspace = cln_call_keyspace(call, error);
    return keyspace && permit(call, CLN_MAY_ALTER_FAMILIES, keyspace->name, error) &&
           cln_change_drop_family(draft, keyspace->name, cln_bytes_of(name), error);
}

static gboolean change_keyspace(ClnSchema *draft, const ClnCall *call, const V19KsDef *def,
                                gboolean is_new, GError **error)
{
    if (!is_new && def->cf_defs->len)
        return cln_invalid(error,
                           "keyspace %s: an update takes no cf_defs; use "
                           "system_update_column_family for each",
                           CLN_QUOTE_TEXT(def->name));
    ClnKeyspaceDef keyspace;
    if (!permit(call, CLN_MAY_ALTER_KEYSPACE, def->name, error) ||
        !cln_v19_read_keyspace(def, &keyspace, error))
        return FALSE;
    gboolean changed =
        (is_new ? cln_change_add_keyspace : cln_change_update_keyspace)(draft, &keyspace, error);
    g_tree_unref(keyspace.replication);
    if (!changed)
        return FALSE;
    for (guint i = 0; i < def->cf_defs->len; i++) {
        const V19CfDef *family = def->cf_defs->pdata[i];
        if (!g_str_equal(family->keyspace, def->name))
            return cln_invalid(error, "keyspace \"%s\": column family %s names the keyspace %s",
                               def->name, CLN_QUOTE_TEXT(family->name),
                               CLN_QUOTE_TEXT(family->keyspace));
        if (!change_family(draft, call, family, TRUE, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean change_draft(ClnSchema *draft, gpointer data, GError **error)
{
    const ClnCall *call = ((const Request *)data)->call;
    gconstpointer argument = ((const Request *)data)->argument;
    switch (call->method_id) {
    case CLN_METHOD_SYSTEM_ADD_KEYSPACE:
        return change_keyspace(draft, call, argument, TRUE, error);
    case CLN_METHOD_SYSTEM_UPDATE_KEYSPACE:
        return change_keyspace(draft, call, argument, FALSE, error);
    case CLN_METHOD_SYSTEM_DROP_KEYSPACE:
        return permit(call, CLN_MAY_ALTER_KEYSPACE, argument, error) &&
               cln_change_drop_keyspace(draft, argument, error);
    case CLN_METHOD_SYSTEM_ADD_COLUMN_FAMILY:
        return change_family(draft, call, argument, TRUE, error);
    case CLN_METHOD_SYSTEM_UPDATE_COLUMN_FAMILY:
        return change_family(draft, call, argument, FALSE, error);
    default:
        return drop_family(draft, call, argument, error);
    }
}

static gboolean change_schema(V19CassandraIf *handler, char **version, gconstpointer argument,
                              V19InvalidRequestException **ire, GError **error)
{
    ClnCall *call = cln_generated_call(handler);
    GError *cause = NULL;
    if (!cln_service_change_schema(call->service, &call->login, change_draft,
                                   &(Request){call, argument}, &cause))
        return cln_generated_refuse(handler, V19_TYPE_INVALID_REQUEST_EXCEPTION, ire, cause, error);
    cln_store_refresh_schema(call->service->store, &call->schema);
    *version = g_strdup(call->schema->version);
    return TRUE;
}

/* Defines a method that passes its @Argument to change_schema. */
#define METHOD(name, Argument)                                                                     \
    static gboolean name(V19CassandraIf *handler, char **version, const Argument *argument,        \
                         V19InvalidRequestException **ire,                                         \
                         V19SchemaDisagreementException **sde G_GNUC_UNUSED, GError **error)       \
    {                                                                                              \
        return change_schema(handler, version, argument, ire, error);                              \
    }

METHOD(define_keyspace, V19KsDef)
METHOD(define_family, V19CfDef)
METHOD(drop, char)

/* The handler object for the generated processor. It implements only the methods in the table
 * below, because the processor is given no others. */

typedef V19CassandraHandler ClnV19Handler;
typedef V19CassandraHandlerClass ClnV19HandlerClass;

static GType cln_v19_handler_get_type(void);
G_DEFINE_TYPE(ClnV19Handler, cln_v19_handler, V19_TYPE_CASSANDRA_HANDLER)

static void cln_v19_handler_class_init(ClnV19HandlerClass *class)
{
    class->describe_schema_versions = describe_schema_versions;
    class->describe_keyspaces = describe_keyspaces;
    class->describe_keyspace = describe_keyspace;
    class->describe_cluster_name = class->describe_version = describe_text;
    class->describe_partitioner = class->describe_snitch = describe_text;
    class->describe_ring = class->describe_local_ring = describe_ring;
    class->describe_token_map = describe_token_map;
    class->system_add_keyspace = class->system_update_keyspace = define_keyspace;
    class->system_add_column_family = class->system_update_column_family = define_family;
    class->system_drop_keyspace = class->system_drop_column_family = drop;
}

static void cln_v19_handler_init(ClnV19Handler *handler G_GNUC_UNUSED)
{
}

static const ClnMethodBinding methods[CLN_METHODS] = {
    [CLN_METHOD_DESCRIBE_SCHEMA_VERSIONS] = {CLN_RUN_NONBLOCKING},
    [CLN_METHOD_DESCRIBE_KEYSPACES] = {CLN_RUN_BLOCKING},
    /* This one checks the login itself. */
    [CLN_METHOD_DESCRIBE_KEYSPACE] = {CLN_RUN_BLOCKING, .is_public = TRUE},
    [CLN_METHOD_DESCRIBE_CLUSTER_NAME] = {CLN_RUN_NONBLOCKING, .is_public = TRUE},
    [CLN_METHOD_DESCRIBE_VERSION] = {CLN_RUN_NONBLOCKING, .is_public = TRUE},
    [CLN_METHOD_DESCRIBE_RING] = {CLN_RUN_NONBLOCKING},
    [CLN_METHOD_DESCRIBE_LOCAL_RING] = {CLN_RUN_NONBLOCKING},
    [CLN_METHOD_DESCRIBE_TOKEN_MAP] = {CLN_RUN_NONBLOCKING, .is_public = TRUE},
    [CLN_METHOD_DESCRIBE_PARTITIONER] = {CLN_RUN_NONBLOCKING, .is_public = TRUE},
    [CLN_METHOD_DESCRIBE_SNITCH] = {CLN_RUN_NONBLOCKING, .is_public = TRUE},

    [CLN_METHOD_SYSTEM_ADD_KEYSPACE] = {CLN_RUN_BLOCKING},
    [CLN_METHOD_SYSTEM_UPDATE_KEYSPACE] = {CLN_RUN_BLOCKING},
    [CLN_METHOD_SYSTEM_DROP_KEYSPACE] = {CLN_RUN_BLOCKING},
    [CLN_METHOD_SYSTEM_ADD_COLUMN_FAMILY] = {CLN_RUN_BLOCKING},
    [CLN_METHOD_SYSTEM_UPDATE_COLUMN_FAMILY] = {CLN_RUN_BLOCKING},
    [CLN_METHOD_SYSTEM_DROP_COLUMN_FAMILY] = {CLN_RUN_BLOCKING},
};

const ClnApiBinding cln_v19_binding = {&cln_thrift_v19, "Thrift19Port", methods,
                                       v19_cassandra_processor_get_type, cln_v19_handler_get_type};
