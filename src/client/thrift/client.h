/* client.h: a blocking connection to a Thrift server of either API, Colonnade or Cassandra.
 *
 * As needed, a call first connects (also if the server has closed the connection), logs in, and
 * selects the request's keyspace. It never repeats the request: retries are the caller's choice.
 * Errors are in CLN_THRIFT_ERROR.
 *
 * Ownership: a client borrows its endpoint.
 * Threads: one at a time for each client. Clients on several threads may share an endpoint. */
#pragma once

#include <credentials.h>

#include "client/thrift/reply.h"
#include "client/thrift/request.h"

typedef struct {
    const char *host;
    guint16 port;
    guint timeout_ms;                  /* for each wait on the server; 0 for none */
    const ClnCredentials *credentials; /* the login and TLS, each of which is optional */
    const ClnThriftApi *api;
    gboolean is_framed;
    gboolean wants_remaining_ttls; /* each connection calls Colonnade's use_remaining_ttls */
} ClnThriftEndpoint;

/* Initialize it as {endpoint}. */
typedef struct {
    ClnThriftEndpoint *endpoint;
    ClnBuffer reply; /* results point into this until the next call */
    /* The method that was sent last. After a failure it may be login, for example, in which case
     * the request itself was not sent. */
    ClnMethodId last_method;

    /* Private. */
    ThriftTransport *transport; /* NULL while there is no connection */
    ClnBuffer call;
    char *keyspace; /* the connection's current one, or NULL */
    gboolean is_logged_in, has_remaining_ttls;
} ClnThriftClient;

void cln_thrift_client_clear(ClnThriftClient *client);

/* Makes one call, and waits for its reply. @result may be NULL. */
gboolean cln_thrift_client_call(ClnThriftClient *client, const ClnThriftRequest *request,
                                ClnValue *result, GError **error);

/* Asks the server for its version, which the caller frees, and sets the endpoint's API from that.
 * If the server does not understand the call and @may_change_framing, this tries the other framing,
 * and leaves that in the endpoint. No other thread may be using the endpoint.
 *
 * A caller that does not know the framing should start without frames. A framed Cassandra closes
 * the connection on an unframed call at once, but an unframed one waits for more of a framed call.
 */
char *cln_thrift_client_detect(ClnThriftClient *client, gboolean may_change_framing,
                               GError **error);
