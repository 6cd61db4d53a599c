/* conditional.h: writes with IF, which Cassandra calls lightweight transactions. The partition is
 * locked and read, and is written only if every condition holds. */
#pragma once

#include "query/exec/modification.h"

/* Blocking. At least one of the @entries has a condition. Commits the write, and reports a result
 * whose first column is [applied]. If that is false, the rest show the rows' current values. */
gboolean cln_cql_execute_conditional(const ClnCqlBatchEntry *entries, guint count,
                                     gboolean is_batch, GError **error);
