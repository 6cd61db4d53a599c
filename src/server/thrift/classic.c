/* The classic API: its table of methods, and the ones that describe the server. */
#include <classic_cassandra.h>
#include <json-glib/json-glib.h>

#include "server/thrift/generated.h"
#include "server/thrift/handlers.h"
#include "server/thrift/session.h"
#include "service/topology.h"

static char *token_map(const ClnCall *call)
{
    g_autoptr(ClnTopology) topology =
        cln_node_topology(call->service, call->connection, call->schema);
    g_autoptr(JsonObject) map = json_object_new();
    for (guint i = 0; i < topology->count; i++)
        json_object_set_string_member(map, topology->tokens[i], topology->addresses[i]);
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), map);
    return json_to_string(root, FALSE);
}

static char *modern_port(const ClnCall *call)
{
    int port = call->service->config->thrift19_port;
    if (port == CLN_PORT_ANY)
        return g_strdup("?");
    return port == CLN_PORT_OFF ? g_strdup("off") : g_strdup_printf("%d", port);
}

/* The file describes every keyspace that it declares. */
static gboolean may_see_file(const ClnCall *call, GError **error)
{
    const GPtrArray *keyspaces = call->schema->keyspaces;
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
    if (g_str_equal(property, "config file") && !may_see_file(call, &cause))
        return cln_generated_fault(handler, cause, error);
    if (g_str_equal(property, "cluster name"))
        *result = g_strdup(call->service->config->cluster_name);
    else if (g_str_equal(property, "config file"))
        *result = cln_service_config_text(call->service);
    else if (g_str_equal(property, "token map"))
        *result = token_map(call);
    else if (g_str_equal(property, "19.x port"))
        *result = modern_port(call);
    else
        *result = g_strdup(g_str_equal(property, "version") ? CLASSIC_VERSION : "?");
    return TRUE;
}

static gboolean get_string_list_property(ClassicCassandraIf *handler, GPtrArray **result,
                                         const char *property, GError **error G_GNUC_UNUSED)
{
    const GPtrArray *keyspaces = cln_generated_call(handler)->schema->keyspaces;
    for (guint i = 0; g_str_equal(property, "keyspaces") && i < keyspaces->len; i++)
        g_ptr_array_add(*result, g_strdup(((ClnKeyspace *)keyspaces->pdata[i])->name));
    return TRUE;
}

static gboolean describe_keyspaces(ClassicCassandraIf *handler, GHashTable **result,
                                   GError **error G_GNUC_UNUSED)
{
    const GPtrArray *keyspaces = cln_generated_call(handler)->schema->keyspaces;
    for (guint i = 0; i < keyspaces->len; i++)
        g_hash_table_add(*result, g_strdup(((ClnKeyspace *)keyspaces->pdata[i])->name));
    return TRUE;
}

static gboolean describe_cluster_name(ClassicCassandraIf *handler, char **result,
                                      GError **error G_GNUC_UNUSED)
{
    *result = g_strdup(cln_generated_call(handler)->service->config->cluster_name);
    return TRUE;
}

static gboolean describe_version(ClassicCassandraIf *handler G_GNUC_UNUSED, char **result,
                                 GError **error G_GNUC_UNUSED)
{
    *result = g_strdup(CLASSIC_VERSION);
    return TRUE;
}

static gboolean describe_partitioner(ClassicCassandraIf *handler, char **result,
                                     GError **error G_GNUC_UNUSED)
{
    *result = g_strdup(cln_generated_call(handler)->schema->partitioner->class_name);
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
        for (guint place = 0; place < topology->holders; place++)
            g_ptr_array_add(range->endpoints, g_strdup(cln_topology_endpoint(topology, i, place)));
        g_ptr_array_add(*result, range);
    }
    return TRUE;
}

static GHashTable *describe_family(const ClnFamily *family)
{
    GHashTable *facts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_hash_table_insert(facts, "Type", g_strdup(cln_family_type_name(family)));
    g_hash_table_insert(facts, "CompareWith", g_strdup(family->comparator->class_name));
    if (cln_family_is_super(family))
        g_hash_table_insert(facts, "CompareSubcolumnsWith",
                            g_strdup(family->subcomparator->class_name));
    g_hash_table_insert(
        facts, "Desc",
        g_strdup_printf("%s.%s\n%s%sColumn Family Type: %s\nColumns Sorted By: %s\n",
                        family->keyspace, family->name, family->comment ? family->comment : "",
                        family->comment ? "\n" : "", cln_family_type_name(family),
                        family->comparator->class_name));
    return facts;
}

static gboolean describe_keyspace(ClassicCassandraIf *handler, GHashTable **result,
                                  const char *name, ClassicNotFoundException **nfe, GError **error)
{
    const ClnCall *call = cln_generated_call(handler);
    GError *cause = NULL;
    if (!cln_call_may_see(call, name, &cause))
        return cln_generated_fault(handler, cause, error);
    const ClnKeyspace *keyspace = cln_call_find_keyspace(call, cln_bytes_of(name), NULL);
    if (!keyspace)
        *nfe = g_object_new(CLASSIC_TYPE_NOT_FOUND_EXCEPTION, NULL);
    for (guint i = 0; keyspace && i < keyspace->families->len; i++) {
        const ClnFamily *family = keyspace->families->pdata[i];
        g_hash_table_insert(*result, g_strdup(family->name), describe_family(family));
    }
    return keyspace != NULL;
}

