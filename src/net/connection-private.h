/* connection-private.h: the state of a connection. connection.c moves it along, and input.c and
 * output.c keep its buffers and count their memory.
 * Threads: the connection's loop, except where connection.h says otherwise. */
#pragma once

#include <uv.h>

#include "net/address.h"
#include "net/connection.h"

enum {
    /* The smallest input is a part of CLN_CONNECTION_SIZE, so it needs no reservation. While memory
     * is plentiful, a client that sends more at once gets a larger one, and so fewer reads. */
    MIN_INPUT_SIZE = 1024,
    READ_AHEAD_SIZE = 16 * 1024,
    MAX_READ_AHEAD_SIZE = 64 * 1024,
    /* A reply buffer of this size is one of the loop's spare ones, and needs no reservation. */
    INITIAL_OUTPUT_SIZE = 16 * 1024,
};

typedef enum {
    OPEN,
    DRAINING, /* reads no more, and answers the requests that it has already read */
    /* Has no more to say, and discards input until the client closes. Closing a socket that has
     * unread input resets it, and the client could then lose its last replies. */
    LINGERING,
    CLOSING, /* closes as soon as no request of its session is in progress */
} ClnConnectionState;

/* Work that runs on a worker thread, followed by @done on the loop. */
typedef struct {
    uv_work_t request;
    ClnTaskFunc work, done;
    gpointer work_data, done_data;
} ClnJob;

struct ClnConnection {
    uv_tcp_t tcp;
    int fd;
    ClnLoop *loop;
    ClnLoopMember member;
    const ClnPort *port;
    gpointer session;
    ClnAddress local, peer;

    ClnConnectionState state;
    gboolean has_received; /* any bytes at all */
    gboolean is_admitted;  /* counts against MaxConnections */
    gboolean is_reading;
    gboolean is_writing;  /* libuv has a write in progress */
    gboolean is_paused;   /* is suspended or has yielded, and unpause will be called */
    gboolean is_serving;  /* inside the protocol's serve */
    gboolean needs_input; /* so the session has no pointer into the input, which may move */

    char *rejection;  /* if set, no more is served, and the client gets this error */
    guint64 deadline; /* the end of the grace period, or 0 */
    guint idle_ticks; /* seconds without progress */
    gsize unsent_at_last_tick;
    guint slow_ticks; /* seconds in which it has moved only @slow_bytes */
    gsize slow_bytes;

    /* Of these buffers, an idle connection holds at most an input of MIN_INPUT_SIZE. */
    ClnTlsChannel *tls;
    ClnBuffer input;
    gsize consumed;
    gsize recent_input; /* the most that @input has held lately */
    gsize expected;     /* the size of the message that is arriving, or 0 */
    gboolean is_expected_exactly;
    ClnBuffer output;
    GQueue queued; /* of ClnBuffer: replies that are sent after @sending */
    ClnBuffer sending;
    gsize sent; /* how much of @sending has been passed to libuv */

    /* Memory passes from the input to its request, and from there to the replies. */
    ClnReservation input_memory, request_memory, reply_memory;
    ClnAsyncRequest input_wait;
    gboolean input_waits, request_waits;
    gsize output_size; /* the capacity of @output as last counted; a worker may be growing it */
    gsize queued_size;

    uv_write_t write;
    uv_shutdown_t shutdown;

    guint n_async_requests;
    ClnJob *next_job; /* offloaded from inside serve, and not yet started */
    guint resume_delay_ms;
};

static inline void cln_connection_note_progress(ClnConnection *connection)
{
    connection->slow_ticks = 0;
    connection->slow_bytes = 0;
}

static inline gboolean cln_connection_is_in_handshake(const ClnConnection *connection)
{
    return connection->tls && connection->state < LINGERING &&
           !cln_tls_is_handshake_done(connection->tls);
}

/* input.c */

/* Makes room for the message that is arriving. Returns FALSE if @input_memory has to wait for that.
 * It moves the input, so the session must have no pointer into that. */
gboolean cln_input_make_room(ClnConnection *connection);

/* Empties the input, and gives its memory back. */
void cln_input_drop(ClnConnection *connection);

/* output.c */

/* The memory that all unsent replies take. */
gsize cln_output_size(const ClnConnection *connection);

/* Small replies are built without a reservation, since the socket nearly always takes them at once.
 * So they are counted only when it has not. Returns FALSE if there is no memory for them. */
gboolean cln_output_count(ClnConnection *connection, gsize extra);

/* Replaces @sending with the next queued reply. Returns FALSE if there is none. */
gboolean cln_output_take_queued(ClnConnection *connection);
