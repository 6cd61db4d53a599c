#include "client/cql/connection.h"

#include "base/quoting.h"
#include "base/throttled-log.h"
#include "client/cql/backoff.h"
#include "client/cql/retry-policy.h"
#include "protocol/native/response.h"

enum {
    INTERNAL_STREAM = 0, /* for the handshake and for heartbeats */
    TARGET_WRITE_SIZE = 256 * 1024,
    MAX_RETAINED_OUTPUT = 1024 * 1024,
    /* The bytes allowed besides a result: for warnings, an error, an event or the handshake. */
    MAX_FRAME_OVERHEAD = 1024 * 1024,
};

/* These times are counted in ticks and not read from a clock, so that an I/O thread that was itself
 * stalled does not blame the nodes. */
enum {
    SECOND = 1000 / CLN_TICK_MS,

    /* The silence after which a heartbeat is sent, with and without requests in flight. */
    BUSY_HEARTBEAT_INTERVAL = SECOND / 2,
    IDLE_HEARTBEAT_INTERVAL = 5 * SECOND,

    /* If a heartbeat or a handshake step gets no response, routing avoids the node after
     * UNRESPONSIVE_AFTER. The connection fails after the timeout for its state. */
    UNRESPONSIVE_AFTER = SECOND,
    CONNECT_TIMEOUT = 5 * SECOND,
    HEARTBEAT_TIMEOUT = 10 * SECOND,

    /* An unused connection closes if it has a session keyspace, or its node is not in the ring. */
    KEYSPACE_IDLE_TIMEOUT = 60 * SECOND,
    NON_MEMBER_IDLE_TIMEOUT = 5 * SECOND,
};

#define fail_unavailable(connection, ...)                                                          \
    cln_node_connection_fail((connection), CLN_ERROR_UNAVAILABLE, __VA_ARGS__)

/* Marks an orphaned stream: its request was removed, as after a timeout. The response may still
 * come, so the stream id cannot be reused yet. */
static ClnInFlight orphan;

static void schedule_flush(ClnNodeConnection *connection)
{
    if (connection->flush_link.data || connection->state == CLN_CONNECTION_CLOSED)
        return;
    connection->flush_link.data = connection;
    g_queue_push_tail_link(&connection->set->to_flush, &connection->flush_link);
}

static void unschedule_flush(ClnNodeConnection *connection)
{
    if (g_steal_pointer(&connection->flush_link.data))
        g_queue_unlink(&connection->set->to_flush, &connection->flush_link);
}

static gsize begin_frame(ClnOpcode opcode, guint stream, ClnBuffer *out)
{
    return cln_frame_begin(
        &(ClnFrame){CLN_NATIVE_MAX_VERSION, .stream = (gint16)stream, .opcode = opcode}, out);
}

static void send_internal(ClnNodeConnection *connection, ClnOpcode opcode, ClnBytes body)
{
    gsize start = begin_frame(opcode, INTERNAL_STREAM, &connection->internal_frame);
    cln_buffer_append(&connection->internal_frame, body);
    cln_frame_end(start, &connection->internal_frame);
    schedule_flush(connection);
}

/* Adding and removing requests */

static void enqueue(ClnInFlight *request, GQueue *queue)
{
    request->queue = queue;
    request->link.data = request;
    g_queue_push_tail_link(queue, &request->link);
}

static void dequeue(ClnInFlight *request)
{
    g_queue_unlink(g_steal_pointer(&request->queue), &request->link);
}

void cln_node_connection_add(ClnNodeConnection *connection, ClnInFlight *request)
{
    request->connection = connection;
    connection->idle_ticks = 0;
    enqueue(request, &connection->queued);
    schedule_flush(connection);
}

/* Queues the requests that waited for @statement. If its PREPARE failed, the first resends it. */
static void end_prepare(ClnNodeConnection *connection, ClnStatement *statement, gboolean succeeded)
{
    g_ptr_array_remove_fast(connection->preparing, statement);
    for (GList *at = connection->awaiting_prepare.head, *next; at; at = next) {
        ClnInFlight *request = at->data;
        next = at->next;
        if (request->unprepared == statement) {
            request->unprepared = succeeded ? NULL : statement;
            dequeue(request);
            cln_node_connection_add(connection, request);
        }
    }
}

