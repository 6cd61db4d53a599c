#include <unistd.h>

#include "net/connection-private.h"

enum {
    /* A client that pipelines gives way to the others after this many requests or bytes. The
     * bytes leave room for one more small reply in what no limit counts. */
    REQUESTS_PER_TURN = 32,
    BYTES_PER_TURN = CLN_HELD_FREE_SIZE / 2,
    KEEPALIVE_SECONDS = 120,
};

/* Closing */

static void on_closed(uv_handle_t *handle)
{
    ClnConnection *connection = handle->data;
    ClnLimits *limits = connection->port->limits;
    connection->port->protocol->close(connection->session);
    cln_loop_forget(connection->loop, &connection->link);
    cln_tracked_buffer_clear(&connection->input, limits);
    cln_tracked_buffer_clear(&connection->output, limits);
    cln_tracked_buffer_clear(&connection->sending, limits);
    g_clear_pointer(&connection->tls, cln_tls_channel_free);
    g_free(connection->refusal);
    g_free(connection);
    limits->sockets--;
}

void cln_connection_end(ClnConnection *connection)
{
    connection->state = CLN_BROKEN;
    if (uv_is_closing((uv_handle_t *)&connection->tcp))
        return;
    cln_stream_stop_reading(connection);
    if (connection->is_away || connection->errands)
        return;
    /* Before the client can see the end, so that one which connects again finds room. */
    connection->port->limits->connections -= connection->is_admitted ? 1 : 0;
    uv_close((uv_handle_t *)&connection->tcp, on_closed);
}

void cln_connection_finish(ClnConnection *connection)
{
    if (connection->state == CLN_LINGERING && !connection->is_sending)
        cln_connection_end(connection);
    if (connection->state == CLN_BROKEN)
        return;
    cln_stream_stop_reading(connection);
    if (connection->state == CLN_OPEN)
        connection->state = CLN_FINISHING;
    cln_connection_pump(connection);
}

void cln_connection_drain(ClnConnection *connection)
{
    cln_patience_start_grace(connection);
    cln_connection_finish(connection);
}

static void linger(ClnConnection *connection)
{
    gboolean more_may_come = connection->state == CLN_OPEN;
    connection->state = CLN_LINGERING;
    cln_stream_drop_input(connection);
    if (connection->deadline || more_may_come)
        cln_patience_start_grace(connection);
    if (more_may_come)
        cln_stream_start_reading(connection);
}

/* Work on other threads */

static void do_job(uv_work_t *job)
{
    ClnConnection *connection = job->data;
    connection->work(connection->work_data);
}

static void on_job_done(uv_work_t *job, int status G_GNUC_UNUSED)
{
    ClnConnection *connection = job->data;
    connection->work = NULL;
    cln_connection_continue(connection);
}

static void start_job(ClnConnection *connection)
{
    uv_queue_work(connection->tcp.loop, &connection->job, do_job, on_job_done);
}

void cln_connection_offload(ClnConnection *connection, void (*work)(gpointer data), gpointer data)
{
    connection->work = work;
    connection->work_data = data;
    /* From within serve, the output has to be sent first. */
    if (!connection->is_serving)
        start_job(connection);
}

/* Serving */

static ClnVerdict serve_one(ClnConnection *connection)
{
    const ClnProtocol *protocol = connection->port->protocol;
    ClnVerdict verdict = CLN_NEEDS_INPUT;
    if (G_LIKELY(!connection->refusal))
        verdict = protocol->serve(connection->session);
    else if (protocol->refuse(connection->session, connection->refusal))
        verdict = CLN_HANG_UP;
    return verdict == CLN_NEEDS_INPUT && connection->tls ? cln_stream_decrypt(connection) : verdict;
}

static ClnVerdict take_turn(ClnConnection *connection)
{
    ClnVerdict verdict = CLN_SERVED;
    connection->is_serving = TRUE;
    for (guint n = 0; verdict == CLN_SERVED && n < REQUESTS_PER_TURN &&
                      connection->output.bytes.len < BYTES_PER_TURN;
         n++)
        verdict = serve_one(connection);
    connection->is_serving = FALSE;
    connection->is_hungry = verdict == CLN_NEEDS_INPUT;
    connection->is_away = verdict == CLN_SUSPENDED || verdict == CLN_SERVED;
    connection->quiet_ticks = 0;
    return verdict;
}

