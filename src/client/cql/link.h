/* link.h: one connection to a node, and the flights that share it. Threads: its worker's.
 * Ownership: a link that closes is freed later in the round, so it may still be asked its state. */
#pragma once

#include "base/error.h"
#include "client/cql/event.h"
#include "client/cql/worker.h"

enum {
    CLN_OWN_STREAM = 0, /* for the greeting and for heartbeats */
    CLN_MOST_STREAMS = 2048,
};

typedef enum {
    CLN_LINK_NEW,
    CLN_LINK_CONNECTING,
    CLN_LINK_STARTING,
    CLN_LINK_LOGGING_IN,
    CLN_LINK_USING,
    CLN_LINK_READY,
    CLN_LINK_RETIRED, /* only waits for answers */
    CLN_LINK_CLOSED,
} ClnLinkState;

typedef struct ClnLink {
    ClnWorker *worker;
    ClnPeer *peer;
    char *session;
    ClnLinkState state;
    GList place, due_place; /* among the worker's */

    uv_tcp_t tcp;
    uv_connect_t connect;
    uv_write_t write;
    ClnTlsChannel *tls;
    ClnBuffer input;  /* the start of a frame */
    gsize skipping;   /* what is left of a frame that nobody wants */
    ClnBuffer unsent; /* what the socket could not take at once */
    ClnBuffer own;    /* a frame for the own stream */

    GQueue waiting;
    GQueue parked;        /* until another flight has prepared a statement */
    GPtrArray *preparing; /* those statements */
    GPtrArray *streams;   /* the flight on each, or a mark where that has left without its answer */
    GArray *free_streams;
    guint sent, abandoned; /* how many streams have either */

    /* Ticks since a flight was added, the node was heard, and a heartbeat was sent. */
    guint idle_ticks, silent_ticks, probe_ticks;
    gboolean is_probing, is_quiet;
} ClnLink;

/* link.c: its life */

ClnLink *cln_link_new(ClnWorker *worker, ClnPeer *peer, const char *session);
/* Has it flushed at the end of the round. */
void cln_link_wake(ClnLink *link);
void cln_link_flush(ClnLink *link);

/* It takes no more flights, and closes once those that it has sent have ended. */
void cln_link_retire(ClnLink *link);
/* Its flights are sent elsewhere, where that is safe. */
void cln_link_fail(ClnLink *link, ClnErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
#define cln_link_lose(link, ...) cln_link_fail((link), CLN_ERROR_UNAVAILABLE, __VA_ARGS__)
/* It has no flights. */
void cln_link_close(ClnLink *link);

/* Begins a request, for cln_frame_end. */
gsize cln_link_begin_frame(ClnOpcode opcode, guint stream, ClnBuffer *out);

/* streams.c: its flights */

void cln_link_add(ClnLink *link, ClnFlight *flight);
/* Takes @flight off its link, and returns whether the node may be running it. */
gboolean cln_link_withdraw(ClnFlight *flight);
/* Returns its flights, or only those that are not sent. The caller frees the array. */
GPtrArray *cln_link_flights(const ClnLink *link, gboolean with_sent);

/* Writes as many of the waiting flights as there are streams for, or as make one good write. */
void cln_streams_write(ClnLink *link, ClnBuffer *out);
/* Takes the next @bytes from the node, and handles the frames that are then whole. */
void cln_streams_read(ClnLink *link, ClnBytes bytes);

/* socket.c */

void cln_socket_connect(ClnLink *link);
/* Whether cln_socket_send takes frames now. Without any, it may have a handshake to send. */
gboolean cln_socket_is_open(const ClnLink *link);
void cln_socket_send(ClnLink *link, ClnBytes frames);

/* greeting.c: from STARTUP until it is ready */

void cln_greeting_start(ClnLink *link);
void cln_greeting_continue(ClnLink *link, ClnOpcode answer, ClnUnpacker *in);

/* pulse.c: heartbeats, and links that are idle */

void cln_pulse_tick(ClnLink *link);
void cln_pulse_probe(ClnLink *link);
/* The node has sent something, or the link is closing. */
void cln_pulse_reset(ClnLink *link);

/* pool.c: which links a worker has to each node */

static inline ClnPool *cln_pool_of(const ClnWorker *worker, ClnPeer *peer)
{
    return &peer->pools[worker->number];
}

gboolean cln_pool_is_usable(const ClnWorker *worker, ClnPeer *peer, const char *session);
/* Opens one where there is none. */
ClnLink *cln_pool_link(ClnWorker *worker, ClnPeer *peer, const char *session);
void cln_pool_forget(const ClnLink *link);
void cln_pool_succeed(const ClnLink *link);
void cln_pool_back_off(const ClnLink *link, const char *reason);

/* On the first worker, these open the links that are missing and due, and act on an event. */
void cln_pools_connect(ClnWorker *worker);
void cln_pools_hear(ClnWorker *worker, const ClnEvent *event);
