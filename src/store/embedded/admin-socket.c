/* The client sends a request as one line. Each line of the reply starts with a tag, which marks
 * either an event of a scrub, or the end of the reply with success or with an error message. */
#include "store/embedded/admin-socket.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "store/embedded/maintenance/reclaimer.h"
#include "store/embedded/maintenance/tasks.h"

#define SOCKET_NAME "admin-socket"

#define BEGIN_CHECKPOINT "begin checkpoint"
#define END_CHECKPOINT "end checkpoint"
#define COMPACT "compact"
#define SCRUB "scrub"
#define SCRUB_DRY_RUN "scrub without repairs"

#define SUCCESS "."
#define FAILURE "!"
static const char *const event_tags[] = {[CLN_SCRUB_PROGRESS] = "p",
                                         [CLN_SCRUB_FINDING] = "f",
                                         [CLN_SCRUB_WARNING] = "d",
                                         [CLN_SCRUB_NOTE] = "n"};

/* Binds or connects. A socket address holds only 108 bytes, too few for some folders, so the path
 * goes through a descriptor of the folder in /proc/self/fd. */
static GSocket *open_socket(const char *folder, gboolean listens, GError **error)
{
    int fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) {
        g_set_error_literal(error, G_IO_ERROR, g_io_error_from_errno(errno), g_strerror(errno));
        return NULL;
    }
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d/" SOCKET_NAME, fd);
    g_autoptr(GSocketAddress) address = g_unix_socket_address_new(path);
    g_autoptr(GSocket) socket = g_socket_new(G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, error);
    gboolean is_open = socket && (listens ? g_socket_bind(socket, address, FALSE, error) &&
                                                g_socket_listen(socket, error)
                                          : g_socket_connect(socket, address, NULL, error));
    close(fd);
    return is_open ? g_steal_pointer(&socket) : NULL;
}

/* Either end of a connection. */
typedef struct {
    GSocket *socket;
    GCancellable *cancellable; /* may be NULL */
} AdminChannel;

static gboolean send_line(const AdminChannel *channel, const char *tag, const char *text)
{
    g_autofree char *line = g_strdelimit(g_strconcat(tag, text, " ", NULL), "\n", ' ');
    gsize len = strlen(line);
    line[len - 1] = '\n';
    for (gsize sent = 0; sent < len;) {
        gssize more =
            g_socket_send(channel->socket, line + sent, len - sent, channel->cancellable, NULL);
        if (more <= 0)
            return FALSE;
        sent += (gsize)more;
    }
    return TRUE;
}

/* Returns a line without its newline, which the caller frees, or NULL if the connection ended. */
static char *receive_line(const AdminChannel *channel)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (char byte = 0;
         g_socket_receive(channel->socket, &byte, 1, channel->cancellable, NULL) > 0;) {
        if (byte == '\n')
            return g_string_free(g_steal_pointer(&line), FALSE);
        g_string_append_c(line, byte);
    }
    return NULL;
}

/* The server */

struct ClnAdminServer {
    ClnEmbedded *store;
    char *socket_path, *checkpoint_path;
    GSocket *socket;
    GCancellable *stopping;
    GThread *thread;
};

static gboolean send_outcome(const AdminChannel *channel, const GError *error)
{
    return send_line(channel, error ? FAILURE : SUCCESS, error ? error->message : "");
}

static void serve_checkpoint(const ClnAdminServer *server, const AdminChannel *channel)
{
    g_autoptr(GError) error = NULL;
    if (!cln_db_checkpoint(server->store->db, server->checkpoint_path, &error)) {
        g_warning("%s", error->message);
        g_prefix_error(&error, "the server ");
    }
    if (send_outcome(channel, error) && !error) {
        g_autofree char *request = receive_line(channel);
        if (!g_strcmp0(request, END_CHECKPOINT) && send_outcome(channel, NULL))
            g_message("a snapshot was taken");
    }
    cln_files_remove_folder(server->checkpoint_path);
}

