#include "client/cql/link.h"
#include "client/cql/refusal.h"

enum {
    MOST_ATTEMPTS = 6,
    /* For each statement. A node whose cache is too small may forget one before it is run. */
    MOST_PREPARATIONS = 4,
};

/* Ending */

static gboolean has_ended(const ClnFlight *flight)
{
    return flight->result.data || flight->error;
}

static void release(ClnExchange *exchange)
{
    if (--exchange->pending)
        return;
    g_queue_unlink(&exchange->worker->exchanges, &exchange->place);
    exchange->done(exchange->data);
}

void cln_flight_fail(ClnFlight *flight, GError *error)
{
    ClnExchange *exchange = flight->exchange;
    if (flight->may_have_run && error->code == CLN_ERROR_UNAVAILABLE)
        error->code = CLN_ERROR_TIMED_OUT;
    if (!exchange->is_drivers_own) {
        exchange->worker->unavailable += error->code == CLN_ERROR_UNAVAILABLE;
        exchange->worker->timed_out += error->code == CLN_ERROR_TIMED_OUT;
    }
    flight->error = error;
    release(exchange);
}

#define give_up(flight, code, ...)                                                                 \
    cln_flight_fail((flight), g_error_new(CLN_ERROR, (code), __VA_ARGS__))

void cln_flight_refuse_answer(ClnFlight *flight)
{
    const ClnExchange *exchange = flight->exchange;
    give_up(flight, CLN_ERROR_INVALID,
            "the cluster's answers to one call have more than %" G_GSIZE_FORMAT
            " bytes; ask for less at a time",
            exchange->is_drivers_own ? exchange->room
                                     : exchange->driver->options.most_answer_bytes);
}

void cln_flights_expire(ClnExchange *exchange)
{
    guint64 spent = exchange->driver->is_closing
                        ? G_MAXUINT64
                        : uv_now(&exchange->worker->uv) - exchange->started_at;
    if (spent < exchange->least_timeout_ms)
        return;
    exchange->pending++;
    for (guint i = 0; i < cln_exchange_count(exchange); i++) {
        ClnFlight *flight = cln_exchange_flight(exchange, i);
        if (has_ended(flight) || spent < flight->timeout_ms)
            continue;
        const char *label = flight->link->peer->label;
        flight->may_have_run |= cln_link_withdraw(flight);
        if (exchange->driver->is_closing)
            give_up(flight, CLN_ERROR_UNAVAILABLE, "the connections to the cluster are closing");
        else
            give_up(flight, CLN_ERROR_UNAVAILABLE, "node %s did not answer within %u ms", label,
                    flight->timeout_ms);
    }
    release(exchange);
}

/* Sending */

static void send_to(ClnFlight *flight, ClnPeer *peer)
{
    flight->last_peer = peer;
    cln_link_add(cln_pool_link(flight->exchange->worker, peer, flight->session), flight);
}

static void start(ClnFlight *flight)
{
    flight->place.data = flight;
    ClnPeer *peer = flight->only_peer ? flight->only_peer : cln_route(flight, FALSE);
    if (peer)
        send_to(flight, peer);
    else if (flight->is_local && !flight->is_about_schema)
        give_up(flight, CLN_ERROR_UNAVAILABLE, "no node of data center %s is up",
                CLN_QUOTE_TEXT(flight->exchange->driver->facts.data_center));
    else
        give_up(flight, CLN_ERROR_UNAVAILABLE, "no node of the cluster is up");
}

void cln_flights_start(ClnExchange *exchange)
{
    ClnWorker *worker = exchange->worker;
    guint count = cln_exchange_count(exchange);
    worker->requests += exchange->is_drivers_own ? 0 : count;
    g_queue_push_tail_link(&worker->exchanges, &exchange->place);
    exchange->started_at = uv_now(&worker->uv);
    exchange->pending = 1;
    for (guint i = 0; i < count; i++) {
        ClnFlight *flight = cln_exchange_flight(exchange, i);
        if (!has_ended(flight)) {
            exchange->pending++;
            start(flight);
        }
    }
    release(exchange);
}

