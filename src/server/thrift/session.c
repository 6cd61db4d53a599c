#include "server/thrift/session.h"

#include "base/error.h"
#include "base/throttled-log.h"
#include "protocol/thrift/message.h"
#include "protocol/thrift/structs.h"
#include "server/thrift/generated.h"

enum {
    MAX_NONBLOCKING_MESSAGE = 256 * 1024, /* a larger call goes straight to a worker thread */
    MAX_MB_BEFORE_LOGIN = 1,
};

/* What the session is waiting for. Each wait ends with another call of serve(). */
typedef enum {
    READING,    /* the rest of a message */
    FETCHING,   /* the store, which is fetching the rows of a non-blocking read */
    COMMITTING, /* the group commit that holds the call's write */
    WORKING,    /* a worker thread, which writes the reply itself */
    WAITING,    /* memory, for another attempt */
    LOGGING_IN, /* the check of a password */
} State;

typedef struct {
    ClnCall call;
    const ClnApiBinding *api_binding;
    const ClnMethodBinding *binding; /* of the current call's method */
    State state;
    ClnBytes input; /* starts with the current message */
    ClnMessage message;
    gboolean has_replied; /* at least once on this connection */
    gboolean was_framed;  /* whether the previous message was framed */
    char *trace;          /* the current call's trace id, or NULL */
    gint64 started;
    gboolean is_short; /* the worker's attempt has failed for lack of memory */
} Session;

/* Replies. Each is framed if the call was. */

static gsize begin_reply(Session *session, ClnMessageType type)
{
    const ClnMessage *message = &session->message;
    session->call.out = cln_connection_output(session->call.connection);
    return cln_message_begin(session->call.out, message->is_framed, type,
                             cln_message_name(message, session->input), message->sequence);
}

static void end_reply(Session *session, gsize start)
{
    cln_wire_stop(session->call.out);
    cln_message_end(session->call.out, session->message.is_framed, start);
}

static void reply_application_exception(Session *session, ClnApplicationExceptionType type,
                                        const char *text)
{
    ClnCall *call = &session->call;
    call->outcome = type == CLN_APPLICATION_INTERNAL_ERROR ? CLN_CALL_FAILED : CLN_CALL_REFUSED;
    gsize start = begin_reply(session, CLN_MESSAGE_EXCEPTION);
    cln_wire_text_field(call->out, CLN_ID_EXCEPTION_WHY, text);
    cln_wire_number_field(call->out, CLN_ID_EXCEPTION_TYPE, CLN_T_I32, type);
    end_reply(session, start);
}

static ClnException exception_for(const GError *error)
{
    if (cln_error_is(error, CLN_ERROR_UNAVAILABLE))
        return CLN_EXCEPTION_UNAVAILABLE;
    if (cln_error_is(error, CLN_ERROR_TIMED_OUT))
        return CLN_EXCEPTION_TIMED_OUT;
    return cln_error_is(error, CLN_ERROR_INVALID) ? CLN_EXCEPTION_INVALID_REQUEST
                                                  : CLN_EXCEPTION_NONE;
}

/* Replies with the IDL's exception for @error if the method declares it, and otherwise with a
 * TApplicationException. A server-side failure is logged too, since UnavailableException and
 * TimedOutException have no field for the cause. */
static void reply_error(Session *session, const GError *error)
{
    ClnCall *call = &session->call;
    ClnException exception = exception_for(error);
    gboolean is_server_failure =
        exception == CLN_EXCEPTION_UNAVAILABLE || exception == CLN_EXCEPTION_TIMED_OUT ||
        cln_error_is(error, CLN_ERROR_SYSTEM) || cln_error_is(error, CLN_ERROR_DAMAGED);
    if (is_server_failure)
        CLN_WARN_THROTTLED("%s failed: %s", call->method->name, error->message);
    if (exception && cln_method_exception_id(call->method, exception)) {
        gsize start = begin_reply(session, CLN_MESSAGE_REPLY);
        cln_call_throw(call, exception, is_server_failure ? NULL : error->message);
        end_reply(session, start);
    } else {
        reply_application_exception(session,
                                    is_server_failure ? CLN_APPLICATION_INTERNAL_ERROR
                                                      : CLN_APPLICATION_PROTOCOL_ERROR,
                                    error->message);
    }
}

