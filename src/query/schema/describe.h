/* describe.h: executes DESCRIBE. Its rows are those of Cassandra 4, which cqlsh expects. */
#pragma once

#include "query/exec/execution.h"

gboolean cln_cql_execute_describe(ClnCqlExecution *exec, const ClnCqlPlan *plan, GError **error);
