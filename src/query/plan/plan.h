/* plan.h: a statement that has been checked against one schema, and is ready to be run.
 * Ownership: a plan is reference-counted, and holds its schema and all that it points to.
 * Threads: one thread makes it; once shared it never changes. */
#pragma once

#include "protocol/native/response.h"
#include "query/syntax/tree.h"
#include "service/service.h"

enum {
    CLN_CQL_MOST_PLANNED_MB = 128, /* in the plans of one request */
};

typedef struct {
    ClnArena arena;
    ClnSchema *schema;
    const ClnCqlTree *tree;
    const char *keyspace;    /* the one in use; may be NULL */
    const ClnLogin *login;   /* only while it is made */
    const ClnFamily *family; /* the last that it names; may be NULL */

    ClnPreparedResult shape;   /* without an id */
    gconstpointer body;        /* what its kind of statement has worked out */
    GDestroyNotify clear_body; /* where that holds more than the arena does */

    guint32 markers_fingerprint, columns_fingerprint; /* of the shape, once it is prepared */
} ClnCqlPlan;

/* Returns an empty plan. */
ClnCqlPlan *cln_cql_plan_new(ClnSchema *schema, const char *keyspace);
ClnCqlPlan *cln_cql_plan_ref(ClnCqlPlan *plan);
void cln_cql_plan_unref(ClnCqlPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnCqlPlan, cln_cql_plan_unref)

#define cln_cql_new(plan, Type, count) cln_arena_new(&(plan)->arena, Type, count)

/* A hash of the names and the types of @specs, which is never 0. Clients keep it across restarts.
 */
guint32 cln_cql_fingerprint(ClnColumnSpecs specs);

/* Returns the keyspace that @tree names, or else the one in use. Fails where there is neither. */
const char *cln_cql_keyspace_of(const ClnCqlPlan *plan, const ClnCqlTree *tree, GError **error);

/* As cln_login_permit, but fails with CLN_NATIVE_UNAUTHORIZED. @table may be NULL. */
gboolean cln_cql_permit(const ClnLogin *login, const ClnSchema *schema, ClnRight right,
                        const char *keyspace, const char *table, GError **error);

/* Turns a failure of the model into one with the protocol's @code. Yields FALSE. */
gboolean cln_cql_recode(GError **error, ClnNativeErrorCode code);
