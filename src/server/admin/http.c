#include "server/admin/http.h"

#include "server/admin/metrics.h"
#include "server/admin/page.h"

#define PLAIN_TEXT "text/plain; version=0.0.4"

enum {
    MAX_REQUEST_LINE = 16 * 1024,
    MAX_CONNECTIONS = 16,
    TIMEOUT_SECONDS = 10,
};

typedef struct {
    ClnConnection *connection;
    ClnMonitor *monitor;
    gboolean wants_body;
    gboolean is_answered;
} Session;

static void reply_as(Session *session, const char *status, const char *type, const char *body)
{
    g_autofree char *head = g_strdup_printf(
        "HTTP/1.1 %s\r\n"
        "Content-Type: %s; charset=utf-8\r\n"
        "Content-Security-Policy: default-src 'none'; style-src 'unsafe-inline'; img-src data:\r\n"
        "Cache-Control: no-store\r\n"
        "X-Content-Type-Options: nosniff\r\n"
        "Content-Length: %zu\r\n"
        "Allow: GET, HEAD\r\n"
        "Connection: close\r\n\r\n",
        status, type, strlen(body));
    ClnBuffer *out = cln_connection_output(session->connection);
    cln_buffer_append(out, cln_bytes_of(head));
    if (session->wants_body)
        cln_buffer_append(out, cln_bytes_of(body));
    session->is_answered = TRUE;
}

static void reply(Session *session, const char *status, const char *body)
{
    reply_as(session, status, PLAIN_TEXT, body);
}

/* The pages, which are rendered on a worker thread */

static void show_status(gpointer data)
{
    Session *session = data;
    g_autofree char *html = cln_status_page_render(session->monitor);
    reply_as(session, "200 OK", "text/html", html);
}

static void show_metrics(gpointer data)
{
    Session *session = data;
    g_autofree char *text = cln_metrics_render(cln_monitor_service(session->monitor));
    reply(session, "200 OK", text);
}

static void show_health(gpointer data)
{
    Session *session = data;
    g_autoptr(GError) error = NULL;
    gboolean is_healthy =
        cln_store_check_health(cln_monitor_service(session->monitor)->store, &error);
    g_autofree char *text = g_strconcat(is_healthy ? "ok" : error->message, "\n", NULL);
    reply(session, is_healthy ? "200 OK" : "503 Service Unavailable", text);
}

static const struct {
    const char *path;
    void (*show)(gpointer session);
} pages[] = {{"/", show_status}, {"/metrics", show_metrics}, {"/healthz", show_health}};

/* Requests */

static ClnServeResult route(Session *session, char **words)
{
    if (g_strv_length(words) != 3 || !g_str_has_prefix(words[2], "HTTP/1.")) {
        reply(session, "400 Bad Request", "this port (MetricsPort) speaks HTTP/1\n");
        return CLN_HANG_UP;
    }
    const char *method = words[0], *path = g_strdelimit(words[1], "?", '\0');
    session->wants_body = !g_str_equal(method, "HEAD");
    if (session->wants_body && !g_str_equal(method, "GET")) {
        reply(session, "405 Method Not Allowed", "use GET\n");
        return CLN_HANG_UP;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(pages); i++) {
        if (g_str_equal(path, pages[i].path)) {
            cln_connection_offload(session->connection, pages[i].show, session);
            return CLN_SUSPENDED;
        }
    }
    reply(session, "404 Not Found", "there are /, /metrics and /healthz\n");
    return CLN_HANG_UP;
}

/* Only the request line is read. The connection discards the rest of the input before it closes. */
static ClnServeResult serve(gpointer data)
{
    Session *session = data;
    if (session->is_answered)
        return CLN_HANG_UP;
    ClnBytes input = cln_connection_input(session->connection);
    gsize len = 0;
    while (len < MIN(input.len, MAX_REQUEST_LINE) && g_ascii_isprint(input.data[len]))
        len++;
    if (len == input.len)
        return CLN_NEEDS_INPUT;
    g_autofree char *line = g_strndup((const char *)input.data, len);
    g_auto(GStrv) words = g_strsplit(line, " ", 4);
    return route(session, words);
}

static gboolean refuse(gpointer data, const char *why)
{
    g_autofree char *text = g_strconcat(why, "\n", NULL);
    reply(data, "503 Service Unavailable", text);
    return TRUE;
}

static gpointer open_session(ClnConnection *connection, gpointer monitor)
{
    return g_memdup2(&(Session){connection, monitor, TRUE}, sizeof(Session));
}

const ClnProtocol cln_admin_http_protocol = {open_session, serve, refuse, g_free};

void cln_admin_http_init_limits(ClnLimits *limits)
{
    *limits = (ClnLimits){
        .max_connections = MAX_CONNECTIONS,
        .connections_advice = "try again",
        .spare_sockets = MAX_CONNECTIONS / 4,
        .idle_seconds = TIMEOUT_SECONDS,
        .stall_seconds = TIMEOUT_SECONDS,
    };
}
