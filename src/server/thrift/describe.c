/* The handlers that describe the server, its ring and its schema. */
#include <classic_cassandra.h>
#include <jansson.h>

#include "model/system.h"
#include "server/thrift/args.h"
#include "server/thrift/bindings.h"
#include "server/thrift/v19-defs.h"
#include "service/topology.h"

static gboolean reply_text(const ClnCall *call, const char *text)
{
    cln_wire_bytes_field(call->out, CLN_ID_RESULT, cln_bytes_of(text));
    return TRUE;
}

static void write_entry(ClnBuffer *out, const char *key, const char *value)
{
    cln_wire_text(out, key);
    cln_wire_text(out, value);
}

/* The server */

static gboolean describe_cluster_name(ClnCall *call, GError **error G_GNUC_UNUSED)
{
    return reply_text(call, call->service->config->cluster_name);
}

static gboolean describe_version(ClnCall *call, GError **error G_GNUC_UNUSED)
{
    return reply_text(call, call->api->is_v19 ? CLN_THRIFT19_VERSION : CLASSIC_VERSION);
}

static gboolean describe_partitioner(ClnCall *call, GError **error G_GNUC_UNUSED)
{
    return reply_text(call, call->schema->partitioner->class_name);
}

/* SimpleSnitch puts every node in one data center and one rack, as describe_ring does here. */
static gboolean describe_snitch(ClnCall *call, GError **error G_GNUC_UNUSED)
{
    return reply_text(call, "org.apache.cassandra.locator.SimpleSnitch");
}

/* The ring */

static ClnTopology *topology_of(const ClnCall *call)
{
    return cln_node_topology(call->service, call->connection, call->schema);
}

/* Writes the addresses that serve @range as the field @id of a TokenRange. With a @data_center,
 * each is an EndpointDetails, and otherwise a string. */
static void write_endpoints(ClnBuffer *out, guint16 id, const ClnTopology *topology, guint range,
                            const char *data_center)
{
    cln_wire_field(out, CLN_T_LIST, id);
    cln_wire_list(out, data_center ? CLN_T_STRUCT : CLN_T_STRING, topology->n_endpoints);
    for (guint i = 0; i < topology->n_endpoints; i++) {
        const char *address = cln_topology_endpoint(topology, range, i);
        if (data_center) {
            cln_wire_text_field(out, 1, address);
            cln_wire_text_field(out, 2, data_center);
            cln_wire_text_field(out, 3, CLN_RACK);
            cln_wire_stop(out);
        } else {
            cln_wire_text(out, address);
        }
    }
}

static gboolean describe_ring(ClnCall *call, GError **error)
{
    g_autofree char *keyspace = cln_read_text(call, CLN_ARG_KEYSPACE, error);
    if (!keyspace || !cln_call_keyspace(call, error))
        return FALSE;
    ClnBuffer *out = call->out;
    g_autoptr(ClnTopology) topology = topology_of(call);
    cln_wire_field(out, CLN_T_LIST, CLN_ID_RESULT);
    cln_wire_list(out, CLN_T_STRUCT, topology->count);
    for (guint i = 0; i < topology->count; i++) {
        cln_wire_bytes_field(out, 1, cln_bytes_of(cln_topology_start(topology, i)));
        cln_wire_bytes_field(out, 2, cln_bytes_of(topology->tokens[i]));
        write_endpoints(out, 3, topology, i, NULL);
        if (call->api->is_v19) {
            write_endpoints(out, 4, topology, i, NULL); /* rpc_endpoints */
            write_endpoints(out, 5, topology, i, cln_node_data_center(call->service));
        }
        cln_wire_stop(out);
    }
    return TRUE;
}

static gboolean describe_token_map(ClnCall *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(ClnTopology) topology = topology_of(call);
    cln_wire_field(call->out, CLN_T_MAP, CLN_ID_RESULT);
    cln_wire_map_of(call->out, CLN_T_STRING, topology->count);
    for (guint i = 0; i < topology->count; i++)
        write_entry(call->out, topology->tokens[i], topology->addresses[i]);
    return TRUE;
}

/* The schema, in the 19.x API */

static gboolean describe_schema_versions(ClnCall *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(ClnTopology) topology = topology_of(call);
    cln_wire_field(call->out, CLN_T_MAP, CLN_ID_RESULT);
    cln_wire_map_of(call->out, CLN_T_LIST, 1);
    cln_wire_text(call->out, call->schema->version);
    cln_wire_list(call->out, CLN_T_STRING, topology->count);
    for (guint i = 0; i < topology->count; i++)
        cln_wire_text(call->out, topology->addresses[i]);
    return TRUE;
}

