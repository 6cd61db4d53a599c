#include "tools/migrate/remote/connection.h"

#include <netdb.h>

#include "base/escape.h"
#include "base/throttled-log.h"
#include "client/cql/backoff.h"

typedef struct addrinfo Addresses;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Addresses, freeaddrinfo)

static Addresses *resolve(const ClnRemote *remote)
{
    Addresses *all = NULL;
    return getaddrinfo(remote->endpoint.host, NULL, &(Addresses){.ai_socktype = SOCK_STREAM}, &all)
               ? NULL
               : all;
}

gboolean cln_remote_is_same(const ClnRemote *a, const ClnRemote *b)
{
    if (a->endpoint.port != b->endpoint.port)
        return FALSE;
    g_autoptr(Addresses) ours = resolve(a);
    g_autoptr(Addresses) theirs = resolve(b);
    for (const Addresses *x = ours; x; x = x->ai_next) {
        for (const Addresses *y = theirs; y; y = y->ai_next) {
            if (cln_bytes_equal(cln_bytes(x->ai_addr, x->ai_addrlen),
                                cln_bytes(y->ai_addr, y->ai_addrlen)))
                return TRUE;
        }
    }
    return FALSE;
}

/* The pool */

static void connection_free(gpointer data)
{
    ClnRemoteConnection *connection = data;
    cln_thrift_client_clear(&connection->client);
    cln_mutation_map_clear(&connection->mutations);
    g_hash_table_unref(connection->statement_ids);
    g_free(connection);
}

void cln_remote_clear(ClnRemote *remote)
{
    g_slist_free_full(remote->idle, connection_free);
    cln_credentials_clear(&remote->credentials);
    g_free((char *)remote->endpoint.host);
    g_free(remote->name);
    g_free(remote->partitioner_name);
    g_strfreev(remote->host_ids);
}

ClnRemoteConnection *cln_remote_borrow(ClnRemote *remote)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&remote->mutex);
    ClnRemoteConnection *connection =
        remote->idle ? remote->idle->data : g_new0(ClnRemoteConnection, 1);
    remote->idle = g_slist_remove(remote->idle, connection);
    connection->remote = remote;
    connection->client.endpoint = &remote->endpoint;
    if (!connection->statement_ids)
        connection->statement_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return connection;
}

void cln_remote_return(ClnRemoteConnection *connection)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&connection->remote->mutex);
    connection->remote->idle = g_slist_prepend(connection->remote->idle, connection);
}

/* Calls */

/* Restates the client's error @cause, from a call of @method, in CLN_ERROR. Returns FALSE. */
static gboolean translate_error(ClnRemoteConnection *connection, ClnMethodId method,
                                const GError *cause, GError **error)
{
    const ClnThriftClient *client = &connection->client;
    const char *server = connection->remote->name;
    const char *failed = client->endpoint->api->methods[client->last_method].name;
    ClnThriftErrorCode code = cause->code;
    connection->is_too_large = code == CLN_THRIFT_CALL_TOO_LARGE ||
                               code == CLN_THRIFT_RESULT_TOO_LARGE || code == CLN_THRIFT_OVER_LIMIT;
    connection->is_unknown_method = code == CLN_THRIFT_UNKNOWN_METHOD;
    connection->is_not_found = code == CLN_THRIFT_NOT_FOUND;
    /* After INVALID, callers try a smaller request. That cannot help if what was refused is the
     * login, or another call that comes before the request. */
    ClnErrorCode refusal = client->last_method == method && code != CLN_THRIFT_APPLICATION
                               ? CLN_ERROR_INVALID
                               : CLN_ERROR_SYSTEM;
    g_autofree char *why = cln_escape_plain(cause->message);
    switch (code) {
    case CLN_THRIFT_CONNECT_FAILED:
        return cln_fail(error, CLN_ERROR_UNAVAILABLE, "%s", cause->message);
    case CLN_THRIFT_CONNECTION_LOST:
        return cln_fail(error, CLN_ERROR_TIMED_OUT, "%s", cause->message);
    case CLN_THRIFT_TIMED_OUT:
        return cln_fail(error, CLN_ERROR_TIMED_OUT, "%s: %s timed out", server, failed);
    case CLN_THRIFT_UNAVAILABLE:
    case CLN_THRIFT_SCHEMA_DISAGREEMENT:
        return cln_fail(error, CLN_ERROR_UNAVAILABLE, "%s is unavailable for %s", server, failed);
    case CLN_THRIFT_MALFORMED:
    case CLN_THRIFT_WRONG_REPLY:
        return cln_fail(error, CLN_ERROR_MALFORMED, "%s: %s", server, cause->message);
    case CLN_THRIFT_OVER_LIMIT:
        return cln_fail(error, refusal, "%s: %s", server, cause->message);
    default:
        return cln_fail(error, refusal, "%s refused %s: %s", server, failed, why);
    }
}

