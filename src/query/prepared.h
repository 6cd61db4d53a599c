/* prepared.h: the statements that clients have prepared, for every connection of a server. Those
 * that were used longest ago make room for others, and a client then prepares its own again.
 * Threads: any. */
#pragma once

#include "query/plan/plan.h"

enum {
    CLN_CQL_KEY_SIZE = 8,
    CLN_CQL_ITEM_ID_SIZE = 4,
    CLN_CQL_PREPARED_MB = 16,
};

typedef struct ClnCqlPrepared ClnCqlPrepared;

ClnCqlPrepared *cln_cql_prepared_new(void);
void cln_cql_prepared_free(ClnCqlPrepared *prepared);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnCqlPrepared, cln_cql_prepared_free)

/* Keeps @plan, which was made of @text and is not shared yet, and fills in the statement's @key.
 * That stays the same when the schema changes, so the caller must check the plan's fingerprints. */
gboolean cln_cql_prepare(ClnCqlPrepared *prepared, ClnBytes text, ClnCqlPlan *plan,
                         guint8 key[CLN_CQL_KEY_SIZE], GError **error);

/* The same for Thrift, whose item id has no room for a fingerprint. It finds the statement only
 * while the markers have the types that they have in @plan. */
gboolean cln_cql_prepare_item(ClnCqlPrepared *prepared, ClnBytes text, ClnCqlPlan *plan,
                              guint8 id[CLN_CQL_ITEM_ID_SIZE], GError **error);

/* Returns a reference to the plan of a key or an item id, made again if it was for another schema.
 * Fails with CLN_NATIVE_UNPREPARED where it finds none. */
ClnCqlPlan *cln_cql_find_prepared(ClnCqlPrepared *prepared, ClnBytes id, ClnSchema *schema,
                                  const ClnLogin *login, GError **error);

/* The same for plans that are not the local engine's, which @planner makes for @schema. */
typedef ClnCqlPlan *(*ClnCqlPlanner)(ClnBytes text, const char *keyspace, gpointer data,
                                     GError **error);
ClnCqlPlan *cln_cql_find_prepared_by(ClnCqlPrepared *prepared, ClnBytes id, const ClnSchema *schema,
                                     ClnCqlPlanner planner, gpointer data, GError **error);
