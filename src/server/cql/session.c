#include "server/cql/session.h"

#include "base/throttled-log.h"
#include "server/cql/events.h"
#include "server/cql/handshake.h"
#include "server/cql/request.h"

enum {
    /* With this many requests in flight, or on worker threads, the next frame has to wait. */
    MAX_IN_FLIGHT = 128,
    MAX_ON_WORKERS = 4,
    MAX_HANDSHAKE_MB = 1,
    MAX_SMALL_BODY = 512,
    MAX_SPARE_REQUESTS = 64,
};

typedef struct {
    const ClnCqlPort *port;
    ClnConnection *connection;
    ClnCqlHandshake handshake;
    ClnSchema *schema;
    ClnSchema *announced;      /* the schema that events last reported; NULL before REGISTER */
    char *keyspace;            /* may be NULL */
    ClnCqlSessionState *state; /* a GRcBox for the next request; NULL if it has to be made */

    ClnFrame frame;         /* the header of the current frame */
    gsize frame_size;       /* with its header */
    ClnBuffer decompressed; /* its body, if that was compressed */
    gboolean is_admitted;   /* it was within the limits on requests in flight when it began */
    gboolean is_logging_in, is_full;
    guint n_in_flight, n_on_workers; /* the latter includes those that wait for memory */
} Session;

typedef struct {
    ClnAsyncRequest async;
    Session *session;
    ClnCqlProgress awaited; /* the step that is under way */
    ClnCqlProgress outcome; /* of a worker's attempt */
    gboolean was_on_worker;
    ClnCqlRequest request;
} InFlight;

/* A request with all the memory that a small one needs. */
typedef struct {
    InFlight in_flight;
    guint64 room[CLN_CQL_REQUEST_ROOM / sizeof(guint64)];
    guint8 body[MAX_SMALL_BODY];
} RequestBlock;

static ClnBuffer *output(const Session *session)
{
    return cln_connection_output(session->connection);
}

/* The state that requests see. Only the event loop counts the references to it. */

static void state_clear(gpointer data)
{
    ClnCqlSessionState *state = data;
    cln_login_clear(&state->login);
    cln_schema_unref(state->schema);
    g_free(state->keyspace);
}

static void state_unref(const ClnCqlSessionState *state)
{
    g_rc_box_release_full((gpointer)state, state_clear);
}

static void forget_outdated_state(Session *session)
{
    const ClnCqlSessionState *state = session->state;
    if (state &&
        (state->schema != session->schema || state->login.user != session->handshake.login.user ||
         state->login.access != session->handshake.login.access))
        g_clear_pointer(&session->state, state_unref);
}

static const ClnCqlSessionState *ref_current_state(Session *session)
{
    forget_outdated_state(session);
    if (!session->state) {
        session->state = g_rc_box_new(ClnCqlSessionState);
        *session->state =
            (ClnCqlSessionState){cln_login_copy(&session->handshake.login),
                                 cln_schema_ref(session->schema), g_strdup(session->keyspace)};
    }
    return g_rc_box_acquire(session->state);
}

/* Requests in flight */

/* The requests of a group commit all end at once, which would overflow the allocator's cache for
 * the thread and take its shared locks. So each event loop keeps some blocks for reuse. */
static GPtrArray *spare_blocks(void)
{
    static GPrivate key = G_PRIVATE_INIT((GDestroyNotify)g_ptr_array_unref);
    GPtrArray *blocks = g_private_get(&key);
    if (!blocks) {
        blocks = g_ptr_array_new_with_free_func(g_free);
        g_private_set(&key, blocks);
    }
    return blocks;
}

static RequestBlock *block_new(void)
{
    GPtrArray *spares = spare_blocks();
    return spares->len ? g_ptr_array_steal_index_fast(spares, spares->len - 1)
                       : g_new(RequestBlock, 1);
}

static void in_flight_free(InFlight *in_flight)
{
    in_flight->session->n_in_flight--;
    cln_cql_request_clear(&in_flight->request);
    state_unref(in_flight->request.state);
    GPtrArray *spares = spare_blocks();
    if (spares->len < MAX_SPARE_REQUESTS)
        g_ptr_array_add(spares, in_flight);
    else
        g_free(in_flight);
}

static void run_blocking(gpointer data)
{
    InFlight *in_flight = data;
    in_flight->outcome = cln_cql_request_run_blocking(&in_flight->request);
}

