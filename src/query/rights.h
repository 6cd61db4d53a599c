/* rights.h: checks a user's rights to a statement that is to be relayed to a cluster. They are the
 * rights that local execution needs, but are derived from the AST alone, because the local schema
 * may lack the cluster's tables. */
#pragma once

#include "query/plan/plan.h"

/* Fails as cln_cql_permit does. It uses only the AST, the schema and the keyspace of @plan. @runs
 * is FALSE for a statement that is only being prepared, which needs no right to read or write its
 * table. */
gboolean cln_cql_permit_relaying(const ClnLogin *login, const ClnCqlPlan *plan, gboolean runs,
                                 GError **error);
