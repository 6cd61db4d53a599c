#include "site.h"

#include <string.h>

#include "forms.h"
#include "pages.h"
#include "record.h"
#include "template.h"
#include "text.h"
#include "timeuuid.h"

#define HTML "text/html; charset=utf-8"
#define TOO_LARGE 413 /* libmicrohttpd has renamed its constant */

enum {
    MAX_PENDING_REDIRECTS = 16
};

struct Site {
    Store *store;
    const Guard *guard;
    /* Visitor id -> the Thrift calls of their last POST, to show on the page that it redirects to.
     */
    json_t *posted;
};

typedef struct {
    const char *path; /* a "*" at the end stands for a name */
    const char *file;
    gboolean (*show)(Request *request); /* NULL for a static file */
    gboolean (*submit)(Request *request);
    gboolean needs_key;
    const char *type; /* NULL for HTML, which goes inside layout.html */
} Route;

static const Route routes[] = {
    {"/", "list.html", show_home},
    {"/tag/*", "list.html", show_tag},
    {"/post/*", "post.html", show_post, submit_comment},
    {"/author/*", "author.html", show_author},
    {"/new-author", "new-author.html", show_new_author, submit_author, .needs_key = TRUE},
    {"/write", "write.html", show_write, submit_write, .needs_key = TRUE},
    {"/edit/*", "write.html", show_edit, submit_edit, .needs_key = TRUE},
    {"/delete/*", "delete.html", show_delete, submit_delete, .needs_key = TRUE},
    {"/feed.atom", "feed.xml", show_feed, .type = "application/atom+xml; charset=utf-8"},
    {"/style.css", "style.css", .type = "text/css; charset=utf-8"},
    {"/panel.css", "panel.css", .type = "text/css; charset=utf-8"},
    {"/icon.svg", "icon.svg", .type = "image/svg+xml"},
};

static const char *const headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; style-src 'self'; img-src 'self' https: data:; "
     "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "private, no-cache"},
};

Site *site_new(Store *store, const Guard *guard)
{
    Site *site = g_new(Site, 1);
    *site = (Site){store, guard, json_object()};
    return site;
}

void site_free(Site *site)
{
    json_decref(site->posted);
    g_free(site);
}

/* Reading the request */

/* Also sets the request's name, and the URL that its form posts to. */
static const Route *find_route(Http *http, Request *request)
{
    for (const Route *route = routes; route < routes + G_N_ELEMENTS(routes); route++) {
        g_autofree char *prefix = g_strndup(route->path, strcspn(route->path, "*"));
        gboolean named = g_str_has_suffix(route->path, "*");
        if (named ? !g_str_has_prefix(http->path, prefix) : !g_str_equal(http->path, prefix))
            continue;
        request->name = http->path + strlen(prefix);
        if (named && !*request->name)
            request->name = http_query(http, "name"); /* see text_link() */
        if (named && (!request->name || !*request->name))
            return NULL;
        record_take(request->view, "action", text_link(prefix, request->name, NULL));
        return route;
    }
    return NULL;
}

static gboolean check_url(Http *http, const Route *route, Request *request)
{
    if (!route)
        return request_refuse(request, MHD_HTTP_NOT_FOUND, "There is no page at this address.");
    if (!g_str_equal(http->method, "GET") && !g_str_equal(http->method, "HEAD") &&
        !(route->submit && g_str_equal(http->method, "POST"))) {
        http_add_header(http, "Allow", route->submit ? "GET, HEAD, POST" : "GET, HEAD");
        return request_refuse(request, MHD_HTTP_METHOD_NOT_ALLOWED, "This page does not take a %s.",
                              http->method);
    }
    if (request->from && !timeuuid_is_valid(request->from))
        return request_refuse(request, MHD_HTTP_BAD_REQUEST,
                              "A page starts at a TimeUUID, and “%s” is not one.", request->from);
    return TRUE;
}

static gboolean read_form(Http *http, Request *request)
{
    if (guard_is_cross_site(http))
        return request_refuse(request, MHD_HTTP_FORBIDDEN,
                              "This form was sent from another site, so nothing was saved.");
    if (http->too_large)
        return request_refuse(request, TOO_LARGE, "A form may hold %d MB at most.",
                              HTTP_MAX_BODY_MB);
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) fields = g_uri_parse_params(http->body->str, (gssize)http->body->len, "&",
                                                      G_URI_PARAMS_WWW_FORM, &error);
    if (!fields)
        return request_refuse(request, MHD_HTTP_BAD_REQUEST,
                              "The form is not URL-encoded UTF-8 text: %s.", error->message);
    request->form = json_object();
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, fields);
    for (void *name, *value; g_hash_table_iter_next(&iter, &name, &value);)
        record_set(request->form, name, value);
    record_put(request->view, "form", request->form);
    return TRUE;
}

