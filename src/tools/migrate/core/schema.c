#include "tools/migrate/core/schema.h"

#include "base/error.h"
#include "base/escape.h"
#include "model/replication.h"

/* The filter */

static gboolean has(char *const *names, const char *name)
{
    return names && g_strv_contains((const char *const *)names, name);
}

gboolean cln_full_name_is_in(const char *full_name, const char *keyspace)
{
    return g_str_has_prefix(full_name, keyspace) && full_name[strlen(keyspace)] == '.';
}

static gboolean names_families_in(const ClnMoveFilter *filter, const char *keyspace)
{
    for (char **full_name = filter->families; full_name && *full_name; full_name++) {
        if (cln_full_name_is_in(*full_name, keyspace))
            return TRUE;
    }
    return FALSE;
}

gboolean cln_move_filter_has_keyspace(const ClnMoveFilter *filter, const char *keyspace)
{
    static char *const own[] = {"system",        "system_auth",   "system_distributed",
                                "system_schema", "system_traces", NULL};
    if (cln_move_filter_is_all(filter))
        return !has(own, keyspace);
    return has(filter->keyspaces, keyspace) || names_families_in(filter, keyspace);
}

gboolean cln_move_filter_has_family(const ClnMoveFilter *filter, const char *keyspace,
                                    const char *name)
{
    g_autofree char *full_name = g_strconcat(keyspace, ".", name, NULL);
    return cln_move_filter_has_keyspace(filter, keyspace) && !has(filter->excluded, full_name) &&
           (has(filter->families, full_name) || !names_families_in(filter, keyspace));
}

/* Definitions, families and the schema */

guint cln_def_replication_factor(json_t *keyspace_def)
{
    const char *strategy = cln_json_get_string(keyspace_def, "strategy_class");
    gboolean is_by_data_center = strategy && cln_replication_is_by_data_center(strategy);
    const char *name;
    json_t *options = json_object_get(keyspace_def, "strategy_options"), *option;
    gint64 factor = 0;
    json_object_foreach (options, name, option) {
        if (is_by_data_center || g_str_equal(name, CLN_FACTOR_KEY))
            factor +=
                (gint64)MIN(g_ascii_strtoull(json_string_value(option), NULL, 10), G_MAXINT32);
    }
    if (!factor) /* Cassandra 0.7 has a field for it */
        cln_json_to_integer(json_object_get(keyspace_def, "replication_factor"), &factor);
    return (guint)CLAMP(factor, 0, G_MAXINT32);
}

static ClnMoveFamily *family_new(json_t *keyspace_def, json_t *def)
{
    ClnMoveFamily *family = g_new(ClnMoveFamily, 1);
    *family = (ClnMoveFamily){def, keyspace_def, cln_json_get_string(keyspace_def, "name"),
                              cln_json_get_string(def, "name")};
    g_autofree char *full_name = g_strconcat(family->keyspace, ".", family->name, NULL);
    g_autofree char *values = cln_def_type(def, "default_validation_class");
    g_autofree char *names = cln_def_type(def, "comparator_type");
    family->full_name = cln_escape_plain(full_name);
    family->is_super = cln_def_is_super(def);
    family->is_counter = g_str_equal(values, "CounterColumnType");
    family->is_table = strstr(names, "ColumnToCollectionType") != NULL;
    cln_json_to_integer(json_object_get(def, "default_time_to_live"), &family->default_ttl);
    return family;
}

static void family_free(gpointer family)
{
    g_free(((ClnMoveFamily *)family)->full_name);
    g_free(family);
}

const char *cln_move_family_find_mismatch(const ClnMoveFamily *a, const ClnMoveFamily *b)
{
    if (a->is_super != b->is_super)
        return "it is a super family on one side only";
    if (a->is_counter != b->is_counter)
        return "it shows counters on one side only";
    return NULL;
}

static int compare_families(const void *a, const void *b)
{
    const ClnMoveFamily *first = *(ClnMoveFamily *const *)a, *second = *(ClnMoveFamily *const *)b;
    int order = strcmp(first->keyspace, second->keyspace);
    return order ? order : strcmp(first->name, second->name);
}

static void release_def(gpointer def)
{
    json_decref(def);
}

ClnMoveSchema *cln_move_schema_new(void)
{
    ClnMoveSchema *schema = g_new0(ClnMoveSchema, 1);
    schema->known_keyspaces = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    schema->known_families = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    schema->keyspaces = g_ptr_array_new_with_free_func(release_def);
    schema->families = g_ptr_array_new_with_free_func(family_free);
    return schema;
}

void cln_move_schema_free(ClnMoveSchema *schema)
{
    g_ptr_array_unref(schema->families);
    g_ptr_array_unref(schema->keyspaces);
    g_hash_table_unref(schema->known_keyspaces);
    g_hash_table_unref(schema->known_families);
    g_free(schema->partitioner);
    g_free(schema);
}

gboolean cln_move_schema_add(ClnMoveSchema *schema, json_t *keyspace_def,
                             const ClnMoveFilter *filter, GError **error)
{
    g_auto(ClnBuffer) unused = {0};
    if (!cln_def_write(keyspace_def, cln_ks_def_fields, CLN_DEF_PORTABLE, &unused, error))
        return FALSE;
    const char *keyspace = cln_json_get_string(keyspace_def, "name");
    if (cln_move_schema_keyspace(schema, keyspace))
        return cln_invalid(error, "the keyspace %s is defined twice", CLN_QUOTE_TEXT(keyspace));
    g_hash_table_add(schema->known_keyspaces, g_strdup(keyspace));
    if (!cln_move_filter_has_keyspace(filter, keyspace))
        return TRUE;
    g_ptr_array_add(schema->keyspaces, json_incref(keyspace_def));
    json_t *families = json_object_get(keyspace_def, "cf_defs");
    for (gsize i = json_array_size(families); i--;) {
        json_t *def = json_array_get(families, i);
        json_object_set_new(def, "keyspace", json_string(keyspace));
        const char *name = cln_json_get_string(def, "name");
        g_hash_table_add(schema->known_families, g_strconcat(keyspace, ".", name, NULL));
        if (cln_move_filter_has_family(filter, keyspace, name))
            g_ptr_array_add(schema->families, family_new(keyspace_def, def));
        else
            json_array_remove(families, i);
    }
    g_ptr_array_sort(schema->families, compare_families);
    return TRUE;
}

json_t *cln_move_schema_keyspace(const ClnMoveSchema *schema, const char *name)
{
    for (guint i = 0; i < schema->keyspaces->len; i++) {
        if (g_str_equal(cln_json_get_string(schema->keyspaces->pdata[i], "name"), name))
            return schema->keyspaces->pdata[i];
    }
    return NULL;
}

ClnMoveFamily *cln_move_schema_family(const ClnMoveSchema *schema, const char *keyspace,
                                      const char *name)
{
    const GPtrArray *all = schema->families;
    const ClnMoveFamily *wanted = &(ClnMoveFamily){.keyspace = keyspace, .name = name};
    ClnMoveFamily **found =
        all->len ? bsearch(&wanted, all->pdata, all->len, sizeof(gpointer), compare_families)
                 : NULL;
    return found ? *found : NULL;
}

ClnMoveFamily *cln_move_schema_family_of(const ClnMoveSchema *schema, const json_t *object)
{
    const char *keyspace = cln_json_get_string(object, "keyspace"),
               *name = cln_json_get_string(object, "family");
    return keyspace && name ? cln_move_schema_family(schema, keyspace, name) : NULL;
}
