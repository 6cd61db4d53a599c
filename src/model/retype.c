#include "model/retype.h"

static gboolean may_refuse_more(const ClnType *before, const ClnType *after)
{
    return !cln_type_equal(after, cln_type_bytes()) && !cln_type_extends(after, before);
}

/* Returns why @after refuses @bytes, or NULL where it does not or where @before did too. */
static const char *find_problem(const ClnType *before, const ClnType *after, ClnBytes bytes)
{
    const char *problem = may_refuse_more(before, after) ? cln_type_check(after, bytes) : NULL;
    return problem && !cln_type_check(before, bytes) ? problem : NULL;
}

/* The types of a table change only by growing. */
gboolean cln_retype_affects_keys(const ClnFamily *before, const ClnFamily *after)
{
    return !cln_family_is_table(after) && may_refuse_more(before->key_type, after->key_type);
}

/* Looks at the columns that @describer, which is one of the two, describes. */
static gboolean affects_described(const ClnFamily *describer, const ClnFamily *before,
                                  const ClnFamily *after)
{
    for (guint i = 0; i < describer->columns->len; i++) {
        ClnBytes name = cln_buffer_bytes(&((ClnColumnDef *)describer->columns->pdata[i])->name);
        if (may_refuse_more(cln_family_value_type(before, name),
                            cln_family_value_type(after, name)))
            return TRUE;
    }
    return FALSE;
}

gboolean cln_retype_affects_values(const ClnFamily *before, const ClnFamily *after)
{
    return !cln_family_is_table(after) && (may_refuse_more(before->value_type, after->value_type) ||
                                           affects_described(before, before, after));
}

gboolean cln_retype_check_key(const ClnFamily *before, const ClnFamily *after, ClnBytes key,
                              GError **error)
{
    const char *problem = find_problem(before->key_type, after->key_type, key);
    return !problem || cln_family_refuse(
                           after, error,
                           "its keys cannot change from %s to %s, which refuses the stored row "
                           "%s (%s); delete such rows first, or copy the data to a new family",
                           before->key_type->name, after->key_type->name, CLN_QUOTE(key), problem);
}

gboolean cln_retype_check_value(const ClnFamily *before, const ClnFamily *after, ClnBytes key,
                                ClnBytes name, ClnBytes value, GError **error)
{
    const ClnType *was = cln_family_value_type(before, name),
                  *is = cln_family_value_type(after, name);
    const char *problem = find_problem(was, is, value);
    return !problem ||
           cln_family_refuse(after, error,
                             "the values of column %s cannot change from %s to %s, which refuses "
                             "the one in row %s (%s); rewrite or delete such values first",
                             CLN_QUOTE(name), was->name, is->name, CLN_QUOTE(key), problem);
}
