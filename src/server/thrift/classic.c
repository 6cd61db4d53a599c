/* The classic methods that the generated processor serves: those that describe the server. */
#include <classic_cassandra.h>
#include <jansson.h>

#include "server/thrift/bindings.h"
#include "server/thrift/generated.h"
#include "service/topology.h"

static char *token_map(const ClnCall *call)
{
    g_autoptr(ClnTopology) topology =
        cln_node_topology(call->service, call->connection, call->schema);
    json_auto_t *map = json_object();
    for (guint i = 0; i < topology->count; i++)
        json_object_set_new(map, topology->tokens[i], json_string(topology->addresses[i]));
    return json_dumps(map, JSON_COMPACT);
}

static char *v19_port(const ClnCall *call)
{
    int port = call->service->config->thrift19_port;
    if (port == CLN_PORT_ANY)
        return g_strdup("?");
    return port == CLN_PORT_OFF ? g_strdup("off") : g_strdup_printf("%d", port);
}

/* storage-conf.xml describes every keyspace that it declares, so the login must be allowed to see
 * them all. */
static gboolean may_see_config_file(const ClnCall *call, GError **error)
{
    g_autoptr(GPtrArray) keyspaces = cln_schema_keyspaces(call->schema);
    for (guint i = 0; i < keyspaces->len; i++) {
        const ClnKeyspace *keyspace = keyspaces->pdata[i];
        if (keyspace->declared && !cln_call_may_see(call, keyspace->name, error))
            return FALSE;
    }
    return cln_login_check(&call->login, error);
}

static gboolean get_string_property(ClassicCassandraIf *handler, char **result,
                                    const char *property, GError **error)
{
    ClnCall *call = cln_generated_call(handler);
    GError *cause = NULL;
    if (g_str_equal(property, "config file") && !may_see_config_file(call, &cause))
        return cln_generated_refuse_undeclared(handler, cause, error);
    if (g_str_equal(property, "cluster name"))
        *result = g_strdup(call->service->config->cluster_name);
    else if (g_str_equal(property, "config file"))
        *result = cln_service_config_text(call->service);
    else if (g_str_equal(property, "token map"))
        *result = token_map(call);
    else if (g_str_equal(property, "19.x port"))
        *result = v19_port(call);
    else
        *result = g_strdup(g_str_equal(property, "version") ? CLASSIC_VERSION : "?");
    return TRUE;
}

static gboolean get_string_list_property(ClassicCassandraIf *handler, GPtrArray **result,
                                         const char *property, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) keyspaces = cln_schema_keyspaces(cln_generated_call(handler)->schema);
    for (guint i = 0; g_str_equal(property, "keyspaces") && i < keyspaces->len; i++)
        g_ptr_array_add(*result, g_strdup(((ClnKeyspace *)keyspaces->pdata[i])->name));
    return TRUE;
}

static gboolean describe_keyspaces(ClassicCassandraIf *handler, GHashTable **result,
                                   GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) keyspaces = cln_schema_keyspaces(cln_generated_call(handler)->schema);
    for (guint i = 0; i < keyspaces->len; i++)
        g_hash_table_add(*result, g_strdup(((ClnKeyspace *)keyspaces->pdata[i])->name));
    return TRUE;
}

static gboolean describe_text(ClassicCassandraIf *handler, char **result,
                              GError **error G_GNUC_UNUSED)
{
    *result = g_strdup(cln_generated_text(handler, CLASSIC_VERSION));
    return TRUE;
}

static gboolean describe_ring(ClassicCassandraIf *handler, GPtrArray **result, const char *keyspace,
                              ClassicInvalidRequestException **ire, GError **error)
{
    const ClnCall *call = cln_generated_call(handler);
    GError *cause = NULL;
    if (!cln_call_find_keyspace(call, cln_bytes_of(keyspace), &cause))
        return cln_generated_refuse(handler, CLASSIC_TYPE_INVALID_REQUEST_EXCEPTION, ire, cause,
                                    error);
    g_autoptr(ClnTopology) topology =
        cln_node_topology(call->service, call->connection, call->schema);
    for (guint i = 0; i < topology->count; i++) {
        ClassicTokenRange *range =
            g_object_new(CLASSIC_TYPE_TOKEN_RANGE, "start_token", cln_topology_start(topology, i),
                         "end_token", topology->tokens[i], NULL);
        for (guint place = 0; place < topology->n_endpoints; place++)
            g_ptr_array_add(range->endpoints, g_strdup(cln_topology_endpoint(topology, i, place)));
        g_ptr_array_add(*result, range);
    }
    return TRUE;
}