gboolean cln_node_connection_remove(ClnInFlight *request)
{
    ClnNodeConnection *connection = g_steal_pointer(&request->connection);
    if (request->queue) {
        dequeue(request);
        return FALSE;
    }
    connection->streams->pdata[request->stream] = &orphan;
    connection->n_sent--;
    connection->n_orphaned++;
    if (request->unprepared)
        end_prepare(connection, request->unprepared, FALSE);
    return !request->unprepared;
}

static ClnInFlight *request_on(const ClnNodeConnection *connection, guint stream)
{
    ClnInFlight *request = connection->streams->pdata[stream];
    return request == &orphan ? NULL : request;
}

GPtrArray *cln_node_connection_requests(const ClnNodeConnection *connection, gboolean with_sent)
{
    GPtrArray *requests = g_ptr_array_new();
    for (guint stream = 0; with_sent && stream < connection->streams->len; stream++) {
        if (request_on(connection, stream))
            g_ptr_array_add(requests, request_on(connection, stream));
    }
    for (const GList *at = connection->awaiting_prepare.head; at; at = at->next)
        g_ptr_array_add(requests, at->data);
    for (const GList *at = connection->queued.head; at; at = at->next)
        g_ptr_array_add(requests, at->data);
    return requests;
}

/* Opening and closing */

ClnNodeConnection *cln_connection_set_get(ClnConnectionSet *set, ClnClusterNode *node,
                                          const char *keyspace)
{
    ClnConnectionPool *pool = &node->pools[set->thread_index];
    ClnNodeConnection *connection = cln_connection_pool_get(pool, keyspace);
    if (connection)
        return connection;
    connection = g_new(ClnNodeConnection, 1);
    *connection = (ClnNodeConnection){set,
                                      cln_cluster_node_ref(node),
                                      pool,
                                      g_strdup(keyspace),
                                      .link = {connection},
                                      .preparing = g_ptr_array_new(),
                                      .streams = g_ptr_array_new(),
                                      .free_streams = g_array_new(FALSE, FALSE, sizeof(guint))};
    g_ptr_array_add(connection->streams, NULL); /* INTERNAL_STREAM */
    uv_tcp_init(set->uv, &connection->tcp);
    connection->tcp.data = connection;
    g_queue_push_tail_link(&set->all, &connection->link);
    cln_connection_pool_set(pool, connection->keyspace, connection);
    /* It connects at the next flush. By then it has its requests, so a failure can abort them. */
    schedule_flush(connection);
    return connection;
}

static void free_connection(uv_handle_t *handle)
{
    ClnNodeConnection *connection = handle->data;
    g_clear_pointer(&connection->tls, cln_tls_channel_free);
    cln_buffer_clear(&connection->partial_frame);
    cln_buffer_clear(&connection->unsent);
    cln_buffer_clear(&connection->internal_frame);
    g_ptr_array_unref(connection->preparing);
    g_ptr_array_unref(connection->streams);
    g_array_unref(connection->free_streams);
    cln_cluster_node_unref(connection->node);
    g_free(connection->keyspace);
    g_free(connection);
}

/* Only the primary I/O thread's connection without a keyspace decides whether a node is up. */
static void set_node_state(const ClnNodeConnection *connection, ClnNodeState state,
                           const char *reason)
{
    if (connection->set->thread_index == CLN_PRIMARY_IO_THREAD &&
        connection->pool->without_keyspace == connection &&
        cln_cluster_node_set_state(connection->node, state, reason) && connection->node->is_member)
        cln_wakeup_signal(&connection->set->driver->control_wakeup, CLN_NODE_STATE_CHANGED);
}

static void leave_pool(ClnNodeConnection *connection, ClnNodeConnectionState state)
{
    connection->state = state;
    if (cln_connection_pool_get(connection->pool, connection->keyspace) == connection)
        cln_connection_pool_set(connection->pool, connection->keyspace, NULL);
}

