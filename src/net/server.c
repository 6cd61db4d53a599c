#include "net/server.h"

#include <errno.h>
#include <netdb.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"
#include "net/address.h"
#include "net/loop.h"

enum {
    PAUSE_MS = 100, /* before accepting again, when the system is out of something */
    LEAST_WORKERS = 8,
};

static const int signal_numbers[] = {SIGTERM, SIGINT, SIGHUP};

typedef struct {
    int fd;
    ClnAddress address;
    const ClnProtocol *protocol;
    gpointer data;
    uv_poll_t poll;
    uv_timer_t pause;
    gboolean is_failing;
} Listener;

struct ClnServer {
    uv_loop_t uv;
    uv_signal_t signals[G_N_ELEMENTS(signal_numbers)];
    GPtrArray *listeners;
    GPtrArray *loops;
    guint turn;
    void (*reload)(gpointer data);
    gpointer reload_data;
};

/* Accepting */

static void accept_all(uv_poll_t *poll, int status, int events);

static void end_pause(uv_timer_t *timer)
{
    Listener *listener = timer->data;
    uv_poll_start(&listener->poll, UV_READABLE, accept_all);
}

static void accept_all(uv_poll_t *poll, int status G_GNUC_UNUSED, int events G_GNUC_UNUSED)
{
    ClnServer *server = poll->loop->data;
    Listener *listener = poll->data;
    for (int fd = 0; (fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0;) {
        listener->is_failing = FALSE;
        cln_loop_adopt(server->loops->pdata[server->turn++ % server->loops->len], fd,
                       listener->protocol, listener->data);
    }
    if (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED)
        return;
    if (!listener->is_failing)
        g_warning("cannot accept connections on port %d for now: %s", listener->address.port,
                  g_strerror(errno));
    listener->is_failing = TRUE;
    uv_poll_stop(poll);
    uv_timer_start(&listener->pause, end_pause, PAUSE_MS, 0);
}

/* Listening */

typedef struct addrinfo AddressList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressList, freeaddrinfo)

/* Old clients mostly take a name such as localhost to mean its IPv4 address. */
static const AddressList *choose(const AddressList *addresses)
{
    for (const AddressList *each = addresses; each; each = each->ai_next) {
        if (each->ai_family == AF_INET)
            return each;
    }
    return addresses;
}

/* Returns the socket, or -1 and sets @why. */
static int open_socket(const char *host, int port, const char **why)
{
    g_autofree char *service = g_strdup_printf("%d", port);
    g_autoptr(AddressList) addresses = NULL;
    int status = getaddrinfo(host, service, &(AddressList){.ai_socktype = SOCK_STREAM}, &addresses);
    if (status) {
        *why = gai_strerror(status);
        return -1;
    }
    const AddressList *address = choose(addresses);
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && !setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) &&
        !bind(fd, address->ai_addr, address->ai_addrlen) && !listen(fd, SOMAXCONN))
        return fd;
    *why = g_strerror(errno);
    if (fd >= 0)
        close(fd);
    return -1;
}

const ClnAddress *cln_server_listen(ClnServer *server, const char *host, int port,
                                    const ClnProtocol *protocol, gpointer data, GError **error)
{
    const char *why = NULL;
    int fd = open_socket(host, port, &why);
    if (fd < 0) {
        g_autofree char *wanted = cln_address_format(host, port);
        g_set_error(error, CLN_ERROR, CLN_ERROR_SYSTEM, "cannot listen on %s: %s", wanted, why);
        return NULL;
    }
    Listener *listener = g_new(Listener, 1);
    *listener = (Listener){fd, cln_address_of_socket(fd), protocol, data};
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
    if (number == SIGHUP)
        server->reload(server->reload_data);
    else
        uv_stop(&server->uv);
}

static void prepare_process(void)
{
    signal(SIGPIPE, SIG_IGN);
    struct rlimit files;
    if (!getrlimit(RLIMIT_NOFILE, &files))
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    /* Workers mostly wait, for the disk or for a lock. This is libuv's only way to size its pool.
     */
    g_autofree char *workers =
        g_strdup_printf("%u", MAX(LEAST_WORKERS, 2 * g_get_num_processors()));
    g_setenv("UV_THREADPOOL_SIZE", workers, FALSE);
}

ClnServer *cln_server_new(GError **error)
{
    prepare_process();
    g_autofree ClnServer *unstarted = g_new0(ClnServer, 1);
    int status = uv_loop_init(&unstarted->uv);
    if (status) {
        g_set_error(error, CLN_ERROR, CLN_ERROR_SYSTEM, "cannot start an event loop: %s",
                    uv_strerror(status));
        return NULL;
    }
    g_autoptr(ClnServer) server = g_steal_pointer(&unstarted);
    server->uv.data = server;
    server->listeners = g_ptr_array_new_with_free_func(listener_free);
    server->loops = g_ptr_array_new_with_free_func((GDestroyNotify)cln_loop_join);
    for (gsize i = 0; i < G_N_ELEMENTS(signal_numbers); i++) {
        uv_signal_init(&server->uv, &server->signals[i]);
        uv_signal_start(&server->signals[i], on_signal, signal_numbers[i]);
    }
    while (server->loops->len < g_get_num_processors()) {
        ClnLoop *loop = cln_loop_start(error);
        if (!loop)
            return NULL;
        g_ptr_array_add(server->loops, loop);
    }
    return g_steal_pointer(&server);
}

void cln_server_run(ClnServer *server, void (*reload)(gpointer data), gpointer data)
{
    server->reload = reload;
    server->reload_data = data;
    uv_run(&server->uv, UV_RUN_DEFAULT);
}

static void close_handle(uv_handle_t *handle, void *unused G_GNUC_UNUSED)
{
    uv_close(handle, NULL);
}

void cln_server_free(ClnServer *server)
{
    uv_walk(&server->uv, close_handle, NULL);
    /* The store has yet to close, and a repeated signal should not cut that short. */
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
