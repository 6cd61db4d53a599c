/* connection.h: one client's connection, as a protocol's session sees it. It serves one request at
 * a time, apart from asynchronous requests. It stops serving while the client is not reading its
 * replies, so a slow client costs only its own buffers.
 * Threads: only the thread of the connection's event loop, unless a function says otherwise.
 * Ownership: a connection frees itself after it has closed its session. */
#pragma once

#include "net/limits.h"
#include "net/loop.h"
#include "net/tls.h"

typedef struct ClnConnection ClnConnection;

/* The most that a connection and its session hold beside their reservations. With TLS, that
 * includes a record which has arrived in part. */
enum {
    CLN_CONNECTION_SIZE = 4 * 1024,
    CLN_TLS_CONNECTION_SIZE = 48 * 1024,
};

typedef enum {
    CLN_NEEDS_INPUT, /* the next request has not arrived in full */
    CLN_SERVED,      /* one request is done, and the input may hold another */
    CLN_SUSPENDED,   /* until cln_connection_resume, or until offloaded work ends */
    CLN_HANG_UP,     /* close the connection once the output is sent */
} ClnServeResult;

/* What a wire protocol implements. A session is its state for one connection. */
typedef struct {
    gpointer (*open)(ClnConnection *connection, gpointer data);
    /* Serves at most one request from cln_connection_input. */
    ClnServeResult (*serve)(gpointer session);
    /* Replaces serve once the client is rejected. Answers the current request with the error @why,
     * after which the connection closes. Returns FALSE if it needs more input to do so. */
    gboolean (*refuse)(gpointer session, const char *why);
    /* Never called while the session is suspended or has asynchronous requests. */
    void (*close)(gpointer session);
    /* Optional. Called once a second on an idle connection. If the session has events to push, it
     * returns TRUE, and serve is called. */
    gboolean (*has_events)(gpointer session);
} ClnProtocol;

/* What all connections of one listener share. */
typedef struct {
    const ClnProtocol *protocol;
    gpointer data; /* passed to the protocol's open */
    ClnLimits *limits;
    ClnTls *tls; /* may be NULL */
} ClnPort;

/* Any thread. Serves the accepted socket @fd on @loop. The caller has already counted it in the
 * port's limits: in @sockets, in the budget's overhead and, if it @is_admitted, in @connections. */
void cln_connection_accept(ClnLoop *loop, int fd, const ClnPort *port, gboolean is_admitted);

/* The received bytes that are not yet consumed. They do not move while the session is suspended. */
ClnBytes cln_connection_input(const ClnConnection *connection);

/* Call this before returning CLN_NEEDS_INPUT, if the size of the message is known: exactly, or as a
 * lower bound. The connection reads on once it has the memory for that much. */
void cln_connection_expect(ClnConnection *connection, gsize size, gboolean is_exact);

/* Returns the reservation for the request at the start of the input. It takes over the memory of
 * the input, as its message. Calling this again changes nothing. */
ClnReservation *cln_connection_begin_request(ClnConnection *connection);

/* Consumes @len bytes of input, and releases that reservation. */
void cln_connection_end_request(ClnConnection *connection, gsize len);

/* Whether the input is a buffer of just one message of @len bytes. If so, the second function can
 * save a copy: it moves the buffer to @out, and its memory stays with the request. */
gboolean cln_connection_can_take_input(const ClnConnection *connection, gsize len);
void cln_connection_take_input(ClnConnection *connection, ClnBuffer *out);

/* Waits as cln_reservation_wait does for that reservation, and then resumes the session, which is
 * about to be suspended. */
void cln_connection_await_memory(ClnConnection *connection);

/* The buffer for replies. It may be sent and emptied whenever serve returns, so an offset into it
 * is not valid after that. Work passed to cln_connection_offload may also write to it. */
ClnBuffer *cln_connection_output(ClnConnection *connection);

/* A reply that may be large grows the output through its request's @memory. Call this once the
 * attempt is over, whatever its outcome, so that the connection takes that part of @memory over. */
void cln_connection_keep_output(ClnConnection *connection, ClnReservation *memory);

/* The same for a reply that was built apart, and that may be sent in any order. Empties @reply. */
void cln_connection_send(ClnConnection *connection, ClnBuffer *reply, ClnReservation *memory);

/* Whether the client can get no more replies, so that work for it may be dropped. */
gboolean cln_connection_is_lost(const ClnConnection *connection);

/* Any thread. Counts and logs that the client has exceeded @limit. */
void cln_connection_report_limit(const ClnConnection *connection, ClnLimit limit, const char *why);

/* Any thread. IP addresses as text: the one that the client connected to, and the client's own. */
const char *cln_connection_local_address(const ClnConnection *connection);
const char *cln_connection_peer_address(const ClnConnection *connection);

/* Any thread. Resumes a suspended session, so that serve is called again. */
void cln_connection_resume(ClnConnection *connection);
void cln_connection_resume_after(ClnConnection *connection, guint delay_ms);

/* Runs @work on a worker thread, then resumes the session, which is suspended or about to be. */
void cln_connection_offload(ClnConnection *connection, ClnTaskFunc work, gpointer data);

/* Calls cln_loop_add_to_group on the connection's loop. */
void cln_connection_join_group(ClnConnection *connection, ClnGroupFunc run, gpointer item);

/* A request that stays in progress while its session serves others. The connection is not freed
 * until the request has ended. */
typedef struct ClnAsyncRequest ClnAsyncRequest;
struct ClnAsyncRequest {
    ClnConnection *connection;
    /* Called on the loop once the request has ended. It may free the request, or begin it again.
     * Serve is called afterwards, unless the session is suspended. */
    void (*done)(ClnAsyncRequest *request);
};

void cln_async_request_begin(ClnAsyncRequest *request);
/* Any thread. */
void cln_async_request_end(ClnAsyncRequest *request);
/* Runs @work on a worker thread, and then ends @request, which must have begun. */
void cln_async_request_offload(ClnAsyncRequest *request, ClnTaskFunc work, gpointer data);
/* Waits as cln_reservation_wait does, and then ends @request, which must have begun. */
void cln_async_request_await_memory(ClnAsyncRequest *request, ClnReservation *memory);
