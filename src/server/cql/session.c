#include "server/cql/session.h"

#include "base/error.h"
#include "base/notice.h"
#include "server/cql/events.h"
#include "server/cql/greeting.h"
#include "server/cql/request.h"

enum {
    /* With this many requests under way, or on workers, the next waits for one to end. */
    MOST_PENDING = 128,
    MOST_WORKING = 4,
    LARGEST_GREETING_MB = 1,
};

typedef struct {
    const ClnCqlPort *port;
    ClnConnection *connection;
    ClnCqlGreeting greeting;
    ClnSchema *schema;
    ClnSchema *announced; /* the last that events have told of; NULL without them */
    char *keyspace;       /* a GRefString; may be NULL */

    ClnFrame frame;            /* at hand */
    gsize frame_size;          /* with its header */
    ClnTrackedBuffer expanded; /* its body, where that was compressed */
    gboolean is_logging_in, is_full;
    guint n_pending, n_working;
    GQueue ended; /* of Pending, whose responses are due */
} Session;

typedef struct {
    ClnAsyncRequest async;
    Session *session;
    GList link;
    gboolean is_working;
    ClnCqlRequest request;
} Pending;

static ClnBuffer *output(const Session *session)
{
    return cln_connection_output(session->connection);
}

static ClnLimits *limits(const Session *session)
{
    return cln_connection_limits(session->connection);
}

/* Requests under way */

static void pending_free(Pending *pending)
{
    pending->session->n_pending--;
    pending->session->n_working -= pending->is_working ? 1 : 0;
    cln_cql_request_clear(&pending->request);
    g_free(pending);
}

static void on_async_done(ClnAsyncRequest *async)
{
    Pending *pending = (Pending *)async;
    Session *session = pending->session;
    g_queue_push_tail_link(&session->ended, &pending->link);
    if (session->is_full)
        cln_connection_resume(session->connection);
    session->is_full = FALSE;
}

static void work(gpointer request)
{
    cln_cql_request_work(request);
}

static void advance(Pending *pending, ClnCqlProgress progress)
{
    Session *session = pending->session;
    ClnCqlRequest *request = &pending->request;
    if (progress != CLN_CQL_ANSWERED)
        cln_async_request_begin(&pending->async);
    if (progress == CLN_CQL_TO_COMMIT) {
        cln_commit_submit(&request->commit);
    } else if (progress == CLN_CQL_TO_WORK) {
        pending->is_working = TRUE;
        session->n_working++;
        cln_async_request_offload(&pending->async, work, request);
    } else {
        if (request->run.new_keyspace) {
            g_clear_pointer(&session->keyspace, g_ref_string_release);
            session->keyspace = g_ref_string_new(request->run.new_keyspace);
        }
        cln_cql_request_observe(request, pending->is_working);
        pending_free(pending);
    }
}

static void deliver(Pending *pending)
{
    ClnTrackedBuffer *out = cln_connection_tracked_output(pending->session->connection);
    ClnTrackedBuffer *response = &pending->request.response;
    if (!pending->is_working) {
        advance(pending, cln_cql_request_conclude(&pending->request, out));
        return;
    }
    /* A large response stays where it is, and takes the few bytes before it in. */
    if (response->bytes.len > out->bytes.len) {
        ClnTrackedBuffer earlier = *out;
        *out = *response;
        *response = earlier;
    }
    cln_buffer_append(&out->bytes, cln_buffer_bytes(&response->bytes));
    advance(pending, CLN_CQL_ANSWERED);
}

