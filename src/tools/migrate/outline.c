#include "tools/migrate/outline.h"

#include "base/error.h"
#include "base/escape.h"
#include "model/replication.h"

guint cln_def_copies(JsonObject *keyspace_def)
{
    const char *strategy = cln_json_text_of(keyspace_def, "strategy_class");
    gboolean is_by_data_center = strategy && cln_replication_is_by_data_center(strategy);
    JsonObject *options = cln_json_object(json_object_get_member(keyspace_def, "strategy_options"));
    g_autoptr(GList) names = options ? json_object_get_members(options) : NULL;
    gint64 copies = 0;
    for (const GList *name = names; name; name = name->next) {
        if (is_by_data_center || g_str_equal(name->data, CLN_FACTOR_KEY))
            copies += (gint64)MIN(g_ascii_strtoull(cln_json_text_of(options, name->data), NULL, 10),
                                  G_MAXINT32);
    }
    if (!copies) /* Cassandra 0.7 has a field for it */
        cln_json_integer(json_object_get_member(keyspace_def, "replication_factor"), &copies);
    return (guint)CLAMP(copies, 0, G_MAXINT32);
}

void cln_def_set_copies(JsonObject *keyspace_def, guint copies)
{
    g_autofree char *factor = g_strdup_printf("%u", copies);
    JsonObject *options = json_object_new();
    json_object_set_string_member(options, CLN_FACTOR_KEY, factor);
    json_object_set_string_member(keyspace_def, "strategy_class",
                                  CLN_LOCATOR_PACKAGE "SimpleStrategy");
    json_object_set_object_member(keyspace_def, "strategy_options", options);
    json_object_set_int_member(keyspace_def, "replication_factor", copies);
}

char *cln_def_type(JsonObject *def, const char *member)
{
    const char *text = cln_json_text_of(def, member);
    GString *type = g_string_new(text && *text ? text : "BytesType");
    g_string_replace(type, "org.apache.cassandra.db.marshal.", "", 0);
    return g_string_free(type, FALSE);
}

static ClnShape *shape_new(JsonObject *keyspace_def, JsonObject *def)
{
    ClnShape *shape = g_new(ClnShape, 1);
    *shape = (ClnShape){def, keyspace_def, cln_json_text_of(keyspace_def, "name"),
                        cln_json_text_of(def, "name")};
    g_autofree char *title = g_strconcat(shape->keyspace, ".", shape->name, NULL);
    g_autofree char *values = cln_def_type(def, "default_validation_class");
    g_autofree char *names = cln_def_type(def, "comparator_type");
    const char *column_type = cln_json_text_of(def, "column_type");
    shape->title = cln_escape_plain(title);
    shape->is_super = column_type && !g_ascii_strcasecmp(column_type, "Super");
    shape->is_counter = g_str_equal(values, "CounterColumnType");
    shape->is_table = strstr(names, "ColumnToCollectionType") != NULL;
    cln_json_integer(json_object_get_member(def, "default_time_to_live"), &shape->default_ttl);
    return shape;
}

static void shape_free(gpointer shape)
{
    g_free(((ClnShape *)shape)->title);
    g_free(shape);
}

const char *cln_shape_find_mismatch(const ClnShape *a, const ClnShape *b)
{
    if (a->is_super != b->is_super)
        return "it is a super family on one side only";
    if (a->is_counter != b->is_counter)
        return "it shows counters on one side only";
    return NULL;
}

static int compare_shapes(const void *a, const void *b)
{
    const ClnShape *first = *(ClnShape *const *)a, *second = *(ClnShape *const *)b;
    int order = strcmp(first->keyspace, second->keyspace);
    return order ? order : strcmp(first->name, second->name);
}

ClnOutline *cln_outline_new(void)
{
    ClnOutline *outline = g_new0(ClnOutline, 1);
    outline->known_keyspaces = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    outline->known_titles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    outline->keyspaces = g_ptr_array_new_with_free_func((GDestroyNotify)json_object_unref);
    outline->families = g_ptr_array_new_with_free_func(shape_free);
    return outline;
}

void cln_outline_free(ClnOutline *outline)
{
    g_ptr_array_unref(outline->families);
    g_ptr_array_unref(outline->keyspaces);
    g_hash_table_unref(outline->known_keyspaces);
    g_hash_table_unref(outline->known_titles);
    g_free(outline->partitioner);
    g_free(outline);
}

gboolean cln_outline_add(ClnOutline *outline, JsonObject *keyspace_def, const ClnChoice *choice,
                         GError **error)
{
    g_auto(ClnBuffer) unused = {0};
    if (!cln_defs_write_keyspace(keyspace_def, &unused, error))
        return FALSE;
    const char *keyspace = cln_json_text_of(keyspace_def, "name");
    if (cln_outline_keyspace(outline, keyspace))
        return cln_invalid(error, "the keyspace %s is defined twice", CLN_QUOTE_TEXT(keyspace));
    g_hash_table_add(outline->known_keyspaces, g_strdup(keyspace));
    if (!cln_choice_has_keyspace(choice, keyspace))
        return TRUE;
    g_ptr_array_add(outline->keyspaces, json_object_ref(keyspace_def));
    JsonArray *families = json_object_get_array_member(keyspace_def, "cf_defs");
    for (guint i = json_array_get_length(families); i--;) {
        JsonObject *family = json_array_get_object_element(families, i);
        json_object_set_string_member(family, "keyspace", keyspace);
        const char *name = cln_json_text_of(family, "name");
        g_hash_table_add(outline->known_titles, g_strconcat(keyspace, ".", name, NULL));
        if (cln_choice_has_family(choice, keyspace, name))
            g_ptr_array_add(outline->families, shape_new(keyspace_def, family));
        else
            json_array_remove_element(families, i);
    }
    g_ptr_array_sort(outline->families, compare_shapes);
    return TRUE;
}

char **cln_outline_keyspace_names(const ClnOutline *outline)
{
    char **names = g_new0(char *, outline->keyspaces->len + 1);
    for (guint i = 0; i < outline->keyspaces->len; i++)
        names[i] = (char *)cln_json_text_of(outline->keyspaces->pdata[i], "name");
    return names;
}

JsonObject *cln_outline_keyspace(const ClnOutline *outline, const char *name)
{
    for (guint i = 0; i < outline->keyspaces->len; i++) {
        if (g_str_equal(cln_json_text_of(outline->keyspaces->pdata[i], "name"), name))
            return outline->keyspaces->pdata[i];
    }
    return NULL;
}

ClnShape *cln_outline_family(const ClnOutline *outline, const char *keyspace, const char *name)
{
    const GPtrArray *all = outline->families;
    const ClnShape *wanted = &(ClnShape){.keyspace = keyspace, .name = name};
    ClnShape **found =
        all->len ? bsearch(&wanted, all->pdata, all->len, sizeof(gpointer), compare_shapes) : NULL;
    return found ? *found : NULL;
}
