#include "net/server.h"

#include <errno.h>
#include <netdb.h>
#include <signal.h>
#include <unistd.h>
#include <uv.h>

#include "base/error.h"
#include "base/files.h"

enum {
    PAUSE_MS = 100, /* before accepting again, after running out of sockets or memory */
    /* File descriptors that clients may not use: some for each loop, some for everything else, and
     * those that are reserved for data files. */
    FILES_PER_LOOP = 4,
    OTHER_FILES = 72,
    SPARE_SHARE = 32, /* one descriptor in this many is a spare socket */
    MAX_SPARE_SOCKETS = 256,
    SOCKETS_PERCENT = 80, /* of the budget, at most */
};

static const int signal_numbers[] = {SIGTERM, SIGINT, SIGHUP};

typedef struct {
    int fd;
    ClnAddress address;
    const ClnPort *port;
    uv_poll_t poll;
    uv_timer_t pause;
    gboolean is_failing;
} Listener;

struct ClnServer {
    uv_loop_t uv;
    uv_signal_t signals[G_N_ELEMENTS(signal_numbers)];
    GPtrArray *listeners;
    GPtrArray *loops;
    guint next_loop;
    void (*reload)(gpointer data);
    gpointer reload_data;
    gboolean is_reload_due; /* for a SIGHUP that came before cln_server_run */
    gboolean is_stopping;
    uv_timer_t wait;
};

/* Accepting */

static void accept_all(uv_poll_t *poll, int status, int events);

static void end_pause(uv_timer_t *timer)
{
    Listener *listener = timer->data;
    uv_poll_start(&listener->poll, UV_READABLE, accept_all);
}

static void hand_to_loop(ClnServer *server, const ClnPort *port, int fd)
{
    ClnLimits *limits = port->limits;
    limits->sockets++;
    limits->accepted++;
    cln_connection_accept(server->loops->pdata[server->next_loop++ % server->loops->len], fd, port,
                          cln_limits_take(&limits->connections, 1, limits->max_connections));
}

/* While accepting is paused, new clients wait in the kernel's backlog. */
static void accept_all(uv_poll_t *poll, int status G_GNUC_UNUSED, int events G_GNUC_UNUSED)
{
    Listener *listener = poll->data;
    const ClnLimits *limits = listener->port->limits;
    while (!cln_limits_out_of_sockets(limits) &&
           cln_budget_add_overhead(limits->budget, limits->socket_size, 100)) {
        int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC), cause = errno;
        if (fd < 0)
            cln_budget_remove_overhead(limits->budget, limits->socket_size);
        if (fd < 0 && (cause == EAGAIN || cause == EINTR || cause == ECONNABORTED))
            return;
        if (fd < 0 && !listener->is_failing)
            g_warning("cannot accept connections on port %d for now: %s", listener->address.port,
                      g_strerror(cause));
        listener->is_failing = fd < 0;
        if (fd < 0)
            break;
        hand_to_loop(poll->loop->data, listener->port, fd);
    }
    uv_poll_stop(poll);
    uv_timer_start(&listener->pause, end_pause, PAUSE_MS, 0);
}

static gboolean lower_connection_limit(ClnLimits *limits, gint64 sockets, const char *advice)
{
    gint64 room = sockets - limits->spare_sockets;
    if (room >= limits->max_connections)
        return FALSE;
    limits->max_connections = (guint)MAX(room, 1);
    limits->connections_advice = advice;
    return TRUE;
}

const char *cln_server_fit_limits(const ClnServer *server, ClnLimits *limits, gboolean has_tls)
{
    limits->socket_size = has_tls ? CLN_TLS_CONNECTION_SIZE : CLN_CONNECTION_SIZE;
    gint64 files = sysconf(_SC_OPEN_MAX);
    gint64 by_files =
        files - cln_files_reserved_for_data() - FILES_PER_LOOP * server->loops->len - OTHER_FILES;
    gint64 by_memory =
        (gint64)(cln_budget_max_overhead(limits->budget, SOCKETS_PERCENT) / limits->socket_size);
    limits->spare_sockets = (guint)CLAMP(MIN(files, by_memory) / SPARE_SHARE, 1, MAX_SPARE_SOCKETS);
    const char *cause = NULL;
    if (lower_connection_limit(limits, by_files,
                               "let the server open more files (ulimit -Hn), which is what keeps "
                               "it below MaxConnections"))
        cause = "the limit on open files";
    if (lower_connection_limit(
            limits, by_memory,
            "raise MaxBufferedInMB, which is what keeps it below MaxConnections"))
        cause = cln_limit_names[CLN_LIMIT_BUFFERED];
    return cause;
}

/* Listening */

typedef struct addrinfo AddressList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressList, freeaddrinfo)

/* Old clients mostly take a name such as localhost to mean its IPv4 address. */
static const AddressList *choose_address(const AddressList *addresses)
{
    for (const AddressList *each = addresses; each; each = each->ai_next) {
        if (each->ai_family == AF_INET)
            return each;
    }
    return addresses;
}

static void set_listen_error(const char *host, int port, const char *why, GError **error)
{
    g_autofree char *wanted = cln_address_format(host, port);
    g_set_error(error, CLN_ERROR, CLN_ERROR_SYSTEM, "cannot listen on %s: %s", wanted, why);
}

