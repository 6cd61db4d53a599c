/* connection.h: a server that data moves from or to, its pool of connections, and retries.
 * client/thrift makes the calls.
 *
 * A call that fails sets an error of CLN_ERROR whose message names the server. The code is INVALID
 * if the server refused the call, UNAVAILABLE or TIMED_OUT if a retry may succeed, and any other if
 * nothing will help.
 * Threads: a remote is shared. A connection is used by the thread that has borrowed it. */
#pragma once

#include "base/error.h"
#include "client/thrift/client.h"
#include "client/thrift/definitions.h"
#include "model/partitioner.h"

typedef struct {
    const char *side;                 /* "from" or "to": the prefix of its flags */
    char *name;                       /* HOST:PORT */
    ClnThriftEndpoint endpoint;       /* the remote owns its host string */
    const ClnThriftApi *expected_api; /* NULL for either */
    gboolean has_fixed_framing;       /* otherwise the other framing is tried too */
    ClnConsistencyLevel level;
    guint retries;
    gboolean ignores_timestamps; /* --whole-ttl: never infer an expiry from a timestamp */
    ClnCredentials credentials;

    /* From cln_identify. */
    gboolean is_v19; /* always TRUE for Colonnade, whose classic port is refused */
    gboolean is_colonnade;
    gboolean is_embedded;              /* a Colonnade that is not in front of a cluster */
    char *partitioner_name;            /* without its package; NULL if it is not known */
    const ClnPartitioner *partitioner; /* also NULL if Colonnade has none of that name */
    GStrv host_ids;                    /* of a cluster's nodes; NULL if CQL does not tell them */

    /* Private. */
    GMutex mutex;
    GSList *idle;
} ClnRemote;

void cln_remote_clear(ClnRemote *remote);

/* Whether both have the same port, and hosts that resolve to a common address. */
gboolean cln_remote_is_same(const ClnRemote *a, const ClnRemote *b);

typedef struct {
    ClnRemote *remote;
    ClnThriftClient client;    /* results point into its reply, until the next call */
    GHashTable *statement_ids; /* for query.c */
    ClnMutationMap mutations;  /* for target/writer.c */

    /* Why the last call failed. */
    gboolean is_too_large; /* the call or its reply passed a limit */
    gboolean is_unknown_method;
    gboolean is_not_found;
} ClnRemoteConnection;

ClnRemoteConnection *cln_remote_borrow(ClnRemote *remote);
void cln_remote_return(ClnRemoteConnection *connection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnRemoteConnection, cln_remote_return)

/* Finds the server's API and framing, and returns its version, which the caller frees. This must be
 * the first call, before the remote is shared. It is not retried, because a server that has never
 * answered is more likely misnamed than down. */
char *cln_remote_detect_api(ClnRemoteConnection *connection, GError **error);

/* Makes the call once, at the remote's consistency level. @result may be NULL. */
gboolean cln_remote_try(ClnRemoteConnection *connection, ClnThriftRequest request, ClnValue *result,
                        GError **error);

/* If *@error is transient and *@failures has not reached the limit of retries, this counts the
 * failure, sleeps, clears the error and returns TRUE. */
gboolean cln_remote_back_off(const ClnRemote *remote, guint *failures, GError **error);

/* Repeats cln_remote_try for as long as cln_remote_back_off allows. */
gboolean cln_remote_call(ClnRemoteConnection *connection, ClnThriftRequest request,
                         ClnValue *result, GError **error);

/* Returns a new array with the 19.x API's KsDef of each keyspace. */
json_t *cln_remote_get_keyspaces(ClnRemoteConnection *connection, GError **error);

/* Calls a method that returns a string, which the caller frees. @property is the argument of
 * get_string_property, and is otherwise NULL. */
char *cln_remote_get_text(ClnRemoteConnection *connection, ClnMethodId method, const char *property,
                          GError **error);

static inline gboolean cln_remote_is_transient(const GError *error)
{
    return cln_error_is(error, CLN_ERROR_UNAVAILABLE) || cln_error_is(error, CLN_ERROR_TIMED_OUT);
}

/* Moves *@cause into @error, and returns FALSE. */
static inline gboolean cln_remote_propagate(GError **cause, GError **error)
{
    g_propagate_error(error, g_steal_pointer(cause));
    return FALSE;
}
