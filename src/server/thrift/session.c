#include "server/thrift/session.h"

#include "base/error.h"
#include "base/notice.h"
#include "protocol/thrift/message.h"
#include "server/thrift/handlers.h"

enum {
    LARGEST_NONBLOCKING_MESSAGE = 256 * 1024,
    LARGEST_ANONYMOUS_MB = 1, /* before a login */
    INVALID_REQUEST_ID = 1,   /* in the result of every method that the session itself refuses */
};

/* The kinds of TApplicationException. */
typedef enum {
    UNKNOWN_METHOD = 1,
    INVALID_MESSAGE_TYPE = 2,
    INTERNAL_ERROR = 6,
    PROTOCOL_ERROR = 7,
} Fault;

typedef enum {
    READING,
    FETCHING,
    COMMITTING,
    WORKING,
    LOGGING_IN,
} State;

typedef struct {
    ClnCall call;
    State state;
    ClnBytes input; /* starts with the message */
    ClnMessage message;
    gboolean has_replied, was_framed; /* of the message before */
    char *trace;                      /* the id of the call at hand, where it is traced */
    gint64 started;
} Session;

/* Replies */

static gsize begin_reply(Session *session, ClnMessageType type)
{
    session->call.out = cln_connection_output(session->call.connection);
    return cln_message_begin_reply(&session->message, session->input, type, session->call.out);
}

static void end_reply(Session *session, gsize start)
{
    cln_wire_stop(session->call.out);
    cln_message_end_reply(&session->message, start, session->call.out);
}

static void reply_fault(Session *session, Fault fault, const char *text)
{
    session->call.outcome = fault == INTERNAL_ERROR ? CLN_CALL_FAILED : CLN_CALL_REFUSED;
    gsize start = begin_reply(session, CLN_MESSAGE_EXCEPTION);
    cln_wire_text_field(session->call.out, 1, text);
    cln_wire_field(session->call.out, CLN_T_I32, 2);
    cln_buffer_append_be(session->call.out, fault, 4);
    end_reply(session, start);
}

/* These two exceptions have no room for the cause. */
static void reply_shortfall(Session *session, guint16 id, const GError *error)
{
    CLN_NOTICE("%s failed: %s", session->call.method->name, error->message);
    session->call.outcome = CLN_CALL_FAILED;
    gsize start = begin_reply(session, CLN_MESSAGE_REPLY);
    cln_wire_field(session->call.out, CLN_T_STRUCT, id + cln_error_is(error, CLN_ERROR_TIMED_OUT));
    cln_wire_stop(session->call.out);
    end_reply(session, start);
}

static void reply_error(Session *session, const GError *error)
{
    const ClnMethod *method = session->call.method;
    gboolean fell_short =
        cln_error_is(error, CLN_ERROR_UNAVAILABLE) || cln_error_is(error, CLN_ERROR_TIMED_OUT);
    if (cln_error_is(error, CLN_ERROR_INVALID) && !method->cannot_refuse) {
        gsize start = begin_reply(session, CLN_MESSAGE_REPLY);
        cln_call_throw(&session->call, INVALID_REQUEST_ID, error->message);
        end_reply(session, start);
    } else if (fell_short && cln_call_unavailable_id(&session->call)) {
        reply_shortfall(session, cln_call_unavailable_id(&session->call), error);
    } else if (fell_short || cln_error_is(error, CLN_ERROR_SYSTEM)) {
        CLN_NOTICE("%s failed: %s", method->name, error->message);
        reply_fault(session, INTERNAL_ERROR, error->message);
    } else {
        reply_fault(session, PROTOCOL_ERROR, error->message);
    }
}

/* Attempts. Each that fails leaves no output. */

static gboolean run_handler(Session *session, GError **error)
{
    ClnCall *call = &session->call;
    gsize start = begin_reply(session, CLN_MESSAGE_REPLY);
    if (!call->method->handler) {
        call->out->len = start + (session->message.is_framed ? 4 : 0);
        if (call->api->process(call, error)) {
            cln_message_end_reply(&session->message, start, call->out);
            return TRUE;
        }
    } else if (cln_call_read_args(call, error) && call->method->handler(call, error)) {
        end_reply(session, start);
        return TRUE;
    }
    call->out->len = start;
    return FALSE;
}

static gboolean build_write(ClnCall *call, GError **error)
{
    cln_write_init(&call->commit.write, call->schema);
    if (cln_call_read_args(call, error) && call->method->handler(call, error)) {
        call->commit.write.level = call->level;
        return TRUE;
    }
    cln_write_clear(&call->commit.write);
    return FALSE;
}

static gboolean acknowledge(Session *session, GError **error)
{
    GError *failure = g_steal_pointer(&session->call.commit.write.error);
    cln_write_clear(&session->call.commit.write);
    if (failure)
        g_propagate_error(error, failure);
    else
        end_reply(session, begin_reply(session, CLN_MESSAGE_REPLY));
    return !failure;
}

static void forget_attempt(ClnCall *call)
{
    call->family = NULL;
    call->spans_families = FALSE;
    call->outcome = CLN_CALL_SERVED;
}

