#include "store/embedded/admin/client.h"

#include "base/error.h"

enum {
    STATUS_WAIT_SECONDS = 10,
};

gboolean cln_admin_connect(const char *folder, ClnAdminChannel **out, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GSocket) socket = cln_admin_open_socket(folder, FALSE, &cause);
    *out = socket ? cln_admin_channel_new(socket, NULL) : NULL;
    return socket || cause->code == G_IO_ERROR_NOT_FOUND ||
           cause->code == G_IO_ERROR_CONNECTION_REFUSED ||
           cln_fail(error, CLN_ERROR_SYSTEM, "cannot use %s: %s", folder, cause->message);
}

/* Sends @request, and returns the result, which the caller frees. @work names the request in an
 * error. @scrub, which may be NULL, gets the events in the reply. */
static char *call_server(const ClnAdminChannel *server, const char *request, const char *work,
                         const ClnScrubRequest *scrub, GError **error)
{
    for (gboolean continues = cln_admin_send(server, "", request); continues;) {
        g_autofree char *line = cln_admin_receive(server);
        if (!line)
            break;
        if (g_str_has_prefix(line, CLN_ADMIN_SUCCESS))
            return g_strdup(line + 1);
        if (g_str_has_prefix(line, CLN_ADMIN_FAILURE)) {
            g_set_error_literal(error, CLN_ERROR, CLN_ERROR_SYSTEM, line + 1);
            return NULL;
        }
        for (ClnScrubEvent event = 0; scrub && event < CLN_SCRUB_EVENTS; event++) {
            if (g_str_has_prefix(line, cln_admin_event_tags[event]))
                continues = scrub->report(scrub->data, event, line + 1);
        }
    }
    g_set_error(error, CLN_ERROR, CLN_ERROR_SYSTEM, "the server stopped before the %s was done",
                work);
    return NULL;
}

static gboolean has_succeeded(char *result)
{
    gboolean exists = result != NULL;
    g_free(result);
    return exists;
}

static json_t *parse_result(char *result, GError **error)
{
    json_t *json = result ? json_loads(result, 0, NULL) : NULL;
    if (result && !json)
        g_set_error(error, CLN_ERROR, CLN_ERROR_SYSTEM, "the server stopped while it answered");
    g_free(result);
    return json;
}

gboolean cln_admin_begin_checkpoint(const ClnAdminChannel *server, GError **error)
{
    return has_succeeded(call_server(server, CLN_ADMIN_BEGIN_CHECKPOINT, "copy", NULL, error));
}

gboolean cln_admin_end_checkpoint(const ClnAdminChannel *server, GError **error)
{
    return has_succeeded(call_server(server, CLN_ADMIN_END_CHECKPOINT, "copy", NULL, error));
}

gboolean cln_admin_scrub(const ClnAdminChannel *server, const ClnScrubRequest *request,
                         GError **error)
{
    const char *line = request->repairs ? CLN_ADMIN_SCRUB : CLN_ADMIN_SCRUB_DRY_RUN;
    return has_succeeded(call_server(server, line, "scrub", request, error));
}

gboolean cln_admin_compact(const ClnAdminChannel *server, GError **error)
{
    return has_succeeded(call_server(server, CLN_ADMIN_COMPACT, "compaction", NULL, error));
}

json_t *cln_admin_undrop(const ClnAdminChannel *server, const json_t *request, GError **error)
{
    g_autofree char *text = json_dumps(request, JSON_COMPACT);
    g_autofree char *line = g_strconcat(CLN_ADMIN_UNDROP, text, NULL);
    return parse_result(call_server(server, line, "undrop", NULL, error), error);
}

json_t *cln_admin_status(const ClnAdminChannel *server, GError **error)
{
    gint64 until = g_get_monotonic_time() + STATUS_WAIT_SECONDS * G_TIME_SPAN_SECOND;
    g_socket_set_timeout(server->socket, STATUS_WAIT_SECONDS);
    g_autoptr(GError) cause = NULL;
    json_t *status =
        parse_result(call_server(server, CLN_ADMIN_STATUS, "status", NULL, &cause), &cause);
    if (cause && g_get_monotonic_time() >= until)
        g_set_error(error, CLN_ERROR, CLN_ERROR_SYSTEM, "the server did not answer in %d seconds",
                    STATUS_WAIT_SECONDS);
    else if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    return status;
}
