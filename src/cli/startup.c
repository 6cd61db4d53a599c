#include "cli/startup.h"

#include "base/error.h"
#include "cli/tls.h"

enum {
    CLUSTER_FLAG = CLN_STARTUP_FLAGS - 1,
};

/* Each flag but the last stands for an element of the file. */
static const struct {
    const char *name, *element, *value_name, *help;
} flags[CLN_STARTUP_FLAGS] = {
    {"data-dir", "DataFileDirectory", "DIR", "Keep everything here, the commit log too"},
    {"listen", "ThriftAddress", "ADDRESS", "Listen on this address"},
    {"thrift-port", "ThriftPort", "N", "Serve the classic API here; 0 is any free port, off none"},
    {"thrift19-port", "Thrift19Port", "N", "The same for the 19.x API"},
    {"cql-port", "CqlPort", "N", "The same for CQL's native protocol"},
    {"metrics-port", "MetricsPort", "N", "The same for /metrics and /healthz"},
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

ClnConfig *cln_startup_load(const ClnStartup *startup, GError **error)
{
    g_autoptr(ClnConfig) config =
        cln_config_load_on(startup->path ? startup->path : CLN_DEFAULT_CONFIG_FILE,
                           startup->values[CLUSTER_FLAG], error);
    for (gsize i = 0; config && i < CLUSTER_FLAG; i++) {
        if (startup->values[i] &&
            !cln_config_override(config, flags[i].element, startup->values[i], error)) {
            g_prefix_error(error, "--%s: ", flags[i].name);
            return NULL;
        }
    }
    return g_steal_pointer(&config);
}

gboolean cln_startup_secure(ClnConfig *config, ClnTls **out_tls, GError **error)
{
    if (config->unservable)
        return cln_invalid(error, "%s", config->unservable);
    return cln_cli_load_tls(config, out_tls, error);
}
