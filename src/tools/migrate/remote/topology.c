#include "tools/migrate/remote/topology.h"

#include <uuid.h>

#include "tools/migrate/remote/query.h"

/* Host ids */

static gboolean add_host_ids(ClnRemoteConnection *connection, const char *query, GStrvBuilder *ids,
                             GError **error)
{
    g_autoptr(GArray) rows = cln_remote_query(connection, query, NULL, 0, 1, error);
    for (guint i = 0; rows && i < rows->len; i++) {
        ClnBytes id = g_array_index(rows, ClnBytes, i);
        char text[UUID_STR_LEN];
        if (id.len != sizeof(uuid_t))
            continue;
        uuid_unparse_lower(id.data, text);
        g_strv_builder_add(ids, text);
        /* The embedded store's id is an MD5 UUID of its ClusterName. A node's id is random. */
        connection->remote->is_embedded |=
            connection->remote->is_colonnade && uuid_type(id.data) == UUID_TYPE_DCE_MD5;
    }
    return rows != NULL;
}

/* Sets is_embedded and host_ids. A Colonnade in front of a cluster passes both queries on to a
 * node. Before Cassandra 1.2, there are neither these tables nor CQL3. */
static gboolean read_host_ids(ClnRemoteConnection *connection, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(GError) cause = NULL;
    if (!add_host_ids(connection, "SELECT host_id FROM system.local", builder, &cause) ||
        !add_host_ids(connection, "SELECT host_id FROM system.peers", builder, &cause))
        return (cln_error_is(cause, CLN_ERROR_INVALID) && !connection->remote->is_colonnade) ||
               cln_remote_propagate(&cause, error);
    g_auto(GStrv) ids = g_strv_builder_end(builder);
    if (*ids && !connection->remote->is_embedded)
        connection->remote->host_ids = g_steal_pointer(&ids);
    return TRUE;
}

/* The storage-conf.xml of a classic server */

typedef struct {
    const char *element;
    char *text;
} Setting;

static void on_text(GMarkupParseContext *context, const char *text, gsize len, gpointer data,
                    GError **error G_GNUC_UNUSED)
{
    Setting *setting = data;
    const char *element = g_markup_parse_context_get_element(context);
    if (setting->text || !element || g_ascii_strcasecmp(element, setting->element) != 0)
        return;
    setting->text = g_strstrip(g_strndup(text, len));
    if (!*setting->text)
        g_clear_pointer(&setting->text, g_free);
}

/* Returns the text of @element in the server's storage-conf.xml, or NULL. */
static char *get_setting(ClnRemoteConnection *connection, const char *element)
{
    static const GMarkupParser parser = {.text = on_text};
    Setting setting = {element};
    g_autofree char *file =
        cln_remote_get_text(connection, CLN_METHOD_GET_STRING_PROPERTY, "config file", NULL);
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &setting, NULL);
    const char *start = file ? strchr(file, '<') : NULL;
    if (start)
        g_markup_parse_context_parse(context, start, -1, NULL);
    return setting.text;
}

/* Colonnade's classic port */

static char *describe_v19_port(ClnRemoteConnection *connection)
{
    guint64 port;
    g_autofree char *property =
        cln_remote_get_text(connection, CLN_METHOD_GET_STRING_PROPERTY, "19.x port", NULL);
    if (property && g_ascii_string_to_unsigned(property, 10, 1, G_MAXUINT16, &port, NULL))
        return g_strdup_printf("give its 19.x port, which is %u", (guint)port);
    if (!g_strcmp0(property, "off"))
        return g_strdup(
            "its 19.x port is off, so set Thrift19Port, restart it, and give that port");
    g_autofree char *setting = get_setting(connection, "Thrift19Port");
    if (setting && g_ascii_string_to_unsigned(setting, 10, 1, G_MAXUINT16, &port, NULL))
        return g_strdup_printf("give its 19.x port, which its file sets to %u", (guint)port);
    return g_strdup("give its 19.x port (Thrift19Port, usually 9161), which it logs as it starts");
}

/* No Cassandra has both get_key_range and describe_version, so a classic server that has
 * get_key_range is Colonnade. It refuses the empty keyspace name, where Cassandra reports an
 * unknown method. */
