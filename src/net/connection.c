#include "net/connection.h"

#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/throttled-log.h"
#include "net/connection-private.h"

enum {
    /* A client that pipelines yields to the others after this many requests or bytes of output. */
    REQUESTS_PER_TURN = 32,
    BYTES_PER_TURN = 32 * 1024,

    /* The smaller size of each pair is a part of CLN_TLS_CONNECTION_SIZE. */
    MIN_TLS_READ_SIZE = 8 * 1024,
    TLS_READ_SIZE = 32 * 1024,
    MIN_TLS_WRITE_SIZE = 4 * 1024,
    TLS_WRITE_SIZE = 64 * 1024, /* a large reply is encrypted in chunks, as the socket takes them */

    /* Other requests do not wait for the memory of a client that moves less than this, or so little
     * that it would keep the memory for more than a minute. */
    MIN_PROGRESS_BYTES = 64 * 1024,
    MIN_PROGRESS_TICKS = 3,
    MIN_PROGRESS_SHARE = 60 / MIN_PROGRESS_TICKS,

    KEEPALIVE_SECONDS = 120,
    /* How long a closing connection waits for a client that keeps sending, or does not read. */
    GRACE_MS = 5000,
};

static void serve_and_flush(ClnConnection *connection);
static void serve_new_input(ClnConnection *connection);
static void start_reading(ClnConnection *connection);
static void write_chunk(ClnConnection *connection);
static void close_now(ClnConnection *connection);

static uv_stream_t *stream_of(ClnConnection *connection)
{
    return (uv_stream_t *)&connection->tcp;
}

static void stop_reading(ClnConnection *connection)
{
    uv_read_stop(stream_of(connection));
    connection->is_reading = FALSE;
}

/* Admission and rejection */

static gboolean try_admit(ClnConnection *connection)
{
    ClnLimits *limits = connection->port->limits;
    connection->is_admitted = connection->is_admitted ||
                              cln_limits_take(&limits->connections, 1, limits->max_connections);
    return connection->is_admitted;
}

static void start_grace_period(ClnConnection *connection)
{
    connection->deadline = uv_now(connection->tcp.loop) + GRACE_MS;
}

/* The first rejection is the one that the client gets. */
static void reject(ClnConnection *connection, const char *why)
{
    if (connection->rejection)
        return;
    connection->rejection = g_strdup(why);
    connection->expected = 0;
    start_grace_period(connection);
}

static void reject_for_limit(ClnConnection *connection, ClnLimit limit)
{
    g_autofree char *why = cln_limits_explain(connection->port->limits, limit);
    cln_connection_report_limit(connection, limit, why);
    reject(connection, why);
}

void cln_connection_report_limit(const ClnConnection *connection, ClnLimit limit, const char *why)
{
    static ClnLogThrottle notices[CLN_LIMITS];
    connection->port->limits->exceeded[limit]++;
    cln_warn_throttled(&notices[limit], "client %s: %s", connection->peer.ip, why);
}

/* Clients that hold memory and make no progress */

static void mark_stalled_memory(ClnConnection *connection)
{
    gboolean is_stalled = connection->slow_ticks >= MIN_PROGRESS_TICKS;
    cln_reservation_set_stalled(&connection->reply_memory, is_stalled);
    if (!connection->input_waits)
        cln_reservation_set_stalled(&connection->input_memory, is_stalled);
    if (!connection->is_paused)
        cln_reservation_set_stalled(&connection->request_memory, is_stalled);
}

/* Waiting for memory */

static void on_input_wait_over(ClnAsyncRequest *wait)
{
    ClnConnection *connection = wait->connection;
    connection->input_waits = FALSE;
    cln_connection_note_progress(connection);
    if (connection->state == LINGERING) {
        cln_input_drop(connection);
        start_reading(connection);
    } else if (connection->input_memory.is_refused) {
        gboolean can_be_told =
            !connection->rejection && !cln_connection_is_in_handshake(connection);
        reject_for_limit(connection, CLN_LIMIT_BUFFERED);
        if (!can_be_told)
            close_now(connection);
    }
}

/* Makes room for the message that is arriving, or else waits for the memory and returns FALSE. The
 * rest of the message then stays in the socket, which holds the client back. */