static gboolean describe_keyspaces(ClnCall *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) visible = g_ptr_array_new();
    for (guint i = 0; i < call->schema->keyspaces->len; i++) {
        ClnKeyspace *keyspace = call->schema->keyspaces->pdata[i];
        if (cln_call_may_see(call, keyspace->name, NULL))
            g_ptr_array_add(visible, keyspace);
    }
    const ClnKeyspace *system = cln_system_keyspace();
    if (cln_system_find(call->schema, cln_bytes_of(system->name), NULL) == system)
        g_ptr_array_add(visible, (gpointer)system);
    cln_wire_field(call->out, CLN_T_LIST, CLN_ID_RESULT);
    cln_wire_list(call->out, CLN_T_STRUCT, visible->len);
    for (guint i = 0; i < visible->len; i++)
        cln_v19_write_keyspace(visible->pdata[i], call->out);
    return TRUE;
}

/* Colonnade's own method, for `colonnade copy`. */
static gboolean count_hidden_keyspaces(ClnCall *call, GError **error G_GNUC_UNUSED)
{
    const GPtrArray *keyspaces = call->schema->keyspaces;
    guint count = 0;
    for (guint i = 0; i < keyspaces->len; i++)
        count += !cln_call_may_see(call, ((const ClnKeyspace *)keyspaces->pdata[i])->name, NULL);
    cln_wire_number_field(call->out, CLN_ID_RESULT, CLN_T_I32, count);
    return TRUE;
}

/* The classic API's properties and schema */

static char *token_map(const ClnCall *call)
{
    g_autoptr(ClnTopology) topology = topology_of(call);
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
    const GPtrArray *keyspaces = call->schema->keyspaces;
    for (guint i = 0; i < keyspaces->len; i++) {
        const ClnKeyspace *keyspace = keyspaces->pdata[i];
        if (keyspace->declared && !cln_call_may_see(call, keyspace->name, error))
            return FALSE;
    }
    return cln_login_check(&call->login, error);
}

static gboolean get_string_property(ClnCall *call, GError **error)
{
    g_autofree char *property = cln_read_text(call, CLN_ARG_PROPERTY, error), *text = NULL;
    if (!property)
        return FALSE;
    if (g_str_equal(property, "cluster name"))
        return describe_cluster_name(call, error);
    if (g_str_equal(property, "version"))
        return describe_version(call, error);
    if (g_str_equal(property, "config file")) {
        call->is_denied = !may_see_config_file(call, error);
        if (call->is_denied)
            return FALSE;
        text = cln_service_config_text(call->service);
    } else if (g_str_equal(property, "token map")) {
        text = token_map(call);
    } else if (g_str_equal(property, "19.x port")) {
        text = v19_port(call);
    }
    return reply_text(call, text ? text : "?");
}

/* Writes the names of the first @count keyspaces as a list or a set, whichever the method returns.
 */
static gboolean reply_keyspace_names(const ClnCall *call, guint count)
{
    cln_wire_field(call->out, call->method->result, CLN_ID_RESULT);
    cln_wire_list(call->out, CLN_T_STRING, count);
    for (guint i = 0; i < count; i++)
        cln_wire_text(call->out, ((const ClnKeyspace *)call->schema->keyspaces->pdata[i])->name);
    return TRUE;
}

static gboolean get_string_list_property(ClnCall *call, GError **error)
{
    g_autofree char *property = cln_read_text(call, CLN_ARG_PROPERTY, error);
    if (!property)
        return FALSE;
    return reply_keyspace_names(
        call, g_str_equal(property, "keyspaces") ? call->schema->keyspaces->len : 0);
}

static gboolean describe_keyspace_names(ClnCall *call, GError **error G_GNUC_UNUSED)
{
    return reply_keyspace_names(call, call->schema->keyspaces->len);
}

static void write_family_properties(ClnBuffer *out, const ClnFamily *family)
{
    g_autofree char *description = g_strdup_printf(
        "%s.%s\n%s%sColumn Family Type: %s\nColumns Sorted By: %s\n", family->keyspace,
        family->name, family->comment ? family->comment : "", family->comment ? "\n" : "",
        cln_family_type_name(family), family->comparator->class_name);
    cln_wire_map_of(out, CLN_T_STRING, cln_family_is_super(family) ? 4 : 3);
    write_entry(out, "Type", cln_family_type_name(family));
    write_entry(out, "CompareWith", family->comparator->class_name);
    if (cln_family_is_super(family))
        write_entry(out, "CompareSubcolumnsWith", family->subcomparator->class_name);
    write_entry(out, "Desc", description);
}