static void finish(InFlight *in_flight)
{
    Session *session = in_flight->session;
    ClnCqlRequest *request = &in_flight->request;
    if (request->result.new_keyspace) {
        g_free(session->keyspace);
        session->keyspace = g_strdup(request->result.new_keyspace);
        g_clear_pointer(&session->state, state_unref);
    }
    cln_cql_request_record(request, in_flight->was_on_worker);
    in_flight_free(in_flight);
}

/* Takes the next step that @progress calls for. A request that has been answered is freed. */
static void advance(InFlight *in_flight, ClnCqlProgress progress)
{
    ClnCqlRequest *request = &in_flight->request;
    if (progress == CLN_CQL_ANSWERED) {
        finish(in_flight);
        return;
    }
    if (cln_connection_is_lost(in_flight->session->connection)) {
        in_flight_free(in_flight);
        return;
    }
    in_flight->awaited = progress;
    cln_async_request_begin(&in_flight->async);
    if (progress == CLN_CQL_NEEDS_COMMIT) {
        cln_commit_submit(&request->commit);
        return;
    }
    in_flight->session->n_on_workers++;
    if (progress == CLN_CQL_NEEDS_MEMORY)
        cln_async_request_await_memory(&in_flight->async, &request->memory);
    else
        cln_async_request_offload(&in_flight->async, run_blocking, in_flight);
}

static void on_async_done(ClnAsyncRequest *async)
{
    InFlight *in_flight = (InFlight *)async;
    Session *session = in_flight->session;
    ClnCqlRequest *request = &in_flight->request;
    if (in_flight->awaited == CLN_CQL_NEEDS_COMMIT) {
        session->n_on_workers -= request->commit.used_worker ? 1 : 0;
        advance(in_flight, cln_cql_request_finish_commit(request, output(session)));
    } else if (in_flight->awaited == CLN_CQL_NEEDS_MEMORY) {
        session->n_on_workers--;
        advance(in_flight, cln_cql_request_finish_wait(request, output(session)));
    } else {
        session->n_on_workers--;
        in_flight->was_on_worker = TRUE;
        cln_connection_send(session->connection, &request->response, &request->memory);
        advance(in_flight, in_flight->outcome);
    }
    if (session->is_full)
        cln_connection_resume(session->connection);
    session->is_full = FALSE;
}

/* Whether a request can have the input buffer itself, and not a copy of its frame. */
static gboolean takes_input(const Session *session)
{
    return !(session->frame.flags & CLN_FRAME_COMPRESSED) &&
           cln_connection_can_take_input(session->connection, session->frame_size);
}

/* Gives the request in @block its @body, and the part of the frame's @memory that does not stay
 * with the input. */
static void hand_over(Session *session, ClnBytes body, ClnReservation *memory, RequestBlock *block)
{
    ClnCqlRequest *request = &block->in_flight.request;
    gsize staying = memory->message;
    if (takes_input(session)) {
        cln_connection_take_input(session->connection, &request->message);
        staying = 0;
    } else if (session->decompressed.data) {
        request->message = session->decompressed;
        session->decompressed = (ClnBuffer){0};
    } else if (body.len <= sizeof block->body) {
        body.data = memcpy(block->body, body.data, body.len);
    } else {
        cln_buffer_append(&request->message, body);
        body = cln_buffer_bytes(&request->message);
    }
    request->body = body;
    request->memory = (ClnReservation){memory->shard, .message = memory->used - staying};
    cln_reservation_hand_over(memory, &request->memory, memory->size - staying);
}

static void start_request(Session *session, ClnBytes body, ClnReservation *memory)
{
    RequestBlock *block = block_new();
    InFlight *in_flight = &block->in_flight;
    *in_flight =
        (InFlight){{session->connection, on_async_done},
                   session,
                   .request = {{session->port->service, session->connection,
                                .async = &in_flight->async, .n_on_workers = &session->n_on_workers},
                               session->port->prepared,
                               &session->handshake.ids,
                               ref_current_state(session),
                               session->frame,
                               session->handshake.compresses,
                               g_get_monotonic_time(),
                               .room = block->room}};
    session->n_in_flight++;
    ClnCqlRequest *request = &in_flight->request;
    hand_over(session, body, memory, block);
    ClnCqlProgress progress = cln_cql_request_try(request, output(session));
    if (progress != CLN_CQL_NEEDS_COMMIT)
        cln_connection_keep_output(session->connection, &request->memory);
    advance(in_flight, progress);
}