static gboolean refuse_classic_colonnade(ClnRemoteConnection *connection, GError **error)
{
    g_autoptr(GError) cause = NULL;
    const ClnThriftRequest request = {CLN_METHOD_GET_KEY_RANGE, "", ""};
    if (cln_remote_call(connection, request, NULL, &cause) || connection->is_unknown_method)
        return TRUE;
    if (!cln_error_is(cause, CLN_ERROR_INVALID))
        return cln_remote_propagate(&cause, error);
    g_autofree char *remedy = describe_v19_port(connection);
    return cln_invalid(error,
                       "--%s %s is a Colonnade's classic port, which hides TTLs and shows counters "
                       "as plain columns; %s",
                       connection->remote->side, connection->remote->name, remedy);
}

/* The 19.x API */

/* In Cassandra the keyspace "system" has families. In Colonnade it has none. */
static gboolean detect_colonnade(ClnRemoteConnection *connection, GError **error)
{
    json_auto_t *keyspaces = cln_remote_get_keyspaces(connection, error);
    for (gsize i = 0; i < json_array_size(keyspaces); i++) {
        const json_t *def = json_array_get(keyspaces, i);
        if (!g_strcmp0(cln_json_get_string(def, "name"), "system"))
            connection->remote->is_colonnade = !cln_json_count(def, "cf_defs");
    }
    return keyspaces != NULL;
}

/* Colonnade's first release lacks this method. */
static gboolean try_remaining_ttls(ClnRemoteConnection *connection, GError **error)
{
    g_autoptr(GError) cause = NULL;
    const ClnThriftRequest request = {CLN_METHOD_USE_REMAINING_TTLS};
    connection->remote->endpoint.wants_remaining_ttls =
        cln_remote_call(connection, request, NULL, &cause);
    return !cause || connection->is_unknown_method || cln_remote_propagate(&cause, error);
}

/* Either API */

/* The first releases of Cassandra 0.6 name their partitioner only in storage-conf.xml. */
static gboolean find_partitioner(ClnRemoteConnection *connection, GError **error)
{
    ClnRemote *remote = connection->remote;
    g_autoptr(GError) cause = NULL;
    g_autofree char *name =
        cln_remote_get_text(connection, CLN_METHOD_DESCRIBE_PARTITIONER, NULL, &cause);
    if (!name && !connection->is_unknown_method)
        return cln_remote_propagate(&cause, error);
    if (!name && !remote->is_v19)
        name = get_setting(connection, "Partitioner");
    if (!name)
        return TRUE;
    remote->partitioner = cln_partitioner_find(name, NULL);
    remote->partitioner_name = g_strdup(remote->partitioner ? remote->partitioner->name : name);
    return TRUE;
}

gboolean cln_identify(ClnRemote *remote, GError **error)
{
    g_autoptr(ClnRemoteConnection) connection = cln_remote_borrow(remote);
    g_autofree char *version = cln_remote_detect_api(connection, error);
    if (!version)
        return FALSE;
    if (!remote->is_v19 && !refuse_classic_colonnade(connection, error))
        return FALSE;
    if (remote->expected_api && remote->expected_api != remote->endpoint.api)
        return cln_invalid(error,
                           "%s speaks version %s of the API; check the port, or drop --%s-api",
                           remote->name, CLN_QUOTE_TEXT(version), remote->side);
    if (remote->is_v19 &&
        !(detect_colonnade(connection, error) && read_host_ids(connection, error)))
        return FALSE;
    return (!remote->is_embedded || try_remaining_ttls(connection, error)) &&
           find_partitioner(connection, error);
}

/* The ring, as Thrift describes it */

static const ClnStructSpec range_spec = {
    "TokenRange",
    {[2] = {"end_token", CLN_T_STRING, TRUE}, {"endpoints", CLN_T_LIST, TRUE}},
};

typedef struct {
    guint fewest_replicas;
    guint64 digest; /* a hash of all pairs of token and replica, whatever their order */
} RingSummary;

