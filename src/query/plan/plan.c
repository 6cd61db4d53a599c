#include "query/plan/plan.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/error.h"
#include "model/system.h"

ClnCqlPlan *cln_cql_plan_new(ClnSchema *schema, const char *keyspace)
{
    ClnCqlPlan *plan = g_atomic_rc_box_new0(ClnCqlPlan);
    plan->schema = cln_schema_ref(schema);
    if (keyspace)
        plan->keyspace = (const char *)cln_arena_copy(&plan->arena, cln_bytes_of(keyspace)).data;
    return plan;
}

ClnCqlPlan *cln_cql_plan_ref(ClnCqlPlan *plan)
{
    return g_atomic_rc_box_acquire(plan);
}

ClnCqlPlan *cln_cql_plan_alias(ClnCqlPlan *plan)
{
    ClnCqlPlan *alias = g_atomic_rc_box_dup(sizeof *plan, plan);
    alias->original = cln_cql_plan_ref(plan);
    return alias;
}

static void plan_clear(gpointer data)
{
    ClnCqlPlan *plan = data;
    if (plan->original) {
        cln_cql_plan_unref(plan->original);
        return;
    }
    if (plan->clear_body)
        plan->clear_body((gpointer)plan->body);
    for (guint i = 0; !plan->schema && i < plan->families.count; i++)
        cln_family_unref(plan->families.items[i]);
    g_clear_pointer(&plan->schema, cln_schema_unref);
    cln_arena_clear(&plan->arena);
}

void cln_cql_plan_unref(ClnCqlPlan *plan)
{
    g_atomic_rc_box_release_full(plan, plan_clear);
}

static gboolean serves_families(const ClnSchema *schema, const ClnCqlPlan *plan)
{
    for (guint i = 0; i < plan->families.count; i++) {
        if (!cln_schema_serves(schema, plan->families.items[i]))
            return FALSE;
    }
    return TRUE;
}

void cln_cql_plan_detach(ClnCqlPlan *plan)
{
    /* A system table is not in the schema. */
    if (!plan->families.count || plan->uses_types || !serves_families(plan->schema, plan))
        return;
    for (guint i = 0; i < plan->families.count; i++)
        cln_family_ref(plan->families.items[i]);
    g_clear_pointer(&plan->schema, cln_schema_unref);
}

gboolean cln_cql_plan_is_valid(const ClnCqlPlan *plan, const ClnSchema *schema)
{
    return plan->schema ? plan->schema == schema : serves_families(schema, plan);
}

guint32 cln_cql_fingerprint(ClnColumnSpecs specs)
{
    guint64 hash = specs.count;
    for (guint i = 0; specs.specs && i < specs.count; i++) {
        const char *name = specs.specs[i].name;
        const char *type = cln_type_unreversed(specs.specs[i].type)->class_name;
        hash = XXH64(type, strlen(type), XXH64(name, strlen(name), hash));
    }
    return MAX((guint32)hash, 1);
}

const char *cln_cql_keyspace_of(const ClnCqlPlan *plan, const ClnCqlAst *ast, GError **error)
{
    if (!ast->keyspace && !plan->keyspace)
        g_set_error_literal(error, CLN_ERROR, CLN_ERROR_INVALID,
                            "no keyspace is in use; USE one, or write keyspace.name");
    return ast->keyspace ? ast->keyspace : plan->keyspace;
}

gboolean cln_cql_permit(const ClnLogin *login, const ClnSchema *schema, ClnRight right,
                        const char *keyspace, const char *table, GError **error)
{
    if (!login->authenticator)
        return TRUE;
    ClnBytes name = cln_bytes_of(keyspace);
    gboolean is_permitted =
        right == CLN_MAY_SEE || (right == CLN_MAY_READ && cln_is_system_keyspace(schema, name))
            ? cln_login_authorize_keyspace(login, schema, name, error)
            : cln_login_authorize(login, right, name, table ? cln_bytes_of(table) : CLN_ABSENT,
                                  error);
    return is_permitted || cln_cql_set_error_code(error, CLN_NATIVE_UNAUTHORIZED);
}

gboolean cln_cql_set_error_code(GError **error, ClnNativeErrorCode code)
{
    if (error && cln_error_is(*error, CLN_ERROR_INVALID)) {
        (*error)->domain = CLN_NATIVE_ERROR;
        (*error)->code = (gint)code;
    }
    return FALSE;
}