/* Frames */

static gboolean is_ready(const Session *session)
{
    return session->handshake.version && !cln_login_is_required(&session->handshake.login);
}

static ClnServeResult hang_up(Session *session, ClnNativeErrorCode code, const char *why)
{
    cln_cql_respond_error(&session->frame, code, output(session), "%s", why);
    return CLN_HANG_UP;
}

/* Until the handshake is complete, a client may use only as much memory as a login needs. */
static gboolean check_size(Session *session, gsize size)
{
    guint max_mb =
        is_ready(session) ? session->port->service->config->max_message_mb : MAX_HANDSHAKE_MB;
    if (size <= (gsize)max_mb << 20)
        return TRUE;
    g_autofree char *why =
        g_strdup_printf("the message is %zu bytes long, and the limit is %u MB; %s %s", size,
                        max_mb, is_ready(session) ? "split it, or raise" : "begin with STARTUP",
                        is_ready(session) ? cln_limit_names[CLN_LIMIT_MESSAGE] : "and any login");
    cln_connection_report_limit(session->connection, CLN_LIMIT_MESSAGE, why);
    hang_up(session, CLN_NATIVE_INVALID, why);
    return FALSE;
}

/* Drivers match the text of this error, and then try an older version. A version 5 client is
 * answered in version 5, because gocql 2 gives up on any other. That works because version 5 keeps
 * the old frame layout until the handshake is done. */
static gboolean check_version(Session *session)
{
    ClnFrame *frame = &session->frame;
    guint version = frame->version, agreed = session->handshake.version;
    if (!frame->is_response &&
        (agreed ? version == agreed
                : version >= CLN_NATIVE_MIN_VERSION && version <= CLN_NATIVE_MAX_VERSION))
        return TRUE;
    if (!version || version > (agreed ? CLN_NATIVE_MAX_VERSION : 5) || frame->is_response)
        frame->version = (guint8)(agreed ? agreed : CLN_NATIVE_MAX_VERSION);
    cln_cql_respond_error(
        frame, CLN_NATIVE_PROTOCOL_ERROR, output(session),
        "Invalid or unsupported protocol version (%u); supported versions are (3/v3, 4/v4)%s",
        version, version && !frame->is_response ? "" : "; this is CqlPort, and not one for Thrift");
    return FALSE;
}

static gboolean decompress(Session *session, ClnBytes *body)
{
    g_autoptr(GError) error = NULL;
    if (!cln_frame_decompress(*body, &session->decompressed, &error)) {
        CLN_WARN_THROTTLED("closing a connection from %s: %s",
                           cln_connection_peer_address(session->connection), error->message);
        hang_up(session, CLN_NATIVE_PROTOCOL_ERROR, error->message);
        return FALSE;
    }
    *body = cln_buffer_bytes(&session->decompressed);
    return TRUE;
}

static ClnServeResult next_frame(Session *session, ClnServeResult result)
{
    session->is_logging_in = result == CLN_SUSPENDED;
    if (!session->is_logging_in) {
        cln_buffer_clear(&session->decompressed);
        cln_connection_end_request(session->connection, session->frame_size);
        session->is_admitted = FALSE;
    }
    return result;
}

static ClnServeResult refuse_for_memory(Session *session)
{
    g_autoptr(GError) error = NULL;
    cln_service_refuse(session->port->service, session->connection, CLN_LIMIT_BUFFERED, NULL,
                       &error);
    cln_cql_respond_error(&session->frame, CLN_NATIVE_OVERLOADED, output(session), "%s",
                          error->message);
    return next_frame(session, CLN_SERVED);
}

