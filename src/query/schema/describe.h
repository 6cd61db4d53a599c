/* describe.h: DESCRIBE, in the rows that cqlsh expects of Cassandra 4. */
#pragma once

#include "query/exec/run.h"

gboolean cln_cql_run_describe(ClnCqlRun *run, const ClnCqlPlan *plan, GError **error);
