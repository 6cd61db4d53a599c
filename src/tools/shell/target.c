#include "tools/shell/target.h"

#include "tools/shell/error.h"

void cln_shell_target_clear(ClnShellTarget *target)
{
    g_clear_pointer(&target->names.names, g_array_unref);
    g_clear_pointer(&target->rows.conditions, g_array_unref);
}

static gboolean is_single(const ClnShellSelector *selector)
{
    return selector->names && selector->names->len == 1;
}

static gboolean resolve_name(const ClnShellSelector *selector, guint index, const ClnType *type,
                             GStringChunk *arena, ClnBytes *out, GError **error)
{
    /* An empty name would be taken as an open bound, and select everything. */
    return cln_literal_bytes(g_array_index(selector->names, ClnLiteral, index), type,
                             CLN_ROLE_EXACT, arena, out, error) &&
           (out->len || cln_shell_refuse(error, "a key or a name cannot be empty"));
}

static gboolean resolve_selection(const ClnShellSelector *selector, const ClnType *type,
                                  GStringChunk *arena, ClnShellSelection *out, GError **error)
{
    if (!selector->names)
        return cln_literal_bytes(selector->low, type, CLN_ROLE_LOW, arena, &out->low, error) &&
               cln_literal_bytes(selector->high, type, CLN_ROLE_HIGH, arena, &out->high, error);
    out->names = g_array_new(FALSE, FALSE, sizeof(ClnBytes));
    for (guint i = 0; i < selector->names->len; i++) {
        ClnBytes name;
        if (!resolve_name(selector, i, type, arena, &name, error))
            return FALSE;
        g_array_append_val(out->names, name);
    }
    return TRUE;
}

static gboolean resolve_keys(const ClnShellCommand *command, ClnShellTarget *out, GError **error)
{
    const ClnShellSelector *selector = &command->path[0];
    const ClnType *type = out->parent.family->keys;
    ClnShellSelection *keys = &out->rows.keys;
    /* Rows are in token order, so a bound is an exact key and cannot cover a period of time. */
    if (!selector->names)
        return cln_literal_bytes(selector->low, type, CLN_ROLE_EXACT, command->arena, &keys->low,
                                 error) &&
               cln_literal_bytes(selector->high, type, CLN_ROLE_EXACT, command->arena, &keys->high,
                                 error);
    if (!is_single(selector))
        return cln_shell_refuse(error, "a path takes one row key, or a range of them, not a list");
    if (!resolve_name(selector, 0, type, command->arena, &out->parent.key, error))
        return FALSE;
    keys->low = keys->high = out->parent.key;
    return TRUE;
}

static gboolean resolve_conditions(const ClnShellCommand *command, ClnShellTarget *out,
                                   GError **error)
{
    const ClnShellFamily *family = out->parent.family;
    out->rows.conditions = g_array_new(FALSE, FALSE, sizeof(ClnIndexExpression));
    for (guint i = 0; i < command->where->len; i++) {
        const ClnShellComparison *typed = &g_array_index(command->where, ClnShellComparison, i);
        ClnIndexExpression condition = {.op = typed->relation};
        if (!cln_literal_bytes(typed->name, cln_shell_family_name_type(family), CLN_ROLE_EXACT,
                               command->arena, &condition.column, error) ||
            !cln_literal_bytes(typed->value, cln_shell_family_value_type(family, condition.column),
                               CLN_ROLE_EXACT, command->arena, &condition.value, error))
            return FALSE;
        g_array_append_val(out->rows.conditions, condition);
    }
    return TRUE;
}

gboolean cln_shell_target_resolve(const ClnShellCommand *command, const ClnShellFamily *family,
                                  ClnShellTarget *out, GError **error)
{
    out->parent.family = family;
    out->rows.keys = out->names = (ClnShellSelection){NULL, CLN_EMPTY, CLN_EMPTY};
    out->names.reversed = cln_shell_command_has(command, CLN_CLAUSE_REVERSED);
    if (!family->subcomparator && command->depth == CLN_MAX_PATH_DEPTH)
        return cln_shell_refuse(error, "%s has no super columns; its longest path is [key][column]",
                                CLN_QUOTE_TEXT(family->name));
    if ((command->depth && !resolve_keys(command, out, error)) ||
        (command->where && !resolve_conditions(command, out, error)))
        return FALSE;

    guint step = 1;
    if (family->subcomparator && is_single(&command->path[step]) &&
        !resolve_name(&command->path[step++], 0, family->names, command->arena,
                      &out->parent.super_column, error))
        return FALSE;
    if (step + 1 < command->depth)
        return cln_shell_refuse(error, "columns can be chosen inside one super column only; name "
                                       "one, or leave out the last brackets");
    out->has_names = step < command->depth;
    return !out->has_names ||
           resolve_selection(&command->path[step], cln_shell_parent_name_type(&out->parent),
                             command->arena, &out->names, error);
}

gboolean cln_shell_target_resolve_row(const ClnShellCommand *command, const ClnShellFamily *family,
                                      ClnShellTarget *out, GError **error)
{
    if (!is_single(&command->path[0]))
        return cln_shell_refuse(error, "%s takes one row, as in Family['key']%s",
                                cln_shell_verbs[command->verb].name,
                                command->verb == CLN_SHELL_VERB_GET ? "; \"list\" reads many" : "");
    return cln_shell_target_resolve(command, family, out, error);
}

ClnBytes cln_shell_target_only_name(const ClnShellTarget *target)
{
    const GArray *names = target->names.names;
    return names && names->len == 1 ? g_array_index(names, ClnBytes, 0) : CLN_ABSENT;
}
