#include "bench/protocol.h"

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
