/* call.h: a Thrift call in progress, as its handler sees it. A handler takes its arguments by
 * meaning, so a method that both APIs have needs only one handler.
 *
 * Ownership: each session has one ClnCall, and reuses it. Arguments point into the connection's
 * input, and last until the call is answered.
 * Threads: the connection's event loop or a worker thread, never both at once. */
#pragma once

#include "protocol/thrift/api.h"
#include "query/prepared.h"
#include "service/commit.h"

typedef struct ClnCall ClnCall;

/* Appends the fields of the reply struct to call->out, or adds mutations to call->commit.write.
 * After a failure it may be run again from the start, for example on a worker thread. So it must
 * change nothing else unless it succeeds. */
typedef gboolean (*ClnHandler)(ClnCall *call, GError **error);

struct ClnCall {
    /* These last for the connection. */
    const ClnThriftApi *api;
    ClnService *service;
    ClnConnection *connection;
    ClnLogin login;
    ClnCqlPrepared *prepared;
    char *keyspace;   /* from set_keyspace */
    char *next_trace; /* from trace_next_query: the id under which the next call is logged */
    gboolean wants_remaining_ttls;

    /* These are set for each attempt at a call. */
    ClnMethodId method_id;
    const ClnMethod *method;
    ClnRight right; /* what cln_call_family requires: CLN_MAY_READ or CLN_MAY_WRITE */
    guint32 sequence;
    ClnBytes body;           /* the struct of arguments */
    ClnValue args[CLN_ARGS]; /* NULL where the method lacks one, or the client left it out */
    ClnSchema *schema;
    ClnWaitMode mode;
    ClnBuffer *out;
    ClnReservation *memory; /* count here whatever grows with the arguments or the data */
    ClnCommit commit;
    ClnConsistencyLevel level, serial_level;

    /* Once the store has begun to fetch rows, this and @schema are kept for the next attempt. */
    ClnPendingRead pending;

    /* For the metrics and the log of slow calls. */
    const ClnFamily *family; /* the last one that the call used, or NULL */
    gboolean spans_families;
    ClnCallOutcome outcome;
};

/* Fills in the call's arguments and its consistency levels from its body. */
gboolean cln_call_read_args(ClnCall *call, GError **error);

/* Checks that @value is a consistency level that suits @use, such as CLN_ARG_READ_LEVEL, and makes
 * it the call's. Any level suits CLN_ARG_CQL_LEVEL. A missing @value leaves the default. */
gboolean cln_call_set_level(ClnCall *call, ClnArg use, ClnValue value, GError **error);

/* Handlers find every keyspace and family through these four, which check the login's rights. */
const ClnKeyspace *cln_call_find_keyspace(const ClnCall *call, ClnBytes name, GError **error);
/* Returns the keyspace in the call's arguments, or else the one from set_keyspace. */
const ClnKeyspace *cln_call_keyspace(const ClnCall *call, GError **error);
/* Returns NULL, and leaves @error alone, if @keyspace is NULL. */
const ClnFamily *cln_call_family_in(ClnCall *call, const ClnKeyspace *keyspace, ClnRight right,
                                    ClnBytes name, GError **error);
/* Finds a family in the call's keyspace, and requires call->right. */
const ClnFamily *cln_call_family(ClnCall *call, ClnBytes name, GError **error);

/* Whether the login may see @keyspace, which need not exist. */
gboolean cln_call_may_see(const ClnCall *call, const char *keyspace, GError **error);

/* Appends @exception, which the method must declare, as the reply. @why is NULL for an exception
 * that has no field for a reason. */
void cln_call_throw(ClnCall *call, ClnException exception, const char *why);

/* Makes room for @size more bytes of the result that begins at the offset @start. Fails if the
 * reply would pass its limit, or has to wait for memory. */
gboolean cln_call_make_room(ClnCall *call, gsize start, gsize size, GError **error);