/* The processor is only ever given the methods that the table below leaves to it. */

typedef ClassicCassandraHandler ClnClassicHandler;
typedef ClassicCassandraHandlerClass ClnClassicHandlerClass;

static GType cln_classic_handler_get_type(void);
G_DEFINE_TYPE(ClnClassicHandler, cln_classic_handler, CLASSIC_TYPE_CASSANDRA_HANDLER)

static void cln_classic_handler_class_init(ClnClassicHandlerClass *class)
{
    class->get_string_property = get_string_property;
    class->get_string_list_property = get_string_list_property;
    class->describe_keyspaces = describe_keyspaces;
    class->describe_cluster_name = describe_cluster_name;
    class->describe_version = describe_version;
    class->describe_ring = describe_ring;
    class->describe_partitioner = describe_partitioner;
    class->describe_keyspace = describe_keyspace;
}

static void cln_classic_handler_init(ClnClassicHandler *handler G_GNUC_UNUSED)
{
}

static gboolean process(ClnCall *call, GError **error)
{
    return cln_generated_process(call, CLASSIC_TYPE_CASSANDRA_PROCESSOR,
                                 cln_classic_handler_get_type(), error);
}

#define A(meaning) CLN_ARG_##meaning

/* clang-format off */
static const ClnMethod methods[] = {
    {"batch_mutate", CLN_METHOD_WRITE, cln_rpc_batch_mutate,
     {A(KEYSPACE), A(MUTATION_MAP), A(WRITE_LEVEL)}},
    {"batch_insert", CLN_METHOD_WRITE, cln_rpc_batch_insert,
     {A(KEYSPACE), A(KEY), A(FAMILY_MAP), A(WRITE_LEVEL)}},
    {"insert", CLN_METHOD_WRITE, cln_rpc_insert_value,
     {A(KEYSPACE), A(KEY), A(PATH), A(VALUE), A(TIMESTAMP), A(WRITE_LEVEL)}},
    {"remove", CLN_METHOD_WRITE, cln_rpc_remove,
     {A(KEYSPACE), A(KEY), A(PATH), A(TIMESTAMP), A(WRITE_LEVEL)}},

    {"get_slice", CLN_METHOD_NONBLOCKING, cln_rpc_get_slice,
     {A(KEYSPACE), A(KEY), A(PARENT), A(PREDICATE), A(READ_LEVEL)}},
    {"get", CLN_METHOD_NONBLOCKING, cln_rpc_get,
     {A(KEYSPACE), A(KEY), A(PATH), A(READ_LEVEL)}, .unavailable_id = 3},
    {"get_count", CLN_METHOD_NONBLOCKING, cln_rpc_get_count,
     {A(KEYSPACE), A(KEY), A(PARENT), A(READ_LEVEL)}},
    {"multiget_slice", CLN_METHOD_NONBLOCKING, cln_rpc_get_slice,
     {A(KEYSPACE), A(KEYS), A(PARENT), A(PREDICATE), A(READ_LEVEL)}},
    {"multiget", CLN_METHOD_NONBLOCKING, cln_rpc_get,
     {A(KEYSPACE), A(KEYS), A(PATH), A(READ_LEVEL)}},

    {"get_range_slices", CLN_METHOD_BLOCKING, cln_rpc_get_range_slices,
     {A(KEYSPACE), A(PARENT), A(PREDICATE), A(KEY_RANGE), A(READ_LEVEL)}},
    {"get_range_slice", CLN_METHOD_BLOCKING, cln_rpc_get_range_slices,
     {A(KEYSPACE), A(PARENT), A(PREDICATE), A(START_KEY), A(END_KEY), A(ROW_COUNT), A(READ_LEVEL)}},
    {"get_key_range", CLN_METHOD_BLOCKING, cln_rpc_get_key_range,
     {A(KEYSPACE), A(FAMILY), A(START_KEY), A(END_KEY), A(ROW_COUNT), A(READ_LEVEL)}},
    {"describe_splits", CLN_METHOD_BLOCKING, cln_rpc_describe_splits,
     {A(START_TOKEN), A(END_TOKEN), A(KEYS_PER_SPLIT)}, .cannot_refuse = TRUE},

    {"login", CLN_METHOD_LOGIN, cln_rpc_login, {A(KEYSPACE), A(CREDENTIALS)}, .cannot_refuse = TRUE},

    /* Clients ask for these, the names of keyspaces too, while they connect. */
    {"get_string_property", .is_public = TRUE},
    {"get_string_list_property", .is_public = TRUE},
    {"describe_keyspaces", .is_public = TRUE},
    {"describe_cluster_name", .is_public = TRUE},
    {"describe_version", .is_public = TRUE},
    {"describe_partitioner", .is_public = TRUE},

    {"describe_ring"},
    {"describe_keyspace", .cannot_refuse = TRUE},
    {NULL},
};
/* clang-format on */

const ClnApi cln_classic_api = {"classic", "ThriftPort", FALSE, methods, process};