static void reset_heartbeat(ClnNodeConnection *connection)
{
    connection->silent_ticks = connection->heartbeat_ticks = 0;
    if (connection->is_unresponsive)
        connection->pool->n_unresponsive--;
    connection->is_unresponsive = FALSE;
}

/* The caller deals with any requests that the connection still has. */
static void close_connection(ClnNodeConnection *connection)
{
    ClnConnectionSet *set = connection->set;
    leave_pool(connection, CLN_CONNECTION_CLOSED);
    reset_heartbeat(connection);
    unschedule_flush(connection);
    g_queue_unlink(&set->all, &connection->link);
    uv_close((uv_handle_t *)&connection->tcp, free_connection);
    if (set->control_connection == connection) {
        set->control_connection = NULL;
        cln_wakeup_signal(&set->driver->control_wakeup, CLN_CONTROL_CONNECTION_LOST);
    }
}

void cln_connection_set_clear(ClnConnectionSet *set)
{
    while (set->all.head)
        close_connection(set->all.head->data);
    cln_buffer_clear(&set->output);
}

static void abort_requests(ClnNodeConnection *connection, gboolean with_sent, const GError *reason)
{
    g_autoptr(GPtrArray) requests = cln_node_connection_requests(connection, with_sent);
    for (guint i = 0; i < requests->len; i++) {
        ClnInFlight *request = requests->pdata[i];
        connection->set->handlers->aborted(request, cln_node_connection_remove(request), reason);
    }
}

static void drain(ClnNodeConnection *connection)
{
    leave_pool(connection, CLN_CONNECTION_DRAINING);
    g_autoptr(GError) reason =
        g_error_new(CLN_ERROR, CLN_ERROR_UNAVAILABLE, "node %s: the connection was replaced",
                    connection->node->label);
    abort_requests(connection, FALSE, reason);
}

void cln_node_connection_fail(ClnNodeConnection *connection, ClnErrorCode code, const char *format,
                              ...)
{
    if (connection->state == CLN_CONNECTION_CLOSED)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GError) reason = g_error_new_valist(CLN_ERROR, (gint)code, format, arguments);
    va_end(arguments);
    /* If a healthy connection is cut, the node stays up unless the next connection fails too. */
    if (connection->state < CLN_CONNECTION_READY || connection->is_unresponsive) {
        ClnConnectionPool *pool = connection->pool;
        pool->retry_at = uv_now(connection->set->uv) + cln_backoff_ms(++pool->failures);
        set_node_state(connection, CLN_NODE_DOWN, reason->message);
    } else if (connection->n_sent) {
        CLN_WARN_THROTTLED("lost a connection to node %s, with requests under way: %s",
                           connection->node->label, reason->message);
    }
    g_prefix_error(&reason, "node %s: ", connection->node->label);
    close_connection(connection);
    abort_requests(connection, TRUE, reason);
}

/* Heartbeats and idle connections */

void cln_node_connection_send_heartbeat(ClnNodeConnection *connection)
{
    if (connection->awaits_heartbeat || connection->state < CLN_CONNECTION_READY)
        return;
    connection->awaits_heartbeat = TRUE;
    connection->heartbeat_ticks = 0;
    send_internal(connection, CLN_OP_OPTIONS, CLN_EMPTY);
}

static gboolean is_unused(const ClnNodeConnection *connection)
{
    if (connection->n_sent || connection->queued.length || connection->awaiting_prepare.length)
        return FALSE;
    return connection->state == CLN_CONNECTION_DRAINING ||
           (connection->keyspace && connection->idle_ticks >= KEYSPACE_IDLE_TIMEOUT) ||
           (!connection->node->is_member && connection->idle_ticks >= NON_MEMBER_IDLE_TIMEOUT);
}

