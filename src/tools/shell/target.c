#include "tools/shell/target.h"

#include "tools/shell/failure.h"

void cln_target_clear(ClnTarget *target)
{
    g_clear_pointer(&target->names.names, g_array_unref);
    g_clear_pointer(&target->rows.conditions, g_array_unref);
}

static gboolean is_single(const ClnSelector *selector)
{
    return selector->names && selector->names->len == 1;
}

static gboolean resolve_name(const ClnSelector *selector, guint index, const ClnNotation *notation,
                             GStringChunk *arena, ClnBytes *out, GError **error)
{
    /* Let through as a bound, an empty one would select everything. */
    return cln_literal_bytes(g_array_index(selector->names, ClnLiteral, index), notation,
                             CLN_ROLE_EXACT, arena, out, error) &&
           (out->len || cln_shell_refuse(error, "a key or a name cannot be empty"));
}

static gboolean resolve_choice(const ClnSelector *selector, const ClnNotation *notation,
                               GStringChunk *arena, ClnChoice *out, GError **error)
{
    if (!selector->names)
        return cln_literal_bytes(selector->low, notation, CLN_ROLE_LOW, arena, &out->low, error) &&
               cln_literal_bytes(selector->high, notation, CLN_ROLE_HIGH, arena, &out->high, error);
    out->names = g_array_new(FALSE, FALSE, sizeof(ClnBytes));
    for (guint i = 0; i < selector->names->len; i++) {
        ClnBytes name;
        if (!resolve_name(selector, i, notation, arena, &name, error))
            return FALSE;
        g_array_append_val(out->names, name);
    }
    return TRUE;
}

static gboolean resolve_keys(const ClnCommand *command, ClnTarget *out, GError **error)
{
    const ClnSelector *selector = &command->path[0];
    const ClnNotation *notation = out->place.family->keys;
    ClnChoice *keys = &out->rows.keys;
    /* Rows are not in their validator's order, so a bound is a key itself. */
    if (!selector->names)
        return cln_literal_bytes(selector->low, notation, CLN_ROLE_EXACT, command->arena,
                                 &keys->low, error) &&
               cln_literal_bytes(selector->high, notation, CLN_ROLE_EXACT, command->arena,
                                 &keys->high, error);
    if (!is_single(selector))
        return cln_shell_refuse(error, "a path takes one row key, or a range of them, not a list");
    if (!resolve_name(selector, 0, notation, command->arena, &out->place.key, error))
        return FALSE;
    keys->low = keys->high = out->place.key;
    return TRUE;
}

static gboolean resolve_conditions(const ClnCommand *command, ClnTarget *out, GError **error)
{
    const ClnFamilyInfo *family = out->place.family;
    out->rows.conditions = g_array_new(FALSE, FALSE, sizeof(ClnCondition));
    for (guint i = 0; i < command->where->len; i++) {
        const ClnComparison *typed = &g_array_index(command->where, ClnComparison, i);
        ClnCondition condition = {.relation = typed->relation};
        if (!cln_literal_bytes(typed->name, cln_family_info_names(family), CLN_ROLE_EXACT,
                               command->arena, &condition.name, error) ||
            !cln_literal_bytes(typed->value, cln_family_info_values(family, condition.name),
                               CLN_ROLE_EXACT, command->arena, &condition.value, error))
            return FALSE;
        g_array_append_val(out->rows.conditions, condition);
    }
    return TRUE;
}

gboolean cln_target_resolve(const ClnCommand *command, const ClnFamilyInfo *family, ClnTarget *out,
                            GError **error)
{
    out->place.family = family;
    out->rows.keys = out->names = (ClnChoice){NULL, CLN_EMPTY, CLN_EMPTY};
    out->names.reversed = cln_command_has(command, CLN_CLAUSE_REVERSED);
    if (!family->subcomparator && command->depth == CLN_DEEPEST_PATH)
        return cln_shell_refuse(error, "%s has no super columns; its longest path is [key][column]",
                                CLN_QUOTE_TEXT(family->name));
    if ((command->depth && !resolve_keys(command, out, error)) ||
        (command->where && !resolve_conditions(command, out, error)))
        return FALSE;

    guint step = 1;
    if (family->subcomparator && is_single(&command->path[step]) &&
        !resolve_name(&command->path[step++], 0, family->names, command->arena,
                      &out->place.super_column, error))
        return FALSE;
    if (step + 1 < command->depth)
        return cln_shell_refuse(error, "columns can be chosen inside one super column only; name "
                                       "one, or leave out the last brackets");
    out->has_names = step < command->depth;
    return !out->has_names || resolve_choice(&command->path[step], cln_place_names(&out->place),
                                             command->arena, &out->names, error);
}

gboolean cln_target_resolve_row(const ClnCommand *command, const ClnFamilyInfo *family,
                                ClnTarget *out, GError **error)
{
    if (!is_single(&command->path[0]))
        return cln_shell_refuse(error, "%s takes one row, as in Family['key']%s",
                                cln_verbs[command->verb].name,
                                command->verb == CLN_VERB_GET ? "; \"list\" reads many" : "");
    return cln_target_resolve(command, family, out, error);
}

ClnBytes cln_target_only_name(const ClnTarget *target)
{
    const GArray *names = target->names.names;
    return names && names->len == 1 ? g_array_index(names, ClnBytes, 0) : CLN_ABSENT;
}