/* Takes the expanded body, or else copies @body. */
static void start_request(Session *session, ClnBytes body)
{
    Pending *pending = g_new(Pending, 1);
    *pending = (Pending){
        {session->connection, on_async_done},
        session,
        {pending},
        .request = {{session->port->service, session->connection, .async = &pending->async},
                    session->port->prepared,
                    &session->greeting.client,
                    cln_login_copy(&session->greeting.login),
                    cln_schema_ref(session->schema),
                    session->keyspace ? g_ref_string_acquire(session->keyspace) : NULL,
                    session->frame,
                    session->expanded,
                    session->greeting.compresses,
                    g_get_monotonic_time()}};
    session->n_pending++;
    ClnTrackedBuffer *own = &pending->request.body;
    if (!own->bytes.data) {
        cln_buffer_append(&own->bytes, body);
        cln_tracked_buffer_recount(own, limits(session));
    }
    session->expanded = (ClnTrackedBuffer){0};
    advance(pending, cln_cql_request_try(&pending->request,
                                         cln_connection_tracked_output(session->connection)));
}

/* Frames */

static gboolean is_ready(const Session *session)
{
    return session->greeting.version && !cln_login_is_due(&session->greeting.login);
}

static ClnVerdict hang_up(Session *session, ClnNativeErrorCode code, const char *why)
{
    cln_cql_respond_error(&session->frame, code, output(session), "%s", why);
    return CLN_HANG_UP;
}

/* Strangers get no more of the server's memory than a login needs. */
static gboolean check_size(Session *session, gsize size)
{
    guint most_mb =
        is_ready(session) ? session->port->service->config->max_message_mb : LARGEST_GREETING_MB;
    if (size <= (gsize)most_mb << 20)
        return TRUE;
    g_autofree char *why =
        g_strdup_printf("the message is %zu bytes long, and the limit is %u MB; %s %s", size,
                        most_mb, is_ready(session) ? "split it, or raise" : "begin with STARTUP",
                        is_ready(session) ? cln_limit_names[CLN_LIMIT_MESSAGE] : "and any login");
    cln_connection_note_limit(session->connection, CLN_LIMIT_MESSAGE, why);
    hang_up(session, CLN_NATIVE_INVALID, why);
    return FALSE;
}

/* Drivers look for these words, and then try an older version. The answer to version 5 is in that
 * version, whose first frames are laid out as before, because gocql 2 gives up on any other. */
static gboolean check_version(Session *session)
{
    ClnFrame *frame = &session->frame;
    guint version = frame->version, agreed = session->greeting.version;
    if (!frame->is_response &&
        (agreed ? version == agreed : version >= CLN_NATIVE_OLDEST && version <= CLN_NATIVE_NEWEST))
        return TRUE;
    if (!version || version > (agreed ? CLN_NATIVE_NEWEST : 5) || frame->is_response)
        frame->version = (guint8)(agreed ? agreed : CLN_NATIVE_NEWEST);
    cln_cql_respond_error(
        frame, CLN_NATIVE_PROTOCOL_ERROR, output(session),
        "Invalid or unsupported protocol version (%u); supported versions are (3/v3, 4/v4)%s",
        version, version && !frame->is_response ? "" : "; this is CqlPort, and not one for Thrift");
    return FALSE;
}

static gboolean expand(Session *session, ClnBytes *body)
{
    gsize size = cln_frame_expanded_size(*body);
    g_autoptr(GError) error = NULL;
    if (!check_size(session, size))
        return FALSE;
    if (!cln_tracked_buffer_reserve(&session->expanded, size, limits(session))) {
        g_autofree char *why = cln_limits_explain(limits(session), CLN_LIMIT_BUFFERED);
        cln_connection_note_limit(session->connection, CLN_LIMIT_BUFFERED, why);
        hang_up(session, CLN_NATIVE_OVERLOADED, why);
        return FALSE;
    }
    if (!cln_frame_expand(*body, &session->expanded.bytes, &error)) {
        CLN_NOTICE("closing a connection from %s: %s",
                   cln_connection_peer_address(session->connection), error->message);
        hang_up(session, CLN_NATIVE_PROTOCOL_ERROR, error->message);
        return FALSE;
    }
    *body = cln_buffer_bytes(&session->expanded.bytes);
    return TRUE;
}

static ClnVerdict next_frame(Session *session, ClnVerdict verdict)
{
    session->is_logging_in = verdict == CLN_SUSPENDED;
    if (!session->is_logging_in) {
        cln_connection_consume(session->connection, session->frame_size);
        cln_tracked_buffer_clear(&session->expanded, limits(session));
    }
    return verdict;
}

