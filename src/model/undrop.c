#include "model/undrop.h"

#include "base/error.h"
#include "model/change.h"
#include "model/declare.h"
#include "model/schema-fields.h"

static gboolean ensure_keyspace(ClnSchema *draft, const ClnUndrop *undrop, GError **error)
{
    if (!cln_change_check_not_system(draft, undrop->keyspace, error))
        return FALSE;
    if (cln_schema_find(draft, cln_bytes_of(undrop->keyspace), NULL))
        return TRUE;
    ClnKeyspace *keyspace = cln_schema_add_keyspace(draft, undrop->keyspace, error);
    if (!keyspace)
        return FALSE;
    cln_schema_fields_copy(cln_keyspace_fields, keyspace, undrop->dropped);
    keyspace->declared = FALSE;
    return TRUE;
}

/* User types. They may have been dropped or changed since, and their names hold the keyspace's. */

/* Values have their fields by position, so another order of names would swap them. */
static gboolean has_same_fields(const ClnType *current, const ClnType *dropped)
{
    gboolean are_same = cln_type_extends(current, dropped);
    for (guint i = 0; are_same && i < dropped->count; i++)
        are_same = g_str_equal(current->labels[i], dropped->labels[i]);
    return are_same;
}

/* Returns the type of @keyspace that stands for the dropped @type, and adds it if there is none. */
static const ClnType *adopt_type(ClnSchema *draft, const char *keyspace, const ClnType *type,
                                 GError **error)
{
    const ClnType *current = cln_keyspace_find_type(
        cln_schema_find(draft, cln_bytes_of(keyspace), NULL), type->user_name);
    if (current && !has_same_fields(current, type))
        return cln_invalid_null(error,
                                "keyspace \"%s\" now has another type %s, which would misread the "
                                "data; bring it back in a new keyspace",
                                keyspace, CLN_QUOTE_TEXT(type->user_name));
    if (current)
        return current;
    ClnType like = *type;
    like.keyspace = keyspace;
    const ClnType *added = cln_type_make(&like, error);
    return added && cln_change_type(draft, keyspace, NULL, added, error) ? added : NULL;
}

static gboolean is_needed(const ClnUndrop *undrop, const ClnType *type)
{
    g_autoptr(GPtrArray) users = cln_keyspace_families_with_type(undrop->dropped, type->user_name);
    return undrop->is_whole_keyspace || users->len;
}

/* Makes @families use the types of their keyspace in @draft. Inner types come first. */
static gboolean adopt_types(ClnSchema *draft, const ClnUndrop *undrop, const GPtrArray *families,
                            GError **error)
{
    g_autoptr(GPtrArray) types = g_ptr_array_copy(undrop->dropped->types, NULL, NULL);
    for (guint i = 0; i < types->len; i++) {
        const ClnType *before = types->pdata[i];
        if (before->is_missing || !is_needed(undrop, before))
            continue;
        const ClnType *after = adopt_type(draft, undrop->keyspace, before, error);
        if (!after)
            return FALSE;
        for (guint outer = i + 1; outer < types->len; outer++) {
            types->pdata[outer] =
                (gpointer)cln_type_replace(types->pdata[outer], before, after, error);
            if (!types->pdata[outer])
                return FALSE;
        }
        for (guint f = 0; f < families->len; f++) {
            if (!cln_change_type_in_family(families->pdata[f], before, after, error))
                return FALSE;
        }
    }
    return TRUE;
}

/* Families */

static ClnFamily *copy_renamed(const ClnFamily *dropped, const ClnUndrop *undrop)
{
    ClnFamily *family = cln_family_copy(dropped);
    g_free(family->keyspace);
    g_free(family->name);
    family->keyspace = g_strdup(undrop->keyspace);
    family->name = g_strdup(undrop->family ? undrop->family : dropped->name);
    g_clear_pointer(&family->declared, cln_family_unref);
    return family;
}

static void rename_taken_indexes(const ClnKeyspace *keyspace, ClnFamily *family)
{
    for (guint i = 0; i < family->columns->len; i++) {
        ClnColumnDef *column = family->columns->pdata[i];
        if (column->index_name && cln_change_is_index_taken(keyspace, family, column->index_name))
            cln_family_index_column(family, column, NULL);
    }
}

static char *conflict_with_file(const ClnFamily *current, const ClnFamily *wanted)
{
    return current ? cln_family_declared_conflict(current, wanted) : NULL;
}

static gboolean put_back(ClnSchema *draft, ClnFamily *family, GError **error)
{
    const ClnKeyspace *keyspace = cln_schema_find(draft, cln_bytes_of(family->keyspace), NULL);
    const ClnFamily *current = cln_keyspace_find(keyspace, cln_bytes_of(family->name), NULL);
    if (cln_schema_find_retired(draft, family->keyspace, cln_bytes_of(family->name)))
        return cln_family_refuse(family, error,
                                 "that name has data from an earlier storage-conf.xml");
    g_autofree char *conflict = conflict_with_file(current, family);
    if (conflict)
        return cln_family_refuse(family, error,
                                 "storage-conf.xml now defines it, and differs in %s", conflict);
    if (current && current->declared)
        family->declared = cln_family_ref(current->declared);
    rename_taken_indexes(keyspace, family);
    if (!cln_family_check_plugins(family, error) ||
        !cln_change_check_family(keyspace, family, error) ||
        (!current && !cln_keyspace_check_new_name(keyspace, family->name, error)))
        return FALSE;
    cln_schema_put_family(draft, cln_family_ref(family));
    return TRUE;
}

gboolean cln_undrop(ClnSchema *draft, const ClnUndrop *undrop, GError **error)
{
    g_autoptr(GPtrArray) families = cln_keyspace_families(undrop->dropped);
    for (guint i = 0; i < families->len; i++)
        families->pdata[i] = copy_renamed(families->pdata[i], undrop);
    g_ptr_array_set_free_func(families, (GDestroyNotify)cln_family_unref);
    gboolean is_done =
        ensure_keyspace(draft, undrop, error) && adopt_types(draft, undrop, families, error);
    for (guint i = 0; is_done && i < families->len; i++)
        is_done = put_back(draft, families->pdata[i], error);
    return is_done;
}
