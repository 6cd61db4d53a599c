#include "config/server.h"

#include "base/error.h"
#include "config/kinds.h"

/* Paths */

static void add_directory(GStrv *list, const char *path, const char *relative_to)
{
    cln_list_add(list, g_canonicalize_filename(path, relative_to));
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

/* Addresses and ports */

static gboolean parse_host(const ClnSetting *setting, const char *value, const ClnScope *scope,
                           void *field, GError **error)
{
    if (!cln_is_host(value))
        return cln_invalid(error,
                           "%s is not an address; write a host name or an IP address, such as "
                           "127.0.0.1 or ::1, without a port",
                           CLN_QUOTE_TEXT(value));
    return cln_kind_text.parse(setting, value, scope, field, error);
}

static gboolean parse_reachable_ip(const ClnSetting *setting, const char *value,
                                   const ClnScope *scope, void *field, GError **error)
{
    return cln_check_advertisable(value, error) &&
           cln_kind_text.parse(setting, value, scope, field, error);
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

static void review_sync(const ClnNode *node, const void *field, const ClnScope *scope)
{
    if (scope->has_cluster && *(const ClnCommitLogSync *)field == CLN_COMMIT_LOG_BATCH)
        cln_report_warning(scope->report, node->line,
                           "CommitLogSync does not reach the cluster; for writes that wait for "
                           "the disk, set commitlog_sync in each node's cassandra.yaml");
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

/* TLS */

static const ClnKind port;

/* A set of ports has a bit for the row of each. Returns 0 where @name is no port's. */
static guint port_bit(const char *name)
{
    guint bit = 1;
    for (const ClnSetting *row = cln_server_settings.rows; row->name; row++) {
        if (row->kind == &port && !g_ascii_strcasecmp(row->name, name))
            return bit;
        bit <<= row->kind == &port;
    }
    return 0;
}

static gboolean parse_port_set(const ClnSetting *setting G_GNUC_UNUSED, const char *value,
                               const ClnScope *scope G_GNUC_UNUSED, void *field, GError **error)
{
    g_auto(GStrv) names = g_strsplit_set(value, ",; \t\n", -1);
    for (char **name = names; *name; name++) {
        if (**name && !port_bit(*name))
            return cln_invalid(error,
                               "%s is not the name of a port; list some of ThriftPort, "
                               "Thrift19Port, CqlPort and MetricsPort",
                               CLN_QUOTE_TEXT(*name));
        *(guint *)field |= port_bit(*name);
    }
    return TRUE;
}

gboolean cln_config_has_tls(const ClnConfig *config, const char *element)
{
    return config->tls_certificate_file &&
           (!config->tls_ports || config->tls_ports & port_bit(element));
}

static gboolean parse_tls_version(const ClnSetting *setting G_GNUC_UNUSED, const char *value,
                                  const ClnScope *scope G_GNUC_UNUSED, void *field, GError **error)
{
    if (!g_regex_match_simple("^(TLS ?v?)?1\\.[0-3]$", value, G_REGEX_CASELESS, 0))
        return cln_invalid(error, "there is no TLS version %s; write 1.0, 1.1, 1.2 or 1.3",
                           CLN_QUOTE_TEXT(value));
    *(guint *)field = (guint)g_ascii_digit_value(value[strlen(value) - 1]);
    return TRUE;
}

static void review_tls_version(const ClnNode *node, const void *field, const ClnScope *scope)
{
    if (*(const guint *)field < 2)
        cln_report_warning(scope->report, node->line,
                           "TLS before 1.2 is weak; allow it only until the old clients are gone");
}

/* The table */

static const ClnKind path_list = {parse_path_list, cln_lists_equal};
static const ClnKind host = {parse_host, cln_texts_equal};
static const ClnKind reachable_ip = {parse_reachable_ip, cln_texts_equal};
static const ClnKind port = {parse_port, cln_numbers_equal};
static const ClnKind sync_mode = {parse_sync, cln_numbers_equal};
static const ClnKind password_mode = {parse_password_mode};
static const ClnKind port_set = {parse_port_set, cln_numbers_equal};
static const ClnKind tls_version = {parse_tls_version};
G_STATIC_ASSERT(sizeof(ClnCommitLogSync) == sizeof(guint));

enum {
    LARGEST_MESSAGE_MB = 2047, /* a frame's length is a signed 32-bit number */
};

#define FIELD(of_kind, member) .kind = &(of_kind), .offset = offsetof(ClnConfig, member)

static const ClnSetting rows[] = {
    {"ClusterName", FIELD(cln_kind_text, cluster_name), .fallback = "Colonnade",
     .doc = "The name that clients are told."},
    {"Cluster", .is_secret = TRUE, .repeat = CLN_REPEAT_READ,
     .doc = "Keeps the data in [a cluster](#a-cluster), and none on this machine."},
    {"DataFileDirectory", FIELD(cln_kind_path, data_dir), .is_embedded = TRUE, .fallback = "data",
     .wrapper = "DataFileDirectories", .repeat = CLN_REPEAT_IGNORED, .review = cln_review_path,
     .decides = CLN_DECIDES_DURABILITY, .doc = "Where the data is kept. Only the first is used."},
    {"CommitLogDirectory", FIELD(cln_kind_path, log_dir), .is_embedded = TRUE,
     .review = cln_review_path, .decides = CLN_DECIDES_DURABILITY,
     .doc = "Where writes are logged, if not with the data."},
    {"CommitLogSync", FIELD(sync_mode, commit_log_sync), .fallback = "periodic",
     .is_embedded = TRUE, .review = review_sync, .decides = CLN_DECIDES_DURABILITY,
     .doc = "`periodic` (or `false`) survives a killed process; `batch` (or `true`) also survives "
            "power loss."},
    {"CommitLogSyncPeriodInMS", FIELD(cln_kind_number, sync_period_ms), .fallback = "10000",
     .is_embedded = TRUE, .least = 1, .most = G_MAXINT32, .decides = CLN_DECIDES_DURABILITY,
     .doc = "How often `periodic` syncs the log, and so how much a power loss can take."},
    {"ThriftAddress", FIELD(host, listen_address), .fallback = "127.0.0.1",
     .decides = CLN_DECIDES_ACCESS,
     .doc = "The host name or IP address on which every port listens."},
    {"AdvertisedAddress", FIELD(reachable_ip, advertised_address),
     .doc = "The IP address that clients are told, if not the one that each of them reached."},
    {"ThriftPort", FIELD(port, thrift_port), .fallback = "9160",
     .doc = "The port of the classic Thrift API."},
    {"Thrift19Port", FIELD(port, thrift19_port), .fallback = "off",
     .doc = "The port for the 19.x Thrift API."},
    {"CqlPort", FIELD(port, cql_port), .fallback = "off", .is_embedded = TRUE,
     .doc = "The port for [CQL](cql.md)'s native protocol."},
    {"MetricsPort", FIELD(port, metrics_port), .fallback = "off",
     .doc = "The port for [`/metrics` and `/healthz`](operations.md#metrics)."},
    {"SlowCallInMS", FIELD(cln_kind_number, slow_call_ms), .fallback = "1000", .most = G_MAXINT32,
     .doc = "Calls that take this long are logged; 0 logs none."},
    {"MaxMessageSizeInMB", FIELD(cln_kind_number, max_message_mb), .fallback = "64", .least = 1,
     .most = LARGEST_MESSAGE_MB, .doc = "The largest request."},
    {"MaxReplySizeInMB", FIELD(cln_kind_number, max_reply_mb), .fallback = "256", .least = 1,
     .most = LARGEST_MESSAGE_MB, .doc = "The largest reply."},
    {"MaxBufferedInMB", FIELD(cln_kind_number, max_buffered_mb), .fallback = "1024", .least = 1,
     .most = G_MAXINT32, .doc = "Memory for all large requests and replies together."},
    {"MaxConnections", FIELD(cln_kind_number, max_connections), .fallback = "16384", .least = 1,
     .most = G_MAXINT32, .doc = "The most clients at once."},
    {"IdleTimeoutInSeconds", FIELD(cln_kind_number, idle_seconds), .fallback = "0",
     .most = G_MAXINT32, .doc = "For how long a connection may make no call; 0 for ever."},
    {"StallTimeoutInSeconds", FIELD(cln_kind_number, stall_seconds), .fallback = "60",
     .most = G_MAXINT32,
     .doc = "For how long a client may stop in the middle of a request or a reply; 0 for ever."},
    {"MemoryInMB", FIELD(cln_kind_number, memory_mb), .fallback = "512", .least = 64,
     .is_embedded = TRUE, .most = G_MAXINT32,
     .doc = "The server's memory, large requests and replies aside."},
    {"ComparatorDirectory", FIELD(path_list, plugin_dirs), .repeat = CLN_REPEAT_READ, .most = 64,
     .review = cln_review_path,
     .doc = "Where to look for comparator plug-ins first. May be repeated."},
    {"Authenticator", .repeat = CLN_REPEAT_READ, .decides = CLN_DECIDES_ACCESS,
     .doc = "`SimpleAuthenticator` asks for [logins](security.md). `AllowAllAuthenticator`, or "
            "none, does not."},
    {"PasswordFile", FIELD(cln_kind_path, password_file), .fallback = "passwd.properties",
     .is_reloaded = TRUE, .review = cln_review_path, .decides = CLN_DECIDES_ACCESS,
     .doc = "The users and their passwords."},
    {"PasswordMode", FIELD(password_mode, password_mode), .is_reloaded = TRUE,
     .decides = CLN_DECIDES_ACCESS,
     .doc = "`plain` or `md5`: what that file holds, beside crypt(3) hashes."},
    {"AccessFile", FIELD(cln_kind_path, access_file), .fallback = "access.properties",
     .is_reloaded = TRUE, .review = cln_review_path, .decides = CLN_DECIDES_ACCESS,
     .doc = "Who may use which keyspace."},
    {"TlsCertificateFile", FIELD(cln_kind_path, tls_certificate_file), .is_reloaded = TRUE,
     .review = cln_review_path, .decides = CLN_DECIDES_ACCESS,
     .doc = "The server's certificate and its chain. Turns on [TLS](security.md#tls)."},
    {"TlsKeyFile", FIELD(cln_kind_path, tls_key_file), .is_reloaded = TRUE,
     .review = cln_review_path, .decides = CLN_DECIDES_ACCESS,
     .doc = "The certificate's key, if not in the same file."},
    {"TlsClientCAFile", FIELD(cln_kind_path, tls_client_ca_file), .is_reloaded = TRUE,
     .review = cln_review_path, .decides = CLN_DECIDES_ACCESS,
     .doc = "If set, each client needs a certificate signed by one of those in here."},
    {"TlsPorts", FIELD(port_set, tls_ports), .decides = CLN_DECIDES_ACCESS,
     .doc = "The names of the ports that have TLS, if not all of them."},
    {"TlsMinimumVersion", FIELD(tls_version, tls_oldest_minor), .fallback = "1.2",
     .is_reloaded = TRUE, .review = review_tls_version, .decides = CLN_DECIDES_ACCESS,
     .doc = "The oldest version that a client may use, from `1.0` to `1.3`."},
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

static void check_tls_has_certificate(ClnNode *storage, const ClnConfig *config, ClnReport *report)
{
    for (const ClnSetting *row = rows; row->name && !config->tls_certificate_file; row++) {
        const ClnNode *node = g_str_has_prefix(row->name, "Tls")
                                  ? cln_settings_first(&cln_server_settings, row->name, storage)
                                  : NULL;
        if (node && *node->value)
            cln_report_add(report, CLN_NOTE_UNSERVABLE, node->line,
                           "%s protects nothing by itself; add TlsCertificateFile, or remove it",
                           row->name);
    }
}

/* The embedded store keeps to a folder of this name. */
static gboolean holds_data(const char *directory, const ClnScope *scope)
{
    g_autofree char *path = g_canonicalize_filename(directory, scope->directory);
    g_autofree char *folder = g_build_filename(path, "colonnade", NULL);
    return g_file_test(folder, G_FILE_TEST_IS_DIR);
}

/* Cassandra used every directory of the list, so its users add to the list in any place. */
static void check_data_is_first(ClnNode *storage, const ClnConfig *config, const ClnScope *scope)
{
    if (scope->has_cluster || holds_data(config->data_dir, scope))
        return;
    g_autoptr(GPtrArray) nodes =
        cln_settings_claim(&cln_server_settings, "DataFileDirectory", storage);
    for (guint i = 0; i < nodes->len; i++) {
        const ClnNode *node = nodes->pdata[i];
        if (*node->value && holds_data(node->value, scope))
            cln_report_add(
                scope->report, CLN_NOTE_UNSERVABLE, node->line,
                "DataFileDirectory %s holds the data, but only the first is used, so the "
                "server would start empty; put this one first",
                CLN_QUOTE_TEXT(node->value));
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
    check_tls_has_certificate(storage, config, scope->report);
    check_data_is_first(storage, config, scope);
    add_usual_plugin_dirs(config, scope->directory);
}
