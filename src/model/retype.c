#include "model/retype.h"

#include "model/names.h"

static gboolean may_be_stricter(const ClnType *before, const ClnType *after)
{
    return !cln_type_equal(after, cln_type_bytes()) && !cln_type_extends(after, before);
}

/* Built-in types of one group give the same meaning to any bytes that both accept. */
static const char *group_of(const ClnType *type)
{
    static const char *const groups[][7] = {
        {"UTF8Type", "AsciiType"},
        {"IntegerType", "LongType", "Int32Type", "ShortType", "ByteType", "TimestampType",
         "DateType"},
        {"UUIDType", "TimeUUIDType", "LexicalUUIDType"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(groups); i++) {
        for (gsize k = 0; k < G_N_ELEMENTS(*groups); k++) {
            if (!g_strcmp0(groups[i][k], type->name))
                return groups[i][0];
        }
    }
    return type->name;
}

/* Plain bytes and a plug-in's values have no meaning that is known here. */
static gboolean is_opaque(const ClnType *type)
{
    return type->kind == CLN_TYPE_SIMPLE &&
           (cln_type_equal(type, cln_type_bytes()) || !cln_type_builtin(type->name));
}

/* Whether a value that both types accept may mean something else in @after. For example, the bytes
 * of the long 5 are also the double 2.5e-323. */
static gboolean changes_meaning(const ClnType *before, const ClnType *after)
{
    before = cln_type_unreversed(before);
    after = cln_type_unreversed(after);
    if (is_opaque(before) || is_opaque(after))
        return FALSE;
    if (before->kind != after->kind)
        return TRUE;
    if (before->kind == CLN_TYPE_SIMPLE)
        return !g_str_equal(group_of(before), group_of(after));
    for (guint i = 0; before->kind != CLN_TYPE_DYNAMIC && i < MIN(before->count, after->count);
         i++) {
        if (changes_meaning(before->parts[i], after->parts[i]))
            return TRUE;
    }
    return FALSE;
}

/* Returns why @after refuses @bytes, or NULL if it accepts them or if @before refused them too. */
static const char *find_problem(const ClnType *before, const ClnType *after, ClnBytes bytes)
{
    if (!may_be_stricter(before, after))
        return NULL;
    const char *problem = cln_type_check(after, bytes);
    if (!problem && bytes.len && changes_meaning(before, after))
        problem = "it would get another meaning; if that is intended, change to BytesType first";
    return problem && !cln_type_check(before, bytes) ? problem : NULL;
}

/* A CQL table needs no check, because its types can only be extended; see cln_type_extends. */
gboolean cln_retype_affects_keys(const ClnFamily *before, const ClnFamily *after)
{
    return !cln_family_is_table(after) && may_be_stricter(before->key_type, after->key_type);
}

/* Whether any column with metadata in @before may have a stricter type in @after. */
static gboolean affects_columns(const ClnFamily *before, const ClnFamily *after)
{
    for (guint i = 0; i < before->columns->len; i++) {
        ClnBytes name = cln_buffer_bytes(&((ClnColumnDef *)before->columns->pdata[i])->name);
        if (may_be_stricter(cln_family_value_type(before, name),
                            cln_family_value_type(after, name)))
            return TRUE;
    }
    return FALSE;
}

gboolean cln_retype_affects_values(const ClnFamily *before, const ClnFamily *after)
{
    return !cln_family_is_table(after) && (may_be_stricter(before->value_type, after->value_type) ||
                                           affects_columns(before, after));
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