static gboolean reserve_input(ClnConnection *connection)
{
    if (connection->input_waits)
        return FALSE;
    if (cln_input_make_room(connection))
        return TRUE;
    connection->input_waits = TRUE;
    connection->input_wait = (ClnAsyncRequest){connection, on_input_wait_over};
    cln_async_request_begin(&connection->input_wait);
    cln_async_request_await_memory(&connection->input_wait, &connection->input_memory);
    return FALSE;
}

static void hold_replies_or_close(ClnConnection *connection)
{
    if (connection->reply_memory.size >= cln_output_size(connection) ||
        cln_output_count(connection, 0))
        return;
    reject_for_limit(connection, CLN_LIMIT_BUFFERED);
    close_now(connection);
}

/* Closing */

static void on_closed(uv_handle_t *handle)
{
    ClnConnection *connection = handle->data;
    ClnLimits *limits = connection->port->limits;
    connection->port->protocol->close(connection->session);
    cln_loop_remove_member(connection->loop, &connection->member);
    cln_buffer_clear(&connection->input);
    cln_buffer_clear(&connection->output);
    while (cln_output_take_queued(connection))
        continue;
    g_clear_pointer(&connection->tls, cln_tls_channel_free);
    cln_reservation_release(&connection->input_memory);
    cln_reservation_release(&connection->request_memory);
    cln_reservation_release(&connection->reply_memory);
    cln_hosts_count(limits->hosts, &connection->peer, -1);
    cln_budget_remove_overhead(limits->budget, limits->socket_size);
    g_free(connection->rejection);
    g_free(connection);
    limits->sockets--;
}

/* If a request is still in progress, unpause calls this again once it has ended. */
static void close_now(ClnConnection *connection)
{
    connection->state = CLOSING;
    if (uv_is_closing((uv_handle_t *)&connection->tcp))
        return;
    stop_reading(connection);
    while (!connection->is_writing && cln_output_take_queued(connection))
        continue;
    if (connection->is_paused || connection->n_async_requests)
        return;
    /* The slot is freed before the client can see the close, so that it can reconnect at once. */
    connection->port->limits->connections -= connection->is_admitted ? 1 : 0;
    uv_close((uv_handle_t *)&connection->tcp, on_closed);
}

static void close_gracefully(ClnConnection *connection)
{
    if (connection->state == LINGERING && !connection->is_writing)
        close_now(connection);
    if (connection->state == CLOSING)
        return;
    stop_reading(connection);
    if (connection->state == OPEN)
        connection->state = DRAINING;
    serve_and_flush(connection);
}

static void start_lingering(ClnConnection *connection)
{
    gboolean more_may_come = connection->state == OPEN;
    connection->state = LINGERING;
    cln_input_drop(connection);
    if (connection->deadline || more_may_come)
        start_grace_period(connection);
    if (more_may_come)
        start_reading(connection);
}

/* For a lingering connection that has sent all its output. If the client may still be sending, this
 * closes only the sending side, and the rest closes at the client's EOF or at the deadline. */
static void shut_down(ClnConnection *connection)
{
    int unread = 0;
    if (!connection->is_reading && !ioctl(connection->fd, FIONREAD, &unread) && unread) {
        start_grace_period(connection);
        start_reading(connection);
    }
    if (!connection->is_reading || uv_shutdown(&connection->shutdown, stream_of(connection), NULL))
        close_now(connection);
}

/* Reading */

static ClnBuffer *read_target(ClnConnection *connection)
{
    return connection->tls && connection->state != LINGERING ? cln_tls_incoming(connection->tls)
                                                             : &connection->input;
}

/* If this offers no room, libuv calls on_read with UV_ENOBUFS, which pauses reading. */
static void on_alloc(uv_handle_t *handle, size_t suggested G_GNUC_UNUSED, uv_buf_t *buffer)
{
    ClnConnection *connection = handle->data;
    ClnBuffer *target = read_target(connection);
    *buffer = (uv_buf_t){0};
    if (target == &connection->input) {
        if ((connection->needs_input || !target->data) && !reserve_input(connection))
            return;
    } else if (!target->data) {
        /* What the input has room for is decrypted at once, and so does not stay here. */
        gboolean has_room = connection->needs_input &&
                            connection->input.capacity - connection->input.len >= TLS_READ_SIZE;
        cln_buffer_reserve(target, (has_room ? TLS_READ_SIZE : MIN_TLS_READ_SIZE) - 1);
    }
    *buffer = (uv_buf_t){(char *)target->data + target->len, target->capacity - target->len};
}

