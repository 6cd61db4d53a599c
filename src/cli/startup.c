#include "cli/startup.h"

#include "base/error.h"
#include "config/cores.h"
#include "config/memory-cap.h"

enum {
    CLUSTER_FLAG = CLN_STARTUP_FLAGS - 1,
    /* There are more worker threads than cores, because they mostly wait for the disk or a lock. A
     * call that waits for a cluster occupies one too, but uses no CPU. */
    MIN_WORKERS = 8,
    CLUSTER_WORKERS = 256,
    OTHER_THREADS = 13, /* beside the workers, the event loops, and a compaction for each core */
};

/* Each flag overrides one element of the file, except the last, --cluster. */
static const struct {
    const char *name, *element, *value_name, *help;
} flags[CLN_STARTUP_FLAGS] = {
    {"data-dir", "DataFileDirectory", "DIR", "Keep everything here, the commit log too"},
    {"backup-dir", "BackupDirectory", "DIR", "Keep a continuous backup here; off keeps none"},
    {"listen", "ThriftAddress", "ADDRESS", "Listen on this address"},
    {"thrift-port", "ThriftPort", "N", "Serve the classic API here; 0 is any free port, off none"},
    {"thrift19-port", "Thrift19Port", "N", "The same for the 19.x API"},
    {"cql-port", "CqlPort", "N", "The same for CQL's native protocol"},
    {"metrics-port", "MetricsPort", "N", "The same for the status page and /metrics"},
    {"cluster", NULL, "HOST:PORT,...", "Keep the data in the cluster that has these nodes"},
};

void cln_startup_clear(ClnStartup *startup)
{
    g_free(startup->path);
    for (gsize i = 0; i < CLN_STARTUP_FLAGS; i++)
        g_free(startup->values[i]);
}

void cln_startup_describe_flags(ClnStartup *startup, GOptionEntry *entries)
{
    for (gsize i = 0; i < CLN_STARTUP_FLAGS; i++)
        entries[i] = (GOptionEntry){.long_name = flags[i].name,
                                    .arg = G_OPTION_ARG_FILENAME,
                                    .arg_data = &startup->values[i],
                                    .description = flags[i].help,
                                    .arg_description = flags[i].value_name};
}

guint cln_startup_workers(const ClnConfig *config)
{
    return config->cluster ? CLUSTER_WORKERS : MAX(MIN_WORKERS, 2 * cln_usable_cores());
}

ClnConfig *cln_startup_load(const ClnStartup *startup, GError **error)
{
    g_autoptr(ClnConfig) config =
        cln_config_load_with_cluster(startup->path ? startup->path : CLN_DEFAULT_CONFIG_FILE,
                                     startup->values[CLUSTER_FLAG], error);
    for (gsize i = 0; config && i < CLUSTER_FLAG; i++) {
        if (startup->values[i] &&
            !cln_config_override(config, flags[i].element, startup->values[i], error)) {
            g_prefix_error(error, "--%s: ", flags[i].name);
            return NULL;
        }
    }
    if (!config)
        return NULL;
    guint n_threads = cln_startup_workers(config) + cln_config_event_loops(config) +
                      g_get_num_processors() + OTHER_THREADS;
    cln_config_fit_memory(config, cln_memory_cap_find(n_threads));
    return g_steal_pointer(&config);
}

/* The CQL driver loads these files itself. Loading them here finds errors without a cluster. */
static gboolean check_cluster_files(const ClnConfig *config, GError **error)
{
    const ClnClusterConfig *cluster = config->cluster;
    if (!cluster || !cluster->tls_ca_file)
        return TRUE;
    ClnTlsClientOptions options = {cluster->tls_ca_file, cluster->tls_certificate_file,
                                   cluster->tls_key_file};
    g_autoptr(ClnTls) tls = cln_tls_new_client(&options, error);
    if (!tls)
        g_prefix_error(error, "%s: Cluster: ", config->path);
    return tls != NULL;
}

static gboolean load_tls(ClnConfig *config, ClnTls **out, GError **error)
{
    if (!check_cluster_files(config, error))
        return FALSE;
    if (!config->tls_certificate_file)
        return TRUE;
    ClnTlsOptions options = {
        config->tls_certificate_file,
        config->tls_key_file ? config->tls_key_file : config->tls_certificate_file,
        config->tls_client_ca_file,
        config->tls_min_minor_version,
    };
    *out = cln_tls_new(&options, error);
    if (!*out) {
        g_prefix_error(error, "%s: ", config->path);
        return FALSE;
    }
    if (cln_tls_expiry(*out) < g_get_real_time() / G_USEC_PER_SEC)
        g_ptr_array_add(
            config->warnings,
            g_strdup_printf("%s: the certificate has expired, so clients will refuse it",
                            config->tls_certificate_file));
    return TRUE;
}

gboolean cln_startup_load_security(ClnConfig *config, ClnTls **out_tls, GError **error)
{
    if (config->unservable)
        return cln_invalid(error, "%s", config->unservable);
    return load_tls(config, out_tls, error);
}
