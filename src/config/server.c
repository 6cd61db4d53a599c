/* Reads the server's own settings, which are directly inside <Storage>. */
#include "base/error.h"
#include "config/config-private.h"

/* Paths */

static gboolean parse_path_list(const ClnSettingValue *value, GError **error)
{
    GStrv *list = value->field;
    if (*list && g_strv_length(*list) >= value->setting->max)
        return cln_invalid(error, "%s is one too many; list at most %u directories",
                           CLN_QUOTE_TEXT(value->text), value->setting->max);
    char *path = NULL;
    cln_parse_path(
        &(ClnSettingValue){value->setting, value->text, value->context, &path, value->node}, error);
    cln_strv_add(list, path);
    return TRUE;
}

static gboolean parse_path_or_off(const ClnSettingValue *value, GError **error)
{
    if (g_ascii_strcasecmp(value->text, "off") != 0)
        return cln_parse_path(value, error);
    g_clear_pointer((char **)value->field, g_free);
    return TRUE;
}

/* Addresses and ports */

static gboolean parse_host(const ClnSettingValue *value, GError **error)
{
    if (!cln_is_host(value->text))
        return cln_invalid(error,
                           "%s is not an address; write a host name or an IP address, such as "
                           "127.0.0.1 or ::1, without a port",
                           CLN_QUOTE_TEXT(value->text));
    return cln_parse_text(value, error);
}

static gboolean parse_reachable_ip(const ClnSettingValue *value, GError **error)
{
    return cln_check_advertisable(value->text, error) && cln_parse_text(value, error);
}

static gboolean parse_port(const ClnSettingValue *value, GError **error)
{
    guint64 number;
    if (!g_ascii_strcasecmp(value->text, "off"))
        *(int *)value->field = CLN_PORT_OFF;
    else if (g_ascii_string_to_unsigned(value->text, 10, 0, G_MAXUINT16, &number, NULL))
        *(int *)value->field = (int)number;
    else
        return cln_invalid(error,
                           "%s is not a port; write a number from 1 to 65535, 0 for any free "
                           "port, or off",
                           CLN_QUOTE_TEXT(value->text));
    return TRUE;
}

/* The commit log */

static gboolean parse_sync(const ClnSettingValue *value, GError **error)
{
    /* Early files of Cassandra 0.4 have "false" and "true". */
    const char *text = value->text;
    gboolean is_batch = !g_ascii_strcasecmp(text, "batch") || !g_ascii_strcasecmp(text, "true");
    if (!is_batch && g_ascii_strcasecmp(text, "periodic") != 0 &&
        g_ascii_strcasecmp(text, "false") != 0)
        return cln_invalid(error, "there is no mode %s; write periodic or batch",
                           CLN_QUOTE_TEXT(text));
    *(ClnCommitLogSync *)value->field = is_batch ? CLN_COMMIT_LOG_BATCH : CLN_COMMIT_LOG_PERIODIC;
    if (is_batch && value->node && value->context->has_cluster)
        cln_report_warning(value->context->report, value->node->line,
                           "CommitLogSync does not reach the cluster; for writes that wait for "
                           "the disk, set commitlog_sync in each node's cassandra.yaml");
    return TRUE;
}

/* Logins */

static gboolean parse_password_mode(const ClnSettingValue *value, GError **error)
{
    gboolean is_md5 = !g_ascii_strcasecmp(value->text, "md5");
    *(ClnPasswordMode *)value->field = is_md5 ? CLN_PASSWORDS_MD5 : CLN_PASSWORDS_PLAIN;
    return is_md5 || !g_ascii_strcasecmp(value->text, "plain") ||
           cln_invalid(error,
                       "there is no mode %s; write plain or md5. crypt(3) hashes work in both",
                       CLN_QUOTE_TEXT(value->text));
}

/* TLS */

/* A set of ports is a bit mask, with a bit for each port in the table. Returns the bit of the
 * setting @name, or 0 if that is not a port. */
static guint port_bit(const char *name)
{
    guint bit = 1;
    for (const ClnSetting *row = cln_server_settings.rows; row->name; row++) {
        if (row->parse == parse_port && !g_ascii_strcasecmp(row->name, name))
            return bit;
        bit <<= row->parse == parse_port;
    }
    return 0;
}