static void prepare(ClnCall *call, ClnWaitMode mode)
{
    forget_attempt(call);
    call->mode = mode;
    if (!call->pending.fetched)
        cln_store_refresh_schema(call->service->store, &call->schema);
}

/* Another server may have changed a cluster's schema a moment ago, and told its client so. Where
 * that is why a call was refused, this makes the error CLN_ERROR_STALE. Yields FALSE. */
static gboolean doubt_refusal(ClnCall *call, GError *error)
{
    ClnStore *store = call->service->store;
    if (!cln_error_is(error, CLN_ERROR_INVALID) ||
        !cln_store_fetch_schema(store, CLN_BLOCKING, NULL))
        return FALSE;
    g_autoptr(ClnSchema) current = NULL;
    cln_store_refresh_schema(store, &current);
    if (!g_str_equal(current->version, call->schema->version)) {
        error->code = CLN_ERROR_STALE;
        cln_pending_read_clear(&call->pending);
    }
    return FALSE;
}

/* Whether the store can vouch for its schema without blocking. */
static gboolean has_latest_schema(const ClnCall *call)
{
    return cln_store_fetch_schema(call->service->store, CLN_NONBLOCKING, NULL);
}

/* Generated code reports no GError that doubt_refusal could look at, so the schema is fetched
 * before such a method runs. */
static gboolean needs_latest_schema(const ClnMethod *method)
{
    return !method->handler && (method->kind == CLN_METHOD_BLOCKING || !method->is_public);
}

static gboolean attempt_blocking(Session *session, GError **error)
{
    ClnCall *call = &session->call;
    if (needs_latest_schema(call->method))
        cln_store_fetch_schema(call->service->store, CLN_BLOCKING, NULL);
    prepare(call, CLN_BLOCKING);
    if (call->method->kind != CLN_METHOD_WRITE)
        return run_handler(session, error) || doubt_refusal(call, *error);
    if (!build_write(call, error))
        return doubt_refusal(call, *error);
    cln_commit_now(&call->commit);
    return acknowledge(session, error);
}

static void work(gpointer data)
{
    g_autoptr(GError) error = NULL;
    while (!attempt_blocking(data, &error) && cln_error_is(error, CLN_ERROR_STALE))
        g_clear_error(&error);
    if (error)
        reply_error(data, error);
}

/* On the loop */

static void observe(Session *session)
{
    ClnCall *call = &session->call;
    const ClnFamily *family = call->spans_families ? NULL : call->family;
    const ClnCallRecord record = {
        .kind = {call->api->name, call->method ? call->method->name : "unknown",
                 family ? family->keyspace : "", family ? family->name : ""},
        .outcome = call->outcome,
        .microseconds = g_get_monotonic_time() - session->started,
        .peer = cln_connection_peer_address(call->connection),
        .trace = session->trace,
        .was_on_worker = session->state == WORKING,
        .waits_by_design = session->state == LOGGING_IN,
    };
    cln_service_observe(call->service, &record);
    g_clear_pointer(&session->trace, g_free);
    forget_attempt(call);
}

static ClnVerdict next_message(Session *session)
{
    observe(session);
    cln_pending_read_clear(&session->call.pending);
    cln_connection_consume(session->call.connection, session->message.size);
    session->has_replied = TRUE;
    session->was_framed = session->message.is_framed;
    cln_message_reset(&session->message);
    session->state = READING;
    return CLN_SERVED;
}

static ClnVerdict offload(Session *session)
{
    session->state = WORKING;
    cln_connection_offload(session->call.connection, work, session);
    return CLN_SUSPENDED;
}

/* @error is NULL where the reply has been written. */
static ClnVerdict conclude(Session *session, const GError *error)
{
    if (cln_error_is(error, CLN_ERROR_WOULD_BLOCK) || cln_error_is(error, CLN_ERROR_STALE))
        return offload(session);
    if (error)
        reply_error(session, error);
    return next_message(session);
}

static ClnVerdict start_login(Session *session)
{
    g_autoptr(GError) error = NULL;
    if (!cln_call_read_args(&session->call, &error) || !cln_rpc_begin_login(&session->call, &error))
        return conclude(session, error);
    session->state = LOGGING_IN;
    return CLN_SUSPENDED;
}

static void resume(gpointer connection)
{
    cln_connection_resume(connection);
}

static ClnVerdict attempt_nonblocking(Session *session)
{
    ClnCall *call = &session->call;
    g_autoptr(GError) error = NULL;
    prepare(call, CLN_NONBLOCKING);
    if (call->method->kind != CLN_METHOD_WRITE) {
        run_handler(session, &error);
    } else if (build_write(call, &error)) {
        session->state = COMMITTING;
        cln_commit_submit(&call->commit);
        return CLN_SUSPENDED;
    }
    if (cln_error_is(error, CLN_ERROR_PENDING)) {
        session->state = FETCHING;
        return CLN_SUSPENDED;
    }
    gboolean is_in_doubt = cln_error_is(error, CLN_ERROR_INVALID) && !has_latest_schema(call);
    return is_in_doubt ? offload(session) : conclude(session, error);
}

