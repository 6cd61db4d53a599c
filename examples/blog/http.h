/* http.h: a web server that passes complete requests to a handler, one at a time, on its thread. */
#pragma once

#include <gio/gio.h>
#include <microhttpd.h>

enum {
    HTTP_MAX_BODY_MB = 2
};

typedef struct {
    struct MHD_Connection *connection;
    const char *method;
    const char *path; /* decoded; any bytes */
    GString *body;
    gboolean too_large; /* then there is no body */
    GPtrArray *reply_headers;
} Http;

/* Must call http_reply(), once. */
typedef void (*HttpHandler)(Http *http, void *data);

typedef struct HttpServer HttpServer;

HttpServer *http_server_new(GInetAddress *address, guint16 port, GError **error);
guint16 http_server_port(HttpServer *server);
gboolean http_server_start(HttpServer *server, HttpHandler handler, void *data, GError **error);
/* Waits for the current request to finish. */
void http_server_free(HttpServer *server);

/* Borrowed, or NULL. */
const char *http_header(Http *http, const char *name);
const char *http_cookie(Http *http, const char *name);
const char *http_query(Http *http, const char *name);

void http_add_header(Http *http, const char *name, const char *value);
/* Frees @body. */
void http_reply(Http *http, guint status, const char *type, char *body);
