/* Reads <Cluster>, which makes the server keep its data in a Cassandra cluster instead of the
 * embedded store. */
#include "base/error.h"
#include "client/cql/contact.h"
#include "config/config-private.h"
#include "config/file.h"

#define SEPARATORS ", \t\r\n"

/* Addresses */

static gboolean check_contact_point(const char *text, GError **error)
{
    g_autofree char *host = cln_contact_parse(text, &(int){0}, NULL);
    return (host && cln_is_host(host)) ||
           cln_invalid(error,
                       "%s is not a contact point; write a node's host name or IP address, and its "
                       "native port if not 9042, as in db1, 10.0.0.1:9142 or [::1]:9142",
                       CLN_QUOTE_TEXT(text));
}

static gboolean add_each(const char *text, gboolean (*check)(const char *, GError **), GStrv *list,
                         GError **error)
{
    if (!text[strspn(text, SEPARATORS)])
        return cln_invalid(error, "%s holds no address; give at least one", CLN_QUOTE_TEXT(text));
    g_auto(GStrv) words = g_strsplit_set(text, SEPARATORS, -1);
    for (char **word = words; *word; word++) {
        if (!**word || (*list && g_strv_contains((const char *const *)*list, *word)))
            continue;
        if (!check(*word, error))
            return FALSE;
        if (*list && g_strv_length(*list) == CLN_MAX_CLUSTER_ADDRESSES)
            return cln_invalid(error, "%s is one too many; list at most %d", CLN_QUOTE_TEXT(*word),
                               CLN_MAX_CLUSTER_ADDRESSES);
        cln_strv_add(list, g_strdup(*word));
    }
    return TRUE;
}

gboolean cln_cluster_add_contact_points(const char *text, GStrv *list, GError **error)
{
    /* The error does not quote the text, which may be "user:password@host". */
    if (strchr(text, '@'))
        return cln_invalid(error, "a contact point cannot hold \"@\"; put the user and the "
                                  "password in elements of their own, inside <Cluster>");
    return add_each(text, check_contact_point, list, error);
}

static gboolean parse_contact_points(const ClnSettingValue *value, GError **error)
{
    return cln_cluster_add_contact_points(value->text, value->field, error);
}

static gboolean parse_servers(const ClnSettingValue *value, GError **error)
{
    return add_each(value->text, cln_check_advertisable, value->field, error);
}

/* The tables */

#define FIELD(parser, member) CLN_FIELD(parser, ClnClusterConfig, member)
#define TIMEOUT FIELD(cln_parse_number, timeout_ms), .min = 1, .max = G_MAXINT32

static const ClnSetting rows[] = {
    {"ContactPoint", FIELD(parse_contact_points, contact_points), .wrapper = "ContactPoints",
     .repeat = CLN_REPEAT_READ,
     .doc = "`HOST` or `HOST:PORT` of a node, through which the others are found. The port is "
            "9042 if not given. May be repeated, or a list."},
    {"LocalDataCenter", FIELD(cln_parse_text, data_center),
     .doc = "The data center whose nodes are asked, if not that of the first contact point to "
            "answer."},
    {"User", FIELD(cln_parse_text, user), .doc = "The role that the server logs in as."},
    {"Password", FIELD(cln_parse_text, password), .is_secret = TRUE, .doc = "Its password."},
    {"PasswordFile", FIELD(cln_parse_path, password_file),
     .doc = "Or else a file whose one line is the password."},
    {"TlsCAFile", FIELD(cln_parse_path, tls_ca_file),
     .doc = "The certificates that sign those of the nodes. Turns on TLS to the cluster."},
    {"TlsCertificateFile", FIELD(cln_parse_path, tls_certificate_file),
     .doc = "The server's own certificate, for nodes that ask for one."},
    {"TlsKeyFile", FIELD(cln_parse_path, tls_key_file), .doc = "Its key, if not in the same file."},
    {"TlsSkipNameCheck", FIELD(cln_parse_boolean, tls_skips_names), .default_value = "false",
     .doc = "`true` takes a node's certificate whatever address it names."},
    {"TimeoutInMS", TIMEOUT, .default_value = "12000",
     .doc = "How long a request to the cluster may take, retries included. Where only "
            "`Storage`'s old `RpcTimeoutInMillis` is set, that is used."},
    {"Server", FIELD(parse_servers, servers), .wrapper = "Servers", .repeat = CLN_REPEAT_READ,
     .doc = "The IP address of a Colonnade server, for clients that discover hosts. List all of "
            "them, or none. May be repeated, or a list."},
    {NULL},
};

