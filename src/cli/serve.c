/* colonnade serve: runs the server until it is told to stop. */
#include <systemd/sd-daemon.h>

#include "base/error.h"
#include "base/escape.h"
#include "cli/commands.h"
#include "cli/ports.h"
#include "cli/startup.h"
#include "config/cores.h"
#include "config/users.h"
#include "server/admin/control.h"
#include "server/admin/status.h"

#define START_EXTENSION_US "600000000"

enum {
    /* The backoff between attempts to reach a cluster doubles, from the minimum to the maximum. */
    MIN_BACKOFF_MS = 250,
    MAX_BACKOFF_MS = 4000,
};

typedef struct {
    ClnStartup startup;
    gboolean waits_for_cluster;
    ClnConfig *config;
    ClnTls *tls; /* may be NULL */
    ClnService service;
    ClnMonitor *monitor;
    ClnPorts ports;

    GMutex reloading;    /* SIGHUP and the control socket are on different threads */
    ClnConfig *reloaded; /* the last configuration that a reload applied, or NULL */
} Serve;

static void serve_clear(Serve *serve)
{
    cln_startup_clear(&serve->startup);
    g_clear_pointer(&serve->tls, cln_tls_free);
    g_clear_pointer(&serve->config, cln_config_free);
    g_clear_pointer(&serve->reloaded, cln_config_free);
    g_mutex_clear(&serve->reloading);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Serve, serve_clear)

static gboolean parse_flags(Serve *serve, int argc, char **argv)
{
    GOptionEntry entries[CLN_STARTUP_FLAGS + 3] = {
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &serve->startup.path,
         "Read this file (default " CLN_DEFAULT_CONFIG_FILE ")", "FILE"},
        [1 + CLN_STARTUP_FLAGS] = {"wait-for-cluster", 0, 0, G_OPTION_ARG_NONE,
                                   &serve->waits_for_cluster,
                                   "Keep trying while the cluster is not up", NULL},
    };
    cln_startup_describe_flags(&serve->startup, entries + 1);
    return cln_cli_parse(&argc, &argv, entries, NULL, 0,
                         "Runs the server. Flags override the file.\n"
                         "SIGHUP reloads the schema, the users and the certificates.\n"
                         "SIGTERM and SIGINT stop the server.");
}

/* Each message from g_message or g_warning, on any thread, becomes exactly one line on standard
 * error. Control characters are escaped, including line breaks, so that text from a client can
 * neither forge a line nor control a terminal. */
static void write_log_line(const char *domain G_GNUC_UNUSED, GLogLevelFlags level,
                           const char *message, gpointer data G_GNUC_UNUSED)
{
    if (level & (G_LOG_LEVEL_DEBUG | G_LOG_LEVEL_INFO))
        return;
    const char *label = level & G_LOG_LEVEL_WARNING ? "warning: " : "error: ";
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%FT%TZ");
    g_autofree char *line = cln_escape_plain(message);
    fprintf(stderr, "%s %s%s\n", time, level & G_LOG_LEVEL_MESSAGE ? "" : label, line);
}

/* Logs each warning, and appends it to @answer unless that is NULL. */
static void log_warnings(Serve *serve, ClnConfig *config, GString *answer)
{
    g_autoptr(ClnSchema) schema = NULL;
    cln_store_refresh_schema(serve->service.store, &schema);
    cln_users_check_grants(config, schema);
    for (guint i = 0; i < config->warnings->len; i++) {
        const char *warning = config->warnings->pdata[i];
        g_warning("%s", warning);
        if (answer)
            g_string_append_printf(answer, "warning: %s\n", warning);
    }
}

/* Reloading */

static gboolean apply_config(Serve *serve, ClnConfig *config, GError **error)
{
    g_autoptr(ClnTls) tls = NULL;
    if (!cln_startup_load_security(config, &tls, error))
        return FALSE;
    if (!tls != !serve->tls)
        return cln_invalid(error, "%s: turning TLS on or off needs a restart", config->path);
    if (!cln_service_reload(&serve->service, config, error))
        return FALSE;
    if (tls)
        cln_tls_replace(serve->tls, tls);
    return TRUE;
}