/* Attempts at a call. One that fails leaves no output, so that the call can be tried again. */

static gboolean run_handler(Session *session, GError **error)
{
    ClnCall *call = &session->call;
    gsize start = begin_reply(session, CLN_MESSAGE_REPLY);
    if (!session->binding->handler) {
        /* Generated code writes a header of its own, so only the frame size is kept. */
        call->out->len = start + (session->message.is_framed ? 4 : 0);
        const ClnApiBinding *api = session->api_binding;
        if (cln_generated_process(call, api->processor_type(), api->handler_type(), error)) {
            cln_message_end(call->out, session->message.is_framed, start);
            return TRUE;
        }
    } else if ((session->binding->ignores_args || cln_call_read_args(call, error)) &&
               session->binding->handler(call, error)) {
        end_reply(session, start);
        return TRUE;
    }
    call->out->len = start;
    return FALSE;
}

static gboolean build_write(Session *session, GError **error)
{
    ClnCall *call = &session->call;
    cln_write_init(&call->commit.write, call->schema);
    call->commit.write.memory = call->memory;
    if (cln_call_read_args(call, error) && session->binding->handler(call, error)) {
        call->commit.write.level = call->level;
        return TRUE;
    }
    cln_write_clear(&call->commit.write);
    return FALSE;
}

static gboolean acknowledge_write(Session *session, GError **error)
{
    GError *failure = g_steal_pointer(&session->call.commit.write.error);
    cln_write_clear(&session->call.commit.write);
    if (failure)
        g_propagate_error(error, failure);
    else
        end_reply(session, begin_reply(session, CLN_MESSAGE_REPLY));
    return !failure;
}

static void reset_call_stats(ClnCall *call)
{
    call->family = NULL;
    call->spans_families = FALSE;
    call->commit.used_worker = FALSE;
    call->outcome = CLN_CALL_SERVED;
}

static void begin_attempt(ClnCall *call, ClnWaitMode mode)
{
    reset_call_stats(call);
    call->mode = mode;
    /* The rows that have been fetched stay counted. */
    if (call->pending.fetched)
        return;
    cln_reservation_restart(call->memory);
    cln_store_refresh_schema(call->service->store, &call->schema);
}

/* On a cluster, a client may create a family through another server and use it here at once, before
 * this server has heard of it. So when a call is refused as invalid, this fetches the schema. If
 * that has changed, it turns @error into CLN_ERROR_STALE, and the call is retried. Returns FALSE.
 */
static gboolean retry_if_schema_changed(ClnCall *call, GError *error)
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

/* Whether the store knows, without blocking, that its schema is the latest. */
static gboolean has_latest_schema(const ClnCall *call)
{
    return cln_store_fetch_schema(call->service->store, CLN_NONBLOCKING, NULL);
}

/* Generated code reports no GError that retry_if_schema_changed could look at, so the schema is
 * fetched before such a method runs. */
static gboolean needs_latest_schema(const ClnMethodBinding *binding)
{
    return !binding->handler && (binding->kind == CLN_RUN_BLOCKING || !binding->is_public);
}

static gboolean attempt_blocking(Session *session, GError **error)
{
    ClnCall *call = &session->call;
    if (needs_latest_schema(session->binding))
        cln_store_fetch_schema(call->service->store, CLN_BLOCKING, NULL);
    begin_attempt(call, CLN_BLOCKING);
    if (session->binding->kind != CLN_RUN_WRITE)
        return run_handler(session, error) || retry_if_schema_changed(call, *error);
    if (!build_write(session, error))
        return retry_if_schema_changed(call, *error);
    cln_commit_blocking(&call->commit);
    return acknowledge_write(session, error);
}

/* Runs on a worker thread. */
static void run_blocking(gpointer data)
{
    Session *session = data;
    g_autoptr(GError) error = NULL;
    while (!attempt_blocking(session, &error) && cln_error_is(error, CLN_ERROR_STALE))
        g_clear_error(&error);
    session->is_short = cln_reservation_is_short(session->call.memory, error);
    if (error && !session->is_short)
        reply_error(session, error);
}

/* On the event loop */

static void record_call(Session *session)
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
        .was_on_worker = session->state == WORKING || call->commit.used_worker,
        .waits_by_design = session->state == LOGGING_IN,
    };
    cln_service_record_call(call->service, &record);
    g_clear_pointer(&session->trace, g_free);
    reset_call_stats(call);
}