/* After a wait for memory, the same frame comes here again. */
static ClnServeResult dispatch(Session *session, ClnBytes body)
{
    ClnOpcode opcode = session->frame.opcode;
    gboolean is_compressed = session->frame.flags & CLN_FRAME_COMPRESSED && body.len;
    gsize size = is_compressed ? cln_frame_decompressed_size(body) : body.len;
    if (is_compressed && !check_size(session, size))
        return CLN_HANG_UP;
    ClnReservation *memory = cln_connection_begin_request(session->connection);
    if (memory->is_refused)
        return refuse_for_memory(session);
    if (!cln_reservation_grow(memory, sizeof(RequestBlock) + (takes_input(session) ? 0 : size),
                              NULL) ||
        (is_compressed && !cln_reservation_reallocate(memory, &session->decompressed, size + 1))) {
        cln_connection_await_memory(session->connection);
        return CLN_SUSPENDED;
    }
    if (is_compressed && !decompress(session, &body))
        return CLN_HANG_UP;
    if (is_ready(session) && (opcode == CLN_OP_QUERY || opcode == CLN_OP_PREPARE ||
                              opcode == CLN_OP_EXECUTE || opcode == CLN_OP_BATCH)) {
        start_request(session, body, memory);
        return next_frame(session, CLN_SERVED);
    }
    ClnUnpacker in = cln_frame_open(&session->frame, body);
    ClnServeResult result =
        cln_cql_handshake_respond(&session->handshake, &session->frame, &in, output(session));
    if (session->handshake.wants_schema_events && !session->announced)
        session->announced = cln_schema_ref(session->schema);
    return next_frame(session, result);
}

static ClnServeResult read_frame(Session *session)
{
    ClnBytes input = cln_connection_input(session->connection);
    gsize header_size = cln_frame_read_header(input, &session->frame);
    if (!header_size)
        return CLN_NEEDS_INPUT;
    if (!check_version(session) || !check_size(session, session->frame.length))
        return CLN_HANG_UP;
    session->frame_size = header_size + session->frame.length;
    /* This is checked before the frame gets memory, which those in flight may be waiting for. */
    session->is_full = !session->is_admitted && (session->n_in_flight >= MAX_IN_FLIGHT ||
                                                 session->n_on_workers >= MAX_ON_WORKERS);
    if (session->is_full)
        return CLN_SUSPENDED;
    session->is_admitted = TRUE;
    if (input.len < session->frame_size) {
        cln_connection_expect(session->connection, session->frame_size, TRUE);
        return CLN_NEEDS_INPUT;
    }
    return dispatch(session, cln_bytes(input.data + header_size, session->frame.length));
}

/* The methods of ClnProtocol */

static gboolean has_events(gpointer data)
{
    Session *session = data;
    cln_store_refresh_schema(session->port->service->store, &session->schema);
    /* An idle session must not keep an old schema in memory. */
    forget_outdated_state(session);
    return session->announced && session->announced != session->schema;
}

static ClnServeResult serve(gpointer data)
{
    Session *session = data;
    if (session->is_logging_in) {
        cln_cql_finish_login(&session->handshake, &session->frame, output(session));
        return next_frame(session, CLN_SERVED);
    }
    cln_login_refresh(&session->handshake.login);
    if (has_events(session)) {
        cln_cql_write_events(session->announced, session->schema, &session->handshake.login,
                             session->handshake.version, output(session));
        cln_schema_unref(session->announced);
        session->announced = cln_schema_ref(session->schema);
    }
    return read_frame(session);
}

/* Closes the connection because of a limit. If a request has begun to arrive, it is answered with
 * OVERLOADED first. */
static gboolean refuse(gpointer data, const char *why)
{
    Session *session = data;
    if (!cln_frame_read_header(cln_connection_input(session->connection), &session->frame))
        return session->handshake.version != 0;
    if (check_version(session))
        hang_up(session, CLN_NATIVE_OVERLOADED, why);
    return TRUE;
}

static gpointer open_session(ClnConnection *connection, gpointer data)
{
    const ClnCqlPort *port = data;
    Session *session = g_new(Session, 1);
    *session = (Session){port, connection, {{port->service->authenticator, connection}}};
    cln_cql_ids_init(&session->handshake.ids, port->service->limits.budget);
    return session;
}

static void close_session(gpointer data)
{
    Session *session = data;
    cln_buffer_clear(&session->decompressed);
    cln_login_clear(&session->handshake.login);
    cln_cql_ids_clear(&session->handshake.ids);
    g_clear_pointer(&session->schema, cln_schema_unref);
    g_clear_pointer(&session->announced, cln_schema_unref);
    g_clear_pointer(&session->state, state_unref);
    g_free(session->keyspace);
    g_free(session);
}

const ClnProtocol cln_cql_protocol = {open_session, serve, refuse, close_session, has_events};
