#include "model/schema-diff.h"

#include "model/schema-fields.h"

static void add_phrase(GPtrArray *phrases, const char *verb, const char *kind, const char *keyspace,
                       const char *name)
{
    g_ptr_array_add(phrases,
                    name ? g_strdup_printf("%s the %s \"%s\".\"%s\"", verb, kind, keyspace, name)
                         : g_strdup_printf("%s the %s \"%s\"", verb, kind, keyspace));
}

/* One family */

/* Adds a phrase for each column and each index that @family has and @other lacks. */
static void compare_columns(GPtrArray *phrases, const char *verb, const ClnFamily *family,
                            const ClnFamily *other)
{
    for (guint i = 0; i < family->columns->len; i++) {
        const ClnColumnDef *column = family->columns->pdata[i];
        ClnBytes name = cln_buffer_bytes(&column->name);
        const ClnColumnDef *counterpart = cln_family_column(other, name);
        const char *part = !counterpart                                     ? "column"
                           : column->index_name && !counterpart->index_name ? "index on"
                                                                            : NULL;
        if (!part)
            continue;
        g_autofree char *kind = g_strdup_printf("%s %s of the family", part, CLN_QUOTE(name));
        add_phrase(phrases, verb, kind, family->keyspace, family->name);
    }
}

static void compare_family(GPtrArray *phrases, const ClnFamily *before, const ClnFamily *after)
{
    guint count = phrases->len;
    compare_columns(phrases, "dropped", before, after);
    compare_columns(phrases, "added", after, before);
    if (phrases->len == count)
        add_phrase(phrases, before->id && !after->id ? "truncated" : "changed", "family",
                   after->keyspace, after->name);
}

/* Keyspaces. In each function, a missing version is NULL. */

static void compare_types(GPtrArray *phrases, const ClnKeyspace *before, const ClnKeyspace *after)
{
    for (guint i = 0; i < after->types->len; i++) {
        const ClnType *type = after->types->pdata[i];
        if (before && i < before->types->len && before->types->pdata[i] == type)
            continue;
        const ClnType *old = before ? cln_keyspace_find_type(before, type->user_name) : NULL;
        if (old != type)
            add_phrase(phrases, old ? "changed" : "created", "type", after->name, type->user_name);
    }
    for (guint i = 0; before && before->types->len > after->types->len && i < before->types->len;
         i++) {
        const ClnType *type = before->types->pdata[i];
        if (!cln_keyspace_find_type(after, type->user_name))
            add_phrase(phrases, "dropped", "type", after->name, type->user_name);
    }
}

static void compare_keyspace(GPtrArray *phrases, const ClnKeyspace *before,
                             const ClnKeyspace *after)
{
    if (!before || !cln_schema_fields_equal(cln_keyspace_fields, before, after))
        add_phrase(phrases, before ? "changed" : "created", "keyspace", after->name, NULL);
    compare_types(phrases, before, after);
    g_autoptr(GPtrArray) families = cln_keyspace_changed_families(after, before);
    for (guint i = 0; i < families->len; i++) {
        const ClnFamily *family = families->pdata[i];
        const ClnFamily *old =
            before ? cln_keyspace_find(before, cln_bytes_of(family->name), NULL) : NULL;
        if (old)
            compare_family(phrases, old, family);
        else
            add_phrase(phrases, "created", "family", after->name, family->name);
    }
}

static void add_removals(GPtrArray *phrases, const ClnSchema *before, const ClnSchema *after)
{
    const char *verb = after->is_declaration ? "stopped serving" : "dropped";
    g_autoptr(GPtrArray) families = cln_schema_changed_families(before, after);
    for (guint i = 0; i < families->len; i++) {
        const ClnFamily *family = families->pdata[i];
        gboolean is_still_retired =
            !cln_schema_serves(before, family) &&
            cln_schema_find_retired(after, family->keyspace, cln_bytes_of(family->name));
        if (!is_still_retired && !cln_schema_find_family(after, family->keyspace, family->name))
            add_phrase(phrases, verb, "family", family->keyspace, family->name);
    }
    g_autoptr(GPtrArray) keyspaces = cln_schema_changed_keyspaces(before, after);
    for (guint i = 0; i < keyspaces->len; i++) {
        const ClnKeyspace *keyspace = keyspaces->pdata[i];
        if (!cln_schema_find(after, cln_bytes_of(keyspace->name), NULL))
            add_phrase(phrases, verb, "keyspace", keyspace->name, NULL);
    }
}

GPtrArray *cln_schema_describe_changes(const ClnSchema *before, const ClnSchema *after)
{
    GPtrArray *phrases = g_ptr_array_new_with_free_func(g_free);
    add_removals(phrases, before, after);
    g_autoptr(GPtrArray) keyspaces = cln_schema_changed_keyspaces(after, before);
    for (guint i = 0; i < keyspaces->len; i++) {
        const ClnKeyspace *keyspace = keyspaces->pdata[i];
        compare_keyspace(phrases, cln_schema_find(before, cln_bytes_of(keyspace->name), NULL),
                         keyspace);
    }
    return phrases;
}
