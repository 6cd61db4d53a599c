#include "tools/migrate/remote/identify.h"

#include "client/thrift/definitions.h"
#include "tools/migrate/remote/topology.h"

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

/* No Cassandra has both get_key_range and describe_version, so a server that knows the method is a
 * Colonnade. It shows that by refusing the empty keyspace name. */
static gboolean refuse_classic_colonnade(ClnRemoteConnection *connection, GError **error)
{
    g_autoptr(GError) cause = NULL;
    const ClnThriftRequest request = {CLN_METHOD_GET_KEY_RANGE, "", ""};
    if (cln_remote_call(connection, request, CLN_REMOTE_REPLY_MB, NULL, &cause) ||
        connection->is_unknown_method)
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
    ClnItems items;
    if (!cln_remote_get_keyspaces(connection, &items, error))
        return FALSE;
    while (items.left--) {
        json_auto_t *def = cln_def_read(&items.at, cln_ks_def_fields, CLN_DEF_PORTABLE);
        if (!g_strcmp0(cln_json_get_string(def, "name"), "system"))
            connection->remote->is_colonnade = !cln_json_count(def, "cf_defs");
    }
    return TRUE;
}

/* Colonnade's first release lacks this method. */
static gboolean try_remaining_ttls(ClnRemoteConnection *connection, GError **error)
{
    g_autoptr(GError) cause = NULL;
    const ClnThriftRequest request = {CLN_METHOD_USE_REMAINING_TTLS};
    connection->remote->endpoint.wants_remaining_ttls =
        cln_remote_call(connection, request, CLN_REMOTE_REPLY_MB, NULL, &cause);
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
        !(detect_colonnade(connection, error) && cln_topology_read(connection, error)))
        return FALSE;
    return (!remote->is_embedded || try_remaining_ttls(connection, error)) &&
           find_partitioner(connection, error);
}