static gboolean parse_port_set(const ClnSettingValue *value, GError **error)
{
    g_auto(GStrv) names = g_strsplit_set(value->text, ",; \t\n", -1);
    for (char **name = names; *name; name++) {
        if (**name && !port_bit(*name))
            return cln_invalid(error,
                               "%s is not the name of a port; list some of ThriftPort, "
                               "Thrift19Port, CqlPort and MetricsPort",
                               CLN_QUOTE_TEXT(*name));
        *(guint *)value->field |= port_bit(*name);
    }
    return TRUE;
}

gboolean cln_config_has_tls(const ClnConfig *config, const char *element)
{
    return config->tls_certificate_file &&
           (!config->tls_ports || config->tls_ports & port_bit(element));
}

static gboolean parse_tls_version(const ClnSettingValue *value, GError **error)
{
    if (!g_regex_match_simple("^(TLS ?v?)?1\\.[0-3]$", value->text, G_REGEX_CASELESS, 0))
        return cln_invalid(error, "there is no TLS version %s; write 1.0, 1.1, 1.2 or 1.3",
                           CLN_QUOTE_TEXT(value->text));
    *(guint *)value->field = (guint)g_ascii_digit_value(value->text[strlen(value->text) - 1]);
    if (*(guint *)value->field < 2 && value->node)
        cln_report_warning(value->context->report, value->node->line,
                           "TLS before 1.2 is weak; allow it only until the old clients are gone");
    return TRUE;
}

/* The table */

G_STATIC_ASSERT(sizeof(ClnCommitLogSync) == sizeof(guint));

enum {
    MAX_MESSAGE_MB = 2047, /* a frame's length is a signed 32-bit number */
    MAX_EVENT_LOOPS = 1024,
};

#define FIELD(parser, member) CLN_FIELD(parser, ClnConfig, member)

