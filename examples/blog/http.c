#include "http.h"

#include <string.h>
#include <unistd.h>

enum {
    MAX_BODY = HTTP_MAX_BODY_MB * 1024 * 1024,
    MAX_CONNECTIONS = 256,
    IDLE_SECONDS = 30,
};

struct HttpServer {
    GSocket *socket;
    struct MHD_Daemon *daemon;
    HttpHandler handler;
    void *data;
};

const char *http_header(Http *http, const char *name)
{
    return MHD_lookup_connection_value(http->connection, MHD_HEADER_KIND, name);
}

const char *http_cookie(Http *http, const char *name)
{
    return MHD_lookup_connection_value(http->connection, MHD_COOKIE_KIND, name);
}

const char *http_query(Http *http, const char *name)
{
    return MHD_lookup_connection_value(http->connection, MHD_GET_ARGUMENT_KIND, name);
}

void http_add_header(Http *http, const char *name, const char *value)
{
    g_ptr_array_add(http->reply_headers, g_strdup(name));
    g_ptr_array_add(http->reply_headers, g_strdup(value));
}

void http_reply(Http *http, guint status, const char *type, char *body)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer_with_free_callback(strlen(body), body, g_free);
    http_add_header(http, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    char **headers = (char **)http->reply_headers->pdata;
    for (guint i = 0; i < http->reply_headers->len; i += 2)
        MHD_add_response_header(response, headers[i], headers[i + 1]);
    MHD_queue_response(http->connection, status, response);
    MHD_destroy_response(response);
}

static Http *http_new(struct MHD_Connection *connection, const char *method, const char *path)
{
    Http *http = g_new(Http, 1);
    *http = (Http){connection, method, path, .body = g_string_new(NULL),
                   .reply_headers = g_ptr_array_new_with_free_func(g_free)};
    const char *length = http_header(http, MHD_HTTP_HEADER_CONTENT_LENGTH);
    http->too_large = length && g_ascii_strtoull(length, NULL, 10) > MAX_BODY;
    return http;
}

static void on_finished(void *data G_GNUC_UNUSED, struct MHD_Connection *connection G_GNUC_UNUSED,
                        void **state, enum MHD_RequestTerminationCode why G_GNUC_UNUSED)
{
    Http *http = g_steal_pointer(state);
    if (!http)
        return;
    g_string_free(http->body, TRUE);
    g_ptr_array_unref(http->reply_headers);
    g_free(http);
}

/* Called for the headers, for each chunk of the body, and once more at the end. */
static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version G_GNUC_UNUSED,
                                  const char *chunk, size_t *size, void **state)
{
    HttpServer *server = data;
    Http *http = *state;
    if (!http) {
        *state = http = http_new(connection, method, path);
        if (!http->too_large)
            return MHD_YES;
    } else if (*size) {
        /* The body had no declared length. A reply cannot be sent in the middle of it, so close. */
        if (http->body->len + *size > MAX_BODY)
            return MHD_NO;
        g_string_append_len(http->body, chunk, (gssize)*size);
        *size = 0;
        return MHD_YES;
    }
    server->handler(http, server->data);
    return MHD_YES;
}

HttpServer *http_server_new(GInetAddress *address, guint16 port, GError **error)
{
    g_autoptr(GSocketAddress) where = g_inet_socket_address_new(address, port);
    g_autoptr(GSocket) socket = g_socket_new(g_inet_address_get_family(address),
                                             G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, error);
    if (!socket)
        return NULL;
    g_socket_set_listen_backlog(socket, MAX_CONNECTIONS);
    if (!g_socket_bind(socket, where, TRUE, error) || !g_socket_listen(socket, error))
        return NULL;
    HttpServer *server = g_new0(HttpServer, 1);
    server->socket = g_steal_pointer(&socket);
    return server;
}

guint16 http_server_port(HttpServer *server)
{
    g_autoptr(GSocketAddress) where = g_socket_get_local_address(server->socket, NULL);
    return g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(where));
}

gboolean http_server_start(HttpServer *server, HttpHandler handler, void *data, GError **error)
{
    server->handler = handler;
    server->data = data;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, dup(g_socket_get_fd(server->socket))}, /* the daemon closes it */
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_finished},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS},
        {MHD_OPTION_END},
    };
    server->daemon =
        MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, on_request,
                         server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (!server->daemon)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "libmicrohttpd would not start");
    return server->daemon != NULL;
}

void http_server_free(HttpServer *server)
{
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    g_object_unref(server->socket);
    g_free(server);
}