static gboolean read_ring(ClnRemoteConnection *connection, const char *keyspace, RingSummary *ring,
                          GError **error)
{
    ClnValue result;
    ClnItems ranges, endpoints;
    const ClnThriftRequest request = {CLN_METHOD_DESCRIBE_RING, keyspace,
                                      .allows_large_reply = TRUE};
    if (!cln_remote_call(connection, request, &result, error) ||
        !cln_value_list(result, CLN_T_STRUCT, "a ring", &ranges, error))
        return FALSE;
    *ring = (RingSummary){ranges.left ? G_MAXUINT : 0};
    for (ClnStruct range; ranges.left--;) {
        if (!cln_value_struct(&ranges.at, &range_spec, &range, error) ||
            !cln_value_list(range.field[3], CLN_T_STRING, "endpoints", &endpoints, error))
            return FALSE;
        guint64 token = cln_bytes_hash(cln_value_bytes(range.field[2]));
        ring->fewest_replicas = MIN(ring->fewest_replicas, endpoints.left);
        while (endpoints.left--)
            ring->digest += (2 * token + 1) * cln_bytes_hash(cln_items_take_bytes(&endpoints));
    }
    return TRUE;
}

gboolean cln_topology_count_replicas(ClnRemoteConnection *connection, const char *keyspace,
                                     guint *count, GError **error)
{
    RingSummary ring = {0};
    gboolean is_read = read_ring(connection, keyspace, &ring, error);
    *count = ring.fewest_replicas;
    return is_read;
}

/* For Cassandra releases without host ids. Two servers are taken to be in the same cluster if they
 * report the same cluster name and the same ring. */
static gboolean compare_rings(ClnRemoteConnection *a, ClnRemoteConnection *b, const char *keyspace,
                              gboolean *is_same, GError **error)
{
    RingSummary ours, theirs;
    g_autofree char *our_name =
        cln_remote_get_text(a, CLN_METHOD_DESCRIBE_CLUSTER_NAME, NULL, error);
    g_autofree char *their_name =
        our_name ? cln_remote_get_text(b, CLN_METHOD_DESCRIBE_CLUSTER_NAME, NULL, error) : NULL;
    if (!their_name || !read_ring(a, keyspace, &ours, error) ||
        !read_ring(b, keyspace, &theirs, error))
        return FALSE;
    *is_same = g_str_equal(our_name, their_name) && ours.digest == theirs.digest;
    return TRUE;
}

/* Whether two servers lead to the same store */

/* Stored ids cannot tell two embedded stores apart, since a store that was restored from a snapshot
 * has all the ids of the original. But a store has only one process, and only that process knows a
 * statement that was prepared in it. So this prepares a unique statement on @a, and tries to
 * execute it on @b. */
static gboolean compare_processes(ClnRemoteConnection *a, ClnRemoteConnection *b, gboolean *is_same,
                                  GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *nonce = g_uuid_string_random();
    g_autofree char *text = g_strdup_printf("SELECT key FROM system.local WHERE key = '%s'", nonce);
    gint32 id;
    if (!cln_remote_prepare(a, text, &id, error))
        return FALSE;
    *is_same = cln_remote_execute(b, id, NULL, 0, NULL, &cause);
    return *is_same || cln_error_is(cause, CLN_ERROR_INVALID) ||
           cln_remote_propagate(&cause, error);
}

static gboolean share_a_host_id(const ClnRemote *a, const ClnRemote *b)
{
    for (char **id = a->host_ids; *id; id++) {
        if (g_strv_contains((const char *const *)b->host_ids, *id))
            return TRUE;
    }
    return FALSE;
}

gboolean cln_topology_check_distinct(ClnRemote *from, const ClnMoveSchema *source, ClnRemote *to,
                                     const ClnMoveSchema *target, GError **error)
{
    g_autoptr(ClnRemoteConnection) a = cln_remote_borrow(from), b = cln_remote_borrow(to);
    const char *keyspace =
        source->keyspaces->len ? cln_json_get_string(source->keyspaces->pdata[0], "name") : NULL;
    gboolean is_same = FALSE, is_checked = TRUE;
    if (from->is_embedded && to->is_embedded)
        is_checked = compare_processes(a, b, &is_same, error);
    else if (from->host_ids && to->host_ids)
        is_same = share_a_host_id(from, to);
    else if (!from->is_colonnade && !to->is_colonnade && keyspace &&
             cln_move_schema_keyspace(target, keyspace))
        is_checked = compare_rings(a, b, keyspace, &is_same, error);
    /* A store always agrees with itself, so verify would succeed although nothing was copied. */
    return is_checked &&
           (!is_same || cln_invalid(error, "--from %s and --to %s are the same %s", from->name,
                                    to->name, from->is_embedded ? "server" : "cluster"));
}