/* The 19.x API returns a KsDef, and the classic one a map from each family to its properties. */
static gboolean describe_keyspace(ClnCall *call, GError **error)
{
    g_autofree char *name = cln_read_text(call, CLN_ARG_KEYSPACE, error);
    call->is_denied = name && !cln_call_may_see(call, name, error);
    if (!name || call->is_denied)
        return FALSE;
    const ClnKeyspace *keyspace = cln_call_keyspace(call, NULL);
    if (!keyspace) {
        cln_call_throw(call, CLN_EXCEPTION_NOT_FOUND, NULL);
        return TRUE;
    }
    cln_wire_field(call->out, call->method->result, CLN_ID_RESULT);
    if (call->api->is_v19) {
        cln_v19_write_keyspace(keyspace, call->out);
        return TRUE;
    }
    cln_wire_map_of(call->out, CLN_T_MAP, keyspace->families->len);
    for (guint i = 0; i < keyspace->families->len; i++) {
        const ClnFamily *family = keyspace->families->pdata[i];
        cln_wire_text(call->out, family->name);
        write_family_properties(call->out, family);
    }
    return TRUE;
}

/* The public ones are those that clients call while they connect. */
const ClnMethodBinding cln_describe_methods[CLN_METHODS] = {
    [CLN_METHOD_COUNT_HIDDEN_KEYSPACES] = {CLN_RUN_NONBLOCKING, count_hidden_keyspaces},
    [CLN_METHOD_GET_STRING_PROPERTY] = {CLN_RUN_NONBLOCKING, get_string_property, CLN_PUBLIC},
    [CLN_METHOD_GET_STRING_LIST_PROPERTY] = {CLN_RUN_NONBLOCKING, get_string_list_property,
                                             CLN_PUBLIC},
    [CLN_METHOD_DESCRIBE_CLUSTER_NAME] = {CLN_RUN_NONBLOCKING, describe_cluster_name, CLN_PUBLIC},
    [CLN_METHOD_DESCRIBE_VERSION] = {CLN_RUN_NONBLOCKING, describe_version, CLN_PUBLIC},
    [CLN_METHOD_DESCRIBE_TOKEN_MAP] = {CLN_RUN_NONBLOCKING, describe_token_map, CLN_PUBLIC},
    [CLN_METHOD_DESCRIBE_PARTITIONER] = {CLN_RUN_NONBLOCKING, describe_partitioner, CLN_PUBLIC},
    [CLN_METHOD_DESCRIBE_SNITCH] = {CLN_RUN_NONBLOCKING, describe_snitch, CLN_PUBLIC},
    [CLN_METHOD_DESCRIBE_RING] = {CLN_RUN_NONBLOCKING, describe_ring, CLN_FETCHES_SCHEMA},
    [CLN_METHOD_DESCRIBE_LOCAL_RING] = {CLN_RUN_NONBLOCKING, describe_ring, CLN_FETCHES_SCHEMA},
    [CLN_METHOD_DESCRIBE_SCHEMA_VERSIONS] = {CLN_RUN_NONBLOCKING, describe_schema_versions,
                                             CLN_FETCHES_SCHEMA},
    [CLN_METHOD_DESCRIBE_KEYSPACES] = {CLN_RUN_BLOCKING, describe_keyspaces, CLN_FETCHES_SCHEMA},
    /* This one checks the login itself. */
    [CLN_METHOD_DESCRIBE_KEYSPACE] = {CLN_RUN_BLOCKING, describe_keyspace,
                                      CLN_PUBLIC | CLN_FETCHES_SCHEMA},
};

const ClnMethodBinding cln_classic_describe_methods[CLN_METHODS] = {
    /* Classic clients list the keyspaces before they log in. */
    [CLN_METHOD_DESCRIBE_KEYSPACES] = {CLN_RUN_NONBLOCKING, describe_keyspace_names, CLN_PUBLIC},
    [CLN_METHOD_DESCRIBE_KEYSPACE] = {CLN_RUN_NONBLOCKING, describe_keyspace, CLN_FETCHES_SCHEMA},
};
