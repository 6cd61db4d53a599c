/* The socket and TLS are those of the installed library for generated clients, in thrift/client.
 * Only its byte stream is used, and none of its framing or generated code. */
#include "client/thrift/client.h"

#include <transport.h>

enum {
    READ_SIZE = 256 * 1024,
    USUAL_REPLY_MB = 16,
    MAX_REPLY_MB = 2047,
};

static void disconnect(ClnThriftClient *client)
{
    g_clear_object(&client->transport);
    g_clear_pointer(&client->keyspace, g_free);
    client->is_logged_in = client->has_remaining_ttls = FALSE;
}

void cln_thrift_client_clear(ClnThriftClient *client)
{
    disconnect(client);
    cln_buffer_clear(&client->call);
    cln_buffer_clear(&client->reply);
}

static gboolean ensure_connected(ClnThriftClient *client, GError **error)
{
    const ClnThriftEndpoint *endpoint = client->endpoint;
    if (client->transport && thrift_transport_is_open(client->transport))
        return TRUE;
    disconnect(client);
    g_autoptr(GError) cause = NULL;
    client->transport = cln_client_dial(endpoint->host, endpoint->port, endpoint->timeout_ms,
                                        endpoint->credentials->tls, &cause);
    return client->transport ||
           cln_thrift_fail(error, CLN_THRIFT_CONNECT_FAILED, "%s", cause->message);
}

/* One call and its reply */

static gboolean receive_more(ClnThriftClient *client, GError **error)
{
    ClnBuffer *reply = &client->reply;
    if (!cln_buffer_try_reserve(reply, READ_SIZE))
        return cln_thrift_fail(error, CLN_THRIFT_CONNECTION_LOST,
                               "the reply does not fit in memory");
    g_autoptr(GError) cause = NULL;
    gssize got = cln_client_receive(client->transport, reply->data + reply->len, READ_SIZE, &cause);
    if (got < 0)
        return cln_thrift_fail(error, CLN_THRIFT_CONNECTION_LOST, "%s", cause->message);
    reply->len += (gsize)got;
    return TRUE;
}

static gboolean send_request(ClnThriftClient *client, const ClnThriftRequest *request,
                             GError **error)
{
    const ClnThriftEndpoint *endpoint = client->endpoint;
    g_autoptr(GError) cause = NULL;
    client->last_method = request->method;
    client->call.len = client->reply.len = 0;
    cln_thrift_request_write(request, endpoint->api, endpoint->is_framed, &client->call);
    return cln_client_send(client->transport, client->call.data, client->call.len, &cause) ||
           cln_thrift_fail(error, CLN_THRIFT_CONNECTION_LOST, "%s", cause->message);
}

static gboolean exchange(ClnThriftClient *client, const ClnThriftRequest *request, ClnValue *result,
                         GError **error)
{
    const ClnMethod *method = &client->endpoint->api->methods[request->method];
    guint limit_mb = request->allows_large_reply ? MAX_REPLY_MB : USUAL_REPLY_MB;
    ClnMessage scan = {0};
    GError *failure = NULL;
    ClnValue value = NULL;
    send_request(client, request, &failure);
    while (!failure && receive_more(client, &failure)) {
        if (cln_thrift_reply_read(&scan, method, cln_buffer_bytes(&client->reply), limit_mb, &value,
                                  &failure))
            break;
    }
    if (result)
        *result = value;
    if (!failure)
        return TRUE;
    /* A server may close the connection after a TApplicationException. */
    if (!cln_thrift_error_is_exception(failure) || scan.type == CLN_MESSAGE_EXCEPTION)
        disconnect(client);
    g_propagate_error(error, failure);
    return FALSE;
}

/* The calls that prepare a connection */

static gboolean call_for_setup(ClnThriftClient *client, ClnMethodId method, const char *keyspace,
                               GError **error)
{
    const ClnCredentials *credentials = client->endpoint->credentials;
    const ClnThriftRequest request = {method, keyspace, .user = credentials->user,
                                      .password = credentials->password};
    return exchange(client, &request, NULL, error);
}

/* Calls @method, which is the classic login or 19.x's set_keyspace, unless the connection is in
 * @keyspace already. */
static gboolean enter_keyspace(ClnThriftClient *client, ClnMethodId method, const char *keyspace,
                               GError **error)
{
    if (!keyspace || !g_strcmp0(keyspace, client->keyspace))
        return TRUE;
    /* A refused login ends the previous one too. */
    g_clear_pointer(&client->keyspace, g_free);
    if (!call_for_setup(client, method, keyspace, error))
        return FALSE;
    client->keyspace = g_strdup(keyspace);
    return TRUE;
}

/* A classic call names its keyspace itself, but a login is for one keyspace. */
static gboolean prepare_classic(ClnThriftClient *client, const char *keyspace, GError **error)
{
    return !client->endpoint->credentials->user || !keyspace || !*keyspace ||
           enter_keyspace(client, CLN_METHOD_LOGIN, keyspace, error);
}

static gboolean prepare_v19(ClnThriftClient *client, const ClnThriftRequest *request,
                            GError **error)
{
    const ClnThriftEndpoint *endpoint = client->endpoint;
    if (endpoint->credentials->user && !client->is_logged_in) {
        if (!call_for_setup(client, CLN_METHOD_LOGIN, NULL, error))
            return FALSE;
        client->is_logged_in = TRUE;
    }
    if (endpoint->wants_remaining_ttls && !client->has_remaining_ttls) {
        if (!call_for_setup(client, CLN_METHOD_USE_REMAINING_TTLS, NULL, error))
            return FALSE;
        client->has_remaining_ttls = TRUE;
    }
    if (request->method == CLN_METHOD_SYSTEM_DROP_KEYSPACE)
        g_clear_pointer(&client->keyspace, g_free); /* it may be the one that is dropped */
    gboolean names_keyspace = endpoint->api->methods[request->method].args[0] == CLN_ARG_KEYSPACE;
    return names_keyspace ||
           enter_keyspace(client, CLN_METHOD_SET_KEYSPACE, request->keyspace, error);
}

gboolean cln_thrift_client_call(ClnThriftClient *client, const ClnThriftRequest *request,
                                ClnValue *result, GError **error)
{
    client->last_method = request->method;
    return ensure_connected(client, error) &&
           (client->endpoint->api->is_v19 ? prepare_v19(client, request, error)
                                          : prepare_classic(client, request->keyspace, error)) &&
           exchange(client, request, result, error);
}

char *cln_thrift_client_detect(ClnThriftClient *client, gboolean may_change_framing, GError **error)
{
    ClnThriftEndpoint *endpoint = client->endpoint;
    GError *failure = NULL;
    ClnValue result;
    /* The call is the same in both APIs. As a classic one, it is sent without a login. */
    endpoint->api = &cln_thrift_classic;
    if (cln_thrift_client_call(client, &(ClnThriftRequest){CLN_METHOD_DESCRIBE_VERSION}, &result,
                               &failure)) {
        char *version = cln_bytes_to_utf8(cln_value_bytes(result));
        endpoint->api = cln_thrift_api_of_version(version);
        return version;
    }
    gboolean is_misunderstood = failure->code == CLN_THRIFT_MALFORMED ||
                                failure->code == CLN_THRIFT_WRONG_REPLY ||
                                failure->code == CLN_THRIFT_CONNECTION_LOST;
    if (!is_misunderstood || !may_change_framing) {
        g_propagate_error(error, failure);
        return NULL;
    }
    g_error_free(failure);
    endpoint->is_framed = !endpoint->is_framed;
    return cln_thrift_client_detect(client, FALSE, error);
}
