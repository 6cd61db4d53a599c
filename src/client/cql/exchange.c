#include "base/error.h"
#include "client/cql/event.h"
#include "client/cql/worker.h"

enum {
    LARGEST_BODY = 256 * 1024 * 1024, /* as the protocol has it */
    OWN_ANSWER_BYTES = 64 * 1024 * 1024,
};

ClnExchange *cln_exchange_new(ClnDriver *driver)
{
    ClnExchange *exchange = g_new(ClnExchange, 1);
    *exchange = (ClnExchange){driver, .room = driver->options.most_answer_bytes,
                              .place = {exchange}, .least_timeout_ms = G_MAXUINT};
    return exchange;
}

void cln_exchange_free(ClnExchange *exchange)
{
    for (guint i = 0; i < cln_exchange_count(exchange); i++) {
        ClnFlight *flight = cln_exchange_flight(exchange, i);
        for (guint gap = 0; gap < flight->n_gaps; gap++)
            cln_statement_unref(flight->gaps[gap].statement);
        g_clear_pointer(&flight->only_peer, cln_peer_unref);
        g_clear_error(&flight->error);
    }
    cln_buffer_clear(&exchange->flights);
    cln_buffer_clear(&exchange->bodies);
    cln_arena_clear(&exchange->arena);
    g_free(exchange);
}

guint cln_exchange_count(const ClnExchange *exchange)
{
    return (guint)(exchange->flights.len / sizeof(ClnFlight));
}

/* Adding */

static ClnFlight *add_flight(ClnExchange *exchange, ClnOpcode opcode, guint timeout_ms)
{
    ClnFlight *flight = (gpointer)cln_buffer_extend(&exchange->flights, sizeof(ClnFlight));
    *flight = (ClnFlight){exchange, opcode, exchange->bodies.len, .timeout_ms = timeout_ms};
    exchange->least_timeout_ms = MIN(exchange->least_timeout_ms, timeout_ms);
    return flight;
}

static const char *keep_text(ClnExchange *exchange, const char *text)
{
    return text ? (const char *)cln_arena_keep(&exchange->arena, cln_bytes_of(text)).data : NULL;
}

/* Also finds the session that its statements share. */
static gboolean check(const ClnRequest *request, const char **session, GError **error)
{
    if (request->count > G_MAXUINT16)
        return cln_invalid(error, "a batch has %u statements; a cluster takes at most %u",
                           request->count, G_MAXUINT16);
    for (guint i = 0; i < request->count; i++) {
        const ClnBoundStatement *each = &request->statements[i];
        const char *own = each->statement->session;
        if (each->bound.count > G_MAXUINT16)
            return cln_invalid(error, "a statement has %u values; a cluster takes at most %u",
                               each->bound.count, G_MAXUINT16);
        if (own && *session && !g_str_equal(own, *session))
            return cln_invalid(error, "a batch cannot run in both keyspace %s and keyspace %s",
                               CLN_QUOTE_TEXT(*session), CLN_QUOTE_TEXT(own));
        *session = own ? own : *session;
    }
    return TRUE;
}

static void leave_gap(ClnFlight *flight, ClnStatement *statement)
{
    flight->gaps[flight->n_gaps++] =
        (ClnGap){flight->exchange->bodies.len, cln_statement_ref(statement)};
}

static void write_body(ClnFlight *flight, const ClnRequest *request)
{
    ClnBuffer *out = &flight->exchange->bodies;
    ClnQueryOptions options = request->options;
    flight->gaps = cln_arena_new(&flight->exchange->arena, ClnGap, request->count);
    if (request->sending == CLN_SEND_BATCH) {
        cln_buffer_append_byte(out, request->batch_kind);
        cln_native_short(out, request->count);
        for (guint i = 0; i < request->count; i++) {
            cln_buffer_append_byte(out, TRUE); /* it is prepared */
            leave_gap(flight, request->statements[i].statement);
            cln_request_write_values(&request->statements[i].bound, out);
        }
        options = (ClnQueryOptions){options.level, options.serial_level,
                                    .has_timestamp = options.has_timestamp,
                                    .timestamp = options.timestamp};
    } else {
        options.bound = request->statements->bound;
        if (request->sending == CLN_SEND_QUERY)
            cln_native_bytes(out, request->statements->statement->text);
        else
            leave_gap(flight, request->statements->statement);
    }
    cln_request_write_options(&options, out);
    flight->end = out->len;
}

