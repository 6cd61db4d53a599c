/* rights.h: checks a user's rights to a statement that is to be relayed to a cluster. They are the
 * rights that local execution needs, but are derived from the AST alone, because the local schema
 * may lack the cluster's tables. */
#pragma once

#include "query/plan/plan.h"

/* Both fail as cln_cql_permit does. They use only the AST, the schema and the keyspace of @plan. */
gboolean cln_cql_permit_preparing(const ClnLogin *login, const ClnCqlPlan *plan, GError **error);
gboolean cln_cql_permit_relaying(const ClnLogin *login, const ClnCqlPlan *plan, GError **error);