/* Returns the socket, or -1 with both @error and errno set. */
static int bind_socket(const char *host, int port, gboolean listens, GError **error)
{
    g_autofree char *service = g_strdup_printf("%d", port);
    g_autoptr(AddressList) addresses = NULL;
    int status = getaddrinfo(host, service, &(AddressList){.ai_socktype = SOCK_STREAM}, &addresses);
    if (status) {
        set_listen_error(host, port, gai_strerror(status), error);
        errno = EADDRNOTAVAIL;
        return -1;
    }
    const AddressList *address = choose_address(addresses);
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && !setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) &&
        !bind(fd, address->ai_addr, address->ai_addrlen) && (!listens || !listen(fd, SOMAXCONN)))
        return fd;
    int cause = errno;
    set_listen_error(host, port, g_strerror(cause), error);
    if (fd >= 0)
        close(fd);
    errno = cause;
    return -1;
}

gboolean cln_server_probe(const char *host, int number, gboolean may_be_taken, GError **error)
{
    int fd = bind_socket(host, number, FALSE, error);
    if (fd >= 0) {
        close(fd);
        return TRUE;
    }
    if (!may_be_taken || errno != EADDRINUSE)
        return FALSE;
    g_clear_error(error);
    return TRUE;
}

const ClnAddress *cln_server_listen(ClnServer *server, const char *host, int number,
                                    const ClnPort *port, GError **error)
{
    int fd = bind_socket(host, number, TRUE, error);
    if (fd < 0)
        return NULL;
    Listener *listener = g_new(Listener, 1);
    *listener = (Listener){fd, cln_address_of_socket(fd), port};
    listener->poll.data = listener->pause.data = listener;
    g_ptr_array_add(server->listeners, listener);
    uv_timer_init(&server->uv, &listener->pause);
    uv_poll_init_socket(&server->uv, &listener->poll, fd);
    uv_poll_start(&listener->poll, UV_READABLE, accept_all);
    return &listener->address;
}

static void listener_free(gpointer data)
{
    Listener *listener = data;
    close(listener->fd);
    g_free(listener);
}

/* The server */

static void on_signal(uv_signal_t *handle, int number)
{
    ClnServer *server = handle->loop->data;
    if (number != SIGHUP) {
        server->is_stopping = TRUE;
        uv_stop(&server->uv);
    } else if (server->reload) {
        server->reload(server->reload_data);
    } else {
        server->is_reload_due = TRUE;
    }
}

static void prepare_process(void)
{
    signal(SIGPIPE, SIG_IGN);
    cln_files_raise_limit();
}

ClnServer *cln_server_new(guint n_loops, GError **error)
{
    prepare_process();
    g_autofree ClnServer *unstarted = g_new0(ClnServer, 1);
    if (!cln_uv_init(&unstarted->uv, unstarted, error))
        return NULL;
    g_autoptr(ClnServer) server = g_steal_pointer(&unstarted);
    uv_timer_init(&server->uv, &server->wait);
    server->listeners = g_ptr_array_new_with_free_func(listener_free);
    server->loops = g_ptr_array_new_with_free_func((GDestroyNotify)cln_loop_join);
    for (gsize i = 0; i < G_N_ELEMENTS(signal_numbers); i++) {
        uv_signal_init(&server->uv, &server->signals[i]);
        uv_signal_start(&server->signals[i], on_signal, signal_numbers[i]);
    }
    while (server->loops->len < n_loops) {
        ClnLoop *loop = cln_loop_start(error);
        if (!loop)
            return NULL;
        g_ptr_array_add(server->loops, loop);
    }
    return g_steal_pointer(&server);
}

gboolean cln_server_is_stopping(ClnServer *server)
{
    uv_run(&server->uv, UV_RUN_NOWAIT);
    return server->is_stopping;
}

static void end_wait(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

gboolean cln_server_wait(ClnServer *server, guint milliseconds)
{
    uv_update_time(&server->uv);
    uv_timer_start(&server->wait, end_wait, milliseconds, 0);
    uv_run(&server->uv, UV_RUN_DEFAULT);
    uv_timer_stop(&server->wait);
    return !server->is_stopping;
}

void cln_server_run(ClnServer *server, void (*reload)(gpointer data), gpointer data)
{
    server->reload = reload;
    server->reload_data = data;
    if (server->is_reload_due)
        reload(data);
    uv_run(&server->uv, UV_RUN_DEFAULT);
}

void cln_server_free(ClnServer *server)
{
    cln_uv_close_handles(&server->uv);
    /* The store is closed after this, and a second signal must not interrupt that. */
    for (gsize i = 0; i < G_N_ELEMENTS(signal_numbers); i++)
        signal(signal_numbers[i], SIG_IGN);
    uv_run(&server->uv, UV_RUN_DEFAULT);
    uv_loop_close(&server->uv);
    g_ptr_array_unref(server->listeners);
    for (guint i = 0; i < server->loops->len; i++)
        cln_loop_drain(server->loops->pdata[i]);
    g_ptr_array_unref(server->loops);
    g_free(server);
}