static const ClnSetting rows[] = {
    {"ClusterName", FIELD(cln_parse_text, cluster_name), .default_value = "Colonnade",
     .doc = "The name that clients are told."},
    {"Cluster", .is_secret = TRUE, .repeat = CLN_REPEAT_READ,
     .doc = "Keeps the data in [a cluster](#a-cluster), and none on this machine."},
    {"DataFileDirectory", FIELD(cln_parse_path, data_dir), .is_embedded_only = TRUE,
     .default_value = "data", .wrapper = "DataFileDirectories", .repeat = CLN_REPEAT_IGNORED,
     .decides = CLN_DECIDES_DURABILITY, .doc = "Where the data is kept. Only the first is used."},
    {"CommitLogDirectory", FIELD(cln_parse_path, log_dir), .is_embedded_only = TRUE,
     .decides = CLN_DECIDES_DURABILITY, .doc = "Where writes are logged, if not with the data."},
    {"CommitLogSync", FIELD(parse_sync, commit_log_sync), .default_value = "periodic",
     .is_embedded_only = TRUE, .decides = CLN_DECIDES_DURABILITY,
     .doc = "`periodic` (or `false`) survives a killed process; `batch` (or `true`) also survives "
            "power loss."},
    {"CommitLogSyncPeriodInMS", FIELD(cln_parse_number, sync_period_ms), .default_value = "10000",
     .is_embedded_only = TRUE, .min = 1, .max = G_MAXINT32, .decides = CLN_DECIDES_DURABILITY,
     .doc = "How often `periodic` syncs the log, and so how much a power loss can take."},
    {"KeepDroppedInSeconds", FIELD(cln_parse_number, keep_dropped_seconds),
     .default_value = "86400", .is_embedded_only = TRUE, .max = G_MAXINT32,
     .decides = CLN_DECIDES_DURABILITY,
     .doc = "For how long a drop or a truncate can be [undone](backups.md#undoing-a-drop); 0 for "
            "never."},
    {"BackupDirectory", FIELD(parse_path_or_off, backup_dir), .default_value = "off",
     .is_embedded_only = TRUE, .decides = CLN_DECIDES_DURABILITY,
     .doc = "Where to keep a [continuous backup](backups.md#continuous-backup)."},
    {"BackupRetentionInSeconds", FIELD(cln_parse_number, backup_retention_seconds),
     .default_value = "604800", .is_embedded_only = TRUE, .min = 1, .max = G_MAXINT32,
     .decides = CLN_DECIDES_DURABILITY, .doc = "How far back that backup can be restored."},
    {"ThriftAddress", FIELD(parse_host, listen_address), .default_value = "127.0.0.1",
     .decides = CLN_DECIDES_ACCESS,
     .doc = "The host name or IP address on which every port listens."},
    {"AdvertisedAddress", FIELD(parse_reachable_ip, advertised_address),
     .doc = "The IP address that clients are told, if not the one that each of them reached."},
    {"ThriftPort", FIELD(parse_port, thrift_port), .default_value = "9160",
     .doc = "The port of the classic Thrift API."},
    {"Thrift19Port", FIELD(parse_port, thrift19_port), .default_value = "off",
     .doc = "The port for the 19.x Thrift API."},
    {"CqlPort", FIELD(parse_port, cql_port), .default_value = "off", .is_embedded_only = TRUE,
     .doc = "The port for [CQL](cql.md)'s native protocol."},
    {"MetricsPort", FIELD(parse_port, metrics_port), .default_value = "off",
     .doc = "The port for [the status page, `/metrics` and `/healthz`](monitoring.md)."},
    {"SlowCallInMS", FIELD(cln_parse_number, slow_call_ms), .default_value = "1000",
     .max = G_MAXINT32, .doc = "Calls that take this long are logged; 0 logs none."},
    {"MaxMessageSizeInMB", FIELD(cln_parse_number, max_message_mb), .default_value = "64", .min = 1,
     .max = MAX_MESSAGE_MB, .doc = "The largest request."},
    {"MaxReplySizeInMB", FIELD(cln_parse_number, max_reply_mb), .default_value = "256", .min = 1,
     .max = MAX_MESSAGE_MB, .doc = "The largest reply."},
    {"MaxBufferedInMB", FIELD(cln_parse_number, max_buffered_mb), .default_value = "1024", .min = 1,
     .max = G_MAXINT32,
     .doc = "The [memory](operations.md#memory) for all connections, requests and replies."},
    {"MaxConnections", FIELD(cln_parse_number, max_connections), .default_value = "16384", .min = 1,
     .max = G_MAXINT32, .doc = "The most clients at once."},
    {"IdleTimeoutInSeconds", FIELD(cln_parse_number, idle_seconds), .default_value = "0",
     .max = G_MAXINT32, .doc = "For how long a connection may make no call; 0 for ever."},
    {"StallTimeoutInSeconds", FIELD(cln_parse_number, stall_seconds), .default_value = "60",
     .max = G_MAXINT32,
     .doc = "For how long a client may stop in the middle of a request or a reply; 0 for ever."},
    {"MemoryInMB", FIELD(cln_parse_number, memory_mb), .default_value = "512",
     .min = CLN_MIN_MEMORY_MB, .is_embedded_only = TRUE, .max = G_MAXINT32,
     .doc = "The memory for the store and the process itself."},
    {"EventLoops", FIELD(cln_parse_number, event_loops), .min = 1, .max = MAX_EVENT_LOOPS,
     .doc =
         "The [threads that serve clients](operations.md#cores), if not one fewer than the cores."},
    {"ComparatorDirectory", FIELD(parse_path_list, plugin_dirs), .repeat = CLN_REPEAT_READ,
     .max = 64, .doc = "Where to look for comparator plug-ins first. May be repeated."},
    {"Authenticator", .repeat = CLN_REPEAT_READ, .decides = CLN_DECIDES_ACCESS,
     .doc = "`SimpleAuthenticator` asks for [logins](security.md). `AllowAllAuthenticator`, or "
            "none, does not."},
    {"PasswordFile", FIELD(cln_parse_path, password_file), .default_value = "passwd.properties",
     .is_reloadable = TRUE, .decides = CLN_DECIDES_ACCESS, .doc = "The users and their passwords."},
    {"PasswordMode", FIELD(parse_password_mode, password_mode), .is_reloadable = TRUE,
     .decides = CLN_DECIDES_ACCESS,
     .doc = "`plain` or `md5`: what that file holds, beside crypt(3) hashes."},
    {"AccessFile", FIELD(cln_parse_path, access_file), .default_value = "access.properties",
     .is_reloadable = TRUE, .decides = CLN_DECIDES_ACCESS, .doc = "Who may use which keyspace."},
    {"TlsCertificateFile", FIELD(cln_parse_path, tls_certificate_file), .is_reloadable = TRUE,
     .decides = CLN_DECIDES_ACCESS,
     .doc = "The server's certificate and its chain. Turns on [TLS](security.md#tls)."},
    {"TlsKeyFile", FIELD(cln_parse_path, tls_key_file), .is_reloadable = TRUE,
     .decides = CLN_DECIDES_ACCESS, .doc = "The certificate's key, if not in the same file."},
    {"TlsClientCAFile", FIELD(cln_parse_path, tls_client_ca_file), .is_reloadable = TRUE,
     .decides = CLN_DECIDES_ACCESS,
     .doc = "If set, each client needs a certificate signed by one of those in here."},
    {"TlsPorts", FIELD(parse_port_set, tls_ports), .decides = CLN_DECIDES_ACCESS,
     .doc = "The names of the ports that have TLS, if not all of them."},
    {"TlsMinimumVersion", FIELD(parse_tls_version, tls_min_minor_version), .default_value = "1.2",
     .is_reloadable = TRUE, .decides = CLN_DECIDES_ACCESS,
     .doc = "The oldest version that a client may use, from `1.0` to `1.3`."},
    {NULL},
};

