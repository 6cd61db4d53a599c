/* The 19.x methods that describe the server and its schema. */
#include "model/system.h"
#include "server/thrift/v19-defs.h"
#include "server/thrift/v19-handlers.h"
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
    for (guint i = 0; i < schema->keyspaces->len; i++) {
        const ClnKeyspace *keyspace = schema->keyspaces->pdata[i];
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
        return cln_v19_refuse(handler, ire, cause, error);
    const ClnKeyspace *keyspace = cln_call_find_keyspace(call, cln_bytes_of(name), NULL);
    if (!keyspace) {
        *nfe = g_object_new(V19_TYPE_NOT_FOUND_EXCEPTION, NULL);
        return FALSE;
    }
    g_clear_object(result);
    *result = cln_v19_describe_keyspace(keyspace);
    return TRUE;
}

static gboolean describe_cluster_name(V19CassandraIf *handler, char **result,
                                      GError **error G_GNUC_UNUSED)
{
    *result = g_strdup(cln_generated_call(handler)->service->config->cluster_name);
    return TRUE;
}

static gboolean describe_version(V19CassandraIf *handler G_GNUC_UNUSED, char **result,
                                 GError **error G_GNUC_UNUSED)
{
    *result = g_strdup(CLN_THRIFT19_VERSION);
    return TRUE;
}

static gboolean describe_partitioner(V19CassandraIf *handler, char **result,
                                     GError **error G_GNUC_UNUSED)
{
    *result = g_strdup(cln_generated_call(handler)->schema->partitioner->class_name);
    return TRUE;
}

/* SimpleSnitch puts every node in one data center and one rack, as describe_ring does here. */
static gboolean describe_snitch(V19CassandraIf *handler G_GNUC_UNUSED, char **result,
                                GError **error G_GNUC_UNUSED)
{
    *result = g_strdup("org.apache.cassandra.locator.SimpleSnitch");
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
        return cln_v19_refuse(handler, ire, cause, error);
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

void cln_v19_describe_install(V19CassandraHandlerClass *class)
{
    class->describe_schema_versions = describe_schema_versions;
    class->describe_keyspaces = describe_keyspaces;
    class->describe_keyspace = describe_keyspace;
    class->describe_cluster_name = describe_cluster_name;
    class->describe_version = describe_version;
    class->describe_partitioner = describe_partitioner;
    class->describe_snitch = describe_snitch;
    class->describe_ring = class->describe_local_ring = describe_ring;
    class->describe_token_map = describe_token_map;
}
