#include <unistd.h>

#include "net/address.h"
#include "net/loop.h"

enum {
    BUFFER_SIZE = 16 * 1024,
    /* A client that pipelines gives way to the others after this many requests or bytes. */
    REQUESTS_PER_TURN = 32,
    BYTES_PER_TURN = 256 * 1024,
    /* For how long a client that is being left may go on sending, or not reading. */
    GRACE_MS = 5000,
    KEEPALIVE_SECONDS = 120,
};

typedef enum {
    OPEN,
    FINISHING, /* nothing more is read; closes when what was read is answered */
    LINGERING, /* all is said. Closing on unread input could destroy the last reply on its way */
    BROKEN,    /* closes as soon as its session is not suspended */
} State;

struct ClnConnection {
    uv_tcp_t tcp;
    ClnLoop *loop;
    GList link;
    const ClnProtocol *protocol;
    gpointer session;
    ClnAddress local, peer;

    State state;
    gboolean is_reading;
    gboolean is_away;    /* suspended or scheduled: the loop will continue it */
    gboolean is_serving; /* inside the protocol's serve */
    gboolean is_hungry;  /* its session needs input, and has no pointer into it */
    guint64 deadline;    /* or 0 */

    /* An idle connection holds no buffer. */
    ClnBuffer input;
    gsize consumed;
    ClnBuffer output;
    ClnBuffer sending; /* what the socket did not take at once */
    uv_write_t write;
    uv_shutdown_t shutdown;

    uv_work_t job;
    void (*work)(gpointer data);
    gpointer work_data;
    guint delay_ms; /* before it is continued */
};

static void pump(ClnConnection *connection);

static uv_stream_t *stream_of(ClnConnection *connection)
{
    return (uv_stream_t *)&connection->tcp;
}

/* Closing */

static void on_closed(uv_handle_t *handle)
{
    ClnConnection *connection = handle->data;
    connection->protocol->close(connection->session);
    cln_loop_forget(connection->loop, &connection->link);
    cln_buffer_clear(&connection->input);
    cln_buffer_clear(&connection->output);
    cln_buffer_clear(&connection->sending);
    g_free(connection);
}

static void stop_reading(ClnConnection *connection)
{
    uv_read_stop(stream_of(connection));
    connection->is_reading = FALSE;
}

static void end(ClnConnection *connection)
{
    connection->state = BROKEN;
    if (uv_is_closing((uv_handle_t *)&connection->tcp))
        return;
    stop_reading(connection);
    if (!connection->is_away)
        uv_close((uv_handle_t *)&connection->tcp, on_closed);
}

static void start_grace(ClnConnection *connection)
{
    connection->deadline = uv_now(connection->tcp.loop) + GRACE_MS;
}

void cln_connection_tick(ClnConnection *connection)
{
    if (connection->deadline && connection->is_away)
        start_grace(connection);
    else if (connection->deadline && uv_now(connection->tcp.loop) >= connection->deadline)
        end(connection);
}

static void finish(ClnConnection *connection)
{
    if (connection->state == LINGERING && !connection->sending.len)
        end(connection);
    if (connection->state == BROKEN)
        return;
    stop_reading(connection);
    if (connection->state == OPEN)
        connection->state = FINISHING;
    pump(connection);
}

void cln_connection_drain(ClnConnection *connection)
{
    start_grace(connection);
    finish(connection);
}

/* Reading */

static void offer_room(uv_handle_t *handle, size_t suggested G_GNUC_UNUSED, uv_buf_t *room)
{
    ClnConnection *connection = handle->data;
    ClnBuffer *input = &connection->input;
    if (connection->state == LINGERING)
        input->len = connection->consumed = 0;
    if (connection->is_hungry && connection->consumed) {
        input->len -= connection->consumed;
        memmove(input->data, input->data + connection->consumed, input->len);
        connection->consumed = 0;
    }
    if (connection->is_hungry || !input->data)
        cln_buffer_reserve(input, input->data ? BUFFER_SIZE / 4 : BUFFER_SIZE - 1);
    *room = (uv_buf_t){(char *)input->data + input->len, input->room - input->len};
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *room G_GNUC_UNUSED)
{
    ClnConnection *connection = stream->data;
    if (count == UV_ENOBUFS) {
        stop_reading(connection);
    } else if (count == UV_EOF) {
        finish(connection);
    } else if (count < 0) {
        end(connection);
    } else {
        connection->input.len += (gsize)count;
        pump(connection);
    }
}

static void start_reading(ClnConnection *connection)
{
    if (!connection->is_reading && uv_read_start(stream_of(connection), offer_room, on_read))
        end(connection);
    else
        connection->is_reading = TRUE;
}

