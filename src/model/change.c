#include "model/change.h"

#include "base/error.h"
#include "model/declare.h"
#include "model/system.h"

#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

gboolean cln_change_check_name(const char *kind, const char *name, GError **error)
{
    return (*name && !name[strspn(name, WORD_CHARACTERS)]) ||
           cln_invalid(error, "%s cannot name %s; use letters, digits and underscores",
                       CLN_QUOTE_TEXT(name), kind);
}

gboolean cln_change_check_not_system(const ClnSchema *draft, const char *name, GError **error)
{
    return !cln_is_system_keyspace(draft, cln_bytes_of(name)) ||
           cln_invalid(error, "keyspace \"%s\" is the server's own, and cannot be changed", name);
}

static const ClnKeyspace *find_keyspace(const ClnSchema *draft, const char *name, GError **error)
{
    return cln_change_check_not_system(draft, name, error)
               ? cln_schema_find(draft, cln_bytes_of(name), error)
               : NULL;
}

/* Returns whether @keyspace had any retired family. */
static gboolean drop_retired(ClnSchema *draft, const char *keyspace)
{
    g_autoptr(GPtrArray) families = cln_schema_retired_families(draft, keyspace);
    for (guint i = 0; i < families->len; i++)
        cln_schema_remove_family(draft, families->pdata[i]);
    return families->len > 0;
}

/* Keyspaces */

static void set_keyspace(ClnKeyspace *keyspace, const ClnKeyspaceDef *def)
{
    keyspace->replication_factor = def->replication_factor;
    keyspace->durable_writes = def->durable_writes;
    g_clear_pointer(&keyspace->replication, g_tree_unref);
    keyspace->replication = g_tree_ref(def->replication);
}

gboolean cln_change_add_keyspace(ClnSchema *draft, const ClnKeyspaceDef *def, GError **error)
{
    if (!cln_change_check_name("a keyspace", def->name, error) ||
        !cln_change_check_not_system(draft, def->name, error))
        return FALSE;
    /* Clients look for these words, to tell this failure from others. */
    if (cln_schema_find(draft, cln_bytes_of(def->name), NULL))
        return cln_invalid(error, "keyspace \"%s\" already exists", def->name);
    ClnKeyspace *keyspace = cln_schema_add_keyspace(draft, def->name, error);
    if (keyspace)
        set_keyspace(keyspace, def);
    return keyspace != NULL;
}

gboolean cln_change_update_keyspace(ClnSchema *draft, const ClnKeyspaceDef *def, GError **error)
{
    const ClnKeyspace *keyspace = find_keyspace(draft, def->name, error);
    if (!keyspace)
        return FALSE;
    if (keyspace->declared && keyspace->replication_factor != def->replication_factor)
        return cln_invalid(error,
                           "storage-conf.xml defines keyspace \"%s\", with a replication factor of "
                           "%d; change it there, or on a cluster with ALTER KEYSPACE",
                           keyspace->name, keyspace->replication_factor);
    set_keyspace(cln_schema_edit_keyspace(draft, def->name), def);
    return TRUE;
}

gboolean cln_change_drop_keyspace(ClnSchema *draft, const char *name, GError **error)
{
    if (!cln_schema_find(draft, cln_bytes_of(name), NULL) && drop_retired(draft, name))
        return TRUE;
    const ClnKeyspace *keyspace = find_keyspace(draft, name, error);
    if (!keyspace)
        return FALSE;
    if (keyspace->declared)
        return cln_invalid(error, "storage-conf.xml defines keyspace \"%s\"; remove it there",
                           keyspace->name);
    drop_retired(draft, name);
    cln_schema_remove_keyspace(draft, keyspace);
    return TRUE;
}

/* User types */

/* Replaces @before with @after inside *@type. If @after is NULL, checks instead that *@type does
 * not contain @before. @owner names the family or the type that *@type is part of. */
static gboolean replace_type(const ClnType **type, const char *owner, const ClnType *before,
                             const ClnType *after, GError **error)
{
    if (!after)
        return !cln_type_contains(*type, before) ||
               cln_invalid(error, "the type %s is still used by %s",
                           CLN_QUOTE_TEXT(before->user_name), CLN_QUOTE_TEXT(owner));
    *type = cln_type_replace(*type, before, after, error);
    return *type != NULL;
}

gboolean cln_change_type_in_family(ClnFamily *family, const ClnType *before, const ClnType *after,
                                   GError **error)
{
    if (after && after->count > before->count && cln_type_contains(family->key_type, before))
        return cln_family_refuse(
            family, error,
            "the partition key holds the type %s, so a new field would change the keys of its rows",
            CLN_QUOTE_TEXT(before->user_name));
    gboolean done = replace_type(&family->key_type, family->name, before, after, error) &&
                    replace_type(&family->comparator, family->name, before, after, error) &&
                    replace_type(&family->value_type, family->name, before, after, error);
    for (guint i = 0; done && i < family->columns->len; i++) {
        ClnColumnDef *column = family->columns->pdata[i];
        done = replace_type(&column->type, family->name, before, after, error);
    }
    return done;
}

static gboolean replace_in_families(ClnSchema *draft, const ClnKeyspace *keyspace,
                                    const ClnType *before, const ClnType *after, GError **error)
{
    g_autoptr(GPtrArray) users = cln_keyspace_families_with_type(keyspace, before->user_name);
    for (guint i = 0; i < users->len; i++) {
        g_autoptr(ClnFamily) family = cln_family_copy(users->pdata[i]);
        if (!cln_change_type_in_family(family, before, after, error))
            return FALSE;
        cln_schema_put_family(draft, g_steal_pointer(&family));
    }
    return TRUE;
}

