/* rights.h: who may have a statement passed to a cluster, judged by its tree alone, since the
 * catalog may lack its tables. The rights are those that the local engine asks for. */
#pragma once

#include "query/plan/plan.h"

/* Both fail as cln_cql_permit does, and need of @plan only its tree, schema and keyspace. */
gboolean cln_cql_permit_preparing(const ClnLogin *login, const ClnCqlPlan *plan, GError **error);
gboolean cln_cql_permit_passing(const ClnLogin *login, const ClnCqlPlan *plan, GError **error);