void cln_node_connection_tick(ClnNodeConnection *connection)
{
    ClnNodeConnectionState state = connection->state;
    guint interval = connection->n_sent ? BUSY_HEARTBEAT_INTERVAL : IDLE_HEARTBEAT_INTERVAL;
    guint timeout = state == CLN_CONNECTION_CONNECTING ? CONNECT_TIMEOUT : HEARTBEAT_TIMEOUT;
    connection->idle_ticks++;
    connection->silent_ticks++;
    if (connection->awaits_heartbeat || state < CLN_CONNECTION_READY)
        connection->heartbeat_ticks++;
    else if (connection->silent_ticks >= interval)
        cln_node_connection_send_heartbeat(connection);

    if (is_unused(connection)) {
        close_connection(connection);
    } else if (connection->heartbeat_ticks >= timeout) {
        fail_unavailable(connection, "it has not answered for %u seconds", timeout / SECOND);
    } else if (connection->heartbeat_ticks >= UNRESPONSIVE_AFTER && !connection->is_unresponsive) {
        connection->is_unresponsive = TRUE;
        connection->pool->n_unresponsive++;
        connection->set->handlers->unresponsive(connection);
    } else if (connection->n_orphaned >= CLN_MAX_STREAMS / 2 && state == CLN_CONNECTION_READY) {
        drain(connection);
    }
}

/* The handshake: STARTUP, then a login if the node asks for one, then USE if there is a keyspace */

void cln_node_connection_start_handshake(ClnNodeConnection *connection)
{
    static const char *const options[] = {
        "CQL_VERSION", "3.0.0", "DRIVER_NAME", "Colonnade", "DRIVER_VERSION", PACKAGE_VERSION,
    };
    g_auto(ClnBuffer) body = {0};
    cln_native_short(&body, G_N_ELEMENTS(options) / 2);
    for (gsize i = 0; i < G_N_ELEMENTS(options); i++)
        cln_native_text(&body, options[i]);
    connection->state = CLN_CONNECTION_STARTING;
    send_internal(connection, CLN_OP_STARTUP, cln_buffer_bytes(&body));
}

/* SASL PLAIN: an empty authorization id, the user and the password, separated by NULs. */
static void authenticate(ClnNodeConnection *connection)
{
    const ClnDriverOptions *options = &connection->set->driver->options;
    if (!options->user) {
        cln_node_connection_fail(connection, CLN_ERROR_INVALID,
                                 "it asks for a user and a password");
        return;
    }
    ClnBytes user = cln_bytes_of(options->user);
    ClnBytes password = options->password ? cln_bytes_of(options->password) : CLN_EMPTY;
    g_auto(ClnBuffer) body = {0};
    cln_native_int(&body, (gint64)(2 + user.len + password.len));
    cln_buffer_append_byte(&body, 0);
    cln_buffer_append(&body, user);
    cln_buffer_append_byte(&body, 0);
    cln_buffer_append(&body, password);
    connection->state = CLN_CONNECTION_AUTHENTICATING;
    send_internal(connection, CLN_OP_AUTH_RESPONSE, cln_buffer_bytes(&body));
}

static void set_keyspace(ClnNodeConnection *connection)
{
    g_autoptr(GString) query = g_string_new("USE ");
    cln_append_quoted(query, connection->keyspace, '"');
    g_auto(ClnBuffer) body = {0};
    cln_native_bytes(&body, cln_bytes(query->str, query->len));
    cln_request_write_options(&(ClnQueryOptions){CLN_LEVEL_ONE}, &body);
    connection->state = CLN_CONNECTION_SETTING_KEYSPACE;
    send_internal(connection, CLN_OP_QUERY, cln_buffer_bytes(&body));
}

static void finish_handshake(ClnNodeConnection *connection)
{
    connection->state = CLN_CONNECTION_READY;
    connection->pool->retry_at = connection->pool->failures = 0;
    set_node_state(connection, CLN_NODE_UP, NULL);
    schedule_flush(connection);
}

