/* connection.h: one connection to a node, which multiplexes requests over the protocol's streams.
 * It handles TLS, the handshake, preparing statements and heartbeats, and keeps its pool and its
 * node's state up to date. It leaves each request's outcome to its ClnConnectionHandlers.
 * Threads: only its I/O thread.
 * Ownership: a connection frees itself at the end of the loop iteration in which it closes, so its
 * state may still be read after a call that may have closed it. */
#pragma once

#include <uv.h>

#include "base/error.h"
#include "client/cql/in-flight.h"

enum {
    /* This I/O thread stays connected to every node, and so decides which nodes are up. The others
     * connect when they have something to send. */
    CLN_PRIMARY_IO_THREAD = 0,
    CLN_TICK_MS = 100,
    CLN_MAX_STREAMS = 2048,
};

/* A request that is passed to one of these has already been removed from its connection. */
typedef struct {
    /* These two get the body of the response to @request, or to the PREPARE sent for it. */
    void (*result)(ClnInFlight *request, ClnClusterNode *node, ClnBytes body);
    void (*error)(ClnInFlight *request, ClnClusterNode *node, ClnUnpacker *in);
    /* The connection cannot complete @request, but another connection might. */
    void (*aborted)(ClnInFlight *request, gboolean may_have_run, const GError *reason);
    /* @request has failed, and a retry would not help. Takes ownership of @error. */
    void (*failed)(ClnInFlight *request, GError *error);
    /* The node has not responded for a second. The connection keeps its requests. */
    void (*unresponsive)(ClnNodeConnection *connection);
    /* @in is at the body of an event that was pushed to the control connection. */
    void (*event)(ClnUnpacker *in, gpointer data);
} ClnConnectionHandlers;

/* All connections of one I/O thread. Its owner sets the first five members, and zeroes the rest. */
typedef struct {
    ClnDriver *driver;
    uv_loop_t *uv;
    guint thread_index;
    const ClnConnectionHandlers *handlers;
    gpointer data; /* for the event handler */

    GQueue all;
    GQueue to_flush;
    ClnNodeConnection *control_connection; /* the one that registered for events */
    /* Scratch buffers, which each connection uses in turn. */
    ClnBuffer output;
    guint8 input[64 * 1024];
} ClnConnectionSet;

typedef enum {
    CLN_CONNECTION_NEW,
    CLN_CONNECTION_CONNECTING,
    CLN_CONNECTION_STARTING,
    CLN_CONNECTION_AUTHENTICATING,
    CLN_CONNECTION_SETTING_KEYSPACE,
    CLN_CONNECTION_READY,
    CLN_CONNECTION_DRAINING, /* has left its pool, and closes after its last response */
    CLN_CONNECTION_CLOSED,
} ClnNodeConnectionState;

/* Only connection.c changes these members. */
struct ClnNodeConnection {
    ClnConnectionSet *set;
    ClnClusterNode *node;
    ClnConnectionPool *pool;
    char *keyspace; /* the session keyspace, or NULL */
    ClnNodeConnectionState state;
    GList link, flush_link; /* in the set's two queues */

    uv_tcp_t tcp;
    uv_connect_t connect;
    uv_write_t write;
    ClnTlsChannel *tls;
    ClnBuffer partial_frame;
    gsize bytes_to_skip;      /* of a frame that is too large */
    ClnBuffer unsent;         /* what the socket did not accept at once */
    ClnBuffer internal_frame; /* a handshake step or a heartbeat, waiting to be sent */

    GQueue queued;           /* requests that are not sent yet */
    GQueue awaiting_prepare; /* requests whose statement another request is preparing */
    GPtrArray *preparing;    /* those statements */
    GPtrArray *streams;      /* by stream id: the request, the orphan marker or NULL */
    GArray *free_streams;
    guint n_sent, n_orphaned; /* streams with a request, and orphaned streams */

    /* Ticks since the last request was added, since the last read, and since the heartbeat or the
     * handshake step that still has no response. */
    guint idle_ticks, silent_ticks, heartbeat_ticks;
    gboolean awaits_heartbeat, is_unresponsive;
};

/* Returns the pool's connection for @keyspace, which may be NULL. Opens one if there is none. */
ClnNodeConnection *cln_connection_set_get(ClnConnectionSet *set, ClnClusterNode *node,
                                          const char *keyspace);
/* Connects the new connections, and writes what the others have queued. */
void cln_connection_set_flush(ClnConnectionSet *set);
/* Closes all connections, which must have no requests. */
void cln_connection_set_clear(ClnConnectionSet *set);

/* Queues @request until the next flush. */
void cln_node_connection_add(ClnNodeConnection *connection, ClnInFlight *request);
/* Removes @request from its connection, and returns whether the node may have run it. */
gboolean cln_node_connection_remove(ClnInFlight *request);
/* Returns an array of the connection's requests, which the caller frees. */
GPtrArray *cln_node_connection_requests(const ClnNodeConnection *connection, gboolean with_sent);

/* Call every CLN_TICK_MS. Sends heartbeats, and closes a connection that is dead or unused. */
void cln_node_connection_tick(ClnNodeConnection *connection);
void cln_node_connection_send_heartbeat(ClnNodeConnection *connection);

/* The socket's callbacks call the next four functions. Tests call them without a socket. */

void cln_node_connection_start_handshake(ClnNodeConnection *connection);
/* Appends the frames of queued requests, until the streams run out or @out is large. */
void cln_node_connection_encode(ClnNodeConnection *connection, ClnBuffer *out);
/* Takes the next @bytes from the node, and handles the frames that are now complete. */
void cln_node_connection_decode(ClnNodeConnection *connection, ClnBytes bytes);
/* Closes the connection, and aborts its requests. */
void cln_node_connection_fail(ClnNodeConnection *connection, ClnErrorCode code, const char *format,
                              ...) G_GNUC_PRINTF(3, 4);