/* Logs the outcome, and appends it to @answer. Returns whether the whole file is now in effect. */
static gboolean reload(Serve *serve, GString *answer)
{
    g_autoptr(GMutexLocker) one_at_a_time = g_mutex_locker_new(&serve->reloading);
    g_autoptr(GError) error = NULL;
    g_autoptr(ClnConfig) config = cln_startup_load(&serve->startup, &error);
    /* Revoke first, so that neither an error elsewhere in the file nor a slow schema change can
     * keep a removed user logged in. */
    const ClnConfig *last = serve->reloaded ? serve->reloaded : serve->config;
    gboolean has_revoked =
        cln_service_revoke(&serve->service, config && config->access ? config : last);
    if (!config || !apply_config(serve, config, &error)) {
        /* The refused file may name different password and access files from those in effect. */
        has_revoked |= cln_service_revoke(&serve->service, last);
        g_string_printf(answer, "%s\n%s was not reloaded, and %s", error->message, last->path,
                        has_revoked ? "nothing was added, but the passwords and the rights that "
                                      "its users' files no longer have are revoked"
                                    : "nothing has changed");
        g_auto(GStrv) lines = g_strsplit(answer->str, "\n", -1);
        for (char **line = lines; *line; line++)
            g_warning("%s", *line);
        return FALSE;
    }

    log_warnings(serve, config, answer);
    g_autofree char *changed = cln_config_changed_settings(serve->config, config);
    g_autofree char *done =
        g_strdup_printf("reloaded the schema%s%s from %s", config->access ? " and the users" : "",
                        serve->tls ? " and the certificates" : "", config->path);
    g_string_append(answer, done);
    if (changed) {
        g_warning("a restart is needed to take up %s", changed);
        g_string_append_printf(answer, ", but a restart is needed to take up %s", changed);
    }
    g_message("%s", done);
    cln_config_free(serve->reloaded);
    serve->reloaded = g_steal_pointer(&config);
    return !changed;
}

static void reload_on_signal(gpointer serve)
{
    g_autoptr(GString) discarded = g_string_new(NULL);
    reload(serve, discarded);
}

/* Requests of commands */

static json_t *report_status(gpointer monitor)
{
    return cln_status_gather(monitor, CLN_STATUS_FULL);
}

static gboolean handle_control(const char *request, GString *answer, gpointer data)
{
    Serve *serve = data;
    if (g_str_equal(request, CLN_CONTROL_RELOAD))
        return reload(serve, answer);
    if (g_str_equal(request, CLN_CONTROL_STATUS)) {
        json_auto_t *status = report_status(serve->monitor);
        g_autofree char *text = json_dumps(status, JSON_COMPACT);
        g_string_append(answer, text);
        return TRUE;
    }
    if (!g_str_equal(request, CLN_CONTROL_PORTS)) {
        g_string_append(answer, "the server does not know the request; it may need a restart");
        return FALSE;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(serve->ports.each); i++) {
        if (serve->ports.each[i].address)
            g_string_append_printf(answer, "%d\n", serve->ports.each[i].address->port);
    }
    return TRUE;
}

/* Starting */

/* Extends systemd's start timeout for as long as opening the store makes progress. */
static gboolean on_open_progress(gpointer server)
{
    sd_notify(FALSE, "EXTEND_TIMEOUT_USEC=" START_EXTENSION_US);
    return !cln_server_is_stopping(server);
}

