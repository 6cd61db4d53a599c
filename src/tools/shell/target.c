#include "tools/shell/target.h"

#include "tools/shell/error.h"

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

static gboolean resolve_slice(const ClnShellCommand *command, const ClnShellSelector *selector,
                              const ClnType *type, ClnSlicePredicate *out, GError **error)
{
    GStringChunk *arena = command->arena;
    if (!selector->names) {
        ClnBytes *low = out->is_reversed ? &out->finish : &out->start;
        ClnBytes *high = out->is_reversed ? &out->start : &out->finish;
        return cln_literal_bytes(selector->low, type, CLN_ROLE_LOW, arena, low, error) &&
               cln_literal_bytes(selector->high, type, CLN_ROLE_HIGH, arena, high, error);
    }
    GArray *names = cln_shell_array_new(command->arrays, sizeof(ClnBytes));
    for (guint i = 0; i < selector->names->len; i++) {
        ClnBytes name;
        if (!resolve_name(selector, i, type, arena, &name, error))
            return FALSE;
        g_array_append_val(names, name);
    }
    *out = (ClnSlicePredicate){TRUE, (const ClnBytes *)names->data, names->len,
                               .is_reversed = out->is_reversed};
    return TRUE;
}

static gboolean resolve_keys(const ClnShellCommand *command, ClnShellTarget *out, GError **error)
{
    const ClnShellSelector *selector = &command->path[0];
    const ClnType *type = out->parent.family->keys;
    /* Rows are in token order, so a bound is an exact key: a date cannot stand for a whole day. */
    if (!selector->names)
        return cln_literal_bytes(selector->low, type, CLN_ROLE_EXACT, command->arena,
                                 &out->first_key, error) &&
               cln_literal_bytes(selector->high, type, CLN_ROLE_EXACT, command->arena,
                                 &out->last_key, error);
    if (!is_single(selector))
        return cln_shell_refuse(error, "a path takes one row key, or a range of them, not a list");
    if (!resolve_name(selector, 0, type, command->arena, &out->parent.key, error))
        return FALSE;
    out->first_key = out->last_key = out->parent.key;
    return TRUE;
}

static gboolean resolve_conditions(const ClnShellCommand *command, ClnShellTarget *out,
                                   GError **error)
{
    const ClnShellFamily *family = out->parent.family;
    out->conditions = cln_shell_array_new(command->arrays, sizeof(ClnIndexExpression));
    for (guint i = 0; i < command->where->len; i++) {
        const ClnShellComparison *typed = &g_array_index(command->where, ClnShellComparison, i);
        ClnIndexExpression condition = {.op = typed->relation};
        if (!cln_literal_bytes(typed->name, cln_shell_family_name_type(family), CLN_ROLE_EXACT,
                               command->arena, &condition.column, error) ||
            !cln_literal_bytes(typed->value, cln_shell_family_value_type(family, condition.column),
                               CLN_ROLE_EXACT, command->arena, &condition.value, error))
            return FALSE;
        g_array_append_val(out->conditions, condition);
    }
    return TRUE;
}

gboolean cln_shell_target_resolve(const ClnShellCommand *command, const ClnShellFamily *family,
                                  ClnShellTarget *out, GError **error)
{
    *out = (ClnShellTarget){.parent.family = family};
    out->slice.is_reversed = cln_shell_command_has(command, CLN_CLAUSE_REVERSED);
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
    out->has_slice = step < command->depth;
    return !out->has_slice ||
           resolve_slice(command, &command->path[step], cln_shell_parent_name_type(&out->parent),
                         &out->slice, error);
}

gboolean cln_shell_check_one_row(const ClnShellCommand *command, GError **error)
{
    return is_single(&command->path[0]) ||
           cln_shell_refuse(error, "%s takes one row, as in Family['key']%s",
                            cln_shell_verbs[command->verb].name,
                            command->verb == CLN_SHELL_VERB_GET ? "; \"list\" reads many" : "");
}

ClnBytes cln_shell_target_only_name(const ClnShellTarget *target)
{
    return target->slice.n_names == 1 ? target->slice.names[0] : CLN_ABSENT;
}
