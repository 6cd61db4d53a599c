#include "service/service.h"

#include "base/error.h"
#include "base/escape.h"
#include "base/throttled-log.h"
#include "config/cores.h"
#include "config/users.h"
#include "model/declare.h"
#include "model/schema-diff.h"
#include "service/topology.h"
#include "store/cluster/cluster.h"

/* A change of the schema, which is logged once it has been made. */
typedef struct {
    ClnAlterFunc alter;
    gpointer data;
    GPtrArray *phrases; /* for the last attempt */
} LoggedChange;

static ClnSchema *alter_and_describe(const ClnSchema *current, gpointer data, GError **error)
{
    LoggedChange *change = data;
    ClnSchema *schema = change->alter(current, change->data, error);
    g_clear_pointer(&change->phrases, g_ptr_array_unref);
    change->phrases = schema ? cln_schema_describe_changes(current, schema) : NULL;
    return schema;
}

static gboolean alter_and_log(ClnService *service, const char *who, ClnAlterFunc alter,
                              gpointer data, GError **error)
{
    LoggedChange change = {alter, data};
    gboolean is_done = cln_store_alter(service->store, alter_and_describe, &change, error);
    g_autoptr(GPtrArray) phrases = change.phrases;
    for (guint i = 0; is_done && phrases && i < phrases->len; i++)
        g_message("schema: %s %s", who, (const char *)phrases->pdata[i]);
    return is_done;
}

/* A ClnAlterFunc that merges the schema in storage-conf.xml into the stored one. */
static ClnSchema *declare(const ClnSchema *current, gpointer data, GError **error)
{
    const ClnConfig *config = data;
    ClnSchema *schema = cln_schema_declare(current, config->schema, error);
    if (schema && config->takes_any_partitioner)
        schema->partitioner = current->partitioner;
    return schema;
}

/* Makes the store's error into one line about the file, like the errors of loading it. The message
 * may have line breaks from a client, in the name of a type. */
static void prefix_with_file(const ClnConfig *config, GError **error)
{
    if (!error)
        return;
    g_autofree char *line = cln_escape_plain((*error)->message);
    g_free((*error)->message);
    (*error)->message = g_strdup_printf("%s: %s", config->path, line);
}

static void warn_of_retired(ClnService *service, const char *path)
{
    g_autoptr(ClnSchema) schema = NULL;
    cln_store_refresh_schema(service->store, &schema);
    g_autoptr(GPtrArray) retired = cln_schema_retired_families(schema, NULL);
    for (guint i = 0; i < retired->len; i++) {
        const ClnFamily *family = retired->pdata[i];
        g_warning("keyspace \"%s\", column family \"%s\" is no longer in %s; its data is kept, and "
                  "is served again if it is put back",
                  family->keyspace, family->name, path);
    }
}

gboolean cln_service_reload(ClnService *service, const ClnConfig *config, GError **error)
{
    if (!config->access != !service->authenticator)
        return cln_invalid(error, "%s: turning SimpleAuthenticator on or off needs a restart",
                           config->path);
    if (!config->cluster != !service->config->cluster)
        return cln_invalid(error, "%s: adding or removing Cluster needs a restart", config->path);
    if (!alter_and_log(service, config->path, declare, (gpointer)config, error)) {
        prefix_with_file(config, error);
        return FALSE;
    }
    warn_of_retired(service, config->path);
    if (service->authenticator)
        cln_authenticator_replace(service->authenticator, config->access);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&service->mutex);
    g_free(service->config_text);
    service->config_text = g_strdup(config->text);
    return TRUE;
}

gboolean cln_service_revoke(ClnService *service, const ClnConfig *config)
{
    if (!service->authenticator)
        return FALSE;
    g_autoptr(ClnAccess) current = cln_authenticator_access(service->authenticator);
    g_autoptr(ClnAccess) rest = cln_users_revoke(config, current);
    if (rest)
        cln_authenticator_replace(service->authenticator, rest);
    return rest != NULL;
}

typedef struct {
    ClnChangeFunc run;
    gpointer data;
    gboolean is_unreplicated;
} Change;

