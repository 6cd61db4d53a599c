#include "model/names.h"

#include "model/composite.h"
#include "model/table.h"

static gboolean has_every_component(const ClnType *type, ClnBytes value)
{
    ClnComponentReader reader = {type, value};
    for (ClnComponent component; cln_composite_next(&reader, &component);) {
        if (component.end != CLN_EOC_EXACT)
            return FALSE;
    }
    return reader.count == type->count;
}

gboolean cln_check_written_key(const ClnFamily *family, ClnBytes key, GError **error)
{
    const ClnType *type = family->key_type;
    if (!cln_family_check_name(family, "the row key", type, key, error))
        return FALSE;
    return type->kind != CLN_TYPE_COMPOSITE || !cln_family_is_table(family) ||
           has_every_component(type, key) ||
           cln_family_refuse(
               family, error,
               "the row key %s failed validation: a table's key needs every partition key column, "
               "each with an end byte of 0",
               CLN_QUOTE(key));
}

gboolean cln_check_key(const ClnFamily *family, ClnBytes key, GError **error)
{
    return cln_family_is_table(family)
               ? cln_check_written_key(family, key, error)
               : cln_family_check_name(family, "the row key", cln_type_bytes(), key, error);
}

gboolean cln_check_column_name(const ClnFamily *family, ClnBytes name, GError **error)
{
    const char *problem = NULL;
    if (!cln_family_check_name(family, "the column name", cln_family_column_type(family), name,
                               error))
        return FALSE;
    return !cln_family_is_table(family) || cln_table_value_type(family, name, &problem) ||
           cln_family_refuse(family, error, "the column name %s failed validation: %s",
                             CLN_QUOTE(name), problem);
}

static gboolean check_super_name(const ClnFamily *family, ClnBytes name, GError **error)
{
    return cln_family_check_name(family, "the super column name", family->comparator, name, error);
}

const ClnType *cln_family_value_type(const ClnFamily *family, ClnBytes name)
{
    if (cln_family_is_table(family))
        return cln_table_value_type(family, name, &(const char *){0});
    const ClnColumnDef *column = cln_family_column(family, name);
    return column ? column->type : family->value_type;
}

gboolean cln_check_value(const ClnFamily *family, ClnBytes name, ClnBytes value, GError **error)
{
    const ClnType *type = cln_family_value_type(family, name);
    const char *problem = cln_type_check(type, value);
    return !problem ||
           cln_family_refuse(family, error, "the value %s of column %s failed validation as %s: %s",
                             CLN_QUOTE(value), CLN_QUOTE(name), type->name, problem);
}

gboolean cln_check_parent(const ClnParent *parent, GError **error)
{
    if (!parent->super.data)
        return TRUE;
    if (!cln_family_is_super(parent->family))
        return cln_family_refuse(parent->family, error,
                                 "it is a standard family, so it has no super column %s",
                                 CLN_QUOTE(parent->super));
    return check_super_name(parent->family, parent->super, error);
}

gboolean cln_check_name(const ClnParent *parent, ClnBytes name, GError **error)
{
    return cln_parent_holds_supers(parent) ? check_super_name(parent->family, name, error)
                                           : cln_check_column_name(parent->family, name, error);
}

gboolean cln_check_holds_columns(const ClnParent *parent, ClnBytes name, GError **error)
{
    return !cln_parent_holds_supers(parent) ||
           cln_family_refuse(parent->family, error,
                             "it is a super family, so column %s needs a super column",
                             CLN_QUOTE(name));
}

gboolean cln_check_range(const ClnParent *parent, ClnBytes start, ClnBytes finish,
                         gboolean reversed, ClnRange *range, GError **error)
{
    const ClnFamily *family = parent->family;
    const ClnType *type = cln_parent_comparator(parent);
    if ((start.len && !cln_family_check_name(family, "the range's start", type, start, error)) ||
        (finish.len && !cln_family_check_name(family, "the range's finish", type, finish, error)))
        return FALSE;
    *range = reversed ? (ClnRange){finish, start} : (ClnRange){start, finish};
    if (start.len && finish.len && cln_type_compare(type, range->low, range->high) > 0)
        return cln_family_refuse(family, error,
                                 "the range's start %s comes %s its finish %s in the order of %s%s",
                                 CLN_QUOTE(start), reversed ? "before" : "after", CLN_QUOTE(finish),
                                 type->name, reversed ? "; reversed, start is the high end" : "");
    return TRUE;
}
