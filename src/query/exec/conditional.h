/* conditional.h: executes a write with IF, which Cassandra calls a lightweight transaction. Its
 * partition is locked and read, and is written only if every condition holds. */
#pragma once

#include "query/exec/modification.h"

/* Blocking. Builds and commits the execution's write, and reports a result whose first column is
 * [applied]. If that is false, the rest show the rows' current values. */
gboolean cln_cql_execute_conditional(ClnCqlExecution *exec, const ClnCqlBatch *batch,
                                     GError **error);