static gint compare_depths(gconstpointer a, gconstpointer b)
{
    return (gint)(*(const ClnType *const *)a)->depth - (gint)(*(const ClnType *const *)b)->depth;
}

gboolean cln_change_type(ClnSchema *draft, const char *keyspace_name, const ClnType *before,
                         const ClnType *after, GError **error)
{
    if (!find_keyspace(draft, keyspace_name, error) ||
        !cln_change_check_name("the keyspace of a user type", keyspace_name, error))
        return FALSE;
    ClnKeyspace *keyspace = cln_schema_edit_keyspace(draft, keyspace_name);
    if (!before)
        g_ptr_array_add(keyspace->types, (gpointer)after);
    if (!after)
        g_ptr_array_remove(keyspace->types, (gpointer)before);
    for (guint i = 0; before && i < keyspace->types->len; i++) {
        const ClnType *type = keyspace->types->pdata[i];
        if (!replace_type(&type, type->user_name, before, after, error))
            return FALSE;
        keyspace->types->pdata[i] = (gpointer)type;
    }
    g_ptr_array_sort(keyspace->types, compare_depths);
    return !before || replace_in_families(draft, keyspace, before, after, error);
}

/* Families */

gboolean cln_change_is_index_taken(const ClnKeyspace *keyspace, const ClnFamily *family,
                                   const char *index_name)
{
    g_autoptr(GPtrArray) owners = cln_keyspace_families_with_index(keyspace, index_name);
    for (guint i = 0; i < owners->len; i++) {
        if (!g_str_equal(((const ClnFamily *)owners->pdata[i])->name, family->name))
            return TRUE;
    }
    return FALSE;
}

gboolean cln_change_check_family(const ClnKeyspace *keyspace, const ClnFamily *family,
                                 GError **error)
{
    if (!cln_family_check(family, error))
        return FALSE;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < family->columns->len; i++) {
        char *name = ((ClnColumnDef *)family->columns->pdata[i])->index_name;
        if (name &&
            (!g_hash_table_add(names, name) || cln_change_is_index_taken(keyspace, family, name)))
            return cln_family_refuse(family, error, "an index named %s already exists",
                                     CLN_QUOTE_TEXT(name));
    }
    return TRUE;
}

gboolean cln_change_add_family(ClnSchema *draft, const ClnFamily *family, GError **error)
{
    const ClnKeyspace *keyspace = find_keyspace(draft, family->keyspace, error);
    if (!keyspace || !cln_change_check_name("a column family", family->name, error))
        return FALSE;
    if (cln_keyspace_find(keyspace, cln_bytes_of(family->name), NULL))
        return cln_family_refuse(family, error, "it already exists");
    if (!cln_change_check_family(keyspace, family, error) ||
        !cln_keyspace_check_new_name(keyspace, family->name, error))
        return FALSE;
    ClnFamily *added = cln_family_copy(family);
    cln_schema_reclaim_retired(draft, added);
    cln_schema_put_family(draft, added);
    return TRUE;
}

gboolean cln_change_update_family(ClnSchema *draft, const ClnFamily *wanted, GError **error)
{
    const ClnKeyspace *keyspace = find_keyspace(draft, wanted->keyspace, error);
    const ClnFamily *old =
        keyspace ? cln_keyspace_find(keyspace, cln_bytes_of(wanted->name), error) : NULL;
    if (!old)
        return FALSE;
    if (cln_family_is_table(old) && !cln_family_is_table(wanted))
        return cln_family_refuse(old, error, "it is a CQL table; change it with ALTER TABLE");
    g_autofree char *conflict = cln_family_declared_conflict(old, wanted);
    if (conflict)
        return cln_family_refuse(old, error, "storage-conf.xml defines it; change %s there",
                                 conflict);
    g_autofree char *incompatibility = cln_family_incompatibility(old, wanted);
    if (incompatibility)
        return cln_family_refuse(old, error, "an update cannot change %s; make a new family",
                                 incompatibility);
    if (!cln_change_check_family(keyspace, wanted, error))
        return FALSE;
    ClnFamily *updated = cln_family_copy(wanted);
    cln_family_inherit(updated, old);
    g_clear_pointer(&updated->declared, cln_family_unref);
    updated->declared = old->declared ? cln_family_ref(old->declared) : NULL;
    cln_schema_put_family(draft, updated);
    return TRUE;
}

gboolean cln_change_drop_family(ClnSchema *draft, const char *keyspace_name, ClnBytes name,
                                GError **error)
{
    const ClnFamily *retired = cln_schema_find_retired(draft, keyspace_name, name);
    if (retired) {
        cln_schema_remove_family(draft, retired);
        return TRUE;
    }
    const ClnKeyspace *keyspace = find_keyspace(draft, keyspace_name, error);
    const ClnFamily *family = keyspace ? cln_keyspace_find(keyspace, name, error) : NULL;
    if (!family)
        return FALSE;
    if (family->declared)
        return cln_family_refuse(family, error,
                                 "storage-conf.xml defines it; remove it there, or truncate it");
    cln_schema_remove_family(draft, family);
    return TRUE;
}

gboolean cln_change_truncate(ClnSchema *draft, const char *keyspace_name, ClnBytes name,
                             GError **error)
{
    const ClnKeyspace *keyspace = find_keyspace(draft, keyspace_name, error);
    const ClnFamily *family = keyspace ? cln_keyspace_find(keyspace, name, error) : NULL;
    if (!family)
        return FALSE;
    ClnFamily *emptied = cln_family_copy(family);
    cln_family_clear_ids(emptied);
    cln_schema_put_family(draft, emptied);
    return TRUE;
}
