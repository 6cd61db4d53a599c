#include "model/declare.h"

#include "base/error.h"
#include "model/schema-fields.h"

#define MISSING_PLUGIN "the plug-in for %s is missing; put it in the ComparatorDirectory"

/* Removes the retired family with the name of @family from @schema, and returns it or NULL. */
static ClnFamily *take_retired(ClnSchema *schema, const ClnFamily *family)
{
    const ClnFamily *found =
        cln_schema_find_retired(schema, family->keyspace, cln_bytes_of(family->name));
    ClnFamily *taken = found ? cln_family_ref(found) : NULL;
    if (taken)
        cln_schema_remove_family(schema, taken);
    return taken;
}

void cln_schema_reclaim_retired(ClnSchema *schema, ClnFamily *family)
{
    g_autoptr(ClnFamily) retired = take_retired(schema, family);
    if (retired)
        cln_family_inherit(family, retired);
}

static ClnColumnDef *matching_column(const ClnFamily *family, const ClnColumnDef *column)
{
    return family ? cln_family_column(family, cln_buffer_bytes(&column->name)) : NULL;
}

/* Copies into @family the columns and indexes that clients have added to @stored. */
static void keep_added_columns(ClnFamily *family, const ClnFamily *stored)
{
    for (guint i = 0; i < stored->columns->len; i++) {
        const ClnColumnDef *old = stored->columns->pdata[i];
        const ClnColumnDef *declared = matching_column(stored->declared, old);
        gboolean added_index = old->index_name && !(declared && declared->index_name);
        ClnColumnDef *column = matching_column(family, old);
        if (!column && (!declared || added_index))
            column = cln_family_add_column(family, cln_buffer_bytes(&old->name), old->type, NULL);
        /* The file does not name indexes, so a declared index keeps its stored name. */
        if (column && (added_index || (old->index_name && column->index_name)))
            cln_family_index_column(family, column, old->index_name);
    }
}

/* Copies into @family the stored value of each setting that has not changed in the file. */
static void keep_overrides(ClnFamily *family, const ClnFamily *stored)
{
    for (const ClnSchemaField *field = cln_family_fields; field->name; field++) {
        if (field->is_overridable && cln_schema_field_equal(field, family, stored->declared))
            cln_schema_field_copy(field, family, stored);
    }
}

static ClnFamily *declare_family(const ClnFamily *stored, const ClnFamily *declared)
{
    ClnFamily *family = cln_family_copy(declared);
    family->declared = cln_family_ref(declared);
    if (!stored)
        return family;
    g_autofree char *incompatibility = cln_family_incompatibility(stored, family);
    if (!incompatibility)
        keep_added_columns(family, stored);
    if (!incompatibility && stored->declared)
        keep_overrides(family, stored);
    family->options = stored->options ? g_bytes_ref(stored->options) : NULL;
    cln_family_inherit(family, stored);
    return family;
}

static void declare_keyspace(ClnSchema *schema, const ClnKeyspace *declared)
{
    ClnKeyspace *keyspace = cln_schema_find(schema, cln_bytes_of(declared->name), NULL)
                                ? cln_schema_edit_keyspace(schema, declared->name)
                                : cln_schema_add_keyspace(schema, declared->name, NULL);
    keyspace->declared = TRUE;
    keyspace->replication_factor = declared->replication_factor;
    if (declared->replication) {
        g_clear_pointer(&keyspace->replication, g_tree_unref);
        keyspace->replication = g_tree_ref(declared->replication);
    }
    g_autoptr(GPtrArray) families = cln_keyspace_families(declared);
    for (guint i = 0; i < families->len; i++) {
        const ClnFamily *family = families->pdata[i];
        const ClnFamily *served = cln_keyspace_find(keyspace, cln_bytes_of(family->name), NULL);
        g_autoptr(ClnFamily) retired = served ? NULL : take_retired(schema, family);
        g_autoptr(ClnFamily) merged = declare_family(served ? served : retired, family);
        /* A family that stays as it is stays shared, so that a reload does not disturb its users.
         */
        if (!cln_family_is_identical(merged, served))
            cln_schema_put_family(schema, g_steal_pointer(&merged));
    }
}