static gboolean check_sender(Site *site, Http *http, const Route *route, Visitor *visitor,
                             Request *request)
{
    if (!guard_accepts_token(visitor, record_text(request->form, "token")))
        return request_refuse(request, MHD_HTTP_FORBIDDEN,
                              "Nothing was saved: the form has expired, or this browser refuses "
                              "cookies. Check it, and send it again.");
    if (!route->needs_key)
        return TRUE;
    guard_try_key(site->guard, http, visitor, record_text(request->form, "key"));
    return visitor->is_writer ||
           request_refuse(request, MHD_HTTP_FORBIDDEN,
                          "That is not the writing key. The blog printed it when it started.");
}

/* Returns whether the route has an answer: a redirect, or a view. A refused form is shown again. */
static gboolean run(Site *site, Http *http, const Route *route, Visitor *visitor, Request *request)
{
    if (!check_url(http, route, request))
        return FALSE;
    if (g_str_equal(http->method, "POST")) {
        if (!read_form(http, request))
            return FALSE;
        if (check_sender(site, http, route, visitor, request) && route->submit(request))
            return TRUE;
    }
    return !route->show || route->show(request);
}

/* Replying */

static void send_redirect(Site *site, Http *http, const Visitor *visitor, const Request *request)
{
    if (json_object_size(site->posted) >= MAX_PENDING_REDIRECTS) {
        const char *oldest = json_object_iter_key(json_object_iter(site->posted));
        json_object_del(site->posted, oldest);
    }
    record_put(site->posted, visitor->id, json_incref(store_calls(site->store)));
    http_add_header(http, MHD_HTTP_HEADER_LOCATION, request->redirect);
    http_reply(http, MHD_HTTP_SEE_OTHER, HTML, g_strdup(""));
}

static void send_page(Site *site, Http *http, const Visitor *visitor, const Request *request,
                      const char *file)
{
    json_t *view = request->view;
    record_set(view, "token", visitor->token);
    record_take(view, "content", template_render(file, view));

    gint64 calls = (gint64)json_array_size(store_calls(site->store));
    record_put(view, "calls", json_incref(store_calls(site->store)));
    record_set_number(view, "call_count", calls);
    record_set_boolean(view, "one_call", calls == 1);
    json_t *posted = json_object_get(site->posted, visitor->id);
    if (posted) {
        record_put(record_open(view, "posted"), "calls", json_incref(posted));
        json_object_del(site->posted, visitor->id);
    }
    http_reply(http, request->status, HTML, template_render("layout.html", view));
}

/* After a store error, reads find nothing. So this replaces any earlier refusal, such as a 404. */
static void describe_store_error(Http *http, Request *request, const GError *error)
{
    gboolean down = error->code == STORE_ERROR_DOWN;
    request_refuse(request, down ? MHD_HTTP_SERVICE_UNAVAILABLE : MHD_HTTP_BAD_GATEWAY, "%s",
                   error->message);
    record_set_boolean(request->view, down ? "store_down" : "store_refused", TRUE);
    if (down)
        http_add_header(http, MHD_HTTP_HEADER_RETRY_AFTER, "5");
}

/* The error page shows what the visitor typed, so that it can be sent again or copied. */
static void describe_error(Request *request)
{
    record_set_number(request->view, "status", request->status);
    record_set(request->view, "heading", MHD_get_reason_phrase_for(request->status));
    if (!request->form)
        return;
    record_set_boolean(request->view, "resend", TRUE);
    const char *name;
    json_t *value;
    json_object_foreach (request->form, name, value) {
        if (g_str_equal(name, "token") || g_str_equal(name, "key"))
            continue;
        json_t *field = record_append(request->view, "typed");
        record_set(field, "name", name);
        record_set(field, "value", json_string_value(value));
    }
}

void site_handle(Http *http, void *data)
{
    Site *site = data;
    store_reset(site->store);
    for (gsize i = 0; i < G_N_ELEMENTS(headers); i++)
        http_add_header(http, headers[i][0], headers[i][1]);

    g_auto(Visitor) visitor = guard_identify(site->guard, http);
    json_auto_t *view = json_object();
    Request request = {site->store, .from = http_query(http, "from"),
                       .host = http_header(http, MHD_HTTP_HEADER_HOST), .view = view,
                       .status = MHD_HTTP_OK};
    const Route *route = find_route(http, &request);
    gboolean answered = run(site, http, route, &visitor, &request);
    record_set_boolean(view, "asks_key", route && route->needs_key && !visitor.is_writer);

    const GError *error = store_error(site->store);
    if (error)
        describe_store_error(http, &request, error);
    if (error || !answered) {
        describe_error(&request);
        send_page(site, http, &visitor, &request, "error.html");
    } else if (request.redirect) {
        send_redirect(site, http, &visitor, &request);
    } else if (!route->type) {
        send_page(site, http, &visitor, &request, route->file);
    } else {
        http_reply(http, MHD_HTTP_OK, route->type,
                   route->show ? template_render(route->file, view)
                               : g_strdup(resource_text("static", route->file)));
    }
    g_free(request.redirect);
}