static void fail_handshake(ClnNodeConnection *connection, ClnUnpacker *in)
{
    g_autoptr(GError) error = NULL;
    cln_retry_decide(in, FALSE, FALSE, &error);
    gboolean is_invalid = cln_error_is(error, CLN_ERROR_INVALID);
    if (!is_invalid || connection->state != CLN_CONNECTION_SETTING_KEYSPACE) {
        const char *step =
            connection->state == CLN_CONNECTION_AUTHENTICATING ? "login" : "connection";
        cln_node_connection_fail(connection, is_invalid ? CLN_ERROR_INVALID : CLN_ERROR_UNAVAILABLE,
                                 "it refuses the %s: %s", step, error->message);
        return;
    }
    /* A missing keyspace is the requests' fault, so they fail and the node stays up. */
    g_autoptr(GPtrArray) requests = cln_node_connection_requests(connection, FALSE);
    close_connection(connection);
    for (guint i = 0; i < requests->len; i++) {
        cln_node_connection_remove(requests->pdata[i]);
        connection->set->handlers->failed(requests->pdata[i], g_error_copy(error));
    }
}

static void continue_handshake(ClnNodeConnection *connection, ClnOpcode opcode, ClnUnpacker *in)
{
    ClnNodeConnectionState state = connection->state;
    gboolean is_accepted =
        (state == CLN_CONNECTION_STARTING && opcode == CLN_OP_READY) ||
        (state == CLN_CONNECTION_AUTHENTICATING && opcode == CLN_OP_AUTH_SUCCESS);
    if (opcode == CLN_OP_ERROR)
        fail_handshake(connection, in);
    else if (state == CLN_CONNECTION_STARTING && opcode == CLN_OP_AUTHENTICATE)
        authenticate(connection);
    else if (is_accepted && connection->keyspace)
        set_keyspace(connection);
    else if (is_accepted || (state == CLN_CONNECTION_SETTING_KEYSPACE && opcode == CLN_OP_RESULT))
        finish_handshake(connection);
    else if (opcode == CLN_OP_AUTH_CHALLENGE)
        cln_node_connection_fail(connection, CLN_ERROR_INVALID,
                                 "it asks for more than a user and a password");
    else
        fail_unavailable(connection, "it sent a frame that was not asked for");
}

/* Encoding requests */

/* Returns the id that is last in @free_streams, or INTERNAL_STREAM if all are in use. */
static guint peek_free_stream(ClnNodeConnection *connection)
{
    GArray *free = connection->free_streams;
    if (!free->len && connection->streams->len <= CLN_MAX_STREAMS) {
        g_array_append_val(free, connection->streams->len);
        g_ptr_array_add(connection->streams, NULL);
    }
    return free->len ? g_array_index(free, guint, free->len - 1) : INTERNAL_STREAM;
}

/* Appends @request, or the PREPARE that it needs first. Appends nothing and returns FALSE if
 * another request has already sent that PREPARE. */
static gboolean encode_frame(ClnNodeConnection *connection, ClnInFlight *request, guint stream,
                             ClnBuffer *out)
{
    gsize start = begin_frame(request->opcode, stream, out);
    if (request->unprepared || !cln_in_flight_encode(request, out)) {
        out->len = start;
        if (g_ptr_array_find(connection->preparing, request->unprepared, NULL))
            return FALSE;
        g_ptr_array_add(connection->preparing, request->unprepared);
        begin_frame(CLN_OP_PREPARE, stream, out);
        cln_native_bytes(out, request->unprepared->text);
    }
    cln_frame_end(start, out);
    return TRUE;
}

void cln_node_connection_encode(ClnNodeConnection *connection, ClnBuffer *out)
{
    while (connection->queued.head) {
        guint stream = peek_free_stream(connection);
        if (stream == INTERNAL_STREAM)
            return;
        if (out->len >= TARGET_WRITE_SIZE) {
            schedule_flush(connection);
            return;
        }
        ClnInFlight *request = connection->queued.head->data;
        dequeue(request);
        if (!encode_frame(connection, request, stream, out)) {
            enqueue(request, &connection->awaiting_prepare);
            continue;
        }
        g_array_set_size(connection->free_streams, connection->free_streams->len - 1);
        connection->streams->pdata[stream] = request;
        connection->n_sent++;
        request->stream = stream;
        if (request->opcode == CLN_OP_REGISTER)
            connection->set->control_connection = connection;
    }
}

