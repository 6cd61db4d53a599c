#include "store/embedded/admin/server.h"

#include <unistd.h>

#include "base/error.h"
#include "base/json.h"
#include "store/embedded/admin/channel.h"
#include "store/embedded/maintenance/reclaimer.h"
#include "store/embedded/maintenance/tasks.h"
#include "store/embedded/schema/undrop.h"
#include "store/embedded/scrub/run.h"

enum {
    MAX_CLIENTS = 16, /* more have to wait */
};

struct ClnAdminServer {
    ClnEmbedded *store;
    char *socket_path, *checkpoint_path;
    GSocket *socket;
    GCancellable *stopping;
    GThread *thread;
    GThreadPool *clients;
    GMutex turn; /* held for a snapshot, a scrub or a compaction */

    GMutex reporting; /* held for each status, and guards its source */
    json_t *(*report_status)(gpointer data);
    gpointer status_data;
};

static gboolean send_outcome(const ClnAdminChannel *channel, const GError *error)
{
    return cln_admin_send(channel, error ? CLN_ADMIN_FAILURE : CLN_ADMIN_SUCCESS,
                          error ? error->message : "");
}

/* Frees @answer, which is NULL if there is an @error. */
static void send_answer(const ClnAdminChannel *channel, json_t *answer, const GError *error)
{
    g_autofree char *text = answer ? json_dumps(answer, JSON_COMPACT) : NULL;
    json_decref(answer);
    if (text)
        cln_admin_send(channel, CLN_ADMIN_SUCCESS, text);
    else
        send_outcome(channel, error);
}

/* Short requests */

static void serve_status(ClnAdminServer *server, const ClnAdminChannel *channel)
{
    g_autoptr(GError) error =
        g_error_new(CLN_ERROR, CLN_ERROR_SYSTEM, "the data is open, but is not being served");
    g_mutex_lock(&server->reporting);
    json_t *status = server->report_status ? server->report_status(server->status_data) : NULL;
    g_mutex_unlock(&server->reporting);
    send_answer(channel, status, error);
}

void cln_admin_set_status_source(ClnAdminServer *server, json_t *(*report)(gpointer data),
                                 gpointer data)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->reporting);
    server->report_status = report;
    server->status_data = data;
}

static void serve_undrop(ClnEmbedded *store, const ClnAdminChannel *channel, const char *text)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *request = cln_json_parse(cln_bytes_of(text), &error);
    json_t *answer = request ? cln_embedded_undrop(store, request, &error) : NULL;
    const char *done = cln_json_get_string(answer, "done");
    g_autoptr(GCredentials) peer = g_socket_get_credentials(channel->socket, NULL);
    if (done && peer)
        g_message("schema: the local user with id %u %s", g_credentials_get_unix_user(peer, NULL),
                  done);
    send_answer(channel, answer, error);
}

/* Requests that take turns */

static void serve_checkpoint(const ClnAdminServer *server, const ClnAdminChannel *channel)
{
    g_autoptr(GError) error = NULL;
    if (!cln_db_checkpoint(server->store->db, server->checkpoint_path, &(ClnCommitMark){0},
                           &error)) {
        g_warning("%s", error->message);
        g_prefix_error(&error, "the server ");
    }
    if (send_outcome(channel, error) && !error) {
        g_autofree char *request = cln_admin_receive(channel);
        if (!g_strcmp0(request, CLN_ADMIN_END_CHECKPOINT) && send_outcome(channel, NULL))
            g_message("a snapshot was taken");
    }
    cln_db_remove_checkpoint(server->checkpoint_path);
}

static gboolean send_event(gpointer channel, ClnScrubEvent event, const char *line)
{
    if (event != CLN_SCRUB_PROGRESS)
        cln_scrub_log(event, line);
    return cln_admin_send(channel, cln_admin_event_tags[event], line);
}

typedef struct {
    ClnDb *db;
    GSocket *client;
    GCancellable *done;
} HangupWatch;

/* A client sends nothing after its request, so its socket becomes readable only when it has gone.
 * Returns whether the database was interrupted for that. */
static gpointer interrupt_on_hangup(gpointer data)
{
    const HangupWatch *watch = data;
    gboolean has_gone = g_socket_condition_wait(watch->client, G_IO_IN, watch->done, NULL);
    if (has_gone) {
        g_message("stopping the compaction, since its command has ended");
        cln_db_interrupt(watch->db);
    }
    return GINT_TO_POINTER(has_gone);
}

