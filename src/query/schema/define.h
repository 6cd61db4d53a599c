/* define.h: the statements that change the schema. */
#pragma once

#include "query/exec/run.h"

/* Fails as cln_cql_permit does, or where no keyspace is named or in use. */
gboolean cln_cql_permit_definition(const ClnLogin *login, const ClnCqlPlan *plan, GError **error);

/* Blocking. */
gboolean cln_cql_run_definition(ClnCqlRun *run, const ClnCqlPlan *plan, GError **error);
