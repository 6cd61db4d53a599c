#include "tools/migrate/remote/identify.h"

#include "tools/migrate/core/defs.h"
#include "tools/migrate/remote/topology.h"

enum {
    LAST_CLASSIC_MAJOR = 2,
};

/* The API */

static gboolean is_misunderstood(const ClnRemoteLink *link, const GError *cause)
{
    return link->is_too_large || cln_error_is(cause, CLN_ERROR_TIMED_OUT) ||
           cln_error_is(cause, CLN_ERROR_MALFORMED);
}

/* A framed Cassandra closes the connection on an unframed call at once, whereas an unframed one
 * waits for the rest of a framed call. So a caller that does not know starts without frames. */
static char *ask_version(ClnRemoteLink *link, GError **error)
{
    ClnRemote *remote = link->remote;
    g_autoptr(GError) cause = NULL;
    char *version = cln_remote_ask_text(link, "describe_version", NULL, &cause);
    if (is_misunderstood(link, cause) && !link->is_too_large && !remote->has_fixed_framing) {
        g_clear_error(&cause);
        remote->is_framed = !remote->is_framed;
        version = cln_remote_ask_text(link, "describe_version", NULL, &cause);
    }
    /* What another protocol answers may look like the size of a huge frame. */
    g_autofree char *foreign = g_strdup_printf("%s does not answer in Thrift", remote->name);
    if (!version && is_misunderstood(link, cause))
        g_set_error(error, CLN_ERROR, CLN_ERROR_SYSTEM,
                    "%s; check the port, --%s-framing and --%s-tls",
                    link->is_too_large ? foreign : cause->message, remote->side, remote->side);
    else if (!version)
        cln_remote_pass_on(&cause, error);
    return version;
}

/* The file of a classic server */

typedef struct {
    const char *element;
    char *text;
} Setting;

static void take_setting(GMarkupParseContext *context, const char *text, gsize len, gpointer data,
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
static char *ask_setting(ClnRemoteLink *link, const char *element)
{
    static const GMarkupParser parser = {.text = take_setting};
    Setting setting = {element};
    g_autofree char *file = cln_remote_ask_text(link, "get_string_property", "config file", NULL);
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &setting, NULL);
    const char *start = file ? strchr(file, '<') : NULL;
    if (start)
        g_markup_parse_context_parse(context, start, -1, NULL);
    return setting.text;
}

/* Colonnade's classic port */

static char *describe_modern_port(ClnRemoteLink *link)
{
    guint64 port;
    g_autofree char *told = cln_remote_ask_text(link, "get_string_property", "19.x port", NULL);
    if (told && g_ascii_string_to_unsigned(told, 10, 1, G_MAXUINT16, &port, NULL))
        return g_strdup_printf("give its 19.x port, which is %u", (guint)port);
    if (!g_strcmp0(told, "off"))
        return g_strdup(
            "its 19.x port is off, so set Thrift19Port, restart it, and give that port");
    g_autofree char *set = ask_setting(link, "Thrift19Port");
    if (set && g_ascii_string_to_unsigned(set, 10, 1, G_MAXUINT16, &port, NULL))
        return g_strdup_printf("give its 19.x port, which its file sets to %u", (guint)port);
    return g_strdup("give its 19.x port (Thrift19Port, usually 9161), which it logs as it starts");
}

/* No Cassandra has both this method and describe_version. Colonnade refuses the empty names. */
static gboolean refuse_classic_colonnade(ClnRemoteLink *link, GError **error)
{
    g_autoptr(GError) cause = NULL;
    ClnBuffer *out = cln_remote_begin(link, NULL, "get_key_range");
    cln_wire_text_field(out, 1, "");
    cln_wire_text_field(out, 2, "");
    if (cln_remote_call(link, CLN_T_LIST, NULL, &cause) || link->is_unknown)
        return TRUE;
    if (!cln_error_is(cause, CLN_ERROR_INVALID))
        return cln_remote_pass_on(&cause, error);
    g_autofree char *remedy = describe_modern_port(link);
    return cln_invalid(error,
                       "--%s %s is a Colonnade's classic port, which hides TTLs and shows counters "
                       "as plain columns; %s",
                       link->remote->side, link->remote->name, remedy);
}

/* The 19.x API */

/* Every Cassandra has some families of its own, and Colonnade has none. */
static gboolean find_maker(ClnRemoteLink *link, GError **error)
{
    ClnItems items;
    if (!cln_remote_ask_keyspaces(link, &items, error))
        return FALSE;
    while (items.left--) {
        json_auto_t *def = cln_defs_read_keyspace(&items.at);
        if (!g_strcmp0(cln_json_get_string(def, "name"), "system"))
            link->remote->is_colonnade = !cln_json_count(def, "cf_defs");
    }
    return TRUE;
}

/* The first release lacks the method. */
static gboolean try_remaining_ttls(ClnRemoteLink *link, GError **error)
{
    g_autoptr(GError) cause = NULL;
    cln_remote_begin(link, NULL, "use_remaining_ttls");
    link->remote->asks_remaining_ttls = cln_remote_call(link, CLN_T_STOP, NULL, &cause);
    return !cause || link->is_unknown || cln_remote_pass_on(&cause, error);
}

/* The whole */

/* The first releases of Cassandra 0.6 tell it only in their file. */
static gboolean find_partitioner(ClnRemoteLink *link, GError **error)
{
    ClnRemote *remote = link->remote;
    g_autoptr(GError) cause = NULL;
    g_autofree char *name = cln_remote_ask_text(link, "describe_partitioner", NULL, &cause);
    if (!name && !link->is_unknown)
        return cln_remote_pass_on(&cause, error);
    if (!name && !remote->is_modern)
        name = ask_setting(link, "Partitioner");
    if (!name)
        return TRUE;
    remote->partitioner = cln_partitioner_find(name, NULL);
    remote->partitioner_name = g_strdup(remote->partitioner ? remote->partitioner->name : name);
    return TRUE;
}

gboolean cln_identify(ClnRemote *remote, GError **error)
{
    g_autoptr(ClnRemoteLink) link = cln_remote_borrow(remote);
    g_autofree char *version = ask_version(link, error);
    if (!version)
        return FALSE;
    remote->is_modern = g_ascii_strtoull(version, NULL, 10) > LAST_CLASSIC_MAJOR;
    if (!remote->is_modern && !refuse_classic_colonnade(link, error))
        return FALSE;
    if (remote->expected_api == (remote->is_modern ? CLN_REMOTE_CLASSIC : CLN_REMOTE_MODERN))
        return cln_invalid(error,
                           "%s speaks version %s of the API; check the port, or drop --%s-api",
                           remote->name, CLN_QUOTE_TEXT(version), remote->side);
    if (remote->is_modern && !(find_maker(link, error) && cln_topology_read(link, error)))
        return FALSE;
    return (!remote->is_embedded || try_remaining_ttls(link, error)) &&
           find_partitioner(link, error);
}