const ClnSettingTable cln_cluster_settings = {"Cluster", rows};

static const ClnSetting legacy_rows[] = {{"RpcTimeoutInMillis", TIMEOUT}, {NULL}};
static const ClnSettingTable legacy_settings = {"Storage", legacy_rows};

/* Rules that span settings */

/* Returns the line on which @element sets @name, or 0 if it does not. */
static guint line_of(ClnXmlNode *element, const char *name)
{
    const ClnXmlNode *node = cln_settings_stated(&cln_cluster_settings, name, element);
    return node ? node->line : 0;
}

/* Reports @name if it is set without @other. */
static void require(ClnXmlNode *element, const char *name, const char *other, ClnReport *report)
{
    if (line_of(element, name) && !line_of(element, other))
        cln_report_unservable(report, line_of(element, name),
                              "Cluster: %s does nothing by itself; add %s, or remove it", name,
                              other);
}

static void read_password_file(ClnXmlNode *element, ClnClusterConfig *cluster, ClnReport *report)
{
    g_auto(ClnBuffer) text = {0};
    g_autoptr(GError) error = NULL;
    if (!cln_config_read_file(cluster->password_file, &text, &error)) {
        cln_report_unservable(report, line_of(element, "PasswordFile"),
                              "Cluster: PasswordFile %s: %s", cluster->password_file,
                              error->message);
        return;
    }
    while (text.len && (text.data[text.len - 1] == '\n' || text.data[text.len - 1] == '\r'))
        text.len--;
    if (text.len && !memchr(text.data, '\n', text.len) && !memchr(text.data, '\0', text.len))
        cluster->password = g_strndup((const char *)text.data, text.len);
    else
        cln_report_unservable(report, line_of(element, "PasswordFile"),
                              "Cluster: PasswordFile %s must hold one line, with only the password",
                              cluster->password_file);
}

static void read_credentials(ClnXmlNode *element, ClnClusterConfig *cluster, ClnReport *report)
{
    require(element, "Password", "User", report);
    require(element, "PasswordFile", "User", report);
    if (!cluster->password_file)
        require(element, "User", "Password", report);
    else if (cluster->password)
        cln_report_error(report, line_of(element, "PasswordFile"),
                         "Cluster has both a Password and a PasswordFile; remove one of them");
    else
        read_password_file(element, cluster, report);
}

static void check_tls(ClnXmlNode *element, const ClnClusterConfig *cluster, ClnReport *report)
{
    require(element, "TlsCertificateFile", "TlsCAFile", report);
    require(element, "TlsKeyFile", "TlsCertificateFile", report);
    if (!cluster->tls_skips_names)
        return;
    require(element, "TlsSkipNameCheck", "TlsCAFile", report);
    cln_report_warning(report, line_of(element, "TlsSkipNameCheck"),
                       "with TlsSkipNameCheck, any holder of a certificate from the TlsCAFile can "
                       "pass for a node");
}

ClnClusterConfig *cln_config_read_cluster(ClnXmlNode *storage, const ClnParseContext *context,
                                          GStrv flag)
{
    g_autoptr(GPtrArray) elements = cln_settings_claim(&cln_server_settings, "Cluster", storage);
    if (!elements->len && !flag)
        return NULL;
    g_autoptr(ClnXmlNode) none = cln_xml_new(NULL, "Cluster", CLN_WHOLE_FILE);
    ClnXmlNode *element = elements->len ? elements->pdata[0] : none;
    if (elements->len > 1)
        cln_report_error(context->report, ((ClnXmlNode *)elements->pdata[1])->line,
                         "there is a Cluster on line %u already; put everything in one",
                         element->line);

    ClnClusterConfig *cluster = g_new0(ClnClusterConfig, 1);
    g_autoptr(GError) error = NULL;
    if (*element->value &&
        !cln_cluster_add_contact_points(element->value, &cluster->contact_points, &error))
        cln_report_error(context->report, element->line, "Cluster: %s", error->message);
    cln_settings_read(&cln_cluster_settings, element, context, cluster);
    read_credentials(element, cluster, context->report);
    check_tls(element, cluster, context->report);
    if (!line_of(element, "TimeoutInMS"))
        cln_settings_read(&legacy_settings, storage, context, cluster);
    if (flag) {
        g_strfreev(cluster->contact_points);
        cluster->contact_points = g_strdupv(flag);
    }
    if (!cluster->contact_points)
        cln_report_unservable(
            context->report, element->line,
            "Cluster names no node; add <ContactPoint>HOST</ContactPoint>, or pass "
            "--cluster HOST");
    return cluster;
}