ClnBytes cln_connection_input(const ClnConnection *connection)
{
    return cln_bytes_after(cln_buffer_bytes(&connection->input), connection->consumed);
}

void cln_connection_consume(ClnConnection *connection, gsize len)
{
    connection->consumed += len;
    if (connection->consumed == connection->input.len) {
        cln_buffer_clear(&connection->input);
        connection->consumed = 0;
    }
}

/* Writing */

ClnBuffer *cln_connection_output(ClnConnection *connection)
{
    if (!connection->output.data)
        cln_buffer_reserve(&connection->output, BUFFER_SIZE - 1);
    return &connection->output;
}

static void on_written(uv_write_t *request, int status)
{
    ClnConnection *connection = request->handle->data;
    cln_buffer_clear(&connection->sending);
    if (status || (connection->state == LINGERING && !connection->is_reading))
        end(connection);
    else
        pump(connection);
}

static void flush(ClnConnection *connection)
{
    uv_buf_t bytes = {(char *)connection->output.data, connection->output.len};
    int sent = bytes.len ? uv_try_write(stream_of(connection), &bytes, 1) : 0;
    if (sent == UV_EAGAIN)
        sent = 0;
    if (sent >= 0 && (gsize)sent < bytes.len) {
        connection->sending = connection->output;
        connection->output = (ClnBuffer){0};
        bytes = (uv_buf_t){bytes.base + sent, bytes.len - (gsize)sent};
        sent = uv_write(&connection->write, stream_of(connection), &bytes, 1, on_written);
    }
    cln_buffer_clear(&connection->output);
    if (sent < 0)
        end(connection);
}

static void linger(ClnConnection *connection)
{
    gboolean more_may_come = connection->state == OPEN;
    connection->state = LINGERING;
    connection->is_hungry = TRUE;
    start_grace(connection);
    if (more_may_come && !uv_shutdown(&connection->shutdown, stream_of(connection), NULL))
        start_reading(connection);
    else if (!connection->sending.len)
        end(connection);
}

/* Serving */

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

static ClnVerdict take_turn(ClnConnection *connection)
{
    ClnVerdict verdict = CLN_SERVED;
    connection->is_serving = TRUE;
    for (guint n = 0;
         verdict == CLN_SERVED && n < REQUESTS_PER_TURN && connection->output.len < BYTES_PER_TURN;
         n++)
        verdict = connection->protocol->serve(connection->session);
    connection->is_serving = FALSE;
    connection->is_hungry = verdict == CLN_NEEDS_INPUT;
    connection->is_away = verdict == CLN_SUSPENDED || verdict == CLN_SERVED;
    return verdict;
}

static void pump(ClnConnection *connection)
{
    if (connection->is_away || connection->sending.len || connection->state >= LINGERING) {
        connection->is_hungry = connection->state == LINGERING;
        return;
    }
    ClnVerdict verdict = take_turn(connection);
    flush(connection);
    if (connection->work)
        start_job(connection);
    else if (verdict == CLN_SERVED)
        cln_loop_schedule(connection->loop, connection);
    else if (verdict == CLN_SUSPENDED || connection->state == BROKEN)
        return;
    else if (verdict == CLN_HANG_UP || connection->state == FINISHING)
        linger(connection);
    else
        start_reading(connection);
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
    if (connection->state == BROKEN)
        end(connection);
    else
        pump(connection);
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

void cln_connection_gather(ClnConnection *connection, ClnGatherFunc run, gpointer item)
{
    cln_loop_gather(connection->loop, run, item);
}

/* Opening */

GList *cln_connection_open(ClnLoop *loop, uv_loop_t *uv, int fd, const ClnProtocol *protocol,
                           gpointer data)
{
    ClnConnection *connection = g_new0(ClnConnection, 1);
    connection->tcp.data = connection->link.data = connection->job.data = connection;
    connection->loop = loop;
    connection->protocol = protocol;
    connection->local = cln_address_of_socket(fd);
    connection->peer = cln_address_of_peer(fd);
    connection->is_hungry = TRUE;
    connection->session = protocol->open(connection, data);
    uv_tcp_init(uv, &connection->tcp);
    if (uv_tcp_open(&connection->tcp, fd)) {
        close(fd);
        end(connection);
    } else {
        uv_tcp_nodelay(&connection->tcp, TRUE);
        uv_tcp_keepalive(&connection->tcp, TRUE, KEEPALIVE_SECONDS);
        start_reading(connection);
    }
    return &connection->link;
}

const char *cln_connection_local_address(const ClnConnection *connection)
{
    return connection->local.ip;
}

const char *cln_connection_peer_address(const ClnConnection *connection)
{
    return connection->peer.ip;
}
