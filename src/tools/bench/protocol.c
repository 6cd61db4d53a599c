#include "tools/bench/protocol.h"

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
