#include "config/server.h"

#include <arpa/inet.h>

#include "base/error.h"

/* Paths */

static gboolean parse_path(const ClnSetting *setting, const char *value, const ClnScope *scope,
                           void *field, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(value, scope->directory);
    return cln_kind_text.parse(setting, path, scope, field, error);
}

static void review_path(const ClnNode *node, const void *field G_GNUC_UNUSED, ClnReport *report)
{
    if (*node->value == '~' || strpbrk(node->value, "$%"))
        cln_report_warning(report, node->line,
                           "%s %s is taken literally: \"~\" and variables are not expanded",
                           node->name, CLN_QUOTE_TEXT(node->value));
}

static void add_directory(GStrv *list, const char *path, const char *relative_to)
{
    guint len = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, len + 2);
    (*list)[len] = g_canonicalize_filename(path, relative_to);
    (*list)[len + 1] = NULL;
}

static gboolean parse_path_list(const ClnSetting *setting, const char *value, const ClnScope *scope,
                                void *field, GError **error)
{
    GStrv *list = field;
    if (*list && g_strv_length(*list) >= setting->most)
        return cln_invalid(error, "%s is one too many; list at most %u directories",
                           CLN_QUOTE_TEXT(value), setting->most);
    add_directory(list, value, scope->directory);
    return TRUE;
}

static gboolean lists_equal(const void *a, const void *b)
{
    return g_strv_equal(*(const char *const *const *)a, *(const char *const *const *)b);
}

/* Addresses and ports */

static gboolean parse_ip(const char *text, gboolean *out_is_wildcard)
{
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, text, &v4) == 1)
        *out_is_wildcard = v4.s_addr == INADDR_ANY;
    else if (inet_pton(AF_INET6, text, &v6) == 1)
        *out_is_wildcard =
            IN6_IS_ADDR_UNSPECIFIED(&v6) || (IN6_IS_ADDR_V4MAPPED(&v6) && !v6.s6_addr32[3]);
    else
        return FALSE;
    return TRUE;
}