static ClnServeResult finish_call(Session *session)
{
    record_call(session);
    cln_pending_read_clear(&session->call.pending);
    cln_connection_keep_output(session->call.connection, session->call.memory);
    cln_connection_end_request(session->call.connection, session->message.size);
    session->has_replied = TRUE;
    session->was_framed = session->message.is_framed;
    cln_message_reset(&session->message);
    session->state = READING;
    return CLN_SERVED;
}

static ClnServeResult offload(Session *session)
{
    session->state = WORKING;
    cln_connection_keep_output(session->call.connection, session->call.memory);
    cln_connection_offload(session->call.connection, run_blocking, session);
    return CLN_SUSPENDED;
}

static ClnServeResult await_memory(Session *session)
{
    ClnCall *call = &session->call;
    session->state = WAITING;
    cln_pending_read_clear(&call->pending);
    cln_connection_keep_output(call->connection, call->memory);
    cln_connection_await_memory(call->connection);
    return CLN_SUSPENDED;
}

static ClnServeResult end_wait(Session *session)
{
    ClnCall *call = &session->call;
    if (!call->memory->is_refused)
        return offload(session);
    g_autoptr(GError) error = NULL;
    cln_service_refuse(call->service, call->connection, CLN_LIMIT_BUFFERED, call->family, &error);
    reply_error(session, error);
    return finish_call(session);
}

/* Ends an attempt on the event loop. If @error is NULL, the reply has already been written. */
static ClnServeResult end_attempt(Session *session, const GError *error)
{
    if (cln_reservation_is_short(session->call.memory, error))
        return await_memory(session);
    if (cln_error_is(error, CLN_ERROR_WOULD_BLOCK) || cln_error_is(error, CLN_ERROR_STALE))
        return offload(session);
    if (error)
        reply_error(session, error);
    return finish_call(session);
}

static ClnServeResult start_login(Session *session)
{
    g_autoptr(GError) error = NULL;
    if (!cln_call_read_args(&session->call, &error) ||
        !cln_call_submit_login(&session->call, &error))
        return end_attempt(session, error);
    session->state = LOGGING_IN;
    return CLN_SUSPENDED;
}

static void resume(gpointer connection)
{
    cln_connection_resume(connection);
}

static ClnServeResult attempt_nonblocking(Session *session)
{
    ClnCall *call = &session->call;
    g_autoptr(GError) error = NULL;
    begin_attempt(call, CLN_NONBLOCKING);
    if (session->binding->kind != CLN_RUN_WRITE) {
        run_handler(session, &error);
    } else if (build_write(session, &error)) {
        session->state = COMMITTING;
        cln_commit_submit(&call->commit);
        return CLN_SUSPENDED;
    }
    if (cln_error_is(error, CLN_ERROR_PENDING)) {
        session->state = FETCHING;
        return CLN_SUSPENDED;
    }
    /* Only a worker thread can check whether an old schema caused the refusal. */
    gboolean may_be_stale = cln_error_is(error, CLN_ERROR_INVALID) && !has_latest_schema(call);
    return may_be_stale ? offload(session) : end_attempt(session, error);
}

static ClnServeResult start_call(Session *session)
{
    ClnCall *call = &session->call;
    session->trace = g_steal_pointer(&call->next_trace);
    g_autoptr(GError) error = NULL;
    if (call->login.authenticator) {
        cln_login_refresh(&call->login);
        if (session->binding->kind == CLN_RUN_LOGIN)
            return start_login(session);
        if (!session->binding->is_public && !cln_login_check(&call->login, &error))
            return end_attempt(session, error);
    }
    if (session->binding->kind == CLN_RUN_BLOCKING ||
        session->message.size > MAX_NONBLOCKING_MESSAGE ||
        (needs_latest_schema(session->binding) && !has_latest_schema(call)))
        return offload(session);
    return attempt_nonblocking(session);
}

static const ClnMethodBinding *find_binding(const ClnApiBinding *api, ClnMethodId id)
{
    static const ClnMethodBinding *const tables[] = {cln_write_methods, cln_read_methods,
                                                     cln_scan_methods, cln_cql_methods,
                                                     cln_connection_methods};
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (tables[i][id].handler)
            return &tables[i][id];
    }
    return &api->generated[id];
}

