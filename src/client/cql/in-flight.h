/* in-flight.h: statements, request groups and their encoded requests, for use inside the driver.
 * Threads: a statement is shared. A group belongs to one I/O thread from its start until it ends.
 */
#pragma once

#include "client/cql/driver-private.h"
#include "client/cql/node.h"
#include "client/cql/request-group.h"
#include "protocol/native/frame.h"

struct ClnStatement {
    ClnBytes text;
    char *session_keyspace;

    /* Private. A prepared id is a digest of the text, so it is the same on every node. */
    GMutex mutex;
    ClnBuffer id;
};

/* Appends the prepared id as [short bytes], or returns FALSE if there is none yet. */
gboolean cln_statement_write_id(ClnStatement *statement, ClnBuffer *out);
gboolean cln_statement_has_id(ClnStatement *statement, ClnBytes id);

/* Stores the id from the @result of a PREPARE, or returns FALSE if the result has none. */
gboolean cln_statement_take_id(ClnStatement *statement, ClnBytes result);

/* The place in a request's body for a prepared id, which may be unknown until the body is sent. */
typedef struct {
    gsize offset;
    ClnStatement *statement;
} ClnIdPlaceholder;

typedef struct {
    ClnRequestGroup *group;

    /* The request. The offsets are into the group's @bodies, where a body's token follows it. */
    ClnOpcode opcode;
    gsize start, end, token_end;
    ClnIdPlaceholder *ids;
    guint n_ids;
    const char *session_keyspace;
    const char *routing_keyspace; /* NULL if the request has no token */
    ClnClusterNode *pinned_node;  /* an internal request goes only here; NULL for the others */
    gboolean is_schema_request, is_idempotent, is_conditional, is_serial;
    gboolean is_local; /* its consistency level keeps it in the local data center */
    guint timeout_ms;

    /* Its attempts so far. */
    gboolean may_have_run;
    gboolean has_retried_once; /* has used up CLN_RETRY_NEXT_NODE_ONCE */
    guint retries, reprepares;
    gconstpointer last_node;
    ClnStatement *unprepared; /* must be prepared before the request is sent */

    /* Where it is on its connection: in @queue or, if that is NULL, on @stream. */
    ClnNodeConnection *connection;
    GQueue *queue;
    GList link;
    guint stream;

    /* It is complete once either of these is set. */
    ClnBytes result;
    GError *error;
} ClnInFlight;

struct ClnRequestGroup {
    ClnDriver *driver;
    ClnBuffer requests; /* an array of ClnInFlight */
    ClnBuffer bodies;
    ClnArena arena;
    gsize response_bytes_left;
    gboolean is_internal;

    void (*done)(gpointer data);
    gpointer data;
    struct ClnDispatcher *dispatcher;
    GList link; /* in its I/O thread's inbox, and then among its dispatcher's groups */
    guint pending;
    guint64 started_at;
    guint min_timeout_ms;
};

static inline ClnInFlight *cln_request_group_get(const ClnRequestGroup *group, guint number)
{
    return (ClnInFlight *)(gpointer)group->requests.data + number;
}

/* Fails unless a response of @size fits in @response_bytes_left and, with @scratch bytes more, in
 * the group's reservation. */
gboolean cln_request_group_admit(ClnRequestGroup *group, gsize size, gsize scratch, GError **error);

/* The driver's internal requests. Each goes to its @node, even if that seems to be down. */
ClnRequestGroup *cln_request_group_new_internal(ClnDriver *driver);
void cln_request_group_add_query(ClnRequestGroup *group, ClnClusterNode *node, const char *query);
void cln_request_group_add_register(ClnRequestGroup *group, ClnClusterNode *node);

/* Appends the request's body, with its prepared ids. If a statement must be prepared first, sets
 * @unprepared and returns FALSE, and the caller discards what was appended. */
gboolean cln_in_flight_encode(ClnInFlight *request, ClnBuffer *out);
