/* ddl.h: executes the statements that change the schema: CREATE, ALTER, DROP and TRUNCATE. */
#pragma once

#include "query/exec/execution.h"

/* Checks that @login may execute @plan. Fails as cln_cql_permit does, or for lack of a keyspace. */
gboolean cln_cql_permit_ddl(const ClnLogin *login, const ClnCqlPlan *plan, GError **error);

/* Blocking. */
gboolean cln_cql_execute_ddl(ClnCqlExecution *exec, const ClnCqlPlan *plan, GError **error);