void cln_exchange_add(ClnExchange *exchange, const ClnRequest *request)
{
    static const ClnOpcode opcodes[] = {[CLN_SEND_EXECUTE] = CLN_OP_EXECUTE,
                                        [CLN_SEND_BATCH] = CLN_OP_BATCH,
                                        [CLN_SEND_QUERY] = CLN_OP_QUERY,
                                        [CLN_SEND_PREPARE] = CLN_OP_PREPARE};
    g_assert(request->count == 1 || request->sending == CLN_SEND_BATCH);
    const ClnDriver *driver = exchange->driver;
    ClnFlight *flight =
        add_flight(exchange, opcodes[request->sending],
                   request->timeout_ms ? request->timeout_ms : driver->options.timeout_ms);
    const char *session = NULL;
    if (!check(request, &session, &flight->error))
        return;
    write_body(flight, request);
    if (flight->end - flight->start > LARGEST_BODY)
        g_set_error(&flight->error, CLN_ERROR, CLN_ERROR_INVALID,
                    "a request to a cluster cannot have more than %d bytes", LARGEST_BODY);
    if (request->keyspace && request->key.data) {
        flight->keyspace = keep_text(exchange, request->keyspace);
        driver->facts.partitioner->token_of(request->key, &exchange->bodies);
        flight->token_end = exchange->bodies.len;
    }
    ClnLevel level = request->options.level, serial_level = request->options.serial_level;
    flight->session = keep_text(exchange, session);
    flight->is_about_schema = request->is_about_schema;
    flight->is_idempotent = request->is_idempotent;
    flight->is_conditional = serial_level && !request->is_idempotent;
    flight->is_serial =
        serial_level || level == CLN_LEVEL_SERIAL || level == CLN_LEVEL_LOCAL_SERIAL;
    flight->is_local = level == CLN_LEVEL_LOCAL_ONE || level == CLN_LEVEL_LOCAL_QUORUM ||
                       level == CLN_LEVEL_LOCAL_SERIAL || serial_level == CLN_LEVEL_LOCAL_SERIAL;
}

/* The driver's own */

ClnExchange *cln_exchange_new_own(ClnDriver *driver)
{
    ClnExchange *exchange = cln_exchange_new(driver);
    exchange->room = OWN_ANSWER_BYTES;
    exchange->is_drivers_own = TRUE;
    return exchange;
}

static ClnFlight *add_own(ClnExchange *exchange, ClnOpcode opcode, ClnPeer *peer)
{
    ClnFlight *flight = add_flight(exchange, opcode, cln_driver_patience_ms(exchange->driver));
    flight->only_peer = cln_peer_ref(peer);
    return flight;
}

void cln_exchange_ask(ClnExchange *exchange, ClnPeer *peer, const char *query)
{
    ClnFlight *flight = add_own(exchange, CLN_OP_QUERY, peer);
    cln_native_bytes(&exchange->bodies, cln_bytes_of(query));
    cln_request_write_options(&(ClnQueryOptions){CLN_LEVEL_ONE}, &exchange->bodies);
    flight->end = exchange->bodies.len;
}

void cln_exchange_register(ClnExchange *exchange, ClnPeer *peer)
{
    ClnFlight *flight = add_own(exchange, CLN_OP_REGISTER, peer);
    cln_event_write_kinds(&exchange->bodies);
    flight->end = exchange->bodies.len;
}

/* Running */

/* A thread keeps to one worker, so that what it starts in a round is sent together. */
static ClnWorker *worker_for(const ClnExchange *exchange)
{
    static _Atomic guint threads;
    static _Thread_local guint number;
    const GPtrArray *workers = exchange->driver->workers;
    if (exchange->is_drivers_own)
        return workers->pdata[CLN_FIRST_WORKER];
    if (!number)
        number = ++threads;
    return workers->pdata[number % workers->len];
}

void cln_exchange_start(ClnExchange *exchange, void (*done)(gpointer data), gpointer data)
{
    exchange->done = done;
    exchange->data = data;
    exchange->worker = worker_for(exchange);
    cln_worker_post(exchange->worker, exchange);
}

typedef struct {
    GMutex mutex;
    GCond cond;
    gboolean is_done;
} Waiter;

static void wake(gpointer data)
{
    Waiter *waiter = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&waiter->mutex);
    waiter->is_done = TRUE;
    g_cond_signal(&waiter->cond);
}

void cln_exchange_run(ClnExchange *exchange)
{
    Waiter waiter = {0};
    g_mutex_init(&waiter.mutex);
    g_cond_init(&waiter.cond);
    cln_exchange_start(exchange, wake, &waiter);
    g_mutex_lock(&waiter.mutex);
    while (!waiter.is_done)
        g_cond_wait(&waiter.cond, &waiter.mutex);
    g_mutex_unlock(&waiter.mutex);
    g_cond_clear(&waiter.cond);
    g_mutex_clear(&waiter.mutex);
}

gboolean cln_exchange_answer(const ClnExchange *exchange, guint number, ClnBytes *result,
                             GError **error)
{
    g_assert(number < cln_exchange_count(exchange));
    const ClnFlight *flight = cln_exchange_flight(exchange, number);
    *result = flight->result;
    if (flight->error && error)
        g_propagate_error(error, g_error_copy(flight->error));
    return !flight->error;
}
