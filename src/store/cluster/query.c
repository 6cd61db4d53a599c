#include "store/cluster/query.h"

enum {
    DDL_TIMEOUT_MS = 120 * 1000, /* a drop or a truncation first takes a snapshot on each node */
};

ClnRequestGroup *cln_cluster_fetch(ClnDriver *driver, const ClnRequest *request,
                                   ClnReservation *memory)
{
    ClnRequestGroup *group = cln_request_group_new(driver);
    cln_request_group_count_responses(group, memory);
    cln_request_group_add(group, request);
    cln_request_group_run(group);
    return group;
}

ClnRequestGroup *cln_cluster_query(ClnDriver *driver, const ClnRequest *request)
{
    return cln_cluster_fetch(driver, request, NULL);
}

ClnRequestGroup *cln_cluster_query_schema(ClnDriver *driver, const char *text,
                                          gboolean is_read_only)
{
    g_autoptr(ClnStatement) statement = cln_statement_new(cln_bytes_of(text), NULL);
    return cln_cluster_query(driver,
                             &(ClnRequest){CLN_SEND_QUERY, &(ClnBoundStatement){statement}, 1,
                                           .options.level = CLN_LEVEL_ONE,
                                           .is_schema_request = TRUE, .is_idempotent = is_read_only,
                                           .timeout_ms = is_read_only ? 0 : DDL_TIMEOUT_MS});
}

ClnRequest cln_cluster_select_request(const ClnBoundStatement *select, ClnConsistencyLevel level,
                                      gint32 page_size)
{
    return (ClnRequest){CLN_SEND_EXECUTE, select, 1,
                        .options = {level, .skips_metadata = TRUE, .page_size = page_size},
                        .is_idempotent = TRUE};
}
