#include "tools/shell/link.h"

#include <colonnade/client.h>
#include <thrift/c_glib/thrift_application_exception.h>

#include "tools/shell/error.h"

void cln_shell_connection_init(ClnShellConnection *link, const ClnShellEndpoint *endpoint)
{
    *link = (ClnShellConnection){*endpoint};
    link->endpoint.host = g_strdup(endpoint->host);
}

void cln_shell_connection_clear(ClnShellConnection *link)
{
    g_clear_object(&link->client);
    g_free((char *)link->endpoint.host);
}

gboolean cln_shell_connection_renew(ClnShellConnection *link, GType type, GError **error)
{
    if (link->client && cln_client_is_open(link->client))
        return FALSE;
    g_clear_object(&link->client);
    link->client =
        cln_client_connect_tls(type, link->endpoint.host, link->endpoint.port,
                               link->endpoint.timeout_ms, link->endpoint.credentials->tls, error);
    return link->client != NULL;
}

gboolean cln_shell_connection_login(ClnShellConnection *link, const char *keyspace, GError **error)
{
    const ClnCredentials *credentials = link->endpoint.credentials;
    if (credentials->user &&
        !cln_client_login(link->client, keyspace, credentials->user, credentials->password, error))
        g_clear_object(&link->client);
    return link->client != NULL;
}

gboolean cln_outcome_check(ClnShellOutcome outcome, GError **error)
{
    if (outcome.is_invalid) {
        const char *why = outcome.why ? outcome.why : "the request is invalid";
        return cln_shell_fail(
            error, strstr(why, "MaxReplySizeInMB") ? CLN_SHELL_TOO_LARGE : CLN_SHELL_REFUSED, "%s",
            why);
    }
    if (outcome.is_unavailable)
        return cln_shell_refuse(error,
                                "the store cannot take the request now; see its log. On a cluster, "
                                "too few replicas may be up for the level of --consistency");
    if (outcome.has_timed_out)
        return cln_shell_fail(error, CLN_SHELL_CONNECTION, "the store did not answer in time");
    if (!outcome.error)
        return TRUE;
    gboolean was_answered = outcome.error->domain == THRIFT_APPLICATION_EXCEPTION_ERROR;
    return cln_shell_fail(error, was_answered ? CLN_SHELL_REFUSED : CLN_SHELL_CONNECTION, "%s",
                          outcome.error->message);
}

GByteArray *cln_to_binary(ClnBytes bytes)
{
    return bytes.data ? g_byte_array_append(g_byte_array_new(), bytes.data, (guint)bytes.len)
                      : NULL;
}

ClnBytes cln_from_binary(const GByteArray *binary, GStringChunk *arena)
{
    return binary && binary->len ? cln_bytes_keep(arena, cln_bytes(binary->data, binary->len))
                                 : CLN_EMPTY;
}