const ClnSettingTable cln_server_settings = {"Storage", rows};

/* Rules that span settings */

static int port_of(const ClnConfig *config, const ClnSetting *row)
{
    return row->parse == parse_port ? G_STRUCT_MEMBER(const int, config, row->offset)
                                    : CLN_PORT_OFF;
}

static void check_ports_differ(ClnXmlNode *storage, const ClnConfig *config, ClnReport *report)
{
    for (const ClnSetting *later = rows; later->name; later++) {
        int number = port_of(config, later);
        for (const ClnSetting *earlier = rows; number > 0 && earlier < later; earlier++) {
            if (port_of(config, earlier) != number)
                continue;
            /* Only the first port has a default, so the later one is in the file. */
            const ClnXmlNode *node = cln_settings_first(&cln_server_settings, later->name, storage);
            cln_report_error(report, node->line,
                             "%s and %s are both %d; give each its own port, or turn one off",
                             earlier->name, later->name, number);
        }
    }
}

static void check_tls_has_certificate(ClnXmlNode *storage, const ClnConfig *config,
                                      ClnReport *report)
{
    for (const ClnSetting *row = rows; row->name && !config->tls_certificate_file; row++) {
        const ClnXmlNode *node = g_str_has_prefix(row->name, "Tls")
                                     ? cln_settings_stated(&cln_server_settings, row->name, storage)
                                     : NULL;
        if (node)
            cln_report_unservable(
                report, node->line,
                "%s protects nothing by itself; add TlsCertificateFile, or remove it", row->name);
    }
}

/* The embedded store keeps its files in a subfolder named "colonnade". */
static gboolean holds_data(const char *directory, const ClnParseContext *context)
{
    g_autofree char *path = g_canonicalize_filename(directory, context->directory);
    g_autofree char *folder = g_build_filename(path, "colonnade", NULL);
    return g_file_test(folder, G_FILE_TEST_IS_DIR);
}

/* Cassandra used every directory in the list, so an operator may add a new one at the top. Only the
 * first is used here, and the server would then start with no data. */
static void check_data_is_first(ClnXmlNode *storage, const ClnConfig *config,
                                const ClnParseContext *context)
{
    if (context->has_cluster || holds_data(config->data_dir, context))
        return;
    g_autoptr(GPtrArray) nodes =
        cln_settings_claim(&cln_server_settings, "DataFileDirectory", storage);
    for (guint i = 0; i < nodes->len; i++) {
        const ClnXmlNode *node = nodes->pdata[i];
        if (*node->value && holds_data(node->value, context))
            cln_report_unservable(
                context->report, node->line,
                "DataFileDirectory %s holds the data, but only the first is used, so the "
                "server would start empty; put this one first",
                CLN_QUOTE_TEXT(node->value));
    }
}

static void add_default_plugin_dirs(ClnConfig *config, const char *file_directory)
{
    cln_strv_add(&config->plugin_dirs, g_canonicalize_filename("comparators", file_directory));
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    if (program)
        cln_strv_add(&config->plugin_dirs, g_canonicalize_filename("../comparators", program));
    cln_strv_add(&config->plugin_dirs, g_canonicalize_filename(CLN_COMPARATOR_DIR, NULL));
}

void cln_server_settings_read(ClnXmlNode *storage, const ClnParseContext *context,
                              ClnConfig *config)
{
    cln_settings_read(&cln_server_settings, storage, context, config);
    config->is_memory_stated =
        cln_settings_stated(&cln_server_settings, "MemoryInMB", storage) != NULL;
    config->is_max_buffered_stated =
        cln_settings_stated(&cln_server_settings, "MaxBufferedInMB", storage) != NULL;
    check_ports_differ(storage, config, context->report);
    check_tls_has_certificate(storage, config, context->report);
    check_data_is_first(storage, config, context);
    add_default_plugin_dirs(config, context->directory);
}