/* A client that connects to a TLS port without TLS gets an error in its own protocol. */
static void on_first_bytes(ClnConnection *connection)
{
    const ClnPort *port = connection->port;
    ClnBytes first = cln_connection_input(connection);
    connection->has_received = TRUE;
    if (port->tls && *first.data == CLN_TLS_FIRST_BYTE) {
        connection->tls = cln_tls_accept(port->tls);
        cln_buffer_append(cln_tls_incoming(connection->tls), first);
        cln_input_drop(connection);
    } else if (port->tls) {
        port->limits->tls_failures++;
        reject(connection, "this port needs TLS, and the client has connected without");
        CLN_WARN_THROTTLED("client %s: %s", connection->peer.ip, connection->rejection);
    }
    if (!try_admit(connection))
        reject_for_limit(connection, CLN_LIMIT_CONNECTIONS);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer G_GNUC_UNUSED)
{
    ClnConnection *connection = stream->data;
    if (count == UV_ENOBUFS) {
        stop_reading(connection);
        serve_and_flush(connection);
    } else if (count == UV_EOF) {
        close_gracefully(connection);
    } else if (count < 0) {
        close_now(connection);
    } else if (count && connection->state != LINGERING) {
        read_target(connection)->len += (gsize)count;
        connection->slow_bytes += (gsize)count;
        if (!connection->has_received)
            on_first_bytes(connection);
        serve_new_input(connection);
    } else if (!connection->input.len) {
        cln_input_drop(connection);
    }
}

static void start_reading(ClnConnection *connection)
{
    if (!connection->is_reading && uv_read_start(stream_of(connection), on_alloc, on_read))
        close_now(connection);
    else
        connection->is_reading = TRUE;
}

/* For a session that needs input. CLN_SERVED means that serve should be called again. */
static ClnServeResult decrypt_input(ClnConnection *connection)
{
    if (!cln_tls_can_read(connection->tls) || !reserve_input(connection))
        return CLN_NEEDS_INPUT;
    g_autoptr(GError) error = NULL;
    if (cln_tls_decrypt(connection->tls, &connection->input, &error)) {
        if (!connection->input.len)
            cln_input_drop(connection);
        return CLN_SERVED;
    }
    if (error) {
        connection->port->limits->tls_failures++;
        CLN_WARN_THROTTLED("client %s: TLS failed: %s", connection->peer.ip, error->message);
    }
    return CLN_HANG_UP;
}

/* Writing */

static void finish_chunk(ClnConnection *connection)
{
    if (connection->tls)
        cln_tls_sent(connection->tls);
    if (connection->sent < connection->sending.len || cln_output_take_queued(connection))
        write_chunk(connection);
    else if (connection->state == LINGERING)
        shut_down(connection);
}

static void on_written(uv_write_t *write, int status)
{
    ClnConnection *connection = write->handle->data;
    connection->is_writing = FALSE;
    connection->idle_ticks = 0;
    if (connection->sent == connection->sending.len)
        cln_connection_note_progress(connection);
    mark_stalled_memory(connection);
    if (status || connection->state == CLOSING) {
        close_now(connection);
        return;
    }
    finish_chunk(connection);
    serve_and_flush(connection);
}

/* Without TLS, all of @sending is one chunk. With it, the chunk's encrypted copy needs memory, in a
 * buffer that grows by doubling. */
static gsize chunk_size(ClnConnection *connection, gsize left)
{
    if (!connection->tls || left <= MIN_TLS_WRITE_SIZE)
        return left;
    gsize size = MIN(left, TLS_WRITE_SIZE);
    return cln_output_count(connection, 2 * size) ? size : MIN_TLS_WRITE_SIZE;
}

static void write_chunk(ClnConnection *connection)
{
    ClnBytes chunk = cln_bytes_after(cln_buffer_bytes(&connection->sending), connection->sent);
    chunk.len = chunk_size(connection, chunk.len);
    connection->sent += chunk.len;
    connection->slow_bytes += connection->tls ? chunk.len : 0;
    gboolean is_last = connection->sent == connection->sending.len;
    if (connection->tls)
        chunk =
            cln_tls_encrypt(connection->tls, chunk,
                            is_last && connection->state == LINGERING && !connection->queued.head);

    /* Earlier chunks go through the loop, so that other connections get a turn between them. */
    uv_buf_t bytes = {(char *)chunk.data, chunk.len};
    int status = is_last && bytes.len ? uv_try_write(stream_of(connection), &bytes, 1) : 0;
    if (status == UV_EAGAIN)
        status = 0;
    if (status >= 0 && (gsize)status < bytes.len) {
        bytes = (uv_buf_t){bytes.base + status, bytes.len - (gsize)status};
        status = uv_write(&connection->write, stream_of(connection), &bytes, 1, on_written);
        connection->is_writing = !status;
    }
    if (status < 0 || !chunk.data)
        close_now(connection);
    else if (connection->is_writing)
        hold_replies_or_close(connection);
    else
        finish_chunk(connection);
}