static void warn_if_replicated(const ClnSchema *before, const ClnSchema *after)
{
    g_autoptr(GPtrArray) keyspaces = cln_schema_changed_keyspaces(after, before);
    for (guint i = 0; i < keyspaces->len; i++) {
        const ClnKeyspace *keyspace = keyspaces->pdata[i];
        const ClnKeyspace *old = cln_schema_find(before, cln_bytes_of(keyspace->name), NULL);
        if (keyspace->replication_factor > 1 && (!old || old->replication_factor <= 1))
            g_warning("keyspace \"%s\" asks for %d copies, but one copy is kept", keyspace->name,
                      keyspace->replication_factor);
    }
}

static ClnSchema *apply_change(const ClnSchema *current, gpointer data, GError **error)
{
    const Change *change = data;
    g_autoptr(ClnSchema) draft = cln_schema_copy(current);
    if (!change->run(draft, change->data, error))
        return NULL;
    if (change->is_unreplicated)
        warn_if_replicated(current, draft);
    return g_steal_pointer(&draft);
}

gboolean cln_service_change_schema(ClnService *service, const ClnLogin *login, ClnChangeFunc change,
                                   gpointer data, GError **error)
{
    g_autofree char *who = cln_login_describe(login);
    return alter_and_log(service, who, apply_change,
                         &(Change){change, data, !cln_store_info(service->store)->is_replicated},
                         error);
}

static ClnDriverOptions driver_options(const ClnConfig *config)
{
    const ClnClusterConfig *cluster = config->cluster;
    return (ClnDriverOptions){
        .contact_points = (const char *const *)cluster->contact_points,
        .data_center = cluster->data_center,
        .user = cluster->user,
        .password = cluster->password,
        .tls_ca_file = cluster->tls_ca_file,
        .tls_certificate_file = cluster->tls_certificate_file,
        .tls_key_file = cluster->tls_key_file,
        .tls_skips_names = cluster->tls_skips_names,
        .timeout_ms = cluster->timeout_ms,
        .max_response_bytes = (gsize)config->max_reply_mb << 20,
    };
}

static ClnEmbeddedOptions embedded_options(const ClnConfig *config)
{
    return (ClnEmbeddedOptions){
        .data_dir = config->data_dir,
        .log_dir = config->log_dir,
        .plugin_dirs = (const char *const *)config->plugin_dirs,
        .memory_mb = config->memory_mb,
        .sync_period_ms = config->sync_period_ms,
        .waits_for_sync = config->commit_log_sync == CLN_COMMIT_LOG_BATCH,
        .keep_dropped_seconds = config->keep_dropped_seconds,
        .backup = {config->backup_dir, config->backup_retention_seconds},
    };
}

/* The one place that chooses a store. */
static gboolean open_store(ClnService *service, ClnOpenProgress progress, GError **error)
{
    const ClnConfig *config = service->config;
    if (config->cluster) {
        ClnDriverOptions options = driver_options(config);
        service->store =
            cln_cluster_open(&options, (const char *const *)config->plugin_dirs, error);
        service->driver = service->store ? cln_cluster_driver(service->store) : NULL;
    } else {
        ClnEmbeddedOptions options = embedded_options(config);
        options.progress = progress;
        service->store = cln_embedded_open(&options, error);
    }
    return service->store != NULL;
}

ClnSchema *cln_service_dry_run(const ClnConfig *config, gboolean *out_is_in_use, GError **error)
{
    *out_is_in_use = FALSE;
    if (config->cluster)
        return cln_schema_ref(config->schema);
    ClnEmbeddedOptions options = embedded_options(config);
    ClnSchema *schema =
        cln_embedded_dry_run(&options, declare, (gpointer)config, out_is_in_use, error);
    if (!schema)
        prefix_with_file(config, error);
    return schema;
}

