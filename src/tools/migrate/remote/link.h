/* link.h: calls to a Thrift server of either API, Colonnade or Cassandra, over the direct codec.
 *
 * A call that fails sets an error of CLN_ERROR: INVALID where the server refused it, UNAVAILABLE or
 * TIMED_OUT where it may yet succeed, and another code where nothing will help.
 * Threads: a remote is shared; a link is used by the thread that has borrowed it. */
#pragma once

#include <credentials.h>

#include "base/error.h"
#include "model/partitioner.h"
#include "protocol/thrift/wire.h"

/* As both APIs number them. */
typedef enum {
    CLN_REMOTE_ONE = 1,
    CLN_REMOTE_QUORUM = 2,
    CLN_REMOTE_LOCAL_QUORUM = 3,
    CLN_REMOTE_ALL = 5,
} ClnRemoteLevel;

typedef enum {
    CLN_REMOTE_ANY_API,
    CLN_REMOTE_CLASSIC,
    CLN_REMOTE_MODERN,
} ClnRemoteApi;

typedef struct {
    const char *side; /* "from" or "to", as its flags begin */
    char *host, *name;
    guint16 port;
    ClnRemoteApi expected_api;
    gboolean is_framed;
    gboolean has_fixed_framing; /* otherwise the other is tried too */
    ClnRemoteLevel level;
    guint timeout_ms, retries;
    ClnCredentials credentials;

    /* From cln_identify. */
    gboolean is_modern; /* speaks 19.x, as every Colonnade here does */
    gboolean is_colonnade;
    gboolean is_embedded;              /* a Colonnade that is not in front of a cluster */
    gboolean ignores_timestamps;       /* as a sign of a column's age; see expiry.c */
    gboolean asks_remaining_ttls;      /* on each connection */
    char *partitioner_name;            /* without its package; NULL where it is not known */
    const ClnPartitioner *partitioner; /* NULL too where Colonnade has none of that name */
    GStrv host_ids;                    /* of a cluster's nodes; NULL where CQL does not tell them */

    /* Private. */
    GMutex mutex;
    GSList *idle;
    gboolean has_answered;
} ClnRemote;

void cln_remote_clear(ClnRemote *remote);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnRemote, cln_remote_clear)

/* Whether both name one port of one address, as far as their hosts can be resolved. */
gboolean cln_remote_is_same(const ClnRemote *a, const ClnRemote *b);

/* A connection, which is made, and made again, by the call that needs it. */
typedef struct {
    ClnRemote *remote;
    ClnBuffer reply;           /* which results point into, until the next call */
    gboolean takes_any_size;   /* of reply, for the call that is begun */
    gboolean is_too_large;     /* why the last call was refused: it or its reply was */
    gboolean is_unknown;       /* or the server has no such method */
    guint exception_id;        /* or the method's exception of this id came */
    GHashTable *statement_ids; /* for query.c */

    /* Private. */
    ThriftTransport *transport;
    ClnBuffer call;
    const char *method, *keyspace;
    char *entered; /* the keyspace that the connection is in */
    gboolean is_logged_in, has_remaining_ttls;
} ClnRemoteLink;

ClnRemoteLink *cln_remote_borrow(ClnRemote *remote);
void cln_remote_return(ClnRemoteLink *link);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnRemoteLink, cln_remote_return)

/* Starts a call in @keyspace, which may be NULL, and returns the buffer for its arguments. Borrows
 * both strings. */
ClnBuffer *cln_remote_begin(ClnRemoteLink *link, const char *keyspace, const char *method);

/* The same for a call on rows, whose first argument in the classic API is the keyspace. Sets *@id
 * to that of the next argument. */
ClnBuffer *cln_remote_begin_rows(ClnRemoteLink *link, const char *keyspace, const char *method,
                                 guint16 *id);

/* Makes the call once. *@result is of @type, where CLN_T_STOP stands for void. */
gboolean cln_remote_try(ClnRemoteLink *link, ClnWireType type, ClnValue *result, GError **error);

/* Where *@error may pass and the *@failures so far allow it, waits, clears it and returns TRUE. */
gboolean cln_remote_back_off(const ClnRemote *remote, guint *failures, GError **error);

/* Tries for as long as that says so. */
gboolean cln_remote_call(ClnRemoteLink *link, ClnWireType type, ClnValue *result, GError **error);

/* Gets the 19.x API's KsDef of each keyspace. They last until the link's next call. */
gboolean cln_remote_ask_keyspaces(ClnRemoteLink *link, ClnItems *keyspaces, GError **error);

/* Calls a method that returns a string and takes none, or the one @argument. The caller frees the
 * result. */
char *cln_remote_ask_text(ClnRemoteLink *link, const char *method, const char *argument,
                          GError **error);

/* Returns the next of @items as valid UTF-8, which the caller frees. */
static inline char *cln_items_take_text(ClnItems *items)
{
    return cln_bytes_to_utf8(cln_items_take_bytes(items));
}

static inline gboolean cln_remote_may_pass(const GError *error)
{
    return cln_error_is(error, CLN_ERROR_UNAVAILABLE) || cln_error_is(error, CLN_ERROR_TIMED_OUT);
}

/* For `return cln_remote_pass_on(&cause, error)`. Yields FALSE. */
static inline gboolean cln_remote_pass_on(GError **cause, GError **error)
{
    g_propagate_error(error, g_steal_pointer(cause));
    return FALSE;
}