/* Retires the families of the @stored keyspace that the file no longer declares. */
static void retire(ClnSchema *schema, const ClnKeyspace *stored, const ClnSchema *file)
{
    const ClnKeyspace *declared = cln_schema_find(file, cln_bytes_of(stored->name), NULL);
    g_autoptr(GPtrArray) families = cln_keyspace_families(stored);
    for (guint i = 0; i < families->len; i++) {
        const ClnFamily *family = families->pdata[i];
        if (family->declared &&
            !(declared && cln_keyspace_find(declared, cln_bytes_of(family->name), NULL))) {
            cln_schema_remove_family(schema, family);
            cln_schema_put_retired(schema, cln_family_copy(family));
        }
    }
    if (declared || !stored->declared)
        return;
    ClnKeyspace *keyspace = cln_schema_edit_keyspace(schema, stored->name);
    keyspace->declared = FALSE;
    if (!keyspace->families && !keyspace->types->len)
        cln_schema_remove_keyspace(schema, keyspace);
}

static gboolean check_type_found(const ClnFamily *family, const ClnType *type, GError **error)
{
    return !type || !type->is_missing ||
           cln_family_refuse(family, error, MISSING_PLUGIN, type->name);
}

gboolean cln_family_check_plugins(const ClnFamily *family, GError **error)
{
    for (const ClnSchemaField *field = cln_family_fields; field->name; field++) {
        if (field->kind == CLN_SCHEMA_TYPE &&
            !check_type_found(family, CLN_SCHEMA_VALUE(const ClnType *, family, field), error))
            return FALSE;
    }
    for (guint i = 0; i < family->columns->len; i++) {
        if (!check_type_found(family, ((ClnColumnDef *)family->columns->pdata[i])->type, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_user_types(const ClnKeyspace *keyspace, GError **error)
{
    for (guint i = 0; i < keyspace->types->len; i++) {
        const ClnType *type = keyspace->types->pdata[i];
        if (type->is_missing)
            return cln_invalid(error, "keyspace \"%s\": " MISSING_PLUGIN, keyspace->name,
                               type->name);
    }
    return TRUE;
}

ClnSchema *cln_schema_declare(const ClnSchema *stored, const ClnSchema *file, GError **error)
{
    g_autoptr(ClnSchema) schema = cln_schema_copy(stored);
    schema->partitioner = file->partitioner;
    schema->is_declaration = TRUE;
    g_autoptr(GPtrArray) keyspaces = cln_schema_keyspaces(stored);
    for (guint i = 0; i < keyspaces->len; i++) {
        if (!check_user_types(keyspaces->pdata[i], error))
            return NULL;
        retire(schema, keyspaces->pdata[i], file);
    }
    g_autoptr(GPtrArray) declared = cln_schema_keyspaces(file);
    for (guint i = 0; i < declared->len; i++)
        declare_keyspace(schema, declared->pdata[i]);

    g_autoptr(GPtrArray) families = cln_schema_families(schema);
    for (guint i = 0; i < families->len; i++) {
        if (!cln_family_check_plugins(families->pdata[i], error) ||
            !cln_family_check(families->pdata[i], error))
            return NULL;
    }
    return g_steal_pointer(&schema);
}

char *cln_family_declared_conflict(const ClnFamily *family, const ClnFamily *wanted)
{
    const ClnFamily *declared = family->declared;
    if (!declared)
        return NULL;
    char *incompatibility = cln_family_incompatibility(declared, wanted);
    if (incompatibility)
        return incompatibility;
    if (!cln_type_equal(declared->key_type, wanted->key_type))
        return g_strdup("its key validator");
    if (!cln_type_equal(declared->value_type, wanted->value_type))
        return g_strdup("its default validator");
    for (guint i = 0; i < declared->columns->len; i++) {
        const ClnColumnDef *column = declared->columns->pdata[i],
                           *now = matching_column(wanted, column);
        const char *name = CLN_QUOTE(cln_buffer_bytes(&column->name));
        if (!now || !cln_type_equal(column->type, now->type))
            return g_strdup_printf("the validator of column %s", name);
        if (column->index_name && !now->index_name)
            return g_strdup_printf("the index on column %s", name);
    }
    return NULL;
}
