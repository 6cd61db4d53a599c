/* prepared.h: the cache of prepared statements, which all connections of a server share. When it is
 * full, it evicts the least recently used, and a client that still needs one prepares it again.
 * Threads: any. A non-blocking execution finds a statement that its thread has used before in a
 * shard of that thread's own, and so writes to no memory that other event loops use. */
#pragma once

#include "query/exec/execution.h"

enum {
    CLN_CQL_HASH_SIZE = 8,
    CLN_CQL_ITEM_ID_SIZE = 4,
};

typedef struct ClnCqlPrepared ClnCqlPrepared;

ClnCqlPrepared *cln_cql_prepared_new(void);
void cln_cql_prepared_free(ClnCqlPrepared *prepared);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnCqlPrepared, cln_cql_prepared_free)

/* Sizes an empty cache to the memory in @limits, and counts it there for good. */
void cln_cql_prepared_fit(ClnCqlPrepared *prepared, const ClnLimits *limits);

/* Caches @plan, which was made from @text and is not shared yet, and fills in its @id. @id_len
 * chooses the kind of id. A "key" (CLN_CQL_HASH_SIZE) is for the native protocol. It stays the same
 * when the schema changes, so the caller must check the plan's fingerprints. Thrift's "item id"
 * (CLN_CQL_ITEM_ID_SIZE) has no room for fingerprints, so it is valid only while the markers keep
 * the types that they have in @plan. */
gboolean cln_cql_prepare(ClnCqlPrepared *prepared, ClnBytes text, ClnCqlPlan *plan, guint8 *id,
                         gsize id_len, GError **error);

/* cln_cql_plan, or a function that works like it. */
typedef ClnCqlPlan *(*ClnCqlPlanner)(const ClnCqlExecution *exec, ClnBytes text,
                                     const char *keyspace, GError **error);

/* Returns a reference to the plan for a key or an item id. If a schema change has outdated the
 * cached plan, @planner makes a new one. Fails with CLN_NATIVE_UNPREPARED if the id is unknown. */
ClnCqlPlan *cln_cql_find_prepared(ClnCqlPrepared *prepared, ClnBytes id,
                                  const ClnCqlExecution *exec, ClnCqlPlanner planner,
                                  GError **error);
