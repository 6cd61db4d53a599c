/* statement.h: from a statement's text to its result. This and prepared.h are what front ends call.
 */
#pragma once

#include "query/exec/run.h"

/* Returns a plan for @schema, or NULL. @keyspace is the one in use, and may be NULL. */
ClnCqlPlan *cln_cql_plan(ClnBytes text, const char *keyspace, ClnSchema *schema,
                         const ClnLogin *login, GError **error);

/* What metrics call its kind of statement. The string is static. */
const char *cln_cql_method_of(const ClnCqlPlan *plan);

/* Makes one attempt, with the values in the run's options; see run.h. */
gboolean cln_cql_execute(ClnCqlRun *run, const ClnCqlPlan *plan, GError **error);

/* The same for a batch of the protocol, with a plan for each of its members. */
gboolean cln_cql_execute_batch(ClnCqlRun *run, const ClnBatchRequest *request,
                               ClnCqlPlan *const *plans, GError **error);
