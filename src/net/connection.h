/* connection.h: one client's bytes, as a protocol sees them.
 *
 * A connection belongs to one event loop, whose thread makes every call here unless a function
 * says otherwise. It serves one request at a time, beside any errands, and reads no further while
 * its client does not take the replies, so a slow client costs only its own buffers. */
#pragma once

#include "net/tls.h"
#include "net/tracked-buffer.h"

typedef struct ClnConnection ClnConnection;

typedef enum {
    CLN_NEEDS_INPUT,
    CLN_SERVED,    /* one request; there may be another */
    CLN_SUSPENDED, /* until cln_connection_resume, or the end of cln_connection_offload */
    CLN_HANG_UP,   /* once the output is sent */
} ClnVerdict;

typedef struct {
    gpointer (*open)(ClnConnection *connection, gpointer data);
    ClnVerdict (*serve)(gpointer session);
    /* In place of serve: answers the request at hand with @why, after which the connection closes.
     * Returns FALSE where it needs more input to know how. */
    gboolean (*refuse)(gpointer session, const char *why);
    /* Never called while the session is suspended, or has errands. */
    void (*close)(gpointer session);
    /* Optional. Asked each second of a connection that is quiet: whether to call serve. */
    gboolean (*has_news)(gpointer session);
} ClnProtocol;

/* What the connections of one listener have in common. */
typedef struct {
    const ClnProtocol *protocol;
    gpointer data; /* for its open */
    ClnLimits *limits;
    ClnTls *tls; /* may be NULL */
} ClnPort;

/* What has arrived and is not consumed. It stays where it is while the session is suspended. */
ClnBytes cln_connection_input(const ClnConnection *connection);
void cln_connection_consume(ClnConnection *connection, gsize len);

/* Where replies go. Its contents are sent whenever serve returns, so offsets do not outlast that.
 * Offloaded work may use it too. */
ClnBuffer *cln_connection_output(ClnConnection *connection);

/* Makes room in the output for @extra more bytes, unless that would pass CLN_LIMIT_BUFFERED. A
 * reply of any size is written after asking this. */
gboolean cln_connection_reserve(ClnConnection *connection, gsize extra);

/* The same output with its account, and the limits that it and others of the session's count
 * against. */
ClnTrackedBuffer *cln_connection_tracked_output(ClnConnection *connection);
ClnLimits *cln_connection_limits(const ClnConnection *connection);

/* Counts and logs that the client has passed a limit. Any thread. */
void cln_connection_note_limit(const ClnConnection *connection, ClnLimit limit, const char *why);

/* IP addresses as text: the one that the client reached, and the client's own. Any thread. */
const char *cln_connection_local_address(const ClnConnection *connection);
const char *cln_connection_peer_address(const ClnConnection *connection);

/* Has serve called again. Any thread. */
void cln_connection_resume(ClnConnection *connection);
void cln_connection_resume_after(ClnConnection *connection, guint delay_ms);

/* Runs @work on the worker pool, for a session that is suspended or about to be, then resumes. */
void cln_connection_offload(ClnConnection *connection, void (*work)(gpointer data), gpointer data);

/* A request that goes on while its session serves others. The connection stays until it ends. */
typedef struct ClnAsyncRequest ClnAsyncRequest;
struct ClnAsyncRequest {
    ClnConnection *connection;
    /* Called once it has ended. It may free the errand, or begin it again. Serve is called next,
     * unless the session is suspended. */
    void (*done)(ClnAsyncRequest *errand);
};

void cln_async_request_begin(ClnAsyncRequest *errand);
/* Any thread. */
void cln_async_request_end(ClnAsyncRequest *errand);
/* Runs @work on the worker pool, and then ends the errand, which has begun. */
void cln_async_request_offload(ClnAsyncRequest *errand, void (*work)(gpointer data), gpointer data);

/* Once the loop has read from all that are ready, calls @run once with every @item that its
 * connections gave in that round. All callers must pass the same function. */
typedef void (*ClnGroupFunc)(gpointer *items, guint count);
void cln_connection_join_group(ClnConnection *connection, ClnGroupFunc run, gpointer item);
