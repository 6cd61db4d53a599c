/* plan.h: a statement that has been checked against one schema, and is ready to be executed.
 * Ownership: a plan is reference-counted. It holds everything that it points to.
 * Threads: one thread builds it. Once it is shared, it never changes. */
#pragma once

#include "protocol/native/response.h"
#include "query/plan/table.h"
#include "query/syntax/ast.h"
#include "service/service.h"

enum {
    CLN_CQL_MAX_PLAN_MB = 128, /* for all the plans of one request */
};

typedef struct ClnCqlPlan ClnCqlPlan;
struct ClnCqlPlan {
    ClnArena arena;
    ClnSchema *schema; /* NULL after cln_cql_plan_detach */
    const ClnCqlAst *ast;
    const char *keyspace;     /* the connection's current one; may be NULL */
    const ClnLogin *login;    /* set only during planning */
    const ClnCqlTable *table; /* during planning, the table in which columns are looked up */
    const ClnFamily *family;  /* the last table that the statement names; may be NULL */
    ClnCqlList families;      /* of ClnFamily: those whose rows it reads or writes */
    gboolean uses_types;      /* it may name a user type, and so depends on more than @families */

    ClnPreparedResult metadata; /* its markers and its result's columns; the id is not set */
    gconstpointer body;         /* depends on the kind of statement: a ClnCqlSelect, for example */
    GDestroyNotify clear_body;  /* set if @body holds something outside the arena */

    guint32 markers_fingerprint, columns_fingerprint; /* set once it is prepared */
    ClnCqlPlan *original; /* of an alias, which borrows all the rest from it; otherwise NULL */
};

/* Returns an empty plan. */
ClnCqlPlan *cln_cql_plan_new(ClnSchema *schema, const char *keyspace);
ClnCqlPlan *cln_cql_plan_ref(ClnCqlPlan *plan);
void cln_cql_plan_unref(ClnCqlPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnCqlPlan, cln_cql_plan_unref)

/* Returns a plan that works like the shared @plan, but has a reference count of its own. A thread
 * that refers to its own alias writes to no cache line that other threads use. */
ClnCqlPlan *cln_cql_plan_alias(ClnCqlPlan *plan);

/* If a plan that is not shared yet depends only on its families, makes it hold those in place of
 * its schema. It then stays valid when other families change, and does not keep them in memory. */
void cln_cql_plan_detach(ClnCqlPlan *plan);

/* Whether @plan may be executed under @schema. */
gboolean cln_cql_plan_is_valid(const ClnCqlPlan *plan, const ClnSchema *schema);

#define cln_cql_new(plan, Type, count) cln_arena_new(&(plan)->arena, Type, count)

/* Returns a hash of the names and the types of @specs, which is never 0. It must be stable, because
 * clients keep it across restarts of the server. */
guint32 cln_cql_fingerprint(ClnColumnSpecs specs);

/* Returns the keyspace that @ast names, or else the current one. Fails if there is neither. */
const char *cln_cql_keyspace_of(const ClnCqlPlan *plan, const ClnCqlAst *ast, GError **error);

/* Like cln_login_authorize, but fails with CLN_NATIVE_UNAUTHORIZED. @table may be NULL. */
gboolean cln_cql_permit(const ClnLogin *login, const ClnSchema *schema, ClnRight right,
                        const char *keyspace, const char *table, GError **error);

/* If *@error is a CLN_ERROR_INVALID, gives it the protocol's error @code. Returns FALSE. */
gboolean cln_cql_set_error_code(GError **error, ClnNativeErrorCode code);