static ClnServeResult dispatch(Session *session)
{
    const ClnMessage *message = &session->message;
    ClnCall *call = &session->call;
    ClnBytes name = cln_message_name(message, session->input);
    session->started = g_get_monotonic_time();
    call->memory = cln_connection_begin_request(call->connection);
    ClnMethodId id = call->method_id = cln_thrift_find_method(call->api, name);
    call->method = id < CLN_METHODS ? &call->api->methods[id] : NULL;
    call->sequence = message->sequence;
    call->body =
        cln_bytes(session->input.data + message->body_at, message->size - message->body_at);
    if (message->type != CLN_MESSAGE_CALL && message->type != CLN_MESSAGE_ONEWAY) {
        reply_application_exception(session, CLN_APPLICATION_INVALID_MESSAGE_TYPE,
                                    "the message is not a call");
    } else if (!call->method) {
        g_autofree char *text = g_strdup_printf(
            "there is no method %s in the %s Thrift API, which this port (%s) speaks",
            CLN_QUOTE(name), call->api->name, session->api_binding->setting);
        reply_application_exception(session, CLN_APPLICATION_UNKNOWN_METHOD, text);
    } else {
        session->binding = find_binding(session->api_binding, id);
        call->right = session->binding->kind == CLN_RUN_WRITE ? CLN_MAY_WRITE : CLN_MAY_READ;
        return start_call(session);
    }
    return finish_call(session);
}

/* A client that has not logged in may use only as much memory as a login needs. */
static gboolean check_size_before_login(const Session *session, GError **error)
{
    return session->input.len <= (gsize)MAX_MB_BEFORE_LOGIN << 20 ||
           !cln_login_is_required(&session->call.login) ||
           cln_invalid(
               error,
               "this connection has not logged in, and its message passes %d MB; call login first",
               MAX_MB_BEFORE_LOGIN);
}

static ClnServeResult await_input(const Session *session)
{
    const ClnMessage *message = &session->message;
    gsize size = cln_message_min_size(message), most = ((gsize)MAX_MB_BEFORE_LOGIN << 20) + 1;
    gboolean is_cut = size > most && cln_login_is_required(&session->call.login);
    cln_connection_expect(session->call.connection, is_cut ? most : size,
                          message->is_framed && message->body_at);
    return CLN_NEEDS_INPUT;
}

static ClnServeResult serve(gpointer data)
{
    Session *session = data;
    ClnConnection *connection = session->call.connection;
    g_autoptr(GError) error = NULL;
    if (session->state == WORKING)
        return session->is_short ? await_memory(session) : finish_call(session);
    if (session->state == WAITING)
        return end_wait(session);
    if (session->state == FETCHING)
        return attempt_nonblocking(session);
    if (session->state == COMMITTING) {
        acknowledge_write(session, &error);
        return end_attempt(session, error);
    }
    if (session->state == LOGGING_IN) {
        begin_attempt(&session->call, CLN_NONBLOCKING);
        run_handler(session, &error);
        return end_attempt(session, error);
    }
    session->input = cln_connection_input(connection);
    if (cln_message_scan(&session->message, session->input,
                         session->call.service->config->max_message_mb, &error))
        return dispatch(session);
    if (!error && check_size_before_login(session, &error))
        return await_input(session);
    if (session->message.is_too_large)
        cln_connection_report_limit(connection, CLN_LIMIT_MESSAGE, error->message);
    else
        CLN_WARN_THROTTLED("closing a connection from %s: %s",
                           cln_connection_peer_address(connection), error->message);
    reply_application_exception(session, CLN_APPLICATION_PROTOCOL_ERROR, error->message);
    return CLN_HANG_UP;
}

/* Tells the client why the server is closing its connection. If no call has arrived, the client
 * will read this as the reply to its next call, so it is framed as the last one was. Returns FALSE
 * if there has been no call at all, because the framing is then unknown. */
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
    reply_application_exception(session, CLN_APPLICATION_INTERNAL_ERROR, why);
    return TRUE;
}

static gpointer open_session(ClnConnection *connection, gpointer data)
{
    const ClnThriftPort *port = data;
    Session *session = g_new0(Session, 1);
    session->api_binding = port->binding;
    session->call = (ClnCall){port->binding->api,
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