static void flush(ClnConnection *connection)
{
    connection->sending = connection->output;
    connection->output = (ClnBuffer){0};
    connection->sent = connection->output_size = 0;
    write_chunk(connection);
}

/* Resuming */

static void unpause(gpointer data)
{
    ClnConnection *connection = data;
    connection->is_paused = connection->request_waits = FALSE;
    if (connection->state == CLOSING)
        close_now(connection);
    else
        serve_and_flush(connection);
}

void cln_connection_resume(ClnConnection *connection)
{
    cln_loop_defer(connection->loop, unpause, connection);
}

static void resume(gpointer connection)
{
    cln_connection_resume(connection);
}

void cln_connection_await_memory(ClnConnection *connection)
{
    connection->request_waits = TRUE;
    cln_reservation_wait(&connection->request_memory, resume, connection);
}

static void on_delay_over(uv_timer_t *timer)
{
    uv_close((uv_handle_t *)timer, (uv_close_cb)g_free);
    unpause(timer->data);
}

static void start_delay(gpointer data)
{
    ClnConnection *connection = data;
    uv_timer_t *timer = g_new(uv_timer_t, 1);
    uv_timer_init(connection->tcp.loop, timer);
    timer->data = connection;
    uv_timer_start(timer, on_delay_over, connection->resume_delay_ms, 0);
}

void cln_connection_resume_after(ClnConnection *connection, guint delay_ms)
{
    connection->resume_delay_ms = delay_ms;
    cln_loop_defer(connection->loop, delay_ms ? start_delay : unpause, connection);
}

void cln_connection_join_group(ClnConnection *connection, ClnGroupFunc run, gpointer item)
{
    cln_loop_add_to_group(connection->loop, run, item);
}

/* Worker threads and asynchronous requests */

static ClnJob *job_new(ClnTaskFunc work, gpointer work_data, ClnTaskFunc done, gpointer done_data)
{
    ClnJob *job = g_new(ClnJob, 1);
    *job = (ClnJob){.work = work, .work_data = work_data, .done = done, .done_data = done_data};
    return job;
}

static void run_job(uv_work_t *request)
{
    const ClnJob *job = (ClnJob *)request;
    job->work(job->work_data);
}

static void on_job_done(uv_work_t *request, int status G_GNUC_UNUSED)
{
    g_autofree ClnJob *job = (ClnJob *)request;
    job->done(job->done_data);
}

static void start_job(const ClnConnection *connection, ClnJob *job)
{
    uv_queue_work(connection->tcp.loop, &job->request, run_job, on_job_done);
}

void cln_connection_offload(ClnConnection *connection, ClnTaskFunc work, gpointer data)
{
    ClnJob *job = job_new(work, data, unpause, connection);
    /* The work may write to the output, so it must wait until this turn's output is flushed. */
    if (connection->is_serving)
        connection->next_job = job;
    else
        start_job(connection, job);
}

void cln_async_request_begin(ClnAsyncRequest *request)
{
    request->connection->n_async_requests++;
}

/* However many requests end in one iteration of the loop, their connection is served once. */
static void finish_async_request(gpointer data)
{
    ClnAsyncRequest *request = data;
    ClnConnection *connection = request->connection;
    connection->n_async_requests--;
    request->done(request);
    if (connection->request_waits)
        serve_and_flush(connection);
    if (connection->is_paused)
        return;
    connection->is_paused = TRUE;
    cln_connection_resume(connection);
}

void cln_async_request_end(ClnAsyncRequest *request)
{
    cln_loop_execute(request->connection->loop, finish_async_request, request);
}

void cln_async_request_offload(ClnAsyncRequest *request, ClnTaskFunc work, gpointer data)
{
    start_job(request->connection, job_new(work, data, finish_async_request, request));
}

static void end_later(gpointer data)
{
    ClnAsyncRequest *request = data;
    cln_loop_defer(request->connection->loop, finish_async_request, request);
}