gboolean cln_service_open(ClnService *service, const ClnConfig *config, ClnOpenProgress progress,
                          GError **error)
{
    *service = (ClnService){config};
    if (!open_store(service, progress, error))
        return FALSE;
    service->limits = (ClnLimits){
        .max_connections = config->max_connections,
        .connections_advice = "raise MaxConnections",
        .budget =
            cln_budget_new((gsize)config->max_buffered_mb << 20, cln_config_event_loops(config)),
        .budget_mb = config->max_buffered_mb,
        .hosts = cln_hosts_new(),
        .idle_seconds = config->idle_seconds,
        .stall_seconds = config->stall_seconds,
    };
    g_mutex_init(&service->mutex);
    service->authenticator = config->access ? cln_authenticator_new(config->access) : NULL;
    service->metrics = cln_call_metrics_new();
    if (config->cluster && config->cluster->servers)
        service->topology = cln_topology_new(config->cluster->servers,
                                             cln_driver_cluster_info(service->driver)->partitioner);
    if (cln_service_reload(service, config, error))
        return TRUE;
    cln_service_close(service, NULL);
    return FALSE;
}

gboolean cln_service_close(ClnService *service, GError **error)
{
    g_mutex_clear(&service->mutex);
    g_clear_pointer(&service->limits.budget, cln_budget_free);
    g_clear_pointer(&service->limits.hosts, cln_hosts_free);
    g_clear_pointer(&service->authenticator, cln_authenticator_free);
    g_clear_pointer(&service->metrics, cln_call_metrics_free);
    g_clear_pointer(&service->topology, cln_topology_unref);
    g_clear_pointer(&service->config_text, g_free);
    return cln_store_close(g_steal_pointer(&service->store), error);
}

void cln_service_record_call(ClnService *service, const ClnCallRecord *call)
{
    const ClnCallKind *kind = &call->kind;
    cln_call_metrics_record(service->metrics, kind, call->outcome, call->microseconds);
    if (call->trace)
        g_message("trace %s: %s from %s took %" G_GINT64_FORMAT " us, on %s", call->trace,
                  kind->method, call->peer, call->microseconds,
                  call->was_on_worker ? "a worker" : "its event loop");

    gint64 limit = service->config->slow_call_ms * G_TIME_SPAN_MILLISECOND;
    if (!limit || call->microseconds < limit || call->waits_by_design)
        return;
    /* Row keys and column names are user data, so they are not logged. */
    g_autofree char *place =
        *kind->family ? g_strdup_printf(" on \"%s\".\"%s\"", kind->keyspace, kind->family) : NULL;
    CLN_WARN_THROTTLED("slow call: %s %s%s from %s took %" G_GINT64_FORMAT " ms", kind->api,
                       kind->method, place ? place : "", call->peer,
                       call->microseconds / G_TIME_SPAN_MILLISECOND);
}

void cln_service_serve_status(ClnService *service, json_t *(*report)(gpointer data), gpointer data)
{
    if (!service->config->cluster)
        cln_embedded_serve_status(service->store, report, data);
}

char *cln_service_config_text(ClnService *service)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&service->mutex);
    return g_strdup(service->config_text);
}

gboolean cln_service_refuse(const ClnService *service, const ClnConnection *connection,
                            ClnLimit limit, const ClnFamily *family, GError **error)
{
    g_autofree char *why =
        limit == CLN_LIMIT_REPLY
            ? g_strdup_printf(
                  "the reply would pass the limit of %u MB; ask for less at a time, or raise %s",
                  service->config->max_reply_mb, cln_limit_names[limit])
            : cln_limits_explain(&service->limits, limit);
    GError *refusal = NULL;
    if (family)
        cln_family_set_error(family, &refusal, "%s", why);
    else
        refusal = g_error_new_literal(CLN_ERROR, CLN_ERROR_INVALID, why);
    cln_connection_report_limit(connection, limit, refusal->message);
    g_propagate_error(error, refusal);
    return FALSE;
}

gboolean cln_service_reserve_reply(const ClnService *service, const ClnConnection *connection,
                                   ClnReservation *memory, ClnBuffer *out, gsize start, gsize size,
                                   const ClnFamily *family, GError **error)
{
    if (out->len - start + size > cln_service_reply_limit(service))
        return cln_service_refuse(service, connection, CLN_LIMIT_REPLY, family, error);
    return cln_reservation_reserve(memory, out, size, error);
}
