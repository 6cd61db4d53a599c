/* statement.h: plans and executes CQL statements. This and prepared.h are what front ends call.
 * exec/execution.h says what a front end supplies, and what it must do about each outcome. */
#pragma once

#include "query/exec/execution.h"

/* Parses @text, and plans it for the execution's schema. @keyspace is the connection's current one,
 * and may be NULL. Returns a new reference, or NULL. */
ClnCqlPlan *cln_cql_plan(const ClnCqlExecution *exec, ClnBytes text, const char *keyspace,
                         GError **error);

/* Returns the label under which metrics count this kind of statement. The string is static. */
const char *cln_cql_method_of(const ClnCqlPlan *plan);

/* Executes @plan, which must be for the execution's schema, with the values in the execution's
 * options. The result goes to the execution's sink. */
gboolean cln_cql_execute(ClnCqlExecution *exec, const ClnCqlPlan *plan, GError **error);

/* The same for a BATCH message of the native protocol, with a plan for each of its members. */
gboolean cln_cql_execute_batch(ClnCqlExecution *exec, const ClnBatchRequest *request,
                               const ClnCqlPlan *const *plans, GError **error);
