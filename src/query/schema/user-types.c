/* CREATE TYPE, ALTER TYPE and DROP TYPE. */
#include "base/error.h"
#include "query/plan/types.h"
#include "query/schema/create.h"
#include "query/schema/definition.h"

typedef struct {
    ClnType like;
    const ClnType **parts;
    const char **labels;
} Draft;

static gboolean check_unused(const Draft *draft, const char *field, GError **error)
{
    return cln_type_find_label(&draft->like, cln_bytes_of(field)) < 0 ||
           cln_invalid(error, "there is already a field %s", CLN_QUOTE_TEXT(field));
}

static gboolean add_field(const ClnCqlDefinition *definition, Draft *draft, const ClnType *before,
                          const ClnCqlClause *clause, GError **error)
{
    const char *name = clause->left->name;
    gboolean is_multi_cell;
    const ClnType *type = cln_cql_find_type(clause->right, definition->keyspace,
                                            definition->plugin_dirs, &is_multi_cell, error);
    if (!type || !check_unused(draft, name, error))
        return FALSE;
    const char *problem = type->is_counter ? "a counter"
                          : is_multi_cell && type->kind == CLN_TYPE_USER
                              ? "a user type that is not frozen"
                          : before && cln_type_holds(type, before) ? "of the type that it is in"
                                                                   : NULL;
    if (problem)
        return cln_invalid(error, "the field %s cannot be %s", CLN_QUOTE_TEXT(name), problem);
    draft->parts[draft->like.count] = type;
    draft->labels[draft->like.count++] = name;
    return TRUE;
}

static gboolean rename_field(Draft *draft, const ClnCqlClause *clause, GError **error)
{
    gint place = cln_type_find_label(&draft->like, cln_bytes_of(clause->left->name));
    if (place < 0)
        return cln_invalid(error, "there is no field %s", CLN_QUOTE_TEXT(clause->left->name));
    if (!check_unused(draft, clause->right->name, error))
        return FALSE;
    draft->labels[place] = clause->right->name;
    return TRUE;
}

/* @before is NULL for a new type. */
static const ClnType *build(const ClnCqlDefinition *definition, const ClnType *before,
                            GError **error)
{
    const ClnCqlTree *tree = definition->tree;
    guint count = before ? before->count : 0, most = count + tree->clauses.count;
    Draft draft = {.parts = cln_arena_new(&definition->run->arena, const ClnType *, most),
                   .labels = cln_arena_new(&definition->run->arena, const char *, most)};
    draft.like = (ClnType){.kind = CLN_TYPE_USER,
                           .parts = draft.parts,
                           .labels = draft.labels,
                           .keyspace = definition->keyspace_name,
                           .user_name = tree->name,
                           .count = count};
    for (guint i = 0; i < count; i++) {
        draft.parts[i] = before->parts[i];
        draft.labels[i] = before->labels[i];
    }
    gboolean is_built =
        most <= CLN_CQL_MOST_COLUMNS ||
        cln_invalid(error, "a user type has at most %d fields", CLN_CQL_MOST_COLUMNS);
    for (guint i = 0; is_built && i < tree->clauses.count; i++)
        is_built = tree->kind == CLN_CQL_RENAME_FIELDS
                       ? rename_field(&draft, tree->clauses.items[i], error)
                       : add_field(definition, &draft, before, tree->clauses.items[i], error);
    return is_built ? cln_type_make(&draft.like, error) : NULL;
}

static gboolean check_name(const char *name, GError **error)
{
    static const char *const others[] = {"varchar", "frozen", "list",     "set",
                                         "map",     "tuple",  "duration", NULL};
    gboolean is_taken = g_strv_contains(others, name);
    for (ClnScalarId id = 0; id < CLN_NATIVE_SCALARS; id++)
        is_taken |= !g_strcmp0(name, cln_native_type_name(id));
    return !is_taken || cln_invalid(error, "%s is one of CQL's own types", CLN_QUOTE_TEXT(name));
}

gboolean cln_cql_change_type(ClnCqlDefinition *definition, GError **error)
{
    const ClnCqlTree *tree = definition->tree;
    const ClnType *before = cln_keyspace_find_type(definition->keyspace, tree->name), *after = NULL;
    if (!before != (tree->kind == CLN_CQL_CREATE_TYPE))
        return cln_cql_moot_or_refuse(definition, tree->if_exists || tree->if_not_exists, "type",
                                      tree->name, before != NULL, error);
    if (tree->kind != CLN_CQL_DROP_TYPE) {
        after = check_name(tree->name, error) ? build(definition, before, error) : NULL;
        if (!after)
            return FALSE;
    }
    return cln_change_type(definition->draft, definition->keyspace_name, before, after, error);
}
