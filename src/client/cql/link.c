#include "client/cql/link.h"

#include "base/notice.h"
#include "client/cql/control.h"

enum {
    LARGEST_KEPT_OUTPUT = 1024 * 1024,
};

ClnLink *cln_link_new(ClnWorker *worker, ClnPeer *peer, const char *session)
{
    ClnLink *link = g_new(ClnLink, 1);
    *link = (ClnLink){worker,
                      cln_peer_ref(peer),
                      g_strdup(session),
                      .place = {link},
                      .preparing = g_ptr_array_new(),
                      .streams = g_ptr_array_new(),
                      .free_streams = g_array_new(FALSE, FALSE, sizeof(guint))};
    g_ptr_array_add(link->streams, NULL); /* its own */
    uv_tcp_init(&worker->uv, &link->tcp);
    link->tcp.data = link;
    g_queue_push_tail_link(&worker->links, &link->place);
    /* It connects when it is flushed, by when it has the flights that a failure must move. */
    cln_link_wake(link);
    return link;
}

/* Writing */

gsize cln_link_begin_frame(ClnOpcode opcode, guint stream, ClnBuffer *out)
{
    return cln_frame_begin(
        &(ClnFrame){CLN_NATIVE_NEWEST, .stream = (gint16)stream, .opcode = opcode}, out);
}

void cln_link_wake(ClnLink *link)
{
    if (link->due_place.data || link->state == CLN_LINK_CLOSED)
        return;
    link->due_place.data = link;
    g_queue_push_tail_link(&link->worker->due, &link->due_place);
}

static void leave_due(ClnLink *link)
{
    if (g_steal_pointer(&link->due_place.data))
        g_queue_unlink(&link->worker->due, &link->due_place);
}

void cln_link_flush(ClnLink *link)
{
    leave_due(link);
    if (link->state == CLN_LINK_NEW) {
        cln_socket_connect(link);
        return;
    }
    if (link->state == CLN_LINK_CONNECTING || link->unsent.len)
        return;
    ClnBuffer *out = &link->worker->output;
    out->len = 0;
    if (cln_socket_is_open(link)) {
        cln_buffer_append(out, cln_buffer_bytes(&link->own));
        cln_buffer_clear(&link->own);
    }
    if (link->state == CLN_LINK_READY)
        cln_streams_write(link, out);
    cln_socket_send(link, cln_buffer_bytes(out));
    if (out->room > LARGEST_KEPT_OUTPUT)
        cln_buffer_clear(out);
}

/* Ending */

static void free_link(uv_handle_t *handle)
{
    ClnLink *link = handle->data;
    g_clear_pointer(&link->tls, cln_tls_channel_free);
    cln_buffer_clear(&link->input);
    cln_buffer_clear(&link->unsent);
    cln_buffer_clear(&link->own);
    g_ptr_array_unref(link->preparing);
    g_ptr_array_unref(link->streams);
    g_array_unref(link->free_streams);
    cln_peer_unref(link->peer);
    g_free(link->session);
    g_free(link);
}

void cln_link_close(ClnLink *link)
{
    ClnWorker *worker = link->worker;
    link->state = CLN_LINK_CLOSED;
    cln_pool_forget(link);
    cln_pulse_reset(link);
    leave_due(link);
    g_queue_unlink(&worker->links, &link->place);
    uv_close((uv_handle_t *)&link->tcp, free_link);
    if (worker->listener == link) {
        worker->listener = NULL;
        cln_control_tell(worker->driver->control, CLN_NEWS_DEAF);
    }
}

static void resend_flights(ClnLink *link, gboolean with_sent, const GError *reason)
{
    g_autoptr(GPtrArray) flights = cln_link_flights(link, with_sent);
    for (guint i = 0; i < flights->len; i++)
        cln_flight_resend(flights->pdata[i], cln_link_withdraw(flights->pdata[i]), reason);
}

void cln_link_retire(ClnLink *link)
{
    link->state = CLN_LINK_RETIRED;
    cln_pool_forget(link);
    g_autoptr(GError) reason =
        g_error_new(CLN_ERROR, CLN_ERROR_UNAVAILABLE, "node %s: the connection was replaced",
                    link->peer->label);
    resend_flights(link, FALSE, reason);
}

void cln_link_fail(ClnLink *link, ClnErrorCode code, const char *format, ...)
{
    if (link->state == CLN_LINK_CLOSED)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GError) reason = g_error_new_valist(CLN_ERROR, (gint)code, format, arguments);
    va_end(arguments);
    /* A connection that was merely cut says nothing of the node until the next one is tried. */
    if (link->state < CLN_LINK_READY || link->is_quiet)
        cln_pool_back_off(link, reason->message);
    else if (link->sent)
        CLN_NOTICE("lost a connection to node %s, with requests under way: %s", link->peer->label,
                   reason->message);
    g_prefix_error(&reason, "node %s: ", link->peer->label);
    cln_link_close(link);
    resend_flights(link, TRUE, reason);
}