void cln_async_request_await_memory(ClnAsyncRequest *request, ClnReservation *memory)
{
    cln_reservation_wait(memory, end_later, request);
}

/* Serving */

static ClnServeResult serve_one(ClnConnection *connection)
{
    const ClnProtocol *protocol = connection->port->protocol;
    ClnServeResult result = CLN_NEEDS_INPUT;
    if (G_LIKELY(!connection->rejection))
        result = protocol->serve(connection->session);
    else if (protocol->refuse(connection->session, connection->rejection))
        result = CLN_HANG_UP;
    return result == CLN_NEEDS_INPUT && connection->tls ? decrypt_input(connection) : result;
}

/* Returns CLN_SERVED if the turn is used up, and the connection must yield. */
static ClnServeResult take_turn(ClnConnection *connection)
{
    ClnServeResult result;
    connection->is_serving = TRUE;
    guint n = 0;
    do {
        result = serve_one(connection);
    } while (result == CLN_SERVED && ++n < REQUESTS_PER_TURN &&
             connection->output.len < BYTES_PER_TURN);
    connection->is_serving = FALSE;
    connection->needs_input = result == CLN_NEEDS_INPUT;
    connection->is_paused = result == CLN_SUSPENDED || result == CLN_SERVED;
    connection->idle_ticks = 0;
    return result;
}

/* The replies to asynchronous requests come even while the session cannot be served. They must not
 * wait for the memory of another request, which may be waiting for theirs. */
static void attend_to_output(ClnConnection *connection)
{
    if (connection->state >= LINGERING || (connection->is_paused && !connection->request_waits))
        return;
    if (connection->is_writing) {
        if (!connection->is_paused)
            cln_connection_keep_output(connection, &connection->request_memory);
        connection->output_size = connection->output.capacity;
        hold_replies_or_close(connection);
    } else {
        flush(connection);
    }
}

static gboolean can_serve(const ClnConnection *connection)
{
    return !connection->is_paused && !connection->is_writing && connection->state < LINGERING;
}