static ClnVerdict dispatch(Session *session, ClnBytes body)
{
    ClnOpcode opcode = session->frame.opcode;
    if (session->frame.flags & CLN_FRAME_COMPRESSED && body.len && !expand(session, &body))
        return CLN_HANG_UP;
    if (is_ready(session) && (opcode == CLN_OP_QUERY || opcode == CLN_OP_PREPARE ||
                              opcode == CLN_OP_EXECUTE || opcode == CLN_OP_BATCH)) {
        start_request(session, body);
        return next_frame(session, CLN_SERVED);
    }
    ClnUnpacker in = cln_frame_open(&session->frame, body);
    ClnVerdict verdict = cln_cql_greet(&session->greeting, &session->frame, &in, output(session));
    if (session->greeting.wants_schema_events && !session->announced)
        session->announced = cln_schema_ref(session->schema);
    return next_frame(session, verdict);
}

static ClnVerdict read_frame(Session *session)
{
    ClnBytes input = cln_connection_input(session->connection);
    gsize header_size = cln_frame_read_header(input, &session->frame);
    if (!header_size)
        return CLN_NEEDS_INPUT;
    if (!check_version(session) || !check_size(session, session->frame.length))
        return CLN_HANG_UP;
    session->frame_size = header_size + session->frame.length;
    if (input.len < session->frame_size)
        return CLN_NEEDS_INPUT;
    session->is_full = session->n_pending >= MOST_PENDING || session->n_working >= MOST_WORKING;
    if (session->is_full)
        return CLN_SUSPENDED;
    return dispatch(session, cln_bytes(input.data + header_size, session->frame.length));
}

/* The protocol */

static gboolean has_news(gpointer data)
{
    Session *session = data;
    cln_store_refresh_schema(session->port->service->store, &session->schema);
    return session->announced && session->announced != session->schema;
}

static ClnVerdict serve(gpointer data)
{
    Session *session = data;
    if (session->ended.head) {
        deliver(g_queue_pop_head_link(&session->ended)->data);
        return CLN_SERVED;
    }
    if (session->is_logging_in) {
        cln_cql_finish_login(&session->greeting, &session->frame, output(session));
        return next_frame(session, CLN_SERVED);
    }
    cln_login_refresh(&session->greeting.login);
    if (has_news(session)) {
        cln_cql_write_events(session->announced, session->schema, &session->greeting.login,
                             session->greeting.version, output(session));
        cln_schema_unref(session->announced);
        session->announced = cln_schema_ref(session->schema);
    }
    return read_frame(session);
}

/* An idle connection has no request to answer, and is just closed. */
static gboolean refuse(gpointer data, const char *why)
{
    Session *session = data;
    if (!cln_frame_read_header(cln_connection_input(session->connection), &session->frame))
        return session->greeting.version != 0;
    if (check_version(session))
        hang_up(session, CLN_NATIVE_OVERLOADED, why);
    return TRUE;
}

static gpointer open_session(ClnConnection *connection, gpointer data)
{
    const ClnCqlPort *port = data;
    Session *session = g_new(Session, 1);
    *session = (Session){port, connection, {{port->service->authenticator, connection}}};
    cln_cql_client_init(&session->greeting.client);
    return session;
}

static void close_session(gpointer data)
{
    Session *session = data;
    while (session->ended.head)
        pending_free(g_queue_pop_head_link(&session->ended)->data);
    cln_tracked_buffer_clear(&session->expanded, limits(session));
    cln_login_clear(&session->greeting.login);
    cln_cql_client_clear(&session->greeting.client);
    g_clear_pointer(&session->schema, cln_schema_unref);
    g_clear_pointer(&session->announced, cln_schema_unref);
    g_clear_pointer(&session->keyspace, g_ref_string_release);
    g_free(session);
}

const ClnProtocol cln_cql_protocol = {open_session, serve, refuse, close_session, has_news};