void cln_connection_pump(ClnConnection *connection)
{
    if (connection->is_away || connection->is_sending || connection->state >= CLN_LINGERING) {
        connection->is_hungry = FALSE;
        return;
    }
    ClnVerdict verdict = take_turn(connection);
    if (verdict == CLN_HANG_UP ||
        (verdict == CLN_NEEDS_INPUT && connection->state == CLN_FINISHING && !connection->errands))
        linger(connection);
    if (connection->state != CLN_BROKEN)
        cln_stream_flush(connection);
    if (verdict == CLN_NEEDS_INPUT && connection->input.bytes.len)
        cln_stream_ask_for_rest(connection);
    if (connection->work)
        start_job(connection);
    else if (verdict == CLN_SERVED)
        cln_loop_schedule(connection->loop, connection);
    else if (verdict == CLN_NEEDS_INPUT && connection->state == CLN_OPEN)
        cln_stream_start_reading(connection);
}

static void end_delay(uv_timer_t *timer)
{
    uv_close((uv_handle_t *)timer, (uv_close_cb)g_free);
    cln_connection_continue(timer->data);
}

static void start_delay(ClnConnection *connection)
{
    uv_timer_t *timer = g_new(uv_timer_t, 1);
    uv_timer_init(connection->tcp.loop, timer);
    timer->data = connection;
    uv_timer_start(timer, end_delay, connection->delay_ms, 0);
    connection->delay_ms = 0;
}

void cln_connection_continue(ClnConnection *connection)
{
    if (connection->delay_ms) {
        start_delay(connection);
        return;
    }
    connection->is_away = FALSE;
    if (connection->state == CLN_BROKEN)
        cln_connection_end(connection);
    else
        cln_connection_pump(connection);
}

void cln_connection_resume(ClnConnection *connection)
{
    cln_loop_schedule(connection->loop, connection);
}

void cln_connection_resume_after(ClnConnection *connection, guint delay_ms)
{
    connection->delay_ms = delay_ms;
    cln_connection_resume(connection);
}

void cln_connection_join_group(ClnConnection *connection, ClnGroupFunc run, gpointer item)
{
    cln_loop_gather(connection->loop, run, item);
}

/* Opening */

GList *cln_connection_open(ClnLoop *loop, uv_loop_t *uv, int fd, const ClnPort *port,
                           gboolean is_admitted)
{
    ClnConnection *connection = g_new0(ClnConnection, 1);
    connection->tcp.data = connection->link.data = connection->job.data = connection;
    connection->loop = loop;
    connection->port = port;
    connection->local = cln_address_of_socket(fd);
    connection->peer = cln_address_of_peer(fd);
    connection->is_admitted = is_admitted;
    connection->is_hungry = TRUE;
    connection->session = port->protocol->open(connection, port->data);
    uv_tcp_init(uv, &connection->tcp);
    if (uv_tcp_open(&connection->tcp, fd)) {
        close(fd);
        cln_connection_end(connection);
    } else {
        uv_tcp_nodelay(&connection->tcp, TRUE);
        uv_tcp_keepalive(&connection->tcp, TRUE, KEEPALIVE_SECONDS);
        cln_stream_start_reading(connection);
    }
    return &connection->link;
}

ClnLimits *cln_connection_limits(const ClnConnection *connection)
{
    return connection->port->limits;
}

const char *cln_connection_local_address(const ClnConnection *connection)
{
    return connection->local.ip;
}

const char *cln_connection_peer_address(const ClnConnection *connection)
{
    return connection->peer.ip;
}

void cln_connection_note_limit(const ClnConnection *connection, ClnLimit limit, const char *why)
{
    cln_limits_note(connection->port->limits, limit, connection->peer.ip, why);
}