static ClnVerdict start_call(Session *session)
{
    ClnCall *call = &session->call;
    session->trace = g_steal_pointer(&call->next_trace);
    g_autoptr(GError) error = NULL;
    if (call->login.authenticator) {
        cln_login_refresh(&call->login);
        if (call->method->kind == CLN_METHOD_LOGIN)
            return start_login(session);
        if (!call->method->is_public && !cln_login_check(&call->login, &error))
            return conclude(session, error);
    }
    if (call->method->kind == CLN_METHOD_BLOCKING ||
        session->message.size > LARGEST_NONBLOCKING_MESSAGE ||
        (needs_latest_schema(call->method) && !has_latest_schema(call)))
        return offload(session);
    return attempt_nonblocking(session);
}

static const ClnMethod *find_method(const ClnApi *api, ClnBytes name)
{
    for (const ClnMethod *method = api->methods; name.len && method->name; method++) {
        if (*method->name == (char)*name.data && cln_bytes_equal(cln_bytes_of(method->name), name))
            return method;
    }
    return NULL;
}

static ClnVerdict dispatch(Session *session)
{
    const ClnMessage *message = &session->message;
    ClnCall *call = &session->call;
    ClnBytes name = cln_message_name(message, session->input);
    session->started = g_get_monotonic_time();
    call->method = find_method(call->api, name);
    call->sequence = message->sequence;
    call->body =
        cln_bytes(session->input.data + message->body_at, message->size - message->body_at);
    if (message->type != CLN_MESSAGE_CALL && message->type != CLN_MESSAGE_ONEWAY) {
        reply_fault(session, INVALID_MESSAGE_TYPE, "the message is not a call");
    } else if (!call->method) {
        g_autofree char *text = g_strdup_printf(
            "there is no method %s in the %s Thrift API, which this port (%s) speaks",
            CLN_QUOTE(name), call->api->name, call->api->setting);
        reply_fault(session, UNKNOWN_METHOD, text);
    } else {
        return start_call(session);
    }
    return next_message(session);
}

/* Strangers get no more of the server's memory than a login needs. */
static gboolean may_go_on(const Session *session, GError **error)
{
    return session->input.len <= (gsize)LARGEST_ANONYMOUS_MB << 20 ||
           !cln_login_is_due(&session->call.login) ||
           cln_invalid(
               error,
               "this connection has not logged in, and its message passes %d MB; call login first",
               LARGEST_ANONYMOUS_MB);
}

static ClnVerdict serve(gpointer data)
{
    Session *session = data;
    ClnConnection *connection = session->call.connection;
    g_autoptr(GError) error = NULL;
    if (session->state == WORKING)
        return next_message(session);
    if (session->state == FETCHING)
        return attempt_nonblocking(session);
    if (session->state == COMMITTING) {
        acknowledge(session, &error);
        return conclude(session, error);
    }
    if (session->state == LOGGING_IN) {
        prepare(&session->call, CLN_NONBLOCKING);
        run_handler(session, &error);
        return conclude(session, error);
    }
    session->input = cln_connection_input(connection);
    if (cln_message_scan(&session->message, session->input,
                         session->call.service->config->max_message_mb, &error))
        return dispatch(session);
    if (!error && may_go_on(session, &error))
        return CLN_NEEDS_INPUT;
    if (session->message.is_too_large)
        cln_connection_note_limit(connection, CLN_LIMIT_MESSAGE, error->message);
    else
        CLN_NOTICE("closing a connection from %s: %s", cln_connection_peer_address(connection),
                   error->message);
    reply_fault(session, PROTOCOL_ERROR, error->message);
    return CLN_HANG_UP;
}

/* Without a request, the client will find this where it looks for the reply to its next one. */
static gboolean refuse(gpointer data, const char *why)
{
    Session *session = data;
    ClnMessage *message = &session->message;
    g_autoptr(GError) error = NULL;
    session->input = cln_connection_input(session->call.connection);
    cln_message_scan(message, session->input, session->call.service->config->max_message_mb,
                     &error);
    if (!message->body_at && !error) {
        if (!session->has_replied)
            return FALSE;
        message->is_framed = session->was_framed;
    }
    reply_fault(session, INTERNAL_ERROR, why);
    return TRUE;
}

static gpointer open_session(ClnConnection *connection, gpointer data)
{
    const ClnThriftPort *port = data;
    Session *session = g_new0(Session, 1);
    session->call = (ClnCall){port->api,
                              port->service,
                              connection,
                              {port->service->authenticator, connection},
                              port->prepared,
                              .commit = {port->service, connection},
                              .pending = {resume, connection}};
    return session;
}

static void close_session(gpointer data)
{
    Session *session = data;
    cln_write_clear(&session->call.commit.write);
    cln_pending_read_clear(&session->call.pending);
    g_clear_pointer(&session->call.schema, cln_schema_unref);
    cln_login_clear(&session->call.login);
    g_free(session->call.keyspace);
    g_free(session->call.next_trace);
    g_free(session->trace);
    g_free(session);
}

const ClnProtocol cln_thrift_protocol = {open_session, serve, refuse, close_session};
