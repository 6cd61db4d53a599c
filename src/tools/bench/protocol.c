#include "tools/bench/protocol.h"

#include "tools/bench/error.h"

void cln_bench_setup_set_version(ClnBenchSetup *setup, ClnBytes version)
{
    g_snprintf(setup->version, sizeof setup->version, "%.*s", (int)version.len, version.data);
    g_strcanon(setup->version, G_CSET_DIGITS G_CSET_a_2_z G_CSET_A_2_Z ".-", '?');
}

ClnBenchSession *cln_bench_session_open(ClnBenchLoop *loop, const ClnBenchTarget *target,
                                        GError **error)
{
    g_autoptr(ClnBenchSession) session = g_malloc0(target->protocol->session_size);
    session->target = target;
    if (!cln_bench_connection_open(&session->connection, loop, &target->endpoint, error))
        return NULL;
    return g_steal_pointer(&session);
}

void cln_bench_session_free(ClnBenchSession *session)
{
    cln_bench_connection_close(&session->connection);
    g_free(session);
}

gboolean cln_bench_session_await(ClnBenchSession *session, ClnBenchSessionFunc read_reply,
                                 GError **error)
{
    guint64 since = uv_hrtime();
    GError *failure = NULL;
    while (!read_reply(session, &failure)) {
        if (failure || !cln_bench_connection_wait(&session->connection, since, &failure)) {
            g_propagate_error(error, failure);
            return FALSE;
        }
    }
    return TRUE;
}

gboolean cln_bench_ensure_keyspace(ClnBenchSession *session, ClnBenchSessionFunc use,
                                   ClnBenchSessionFunc create, ClnBenchSetup *setup, GError **error)
{
    GError *failure = NULL;
    if (!use(session, &failure) && cln_bench_error_is(failure, CLN_BENCH_REFUSED)) {
        g_clear_error(&failure);
        create(session, &failure);
        /* After a timeout, the keyspace may exist. */
        setup->owns_keyspace = !cln_bench_error_is(failure, CLN_BENCH_REFUSED);
    }
    if (!failure)
        return TRUE;
    g_propagate_prefixed_error(error, failure,
                               "could not create the keyspace " CLN_BENCH_KEYSPACE ": ");
    return FALSE;
}