static void serve_compaction(ClnEmbedded *store, const ClnAdminChannel *channel)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GCancellable) done = g_cancellable_new();
    HangupWatch watch = {store->db, channel->socket, done};
    GThread *watcher = g_thread_new("admin-watch", interrupt_on_hangup, &watch);
    g_message("compacting all data");
    gboolean is_compacted = cln_reclaimer_compact_all(store->reclaimer, &error);
    g_cancellable_cancel(done);
    if (g_thread_join(watcher)) {
        cln_db_end_interruption(store->db);
        cln_maintenance_wake(store->maintenance); /* its tasks were interrupted as well */
    }
    g_message("%s", is_compacted ? "all data was compacted" : error->message);
    send_outcome(channel, error);
}

static void serve_in_turn(ClnAdminServer *server, ClnAdminChannel *channel, const char *request)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->turn);
    g_autoptr(GError) error = NULL;
    gboolean repairs = !g_strcmp0(request, CLN_ADMIN_SCRUB);
    if (!g_strcmp0(request, CLN_ADMIN_BEGIN_CHECKPOINT)) {
        serve_checkpoint(server, channel);
    } else if (repairs || !g_strcmp0(request, CLN_ADMIN_SCRUB_DRY_RUN)) {
        cln_embedded_scrub(server->store, &(ClnScrubRequest){repairs, send_event, channel},
                           server->stopping, &error);
        send_outcome(channel, error);
    } else if (!g_strcmp0(request, CLN_ADMIN_COMPACT)) {
        serve_compaction(server->store, channel);
    } else {
        cln_admin_send(channel, CLN_ADMIN_FAILURE, "the server is of another version; restart it");
    }
}

/* Threads */

static void serve(gpointer client, gpointer data)
{
    ClnAdminServer *server = data;
    g_autoptr(ClnAdminChannel) channel = cln_admin_channel_new(client, server->stopping);
    g_object_unref(client);
    g_autofree char *request = cln_admin_receive(channel);
    if (!request)
        return;
    if (g_str_equal(request, CLN_ADMIN_STATUS))
        serve_status(server, channel);
    else if (g_str_has_prefix(request, CLN_ADMIN_UNDROP))
        serve_undrop(server->store, channel, request + strlen(CLN_ADMIN_UNDROP));
    else
        serve_in_turn(server, channel, request);
}

static gpointer run(gpointer data)
{
    const ClnAdminServer *server = data;
    while (!g_cancellable_is_cancelled(server->stopping)) {
        GSocket *client = g_socket_accept(server->socket, server->stopping, NULL);
        if (client)
            g_thread_pool_push(server->clients, client, NULL);
        else if (!g_cancellable_is_cancelled(server->stopping))
            g_usleep(G_USEC_PER_SEC / 10); /* the process is probably out of descriptors */
    }
    return NULL;
}

ClnAdminServer *cln_admin_start(ClnEmbedded *store, GError **error)
{
    const char *folder = cln_db_folder(store->db)->data;
    ClnAdminServer *server = g_new(ClnAdminServer, 1);
    *server = (ClnAdminServer){store, g_build_filename(folder, CLN_ADMIN_SOCKET, NULL),
                               g_build_filename(folder, CLN_CHECKPOINT_FOLDER, NULL),
                               .stopping = g_cancellable_new()};
    g_mutex_init(&server->turn);
    g_mutex_init(&server->reporting);
    server->clients = g_thread_pool_new(serve, server, MAX_CLIENTS, FALSE, NULL);
    /* Removes what a killed server may have left. */
    cln_db_remove_checkpoint(server->checkpoint_path);
    unlink(server->socket_path);

    server->socket = cln_admin_open_socket(folder, TRUE, error);
    if (!server->socket) {
        g_prefix_error(error, "cannot listen on %s: ", server->socket_path);
        cln_admin_stop(server);
        return NULL;
    }
    server->thread = g_thread_new("admin", run, server);
    return server;
}

void cln_admin_stop(ClnAdminServer *server)
{
    g_cancellable_cancel(server->stopping);
    g_clear_pointer(&server->thread, g_thread_join);
    g_thread_pool_free(server->clients, FALSE, TRUE);
    g_mutex_clear(&server->turn);
    g_mutex_clear(&server->reporting);
    g_clear_object(&server->socket);
    g_object_unref(server->stopping);
    unlink(server->socket_path);
    g_free(server->socket_path);
    g_free(server->checkpoint_path);
    g_free(server);
}
