/* A request is one word. The answer is SUCCESS or FAILURE, followed by text. Each side ends its
 * message by shutting down its half of the connection. */
#include "server/admin/control.h"

#include <gio/gio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"

/* A socket's name is "colonnade/PID/DIGEST/RANDOM". The random part stops another program from
 * taking the name first. */
#define PREFIX "colonnade/"

enum {
    DIGEST_DIGITS = 32,
    REQUEST_SECONDS = 10, /* for a client to send its request, and to read the answer */
    SUCCESS = '+',
    FAILURE = '-',
};

/* Resolves only the directory, since the file may be a symlink that is replaced before a reload. */
static char *digest_of(const char *config_path)
{
    g_autofree char *directory = g_path_get_dirname(config_path);
    g_autofree char *resolved = realpath(directory, NULL), *name = g_path_get_basename(config_path);
    g_autofree char *path = g_build_filename(resolved ? resolved : directory, name, NULL);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1);
    digest[DIGEST_DIGITS] = '\0';
    return digest;
}

static GSocket *new_socket(GError **error)
{
    return g_socket_new(G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, error);
}

static GSocketAddress *address_of(const char *name)
{
    return g_unix_socket_address_new_with_type(name, -1, G_UNIX_SOCKET_ADDRESS_ABSTRACT);
}

static void send_all(GSocket *socket, const char *text)
{
    for (gssize sent; *text && (sent = g_socket_send(socket, text, strlen(text), NULL, NULL)) > 0;)
        text += sent;
    g_socket_shutdown(socket, FALSE, TRUE, NULL);
}

static char *receive_all(GSocket *socket, GCancellable *cancellable)
{
    GString *text = g_string_new(NULL);
    char chunk[4096];
    for (gssize len; (len = g_socket_receive(socket, chunk, sizeof chunk, cancellable, NULL)) > 0;)
        g_string_append_len(text, chunk, len);
    return g_string_free(text, FALSE);
}

/* The server's side */

struct ClnControlServer {
    GSocket *socket;
    ClnControlFunc handle;
    gpointer data;
    GCancellable *stopping;
    GThread *thread;
};

static gboolean is_permitted(GSocket *client)
{
    g_autoptr(GCredentials) peer = g_socket_get_credentials(client, NULL);
    uid_t user = peer ? g_credentials_get_unix_user(peer, NULL) : (uid_t)-1;
    return user == 0 || user == geteuid();
}

static void answer_client(const ClnControlServer *control, GSocket *client)
{
    g_autoptr(GString) answer = g_string_new(NULL);
    gboolean succeeded = FALSE;
    g_socket_set_timeout(client, REQUEST_SECONDS);
    if (is_permitted(client)) {
        g_autofree char *request = receive_all(client, control->stopping);
        succeeded = control->handle(request, answer, control->data);
    } else {
        g_string_append(answer, "the server answers only root and the user that it runs as");
    }
    send_all(client, g_string_prepend_c(answer, succeeded ? SUCCESS : FAILURE)->str);
}

static gpointer run(gpointer data)
{
    const ClnControlServer *control = data;
    while (!g_cancellable_is_cancelled(control->stopping)) {
        g_autoptr(GSocket) client = g_socket_accept(control->socket, control->stopping, NULL);
        if (client)
            answer_client(control, client);
        else if (!g_cancellable_is_cancelled(control->stopping))
            g_usleep(G_USEC_PER_SEC / 10); /* probably out of file descriptors */
    }
    return NULL;
}

ClnControlServer *cln_control_server_start(const char *config_path, ClnControlFunc handle,
                                           gpointer data, GError **error)
{
    g_autofree char *digest = digest_of(config_path), *random = g_uuid_string_random();
    g_autofree char *name = g_strdup_printf(PREFIX "%d/%s/%s", (int)getpid(), digest, random);
    g_autoptr(GSocketAddress) address = address_of(name);
    g_autoptr(GSocket) socket = new_socket(error);
    if (!socket || !g_socket_bind(socket, address, FALSE, error) ||
        !g_socket_listen(socket, error)) {
        g_prefix_error(error, "cannot open the control socket: ");
        return NULL;
    }
    ClnControlServer *control = g_new(ClnControlServer, 1);
    *control = (ClnControlServer){g_steal_pointer(&socket), handle, data, g_cancellable_new()};
    control->thread = g_thread_new("control", run, control);
    return control;
}

void cln_control_server_stop(ClnControlServer *control)
{
    g_cancellable_cancel(control->stopping);
    g_thread_join(control->thread);
    g_object_unref(control->socket);
    g_object_unref(control->stopping);
    g_free(control);
}

/* The client's side */

/* /proc/net/unix shows an abstract name after an "@". It repeats the name for each accepted
 * connection, so duplicates are dropped. */
static GPtrArray *find(const char *pid_pattern, const char *digest_pattern)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *table = NULL;
    if (!g_file_get_contents("/proc/net/unix", &table, NULL, NULL))
        return names;
    g_autofree char *pattern =
        g_strdup_printf(" @(" PREFIX "%s/%s/[-0-9a-f]+)$", pid_pattern, digest_pattern);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, table, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    return names;
}

GPtrArray *cln_control_find_by_pid(guint pid)
{
    g_autofree char *digits = g_strdup_printf("%u", pid);
    return find(digits, "[0-9a-f]+");
}

GPtrArray *cln_control_find_by_file(const char *config_path)
{
    g_autofree char *digest = digest_of(config_path);
    return find("[0-9]+", digest);
}

char *cln_control_request(const char *socket_name, const char *request, GError **error)
{
    g_autoptr(GSocketAddress) address = address_of(socket_name);
    g_autoptr(GSocket) socket = new_socket(error);
    if (!socket || !g_socket_connect(socket, address, NULL, error)) {
        g_prefix_error(error, "cannot reach the server: ");
        return NULL;
    }
    send_all(socket, request);
    g_autofree char *answer = receive_all(socket, NULL);
    if (*answer == SUCCESS)
        return g_strdup(answer + 1);
    g_set_error_literal(error, CLN_ERROR, CLN_ERROR_SYSTEM,
                        *answer ? answer + 1 : "the server stopped before it answered");
    return NULL;
}