char *cln_remote_detect_api(ClnRemoteConnection *connection, GError **error)
{
    ClnRemote *remote = connection->remote;
    g_autoptr(GError) failure = NULL;
    char *version =
        cln_thrift_client_detect(&connection->client, !remote->has_fixed_framing, &failure);
    remote->is_v19 = remote->endpoint.api->is_v19;
    if (version)
        return version;

    g_autoptr(GError) cause = NULL;
    translate_error(connection, CLN_METHOD_DESCRIBE_VERSION, failure, &cause);
    /* The start of another protocol's answer may look like the size of a huge frame. */
    g_autofree char *foreign = g_strdup_printf("%s does not answer in Thrift", remote->name);
    if (connection->is_too_large || cause->code == CLN_ERROR_TIMED_OUT ||
        cause->code == CLN_ERROR_MALFORMED)
        g_set_error(
            error, CLN_ERROR, CLN_ERROR_SYSTEM, "%s; check the port, --%s-framing and --%s-tls",
            connection->is_too_large ? foreign : cause->message, remote->side, remote->side);
    else
        cln_remote_propagate(&cause, error);
    return NULL;
}

gboolean cln_remote_try(ClnRemoteConnection *connection, ClnThriftRequest request, ClnValue *result,
                        GError **error)
{
    g_autoptr(GError) cause = NULL;
    request.level = connection->remote->level;
    connection->is_too_large = connection->is_unknown_method = connection->is_not_found = FALSE;
    return cln_thrift_client_call(&connection->client, &request, result, &cause) ||
           translate_error(connection, request.method, cause, error);
}

gboolean cln_remote_back_off(const ClnRemote *remote, guint *failures, GError **error)
{
    if (!cln_remote_is_transient(*error) || ++*failures > remote->retries)
        return FALSE;
    if (*failures == 1)
        CLN_WARN_THROTTLED("%s; trying again", (*error)->message);
    g_clear_error(error);
    g_usleep(cln_backoff_ms(*failures) * G_TIME_SPAN_MILLISECOND);
    return TRUE;
}

gboolean cln_remote_call(ClnRemoteConnection *connection, ClnThriftRequest request,
                         ClnValue *result, GError **error)
{
    GError *cause = NULL;
    for (guint failures = 0; !cln_remote_try(connection, request, result, &cause);) {
        if (!cln_remote_back_off(connection->remote, &failures, &cause))
            return cln_remote_propagate(&cause, error);
    }
    return TRUE;
}

char *cln_remote_get_text(ClnRemoteConnection *connection, ClnMethodId method, const char *property,
                          GError **error)
{
    const ClnThriftRequest request = {method, .text = property};
    ClnValue result = NULL;
    if (!cln_remote_call(connection, request, &result, error))
        return NULL;
    return cln_bytes_to_utf8(cln_value_bytes(result));
}

json_t *cln_remote_get_keyspaces(ClnRemoteConnection *connection, GError **error)
{
    const ClnThriftRequest request = {CLN_METHOD_DESCRIBE_KEYSPACES, .allows_large_reply = TRUE};
    ClnValue result = NULL;
    if (!cln_remote_call(connection, request, &result, error))
        return NULL;
    return cln_def_read_list(result, cln_ks_def_fields, CLN_DEF_PORTABLE, error);
}
