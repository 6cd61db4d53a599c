/* flight.h: the inside of an exchange. A flight is one of its requests, on the way to an answer.
 * Threads: from its start until it is done, an exchange belongs to one worker. */
#pragma once

#include "client/cql/driver-private.h"
#include "client/cql/statement.h"
#include "protocol/native/frame.h"

/* Where in a body a statement's id goes, which may not be known until it is sent. */
typedef struct {
    gsize at;
    ClnStatement *statement;
} ClnGap;

typedef struct {
    ClnExchange *exchange;

    /* What it asks. The offsets are into the exchange's bodies, where a token follows each body. */
    ClnOpcode opcode;
    gsize start, end, token_end;
    ClnGap *gaps;
    guint n_gaps;
    const char *session;
    const char *keyspace; /* NULL where it has no token */
    ClnPeer *only_peer;   /* NULL where it is routed */
    gboolean is_about_schema, is_idempotent, is_conditional, is_serial, is_local;
    guint timeout_ms;

    /* What has become of it. */
    gboolean may_have_run, was_refused;
    guint attempts, preparations;
    gconstpointer last_peer;
    ClnStatement *unprepared; /* to be prepared before it is sent */

    /* Where it is: in a queue of its link's, or else on a stream. */
    struct ClnLink *link;
    GQueue *queue;
    GList place;
    guint stream;

    /* It has ended once it has either. */
    ClnBytes result;
    GError *error;
} ClnFlight;

struct ClnExchange {
    ClnDriver *driver;
    ClnBuffer flights, bodies;
    ClnArena arena;
    gsize room; /* for answers */
    gboolean is_drivers_own;

    void (*done)(gpointer data);
    gpointer data;
    ClnWorker *worker;
    GList place; /* among the worker's */
    guint pending;
    guint64 started_at;
    guint least_timeout_ms;
};

static inline ClnFlight *cln_exchange_flight(const ClnExchange *exchange, guint number)
{
    return (ClnFlight *)(gpointer)exchange->flights.data + number;
}

/* exchange.c: the driver's own requests. Each goes to its @peer, even one that seems down. */

ClnExchange *cln_exchange_new_own(ClnDriver *driver);
void cln_exchange_ask(ClnExchange *exchange, ClnPeer *peer, const char *query);
void cln_exchange_register(ClnExchange *exchange, ClnPeer *peer);

/* flight.c. A flight that is given to these is on no link. Whatever may end it may free its
 * exchange.
 */

/* Starts the flights of an exchange that its worker has taken. */
void cln_flights_start(ClnExchange *exchange);
/* Ends those that have had their time. */
void cln_flights_expire(ClnExchange *exchange);

/* Takes @error. */
void cln_flight_fail(ClnFlight *flight, GError *error);

/* Its link is of no more use, for the @reason. */
void cln_flight_resend(ClnFlight *flight, gboolean may_have_run, const GError *reason);

/* Sends it to @peer instead of a node that is slow to answer. */
void cln_flight_move(ClnFlight *flight, gboolean may_have_run, ClnPeer *peer);

/* Each has what @peer answered to the flight, or to the PREPARE of its unprepared statement. */
void cln_flight_take_result(ClnFlight *flight, ClnPeer *peer, ClnBytes result);
void cln_flight_take_error(ClnFlight *flight, ClnPeer *peer, ClnUnpacker *in);
void cln_flight_refuse_answer(ClnFlight *flight);

/* Appends its body. Where a statement has no id yet, it makes that the unprepared one instead, and
 * returns FALSE with a part of the body written. */
gboolean cln_flight_write(ClnFlight *flight, ClnBuffer *out);

/* route.c */

/* Returns NULL where no node will do. With @wants_other, neither its last nor a quiet one does. */
ClnPeer *cln_route(const ClnFlight *flight, gboolean wants_other);