static void end_turn(ClnConnection *connection, ClnServeResult result)
{
    if (result == CLN_HANG_UP || (result == CLN_NEEDS_INPUT && connection->state == DRAINING &&
                                  !connection->n_async_requests))
        start_lingering(connection);
    if (connection->state != CLOSING)
        flush(connection);
    /* Acknowledge a partial request at once. A client that writes in parts without TCP_NODELAY, as
     * the Python CQL driver does, holds back the rest until the ACK, which would take 40 ms. */
    if (result == CLN_NEEDS_INPUT && connection->input.len && connection->state != CLOSING)
        setsockopt(connection->fd, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
    if (connection->next_job)
        start_job(connection, g_steal_pointer(&connection->next_job));
    else if (result == CLN_SERVED)
        cln_connection_resume(connection);
    else if (result == CLN_NEEDS_INPUT && connection->state == OPEN && !connection->input_waits)
        start_reading(connection);
}

/* Every event that may let the session make progress ends up here. */
static void serve_and_flush(ClnConnection *connection)
{
    if (can_serve(connection)) {
        end_turn(connection, take_turn(connection));
    } else {
        connection->needs_input = FALSE;
        attend_to_output(connection);
    }
}

/* The same after a read, except that small replies wait for those of other connections. */
static void serve_new_input(ClnConnection *connection)
{
    if (!can_serve(connection)) {
        serve_and_flush(connection);
        return;
    }
    ClnServeResult result = take_turn(connection);
    if (result != CLN_NEEDS_INPUT || connection->input.len || connection->queued.head ||
        connection->output.capacity != INITIAL_OUTPUT_SIZE) {
        end_turn(connection, result);
        return;
    }
    connection->is_paused = TRUE;
    cln_loop_batch_reply(connection->loop, unpause, connection);
}

/* Timeouts */

static gboolean is_mid_message(const ClnConnection *connection)
{
    return connection->is_writing || connection->input.len ||
           (connection->tls && cln_tls_has_partial_input(connection->tls));
}

/* The first tick may come at once, so @seconds have surely passed only after one tick more. */
static gboolean has_waited(const ClnConnection *connection, guint seconds)
{
    return seconds && connection->idle_ticks > seconds;
}

/* Returns the limit that a client which makes no progress has exceeded, or CLN_LIMITS for none. */
static ClnLimit find_exceeded_limit(ClnConnection *connection)
{
    const ClnLimits *limits = connection->port->limits;
    /* A client beyond MaxConnections may stay until its socket is needed. Meanwhile a slot may
     * become free, or it may send a request, which can be answered with the reason. */
    if (!try_admit(connection) && has_waited(connection, 1) && cln_limits_out_of_sockets(limits))
        return CLN_LIMIT_CONNECTIONS;
    if (is_mid_message(connection))
        return has_waited(connection, limits->stall_seconds) ? CLN_LIMIT_STALL : CLN_LIMITS;
    return has_waited(connection, limits->idle_seconds) ? CLN_LIMIT_IDLE : CLN_LIMITS;
}

/* Returns whether the client has taken any of the output since the last tick. */
static gboolean measure_progress(ClnConnection *connection)
{
    gsize unsent = uv_stream_get_write_queue_size(stream_of(connection));
    gsize before = connection->unsent_at_last_tick;
    connection->unsent_at_last_tick = unsent;
    connection->slow_bytes += before - MIN(before, unsent);
    connection->slow_ticks++;
    gsize held = connection->input.capacity + connection->sending.len;
    if (connection->slow_bytes >= MAX(MIN_PROGRESS_BYTES, held / MIN_PROGRESS_SHARE))
        cln_connection_note_progress(connection);
    mark_stalled_memory(connection);
    return unsent != before;
}

static void check_timeouts(ClnConnection *connection, gboolean has_written)
{
    connection->idle_ticks = has_written ? 0 : connection->idle_ticks + 1;
    ClnLimit limit = find_exceeded_limit(connection);
    if (limit == CLN_LIMITS)
        return;
    reject_for_limit(connection, limit);
    if (connection->is_writing)
        close_now(connection);
    else
        close_gracefully(connection);
}

static void on_tick(gpointer data)
{
    ClnConnection *connection = data;
    const ClnProtocol *protocol = connection->port->protocol;
    gboolean has_written = measure_progress(connection);
    if (connection->state == CLOSING)
        return;
    if (connection->is_paused || (connection->n_async_requests && !connection->is_writing)) {
        /* The client is waiting for the server, so this time does not count against it. */
        if (connection->deadline)
            start_grace_period(connection);
    } else if (connection->deadline) {
        if (uv_now(connection->tcp.loop) >= connection->deadline)
            close_now(connection);
    } else if (protocol->has_events && !is_mid_message(connection) &&
               protocol->has_events(connection->session)) {
        serve_and_flush(connection);
    } else {
        check_timeouts(connection, has_written);
    }
}

static void on_drain(gpointer connection)
{
    start_grace_period(connection);
    close_gracefully(connection);
}

/* Opening */

static void open_on_loop(gpointer data)
{
    ClnConnection *connection = data;
    connection->member = (ClnLoopMember){{connection}, on_tick, on_drain};
    cln_loop_add_member(connection->loop, &connection->member);
    connection->local = cln_address_of_socket(connection->fd);
    connection->peer = cln_address_of_peer(connection->fd);
    cln_hosts_count(connection->port->limits->hosts, &connection->peer, 1);
    connection->session = connection->port->protocol->open(connection, connection->port->data);
    uv_tcp_init(cln_loop_uv(connection->loop), &connection->tcp);
    connection->tcp.data = connection;
    if (uv_tcp_open(&connection->tcp, connection->fd)) {
        close(connection->fd);
        close_now(connection);
        return;
    }
    uv_tcp_nodelay(&connection->tcp, TRUE);
    uv_tcp_keepalive(&connection->tcp, TRUE, KEEPALIVE_SECONDS);
    start_reading(connection);
}

void cln_connection_accept(ClnLoop *loop, int fd, const ClnPort *port, gboolean is_admitted)
{
    ClnConnection *connection = g_new(ClnConnection, 1);
    *connection = (ClnConnection){
        .fd = fd, .loop = loop, .port = port, .is_admitted = is_admitted, .needs_input = TRUE};
    connection->input_memory = connection->request_memory = connection->reply_memory =
        (ClnReservation){cln_budget_shard(port->limits->budget, cln_loop_number(loop))};
    cln_loop_execute(loop, open_on_loop, connection);
}

gboolean cln_connection_is_lost(const ClnConnection *connection)
{
    return connection->state >= LINGERING;
}

const char *cln_connection_local_address(const ClnConnection *connection)
{
    return connection->local.ip;
}

const char *cln_connection_peer_address(const ClnConnection *connection)
{
    return connection->peer.ip;
}