static gboolean parse_host(const ClnSetting *setting, const char *value, const ClnScope *scope,
                           void *field, GError **error)
{
    gboolean is_wildcard;
    /* Digits and dots alone are a mistyped address, which a resolver might read as another. */
    gboolean is_name = !value[strspn(value, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-")] &&
                       value[strspn(value, G_CSET_DIGITS ".")];
    if (!is_name && !parse_ip(value, &is_wildcard))
        return cln_invalid(error,
                           "%s is not an address; write a host name or an IP address, such as "
                           "127.0.0.1 or ::1, without a port",
                           CLN_QUOTE_TEXT(value));
    return cln_kind_text.parse(setting, value, scope, field, error);
}

static gboolean parse_reachable_ip(const ClnSetting *setting, const char *value,
                                   const ClnScope *scope, void *field, GError **error)
{
    gboolean is_wildcard;
    if (!parse_ip(value, &is_wildcard) || is_wildcard)
        return cln_invalid(error,
                           "cannot advertise %s; write the numeric IP address at which clients "
                           "reach this server",
                           CLN_QUOTE_TEXT(value));
    return cln_kind_text.parse(setting, value, scope, field, error);
}

static gboolean parse_port(const ClnSetting *setting G_GNUC_UNUSED, const char *value,
                           const ClnScope *scope G_GNUC_UNUSED, void *field, GError **error)
{
    guint64 number;
    if (!g_ascii_strcasecmp(value, "off"))
        *(int *)field = CLN_PORT_OFF;
    else if (g_ascii_string_to_unsigned(value, 10, 0, G_MAXUINT16, &number, NULL))
        *(int *)field = (int)number;
    else
        return cln_invalid(error,
                           "%s is not a port; write a number from 1 to 65535, 0 for any free "
                           "port, or off",
                           CLN_QUOTE_TEXT(value));
    return TRUE;
}

/* The commit log */

static gboolean parse_sync(const ClnSetting *setting G_GNUC_UNUSED, const char *value,
                           const ClnScope *scope G_GNUC_UNUSED, void *field, GError **error)
{
    /* Early 0.4 files say false and true. */
    if (!g_ascii_strcasecmp(value, "periodic") || !g_ascii_strcasecmp(value, "false"))
        *(ClnCommitLogSync *)field = CLN_COMMIT_LOG_PERIODIC;
    else if (!g_ascii_strcasecmp(value, "batch") || !g_ascii_strcasecmp(value, "true"))
        *(ClnCommitLogSync *)field = CLN_COMMIT_LOG_BATCH;
    else
        return cln_invalid(error, "there is no mode %s; write periodic or batch",
                           CLN_QUOTE_TEXT(value));
    return TRUE;
}

/* Logins */

static gboolean parse_password_mode(const ClnSetting *setting G_GNUC_UNUSED, const char *value,
                                    const ClnScope *scope G_GNUC_UNUSED, void *field,
                                    GError **error)
{
    gboolean is_md5 = !g_ascii_strcasecmp(value, "md5");
    *(ClnPasswordMode *)field = is_md5 ? CLN_PASSWORDS_MD5 : CLN_PASSWORDS_PLAIN;
    return is_md5 || !g_ascii_strcasecmp(value, "plain") ||
           cln_invalid(error,
                       "there is no mode %s; write plain or md5. crypt(3) hashes work in both",
                       CLN_QUOTE_TEXT(value));
}

/* The table */

static const ClnKind path = {parse_path, cln_texts_equal};
static const ClnKind path_list = {parse_path_list, lists_equal};
static const ClnKind host = {parse_host, cln_texts_equal};
static const ClnKind reachable_ip = {parse_reachable_ip, cln_texts_equal};
static const ClnKind port = {parse_port, cln_numbers_equal};
static const ClnKind sync_mode = {parse_sync, cln_numbers_equal};
static const ClnKind password_mode = {parse_password_mode};
G_STATIC_ASSERT(sizeof(ClnCommitLogSync) == sizeof(guint));

enum {
    LARGEST_MESSAGE_MB = 2047, /* a frame's length is a signed 32-bit number */
};

#define FIELD(of_kind, member) .kind = &(of_kind), .offset = offsetof(ClnConfig, member)

static const ClnSetting rows[] = {
    {"ClusterName", FIELD(cln_kind_text, cluster_name), .fallback = "Colonnade",
     .doc = "The name that clients are told."},
    {"DataFileDirectory", FIELD(path, data_dir), .fallback = "data",
     .wrapper = "DataFileDirectories", .repeat = CLN_REPEAT_IGNORED, .review = review_path,
     .doc = "Where the data is kept. Only the first is used."},
    {"CommitLogDirectory", FIELD(path, log_dir), .review = review_path,
     .doc = "Where writes are logged, if not with the data."},
    {"CommitLogSync", FIELD(sync_mode, commit_log_sync), .fallback = "periodic",
     .doc = "`periodic` (or `false`) survives a killed process; `batch` (or `true`) also survives "
            "power loss."},
    {"CommitLogSyncPeriodInMS", FIELD(cln_kind_number, sync_period_ms), .fallback = "10000",
     .least = 1, .most = G_MAXINT32,
     .doc = "How often `periodic` syncs the log, and so how much a power loss can take."},
    {"ThriftAddress", FIELD(host, listen_address), .fallback = "127.0.0.1",
     .doc = "The host name or IP address on which every port listens."},
    {"AdvertisedAddress", FIELD(reachable_ip, advertised_address),
     .doc = "The IP address that clients are told, if not the one that each of them reached."},
    {"ThriftPort", FIELD(port, thrift_port), .fallback = "9160",
     .doc = "The port of the classic Thrift API."},
    {"Thrift19Port", FIELD(port, thrift19_port), .fallback = "off",
     .doc = "The port for the 19.x Thrift API."},
    {"CqlPort", FIELD(port, cql_port), .fallback = "off", .doc = "The port for CQL."},
    {"MetricsPort", FIELD(port, metrics_port), .fallback = "off", .doc = "The port for metrics."},
    {"MaxMessageSizeInMB", FIELD(cln_kind_number, max_message_mb), .fallback = "64", .least = 1,
     .most = LARGEST_MESSAGE_MB, .doc = "The largest request."},
    {"MaxReplySizeInMB", FIELD(cln_kind_number, max_reply_mb), .fallback = "256", .least = 1,
     .most = LARGEST_MESSAGE_MB, .doc = "The largest reply."},
    {"MemoryInMB", FIELD(cln_kind_number, memory_mb), .fallback = "512", .least = 64,
     .most = G_MAXINT32, .doc = "Memory for the store's caches and write buffers."},
    {"ComparatorDirectory", FIELD(path_list, plugin_dirs), .repeat = CLN_REPEAT_READ, .most = 64,
     .review = review_path, .doc = "Where to look for comparator plug-ins first. May be repeated."},
    {"Authenticator", .repeat = CLN_REPEAT_READ,
     .doc = "`SimpleAuthenticator` asks for [logins](security.md). `AllowAllAuthenticator`, or "
            "none, does not."},
    {"PasswordFile", FIELD(path, password_file), .fallback = "passwd.properties",
     .is_reloaded = TRUE, .review = review_path, .doc = "The users and their passwords."},
    {"PasswordMode", FIELD(password_mode, password_mode), .is_reloaded = TRUE,
     .doc = "`plain` or `md5`: what that file holds, beside crypt(3) hashes."},
    {"AccessFile", FIELD(path, access_file), .fallback = "access.properties", .is_reloaded = TRUE,
     .review = review_path, .doc = "Who may use which keyspace."},
    {NULL},
};

const ClnSettingTable cln_server_settings = {"Storage", rows};

/* Rules that span settings */

static int port_of(const ClnConfig *config, const ClnSetting *row)
{
    return row->kind == &port ? G_STRUCT_MEMBER(const int, config, row->offset) : CLN_PORT_OFF;
}

static void check_ports_differ(ClnNode *storage, const ClnConfig *config, ClnReport *report)
{
    for (const ClnSetting *later = rows; later->name; later++) {
        int number = port_of(config, later);
        for (const ClnSetting *earlier = rows; number > 0 && earlier < later; earlier++) {
            if (port_of(config, earlier) != number)
                continue;
            /* Only the first port has a default, so the later one is in the file. */
            const ClnNode *node = cln_settings_first(&cln_server_settings, later->name, storage);
            cln_report_error(report, node->line,
                             "%s and %s are both %d; give each its own port, or turn one off",
                             earlier->name, later->name, number);
        }
    }
}

static void add_usual_plugin_dirs(ClnConfig *config, const char *file_directory)
{
    add_directory(&config->plugin_dirs, "comparators", file_directory);
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    if (program)
        add_directory(&config->plugin_dirs, "../comparators", program);
    add_directory(&config->plugin_dirs, CLN_COMPARATOR_DIR, NULL);
}

void cln_server_settings_read(ClnNode *storage, const ClnScope *scope, ClnConfig *config)
{
    cln_settings_read(&cln_server_settings, storage, scope, config);
    check_ports_differ(storage, config, scope->report);
    add_usual_plugin_dirs(config, scope->directory);
}