/* Decoding responses */

static void release_stream(ClnNodeConnection *connection, guint stream)
{
    ClnInFlight *request = request_on(connection, stream);
    if (request)
        cln_node_connection_remove(request);
    connection->streams->pdata[stream] = NULL;
    connection->n_orphaned--;
    g_array_append_val(connection->free_streams, stream);
    if (connection->queued.head)
        schedule_flush(connection);
}

/* Whether this is the result of a USE that has moved the connection to another keyspace. */
static gboolean changes_keyspace(const ClnNodeConnection *connection, ClnUnpacker in)
{
    return cln_native_take_int(&in) == CLN_RESULT_KEYSPACE &&
           !(connection->keyspace &&
             cln_bytes_equal(cln_native_take_string(&in), cln_bytes_of(connection->keyspace)));
}

static void handle_response(ClnNodeConnection *connection, const ClnFrame *frame, ClnUnpacker *in)
{
    ClnInFlight *request = request_on(connection, (guint)frame->stream);
    if (request && request->unprepared && frame->opcode == CLN_OP_RESULT)
        end_prepare(connection, request->unprepared, TRUE);
    release_stream(connection, (guint)frame->stream);
    if (frame->opcode == CLN_OP_RESULT && changes_keyspace(connection, *in))
        drain(connection);
    if (request && frame->opcode == CLN_OP_ERROR)
        connection->set->handlers->error(request, connection->node, in);
    else if (request)
        connection->set->handlers->result(request, connection->node, in->rest);
}

static void handle_frame(ClnNodeConnection *connection, const ClnFrame *frame, ClnBytes body)
{
    const ClnConnectionSet *set = connection->set;
    ClnUnpacker in = cln_frame_open(frame, body);
    if (in.overrun) {
        fail_unavailable(connection, "it sent a frame that ends too early");
    } else if (connection->state < CLN_CONNECTION_READY) {
        continue_handshake(connection, frame->opcode, &in);
    } else if (frame->stream > INTERNAL_STREAM) {
        handle_response(connection, frame, &in);
    } else if (frame->stream == INTERNAL_STREAM) {
        connection->awaits_heartbeat = FALSE;
    } else if (connection == set->control_connection) {
        set->handlers->event(&in, set->data);
    }
}

static gboolean is_expected(const ClnNodeConnection *connection, const ClnFrame *frame)
{
    const GPtrArray *streams = connection->streams;
    if (frame->flags & CLN_FRAME_COMPRESSED)
        return FALSE;
    if (frame->stream < INTERNAL_STREAM)
        return frame->opcode == CLN_OP_EVENT && frame->length <= MAX_FRAME_OVERHEAD;
    if (frame->stream == INTERNAL_STREAM)
        return frame->length <= MAX_FRAME_OVERHEAD;
    if ((guint)frame->stream >= streams->len || !streams->pdata[frame->stream])
        return FALSE;
    const ClnInFlight *request = request_on(connection, (guint)frame->stream);
    return !request || frame->opcode == CLN_OP_ERROR ||
           frame->opcode == (request->opcode == CLN_OP_REGISTER ? CLN_OP_READY : CLN_OP_RESULT);
}

/* A response that is too large is discarded as it arrives, so the connection stays usable. */
static gboolean skip_if_too_large(ClnNodeConnection *connection, const ClnFrame *frame)
{
    if (frame->length <= MAX_FRAME_OVERHEAD)
        return FALSE;
    ClnInFlight *request = request_on(connection, (guint)frame->stream);
    /* A large frame is gathered in a buffer, from which its result is then copied. */
    GError *error = NULL;
    if (request && cln_request_group_admit(request->group, frame->length - MAX_FRAME_OVERHEAD,
                                           frame->length + MAX_FRAME_OVERHEAD, &error))
        return FALSE;
    release_stream(connection, (guint)frame->stream);
    if (request)
        connection->set->handlers->failed(request, error);
    connection->bytes_to_skip = CLN_FRAME_HEADER_SIZE + (gsize)frame->length;
    return TRUE;
}