static gboolean send_event(gpointer channel, ClnScrubEvent event, const char *line)
{
    if (event != CLN_SCRUB_PROGRESS)
        cln_scrub_log(event, line);
    return send_line(channel, event_tags[event], line);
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

static void serve_compaction(ClnEmbedded *store, const AdminChannel *channel)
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

static void serve(const ClnAdminServer *server, AdminChannel *channel)
{
    g_autofree char *request = receive_line(channel);
    g_autoptr(GError) error = NULL;
    gboolean repairs = !g_strcmp0(request, SCRUB);
    if (!g_strcmp0(request, BEGIN_CHECKPOINT)) {
        serve_checkpoint(server, channel);
    } else if (repairs || !g_strcmp0(request, SCRUB_DRY_RUN)) {
        cln_embedded_scrub(server->store, &(ClnScrubRequest){repairs, send_event, channel},
                           server->stopping, &error);
        send_outcome(channel, error);
    } else if (!g_strcmp0(request, COMPACT)) {
        serve_compaction(server->store, channel);
    } else {
        send_line(channel, FAILURE, "the server is of another version; restart it");
    }
}

static gpointer run(gpointer data)
{
    const ClnAdminServer *server = data;
    while (!g_cancellable_is_cancelled(server->stopping)) {
        g_autoptr(GSocket) client = g_socket_accept(server->socket, server->stopping, NULL);
        if (client)
            serve(server, &(AdminChannel){client, server->stopping});
        else if (!g_cancellable_is_cancelled(server->stopping))
            g_usleep(G_USEC_PER_SEC / 10); /* the process is probably out of descriptors */
    }
    return NULL;
}

ClnAdminServer *cln_admin_start(ClnEmbedded *store, GError **error)
{
    const char *folder = cln_db_folder(store->db)->data;
    ClnAdminServer *server = g_new(ClnAdminServer, 1);
    *server = (ClnAdminServer){store, g_build_filename(folder, SOCKET_NAME, NULL),
                               g_build_filename(folder, CLN_CHECKPOINT_FOLDER, NULL),
                               .stopping = g_cancellable_new()};
    /* Removes what a killed server may have left. RocksDB builds a checkpoint under ".tmp". */
    g_autofree char *unfinished = g_strconcat(server->checkpoint_path, ".tmp", NULL);
    cln_files_remove_folder(server->checkpoint_path);
    cln_files_remove_folder(unfinished);
    unlink(server->socket_path);

    server->socket = open_socket(folder, TRUE, error);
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
    g_clear_object(&server->socket);
    g_object_unref(server->stopping);
    unlink(server->socket_path);
    g_free(server->socket_path);
    g_free(server->checkpoint_path);
    g_free(server);
}

/* The client */

gboolean cln_admin_connect(const char *folder, GSocket **out, GError **error)
{
    g_autoptr(GError) cause = NULL;
    *out = open_socket(folder, FALSE, &cause);
    return *out || cause->code == G_IO_ERROR_NOT_FOUND ||
           cause->code == G_IO_ERROR_CONNECTION_REFUSED ||
           cln_fail(error, CLN_ERROR_SYSTEM, "cannot use %s: %s", folder, cause->message);
}

/* Sends @request and reads its reply. @work names it in an error. @scrub, which may be NULL, gets
 * the events in the reply. */
static gboolean call_server(GSocket *server, const char *request, const char *work,
                            const ClnScrubRequest *scrub, GError **error)
{
    const AdminChannel channel = {server};
    for (gboolean continues = send_line(&channel, "", request); continues;) {
        g_autofree char *line = receive_line(&channel);
        if (!line)
            break;
        if (g_str_has_prefix(line, SUCCESS))
            return TRUE;
        if (g_str_has_prefix(line, FAILURE))
            return cln_fail(error, CLN_ERROR_SYSTEM, "%s", line + 1);
        for (ClnScrubEvent event = 0; scrub && event < G_N_ELEMENTS(event_tags); event++) {
            if (g_str_has_prefix(line, event_tags[event]))
                continues = scrub->report(scrub->data, event, line + 1);
        }
    }
    return cln_fail(error, CLN_ERROR_SYSTEM, "the server stopped before the %s was done", work);
}

gboolean cln_admin_begin_checkpoint(GSocket *server, GError **error)
{
    return call_server(server, BEGIN_CHECKPOINT, "copy", NULL, error);
}

gboolean cln_admin_end_checkpoint(GSocket *server, GError **error)
{
    return call_server(server, END_CHECKPOINT, "copy", NULL, error);
}

gboolean cln_admin_scrub(GSocket *server, const ClnScrubRequest *request, GError **error)
{
    return call_server(server, request->repairs ? SCRUB : SCRUB_DRY_RUN, "scrub", request, error);
}

gboolean cln_admin_compact(GSocket *server, GError **error)
{
    return call_server(server, COMPACT, "compaction", NULL, error);
}