/* Returns FALSE without an error if the server is told to stop meanwhile. */
static gboolean open_service(Serve *serve, ClnServer *server, GError **error)
{
    g_autofree char *last_cause = NULL;
    for (guint backoff_ms = MIN_BACKOFF_MS;; backoff_ms = MIN(2 * backoff_ms, MAX_BACKOFF_MS)) {
        g_autoptr(GError) cause = NULL;
        if (cln_service_open(&serve->service, serve->config,
                             (ClnOpenProgress){on_open_progress, server}, &cause))
            return TRUE;
        if (cln_server_is_stopping(server))
            return FALSE;
        if (!serve->waits_for_cluster || !(cln_error_is(cause, CLN_ERROR_UNAVAILABLE) ||
                                           cln_error_is(cause, CLN_ERROR_TIMED_OUT))) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return FALSE;
        }
        if (g_strcmp0(last_cause, cause->message) != 0)
            g_warning("%s; waiting for the cluster", cause->message);
        g_free(last_cause);
        last_cause = g_strdup(cause->message);
        sd_notify(FALSE, "STATUS=Waiting for the cluster");
        if (!cln_server_wait(server, backoff_ms))
            return FALSE;
    }
}

static gboolean listen_and_serve(Serve *serve, ClnServer *server, GError **error)
{
    ClnConfig *config = serve->config;
    if (!cln_ports_open(&serve->ports, server, config, serve->tls, error))
        return FALSE;
    if (config->memory_note)
        g_message("%s", config->memory_note);
    ClnLimits *limits = &serve->service.limits;
    const char *obstacle = cln_server_fit_limits(server, limits, serve->tls != NULL);
    if (obstacle)
        g_message("taking at most %u connections, because of %s", limits->max_connections,
                  obstacle);
    log_warnings(serve, config, NULL);
    g_autoptr(GError) control_error = NULL;
    ClnControlServer *control =
        cln_control_server_start(config->path, handle_control, serve, &control_error);
    if (!control)
        g_warning("%s; only SIGHUP will reload this server", control_error->message);
    cln_ports_announce(&serve->ports, config);
    g_message("colonnade " PACKAGE_VERSION " is ready, with its data in %s",
              cln_store_info(serve->service.store)->location);
    sd_notify(FALSE, "READY=1\nSTATUS=Serving");
    cln_server_run(server, reload_on_signal, serve);

    g_message("stopping");
    sd_notify(FALSE, "STOPPING=1");
    g_clear_pointer(&control, cln_control_server_stop);
    return TRUE;
}

static gboolean run(Serve *serve, GError **error)
{
    g_autoptr(ClnCqlPrepared) prepared = cln_cql_prepared_new();
    g_autofree char *workers = g_strdup_printf("%u", cln_startup_workers(serve->config));
    /* The environment is the only way to size libuv's pool. */
    g_setenv("UV_THREADPOOL_SIZE", workers, FALSE);
    /* The ports are checked first, so that a server which cannot bind them creates no folder or
     * table. They are opened last, so that until then a client is refused instead of left
     * waiting. */
    g_autoptr(ClnServer) server = cln_server_new(cln_config_event_loops(serve->config), error);
    if (!server || !cln_ports_check(serve->config, NULL, FALSE, error))
        return FALSE;
    if (open_service(serve, server, error)) {
        cln_cql_prepared_fit(prepared, &serve->service.limits);
        serve->monitor = cln_monitor_start(&serve->service);
        cln_service_serve_status(&serve->service, report_status, serve->monitor);
        cln_ports_init(&serve->ports, serve->config, &serve->service, prepared, serve->monitor);
        gboolean has_served = listen_and_serve(serve, server, error);
        g_clear_pointer(&server, cln_server_free);
        cln_service_serve_status(&serve->service, NULL, NULL);
        cln_monitor_stop(serve->monitor);
        cln_service_close(&serve->service, has_served ? error : NULL);
    }
    if (*error)
        return FALSE;
    g_message("stopped");
    return TRUE;
}

int cln_serve_main(int argc, char **argv)
{
    g_auto(Serve) serve = {0};
    g_mutex_init(&serve.reloading);
    if (!parse_flags(&serve, argc, argv))
        return CLN_EXIT_USAGE;
    g_log_set_default_handler(write_log_line, NULL);
    g_autoptr(GError) error = NULL;
    serve.config = cln_startup_load(&serve.startup, &error);
    return serve.config && cln_startup_load_security(serve.config, &serve.tls, &error) &&
                   run(&serve, &error)
               ? CLN_EXIT_OK
               : cln_cli_fail(error);
}
