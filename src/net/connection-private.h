/* connection-private.h: what the parts of a connection share. connection.c runs its session,
 * stream.c moves its bytes, and patience.c ends it when its client passes a limit. */
#pragma once

#include "net/address.h"
#include "net/loop.h"
#include "net/tracked-buffer.h"

typedef enum {
    CLN_OPEN,
    CLN_FINISHING, /* nothing more is read; closes when what was read is answered */
    CLN_LINGERING, /* all is said. Closing on unread input could destroy the last reply on its way
                    */
    CLN_BROKEN,    /* closes as soon as its session is not suspended */
} ClnConnectionState;

struct ClnConnection {
    uv_tcp_t tcp;
    ClnLoop *loop;
    GList link;
    const ClnPort *port;
    gpointer session;
    ClnAddress local, peer;

    ClnConnectionState state;
    gboolean has_spoken;
    gboolean is_admitted; /* counts among the connections */
    gboolean is_reading;
    gboolean is_sending; /* a write is under way */
    gboolean is_away;    /* suspended or scheduled: the loop will continue it */
    gboolean is_serving; /* inside the protocol's serve */
    gboolean is_hungry;  /* its session needs input, and has no pointer into it */

    char *refusal;    /* where set, nothing more is served, and the client is told this */
    guint64 deadline; /* or 0 */
    guint quiet_ticks;
    gsize unsent_at_tick;

    /* An idle connection holds no buffer. */
    ClnTlsChannel *tls;
    ClnTrackedBuffer input;
    gsize consumed;
    ClnTrackedBuffer output;
    ClnTrackedBuffer sending;
    gsize sent; /* of that, as far as libuv has been given it */
    uv_write_t write;
    uv_shutdown_t shutdown;

    guint errands;
    uv_work_t job;
    void (*work)(gpointer data);
    gpointer work_data;
    guint delay_ms; /* before it is continued */
};

static inline uv_stream_t *cln_stream_of(ClnConnection *connection)
{
    return (uv_stream_t *)&connection->tcp;
}

/* connection.c */
void cln_connection_pump(ClnConnection *connection);
void cln_connection_finish(ClnConnection *connection);
void cln_connection_end(ClnConnection *connection);

/* stream.c */
void cln_stream_start_reading(ClnConnection *connection);
void cln_stream_stop_reading(ClnConnection *connection);
/* Acknowledges a part of a request at once. A client that writes in pieces without TCP_NODELAY, as
 * the Python CQL driver does, holds back the rest for that, which would take 40 ms. */
void cln_stream_ask_for_rest(ClnConnection *connection);
void cln_stream_drop_input(ClnConnection *connection);
/* For a session that needs input. CLN_SERVED means that it should look again. */
ClnVerdict cln_stream_decrypt(ClnConnection *connection);
/* Sends the output. When that of a lingering connection has gone, so does the connection. */
void cln_stream_flush(ClnConnection *connection);

/* patience.c */
gboolean cln_patience_admit(ClnConnection *connection);
void cln_patience_start_grace(ClnConnection *connection);
/* Each sets the refusal, unless there is one. The second takes @why. */
void cln_patience_refuse(ClnConnection *connection, ClnLimit limit);
void cln_patience_refuse_with(ClnConnection *connection, char *why);
