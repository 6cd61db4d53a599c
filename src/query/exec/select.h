/* select.h: executes a SELECT on the store. It reads partitions by their keys, through a secondary
 * index, or in token order, and pushes their rows into the pipeline. */
#pragma once

#include "query/exec/evaluate.h"

gboolean cln_cql_execute_select(const ClnCqlPlan *plan, const ClnCqlScope *scope, GError **error);