/* Returns the number of bytes consumed. */
static gsize handle_frames(ClnNodeConnection *connection, ClnBytes input)
{
    ClnBytes rest = input;
    while (connection->state != CLN_CONNECTION_CLOSED) {
        gsize skipped = MIN(connection->bytes_to_skip, rest.len);
        connection->bytes_to_skip -= skipped;
        rest = cln_bytes_after(rest, skipped);
        ClnFrame frame;
        if (!cln_frame_read_header(rest, &frame))
            break;
        if (frame.version != CLN_NATIVE_MAX_VERSION || !frame.is_response) {
            fail_unavailable(connection,
                             "it does not speak version %d of Cassandra's native protocol",
                             CLN_NATIVE_MAX_VERSION);
        } else if (!is_expected(connection, &frame)) {
            fail_unavailable(connection, "it sent a frame that was not asked for");
        } else if (!skip_if_too_large(connection, &frame)) {
            ClnBytes body = cln_bytes_after(rest, CLN_FRAME_HEADER_SIZE);
            if (body.len < frame.length)
                break;
            handle_frame(connection, &frame, cln_bytes(body.data, frame.length));
            rest = cln_bytes_after(body, frame.length);
        }
    }
    return input.len - rest.len;
}

void cln_node_connection_decode(ClnNodeConnection *connection, ClnBytes bytes)
{
    ClnBuffer *partial = &connection->partial_frame;
    /* Complete frames are handled in place, and only the remainder is copied. */
    if (!partial->len) {
        cln_buffer_append(partial, cln_bytes_after(bytes, handle_frames(connection, bytes)));
        return;
    }
    cln_buffer_append(partial, bytes);
    gsize consumed = handle_frames(connection, cln_buffer_bytes(partial));
    partial->len -= consumed;
    if (!partial->len)
        cln_buffer_clear(partial);
    else if (consumed)
        memmove(partial->data, partial->data + consumed, partial->len);
}

/* The socket */

/* A node whose TLS settings differ from ours just disconnects, or sends an unhelpful alert. */
static const char *tls_hint(const ClnNodeConnection *connection)
{
    if (connection->state != CLN_CONNECTION_STARTING)
        return "";
    return connection->tls ? "; check that it has TLS, and which certificate it wants"
                           : "; check whether it needs TLS";
}

static const char *tls_error_hint(const ClnNodeConnection *connection, const GError *error)
{
    if (strstr(error->message, "mismatch"))
        return "; it must name the node's address, or the host name of a contact point";
    return strstr(error->message, "alert") ? tls_hint(connection) : "";
}

static void decrypt_and_decode(ClnNodeConnection *connection, ClnBytes bytes)
{
    cln_buffer_append(cln_tls_incoming(connection->tls), bytes);
    while (connection->state != CLN_CONNECTION_CLOSED && cln_tls_can_read(connection->tls)) {
        ClnBuffer plain = {connection->set->input, 0, sizeof connection->set->input};
        g_autoptr(GError) error = NULL;
        if (cln_tls_decrypt(connection->tls, &plain, &error))
            cln_node_connection_decode(connection, cln_buffer_bytes(&plain));
        else if (error)
            cln_node_connection_fail(connection, CLN_ERROR_INVALID, "TLS failed: %s%s",
                                     error->message, tls_error_hint(connection, error));
        else
            fail_unavailable(connection, "it closed the connection");
    }
    /* The TLS handshake may have a message to send in return. */
    schedule_flush(connection);
}

static void on_alloc(uv_handle_t *handle, size_t suggested G_GNUC_UNUSED, uv_buf_t *buffer)
{
    ClnConnectionSet *set = ((ClnNodeConnection *)handle->data)->set;
    *buffer = (uv_buf_t){(char *)set->input, sizeof set->input};
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer)
{
    ClnNodeConnection *connection = stream->data;
    if (count < 0) {
        fail_unavailable(connection, "%s%s",
                         count == UV_EOF ? "it closed the connection" : uv_strerror((int)count),
                         tls_hint(connection));
    } else if (count) {
        ClnBytes bytes = cln_bytes(buffer->base, (gsize)count);
        reset_heartbeat(connection);
        (connection->tls ? decrypt_and_decode : cln_node_connection_decode)(connection, bytes);
    }
}