static GHashTable *describe_family(const ClnFamily *family)
{
    GHashTable *properties = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_hash_table_insert(properties, "Type", g_strdup(cln_family_type_name(family)));
    g_hash_table_insert(properties, "CompareWith", g_strdup(family->comparator->class_name));
    if (cln_family_is_super(family))
        g_hash_table_insert(properties, "CompareSubcolumnsWith",
                            g_strdup(family->subcomparator->class_name));
    g_hash_table_insert(
        properties, "Desc",
        g_strdup_printf("%s.%s\n%s%sColumn Family Type: %s\nColumns Sorted By: %s\n",
                        family->keyspace, family->name, family->comment ? family->comment : "",
                        family->comment ? "\n" : "", cln_family_type_name(family),
                        family->comparator->class_name));
    return properties;
}

static gboolean describe_keyspace(ClassicCassandraIf *handler, GHashTable **result,
                                  const char *name, ClassicNotFoundException **nfe, GError **error)
{
    const ClnCall *call = cln_generated_call(handler);
    GError *cause = NULL;
    if (!cln_call_may_see(call, name, &cause))
        return cln_generated_refuse_undeclared(handler, cause, error);
    const ClnKeyspace *keyspace = cln_call_find_keyspace(call, cln_bytes_of(name), NULL);
    if (!keyspace) {
        *nfe = g_object_new(CLASSIC_TYPE_NOT_FOUND_EXCEPTION, NULL);
        return FALSE;
    }
    g_autoptr(GPtrArray) families = cln_keyspace_families(keyspace);
    for (guint i = 0; i < families->len; i++) {
        const ClnFamily *family = families->pdata[i];
        g_hash_table_insert(*result, g_strdup(family->name), describe_family(family));
    }
    return TRUE;
}

/* The handler object for the generated processor. It implements only the methods in the table
 * below, because the processor is given no others. */

typedef ClassicCassandraHandler ClnClassicHandler;
typedef ClassicCassandraHandlerClass ClnClassicHandlerClass;

static GType cln_classic_handler_get_type(void);
G_DEFINE_TYPE(ClnClassicHandler, cln_classic_handler, CLASSIC_TYPE_CASSANDRA_HANDLER)

static void cln_classic_handler_class_init(ClnClassicHandlerClass *class)
{
    class->get_string_property = get_string_property;
    class->get_string_list_property = get_string_list_property;
    class->describe_keyspaces = describe_keyspaces;
    class->describe_cluster_name = class->describe_version = describe_text;
    class->describe_partitioner = describe_text;
    class->describe_ring = describe_ring;
    class->describe_keyspace = describe_keyspace;
}

static void cln_classic_handler_init(ClnClassicHandler *handler G_GNUC_UNUSED)
{
}

static const ClnMethodBinding methods[CLN_METHODS] = {
    /* Clients call these, and even list keyspaces, before they log in. */
    [CLN_METHOD_GET_STRING_PROPERTY] = {CLN_RUN_NONBLOCKING, .is_public = TRUE},
    [CLN_METHOD_GET_STRING_LIST_PROPERTY] = {CLN_RUN_NONBLOCKING, .is_public = TRUE},
    [CLN_METHOD_DESCRIBE_KEYSPACES] = {CLN_RUN_NONBLOCKING, .is_public = TRUE},
    [CLN_METHOD_DESCRIBE_CLUSTER_NAME] = {CLN_RUN_NONBLOCKING, .is_public = TRUE},
    [CLN_METHOD_DESCRIBE_VERSION] = {CLN_RUN_NONBLOCKING, .is_public = TRUE},
    [CLN_METHOD_DESCRIBE_PARTITIONER] = {CLN_RUN_NONBLOCKING, .is_public = TRUE},

    [CLN_METHOD_DESCRIBE_RING] = {CLN_RUN_NONBLOCKING},
    [CLN_METHOD_DESCRIBE_KEYSPACE] = {CLN_RUN_NONBLOCKING},
};

const ClnApiBinding cln_classic_binding = {&cln_thrift_classic, "ThriftPort", methods,
                                           classic_cassandra_processor_get_type,
                                           cln_classic_handler_get_type};