void cln_flight_move(ClnFlight *flight, gboolean may_have_run, ClnPeer *peer)
{
    flight->may_have_run |= may_have_run;
    flight->attempts++;
    flight->exchange->worker->retries++;
    send_to(flight, peer);
}

static gboolean retry(ClnFlight *flight, gboolean wants_other)
{
    if (flight->only_peer || flight->attempts + 1 >= MOST_ATTEMPTS)
        return FALSE;
    ClnPeer *peer = cln_route(flight, wants_other);
    if (peer)
        cln_flight_move(flight, FALSE, peer);
    return peer != NULL;
}

void cln_flight_resend(ClnFlight *flight, gboolean may_have_run, const GError *reason)
{
    flight->may_have_run |= may_have_run;
    if ((flight->is_idempotent || !may_have_run) && retry(flight, FALSE))
        return;
    /* Only the driver itself is told that it is not let in. */
    give_up(flight, flight->only_peer ? reason->code : CLN_ERROR_UNAVAILABLE, "%s",
            reason->message);
}

gboolean cln_flight_write(ClnFlight *flight, ClnBuffer *out)
{
    const guint8 *bodies = flight->exchange->bodies.data;
    gsize at = flight->start;
    for (guint i = 0; i < flight->n_gaps; i++) {
        const ClnGap *gap = &flight->gaps[i];
        cln_buffer_append(out, cln_bytes(bodies + at, gap->at - at));
        at = gap->at;
        if (flight->opcode == CLN_OP_PREPARE || !cln_statement_write_id(gap->statement, out)) {
            flight->unprepared = gap->statement;
            return FALSE;
        }
    }
    cln_buffer_append(out, cln_bytes(bodies + at, flight->end - at));
    return TRUE;
}

/* Answers */

void cln_flight_take_result(ClnFlight *flight, ClnPeer *peer, ClnBytes result)
{
    ClnExchange *exchange = flight->exchange;
    ClnStatement *prepared = g_steal_pointer(&flight->unprepared);
    if (prepared && !cln_statement_take_id(prepared, result)) {
        give_up(flight, CLN_ERROR_SYSTEM, "node %s gave a statement no id", peer->label);
    } else if (prepared && flight->opcode != CLN_OP_PREPARE) {
        send_to(flight, peer);
    } else if (result.len > exchange->room) {
        cln_flight_refuse_answer(flight);
    } else {
        exchange->room -= result.len;
        flight->result = cln_arena_keep(&exchange->arena, result);
        release(exchange);
    }
}

/* Where no statement has the @id, another flight has got a new one for it since. */
static gboolean prepare_again(ClnFlight *flight, ClnPeer *peer, ClnBytes id)
{
    if (flight->preparations++ >= MOST_PREPARATIONS * flight->n_gaps)
        return FALSE;
    for (guint i = 0; i < flight->n_gaps && !flight->unprepared; i++) {
        if (cln_statement_has_id(flight->gaps[i].statement, id))
            flight->unprepared = flight->gaps[i].statement;
    }
    send_to(flight, peer);
    return TRUE;
}

static gboolean apply(ClnFlight *flight, ClnPeer *peer, const ClnRefusal *refusal)
{
    if (refusal->remedy == CLN_REMEDY_PREPARE)
        return prepare_again(flight, peer, refusal->id);
    if (refusal->remedy == CLN_REMEDY_OTHER_NODE_ONCE) {
        if (flight->was_refused)
            return FALSE;
        flight->was_refused = TRUE;
    }
    return refusal->remedy != CLN_REMEDY_NONE && retry(flight, TRUE);
}

void cln_flight_take_error(ClnFlight *flight, ClnPeer *peer, ClnUnpacker *in)
{
    GError *error = NULL;
    gboolean was_preparing = g_steal_pointer(&flight->unprepared) != NULL;
    ClnRefusal refusal = cln_refusal_take(in, flight->is_idempotent || was_preparing,
                                          flight->is_conditional, &error);
    flight->may_have_run |= refusal.may_have_run && !was_preparing;
    if (apply(flight, peer, &refusal)) {
        g_error_free(error);
        return;
    }
    if (error->code != CLN_ERROR_INVALID)
        g_prefix_error(&error, "node %s: ", peer->label);
    cln_flight_fail(flight, error);
}
