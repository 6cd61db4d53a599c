/* relay.h: CQL over Thrift where the data is in a cluster, which runs the statements. All clients
 * share one role there, so their own rights are judged here. Everything in it is patient. */
#pragma once

#include "server/thrift/call.h"

/* Each is a ClnCqlPlanner whose @data is a ClnCall. The second has the cluster prepare the
 * statement. USE, and reads of the schema tables that clusters no longer have, get a plan for the
 * local engine. */
ClnCqlPlan *cln_relay_plan(ClnBytes text, const char *keyspace, gpointer data, GError **error);
ClnCqlPlan *cln_relay_prepare(ClnBytes text, const char *keyspace, gpointer data, GError **error);

/* Whether @plan is for cln_relay_execute, and not for the local engine. */
gboolean cln_relay_owns(const ClnCqlPlan *plan);

/* Appends the call's CqlResult. @options has the level and any values. */
gboolean cln_relay_execute(ClnCall *call, const ClnCqlPlan *plan, ClnQueryOptions options,
                           GError **error);
