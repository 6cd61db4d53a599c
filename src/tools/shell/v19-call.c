#include "tools/shell/v19-call.h"

ClnCall19 cln_call19_begin(ClnShellBackend *backend, const char *keyspace)
{
    ClnBackend19 *self = (ClnBackend19 *)backend;
    ClnCall19 call = {.level = (V19ConsistencyLevel)self->link.endpoint.level};
    if (cln_shell_connection_renew(&self->link, V19_TYPE_CASSANDRA_CLIENT, &call.error)) {
        g_clear_pointer(&self->keyspace, g_free);
        cln_shell_connection_login(&self->link, NULL, &call.error);
    }
    call.client = V19_CASSANDRA_IF(self->link.client);
    if (!call.client || !keyspace || !g_strcmp0(keyspace, self->keyspace))
        return call;
    g_clear_pointer(&self->keyspace, g_free);
    if (v19_cassandra_if_set_keyspace(call.client, keyspace, &call.invalid, &call.error))
        self->keyspace = g_strdup(keyspace);
    else
        call.client = NULL;
    return call;
}

gboolean cln_call19_finish(ClnCall19 *call, GError **error)
{
    ClnShellOutcome outcome = {call->invalid != NULL, call->unavailable || call->disagreement,
                               call->timed_out != NULL, call->invalid ? call->invalid->why : NULL,
                               call->error};
    gboolean ok = cln_outcome_check(outcome, error);
    g_clear_object(&call->invalid);
    g_clear_object(&call->not_found);
    g_clear_object(&call->unavailable);
    g_clear_object(&call->timed_out);
    g_clear_object(&call->disagreement);
    g_clear_error(&call->error);
    return ok;
}
