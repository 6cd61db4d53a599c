/* CREATE TYPE, ALTER TYPE and DROP TYPE. */
#include "base/error.h"
#include "query/plan/types.h"
#include "query/schema/create.h"
#include "query/schema/ddl-private.h"

typedef struct {
    ClnType like;
    const ClnType **parts;
    const char **labels;
} TypeDraft;

static gboolean check_unused(const TypeDraft *draft, const char *field, GError **error)
{
    return cln_type_find_label(&draft->like, cln_bytes_of(field)) < 0 ||
           cln_invalid(error, "there is already a field %s", CLN_QUOTE_TEXT(field));
}

static gboolean add_field(const ClnCqlDdl *ddl, TypeDraft *draft, const ClnType *before,
                          const ClnCqlClause *clause, GError **error)
{
    const char *name = clause->left->name;
    gboolean is_multi_cell;
    const ClnType *type =
        cln_cql_find_type(clause->right, ddl->keyspace, ddl->plugin_dirs, &is_multi_cell, error);
    if (!type || !check_unused(draft, name, error))
        return FALSE;
    const char *problem = type->is_counter ? "a counter"
                          : is_multi_cell && type->kind == CLN_TYPE_USER
                              ? "a user type that is not frozen"
                          : before && cln_type_contains(type, before) ? "of the type that it is in"
                                                                      : NULL;
    if (problem)
        return cln_invalid(error, "the field %s cannot be %s", CLN_QUOTE_TEXT(name), problem);
    draft->parts[draft->like.count] = type;
    draft->labels[draft->like.count++] = name;
    return TRUE;
}

static gboolean rename_field(TypeDraft *draft, const ClnCqlClause *clause, GError **error)
{
    gint ordinal = cln_type_find_label(&draft->like, cln_bytes_of(clause->left->name));
    if (ordinal < 0)
        return cln_invalid(error, "there is no field %s", CLN_QUOTE_TEXT(clause->left->name));
    if (!check_unused(draft, clause->right->name, error))
        return FALSE;
    draft->labels[ordinal] = clause->right->name;
    return TRUE;
}

/* @before is NULL for a new type. */
static const ClnType *build(const ClnCqlDdl *ddl, const ClnType *before, GError **error)
{
    const ClnCqlAst *ast = ddl->ast;
    guint count = before ? before->count : 0, max_count = count + ast->clauses.count;
    TypeDraft draft = {.parts = cln_arena_new(&ddl->exec->arena, const ClnType *, max_count),
                       .labels = cln_arena_new(&ddl->exec->arena, const char *, max_count)};
    draft.like = (ClnType){.kind = CLN_TYPE_USER,
                           .parts = draft.parts,
                           .labels = draft.labels,
                           .keyspace = ddl->keyspace_name,
                           .user_name = ast->name,
                           .count = count};
    for (guint i = 0; i < count; i++) {
        draft.parts[i] = before->parts[i];
        draft.labels[i] = before->labels[i];
    }
    gboolean is_built =
        max_count <= CLN_CQL_MAX_COLUMNS ||
        cln_invalid(error, "a user type has at most %d fields", CLN_CQL_MAX_COLUMNS);
    for (guint i = 0; is_built && i < ast->clauses.count; i++)
        is_built = ast->kind == CLN_CQL_RENAME_FIELDS
                       ? rename_field(&draft, ast->clauses.items[i], error)
                       : add_field(ddl, &draft, before, ast->clauses.items[i], error);
    return is_built ? cln_type_make(&draft.like, error) : NULL;
}

static gboolean check_name(const char *name, GError **error)
{
    static const char *const others[] = {"frozen", "list", "set", "map", "tuple", "duration", NULL};
    gboolean is_taken =
        cln_native_scalar_named(cln_bytes_of(name)) || g_strv_contains(others, name);
    return !is_taken || cln_invalid(error, "%s is one of CQL's own types", CLN_QUOTE_TEXT(name));
}

gboolean cln_cql_change_type(ClnCqlDdl *ddl, GError **error)
{
    const ClnCqlAst *ast = ddl->ast;
    const ClnType *before = cln_keyspace_find_type(ddl->keyspace, ast->name), *after = NULL;
    if (!before != (ast->kind == CLN_CQL_CREATE_TYPE))
        return cln_cql_no_op_or_fail(ddl, ast->if_exists || ast->if_not_exists, "type", ast->name,
                                     before != NULL, error);
    if (ast->kind != CLN_CQL_DROP_TYPE) {
        after = check_name(ast->name, error) ? build(ddl, before, error) : NULL;
        if (!after)
            return FALSE;
    }
    return cln_change_type(ddl->draft, ddl->keyspace_name, before, after, error);
}