static void on_written(uv_write_t *write, int status)
{
    ClnNodeConnection *connection = write->handle->data;
    cln_buffer_clear(&connection->unsent);
    if (status)
        fail_unavailable(connection, "%s", uv_strerror(status));
    else
        schedule_flush(connection);
}

static int write_bytes(ClnNodeConnection *connection, ClnBytes bytes)
{
    uv_stream_t *stream = (uv_stream_t *)&connection->tcp;
    int count = uv_try_write(stream, &(uv_buf_t){(char *)bytes.data, bytes.len}, 1);
    if (count < 0 && count != UV_EAGAIN)
        return count;
    cln_buffer_append(&connection->unsent, cln_bytes_after(bytes, (gsize)MAX(count, 0)));
    uv_buf_t rest = {(char *)connection->unsent.data, connection->unsent.len};
    return rest.len ? uv_write(&connection->write, stream, &rest, 1, on_written) : 0;
}

/* Even without frames, there may be a TLS handshake message to send. */
static void send_frames(ClnNodeConnection *connection, ClnBytes frames)
{
    ClnBytes bytes = connection->tls ? cln_tls_encrypt(connection->tls, frames, FALSE) : frames;
    int status = !bytes.data ? UV_EPROTO : bytes.len ? write_bytes(connection, bytes) : 0;
    if (connection->tls)
        cln_tls_sent(connection->tls);
    if (status)
        fail_unavailable(connection, "%s%s", uv_strerror(status), tls_hint(connection));
}

static void on_connected(uv_connect_t *connect, int status)
{
    ClnNodeConnection *connection = connect->handle->data;
    if (connection->state == CLN_CONNECTION_CLOSED)
        return;
    if (!status)
        status = uv_read_start(connect->handle, on_alloc, on_read);
    if (status) {
        fail_unavailable(connection, "%s", uv_strerror(status));
        return;
    }
    ClnTls *tls = connection->set->driver->tls;
    if (tls)
        connection->tls =
            cln_tls_connect(tls, connection->node->host, connection->node->address.ip);
    cln_node_connection_start_handshake(connection);
}

static void start_connecting(ClnNodeConnection *connection)
{
    const ClnAddress *address = &connection->node->address;
    ClnSocketAddress to;
    connection->state = CLN_CONNECTION_CONNECTING;
    uv_tcp_nodelay(&connection->tcp, TRUE);
    int status = strchr(address->ip, ':') ? uv_ip6_addr(address->ip, address->port, &to.v6)
                                          : uv_ip4_addr(address->ip, address->port, &to.v4);
    if (!status)
        status = uv_tcp_connect(&connection->connect, &connection->tcp, &to.any, on_connected);
    if (status)
        fail_unavailable(connection, "%s", uv_strerror(status));
}

static void flush(ClnNodeConnection *connection)
{
    ClnBuffer *out = &connection->set->output;
    out->len = 0;
    if (!connection->tls || cln_tls_is_handshake_done(connection->tls)) {
        cln_buffer_append(out, cln_buffer_bytes(&connection->internal_frame));
        cln_buffer_clear(&connection->internal_frame);
    }
    if (connection->state == CLN_CONNECTION_READY)
        cln_node_connection_encode(connection, out);
    send_frames(connection, cln_buffer_bytes(out));
    if (out->capacity > MAX_RETAINED_OUTPUT)
        cln_buffer_clear(out);
}

void cln_connection_set_flush(ClnConnectionSet *set)
{
    while (set->to_flush.head) {
        ClnNodeConnection *connection = set->to_flush.head->data;
        unschedule_flush(connection);
        if (connection->state == CLN_CONNECTION_NEW)
            start_connecting(connection);
        else if (connection->state != CLN_CONNECTION_CONNECTING && !connection->unsent.len)
            flush(connection);
    }
}
