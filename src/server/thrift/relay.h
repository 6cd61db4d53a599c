/* relay.h: relays the CQL statements of Thrift clients to the cluster that holds the data. All
 * clients share one role there, so each client's own rights are checked here.
 *
 * These take the place of cln_cql_plan and cln_cql_execute. They wait for the cluster, so in a
 * non-blocking execution they fail with CLN_ERROR_WOULD_BLOCK. Two kinds of statement are still
 * executed locally: USE, and a SELECT from the schema tables that only Cassandra 2.1 and older
 * have. */
#pragma once

#include "query/exec/execution.h"

ClnCqlPlan *cln_relay_plan(const ClnCqlExecution *exec, ClnBytes text, const char *keyspace,
                           GError **error);

/* Also has the cluster prepare the statement, to learn the types of its markers. */
ClnCqlPlan *cln_relay_prepare(const ClnCqlExecution *exec, ClnBytes text, const char *keyspace,
                              GError **error);

/* Fetches every page of the result, and reports them to the sink as one. */
gboolean cln_relay_execute(ClnCqlExecution *exec, const ClnCqlPlan *plan, GError **error);
