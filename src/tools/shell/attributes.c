#include "tools/shell/attributes.h"

#include "tools/shell/error.h"

static const struct {
    const char *attribute;
    const char *field; /* NULL for a field that no attribute may set */
} synonyms[] = {
    {"comparator", "comparator_type"},
    {"subcomparator", "subcomparator_type"},
    {"gc_grace", "gc_grace_seconds"},
    {"rows_cached", "row_cache_size"},
    {"keys_cached", "key_cache_size"},
    {"row_cache_save_period", "row_cache_save_period_in_seconds"},
    {"key_cache_save_period", "key_cache_save_period_in_seconds"},
    {"memtable_flush_after", "memtable_flush_after_mins"},
    {"memtable_throughput", "memtable_throughput_in_mb"},
    {"memtable_operations", "memtable_operations_in_millions"},
    {"placement_strategy", "strategy_class"},
    {"name", NULL},
    {"keyspace", NULL},
    {"id", NULL},
    {"cf_defs", NULL},
    {"triggers", NULL},
};

void cln_shell_def_set_text(json_t *def, const char *member, const char *text)
{
    json_object_set_new_nocheck(def, member, json_string_nocheck(text));
}

const char *cln_shell_def_subcomparator(const json_t *def)
{
    const char *type = cln_json_get_string(def, "column_type");
    if (!type || g_ascii_strcasecmp(type, "Super") != 0)
        return NULL;
    const char *subcomparator = cln_json_get_string(def, "subcomparator_type");
    return subcomparator ? subcomparator : "BytesType";
}

const ClnType *cln_shell_def_name_type(const json_t *def)
{
    const char *inner = cln_shell_def_subcomparator(def);
    return cln_shell_type_of_class(inner ? inner : cln_json_get_string(def, "comparator_type"));
}

json_t *cln_shell_def_add_column(json_t *def)
{
    const char *validator = cln_json_get_string(def, "default_validation_class");
    json_t *column = json_object();
    cln_shell_def_set_text(column, "validation_class", validator ? validator : "BytesType");
    if (!json_object_get(def, "column_metadata"))
        json_object_set_new(def, "column_metadata", json_array());
    json_array_append_new(json_object_get(def, "column_metadata"), column);
    return column;
}

/* Values. Each parser sets *@out, which the caller frees even after a failure. It returns NULL, or
 * else a description of what should have been written. */

static const char *parse_map(const ClnShellAttribute *attribute, json_t **out)
{
    /* The first releases of cassandra-cli wanted [{...}]. */
    if (attribute->is_list && attribute->members->len == 1)
        attribute = &g_array_index(attribute->members, ClnShellAttribute, 0);
    *out = json_object();
    gboolean ok = attribute->members && !attribute->is_list;
    for (guint i = 0; ok && i < attribute->members->len; i++) {
        const ClnShellAttribute *entry = &g_array_index(attribute->members, ClnShellAttribute, i);
        ok = entry->text && !json_object_get(*out, entry->name);
        if (ok)
            cln_shell_def_set_text(*out, entry->name, entry->text);
    }
    return ok ? NULL : "{name: value, ...}, with each name once";
}

/* Accepts one of @words or its index, and sets *@out to the index. */
static gboolean parse_choice(const char *text, const char *const *words, int *out)
{
    for (*out = 0; words[*out]; ++*out) {
        if (!g_ascii_strcasecmp(text, words[*out]) || (text[0] == '0' + *out && !text[1]))
            return TRUE;
    }
    return FALSE;
}

static const char *parse_scalar(const ClnDefField *field, const char *text, json_t **out)
{
    int choice;
    if (g_str_equal(field->name, "index_type")) {
        static const char *const types[] = {"KEYS", "CUSTOM", "COMPOSITES", NULL};
        gboolean ok = parse_choice(text, types, &choice);
        *out = json_integer(choice);
        return ok ? NULL : "KEYS";
    }
    if (g_str_equal(field->name, "column_type")) {
        static const char *const types[] = {"Standard", "Super", NULL};
        gboolean ok = parse_choice(text, types, &choice);
        *out = json_string(types[choice]);
        return ok ? NULL : "Standard or Super";
    }
    if (field->type == CLN_T_BOOL) {
        gboolean ok = parse_choice(text, (const char *const[]){"false", "true", NULL}, &choice);
        *out = json_boolean(choice);
        return ok ? NULL : "true or false";
    }
    if (field->type == CLN_T_I32) {
        gint64 number = 0;
        gboolean ok = g_ascii_string_to_signed(text, 10, G_MININT32, G_MAXINT32, &number, NULL);
        *out = json_integer(number);
        return ok ? NULL : "a whole number that fits in 32 bits";
    }
    if (field->type == CLN_T_DOUBLE) {
        char *end;
        *out = json_real(g_ascii_strtod(text, &end)); /* NULL for NaN and the infinities */
        return *text && !*end && *out ? NULL : "a number";
    }
    *out = json_string_nocheck(text);
    return NULL;
}

/* Attributes */

static const ClnDefField *find_field(const ClnDefField *fields, const char *attribute)
{
    g_autofree char *lower = g_strdelimit(g_ascii_strdown(attribute, -1), "-", '_');
    const char *name = lower;
    for (gsize i = 0; i < G_N_ELEMENTS(synonyms); i++) {
        if (g_str_equal(lower, synonyms[i].attribute))
            name = synonyms[i].field;
    }
    const ClnDefField *field = name ? cln_def_find_field(fields, name) : NULL;
    return field && field->id ? field : NULL;
}

static gboolean set_field(json_t *def, const ClnDefField *fields,
                          const ClnShellAttribute *attribute, GError **error)
{
    const ClnDefField *field = find_field(fields, attribute->name);
    if (!field)
        return cln_shell_refuse(error,
                                "a %s has no attribute %s; \"help create\" lists the main ones",
                                fields == cln_ks_def_fields   ? "keyspace"
                                : fields == cln_cf_def_fields ? "column family"
                                                              : "column",
                                CLN_QUOTE_TEXT(attribute->name));
    json_auto_t *value = NULL;
    const char *expected = field->type == CLN_T_MAP ? parse_map(attribute, &value)
                           : attribute->text        ? parse_scalar(field, attribute->text, &value)
                                                    : "one value, without braces or brackets";
    if (expected)
        return cln_shell_refuse(error, "for %s, write %s", attribute->name, expected);
    json_object_set(def, field->name, value);
    return TRUE;
}

static gboolean add_column(json_t *def, const GArray *attributes, GStringChunk *arena,
                           GError **error)
{
    json_t *column = cln_shell_def_add_column(def);
    for (guint i = 0; i < attributes->len; i++) {
        const ClnShellAttribute *attribute = &g_array_index(attributes, ClnShellAttribute, i);
        ClnBytes name;
        if (!cln_attribute_is_column_name(attribute)) {
            if (!set_field(column, cln_column_def_fields, attribute, error))
                return FALSE;
        } else if (cln_literal_bytes(attribute->literal, cln_shell_def_name_type(def),
                                     CLN_ROLE_EXACT, arena, &name, error)) {
            json_object_set_new(column, "name", cln_json_from_bytes(name));
        } else {
            return FALSE;
        }
    }
    return json_object_get(column, "name") ||
           cln_shell_refuse(error, "a column of column_metadata has no column_name");
}

static gboolean set_columns(json_t *def, const ClnShellAttribute *list, GStringChunk *arena,
                            GError **error)
{
    json_object_set_new(def, "column_metadata", json_array());
    gboolean ok = list->is_list;
    for (guint i = 0; ok && i < list->members->len; i++) {
        const ClnShellAttribute *column = &g_array_index(list->members, ClnShellAttribute, i);
        ok = column->members && !column->is_list;
        if (ok && !add_column(def, column->members, arena, error))
            return FALSE;
    }
    return ok || cln_shell_refuse(error, "for column_metadata, write [{column_name: NAME, "
                                         "validation_class: TYPE}, ...]");
}

gboolean cln_shell_set_attributes(json_t *def, const ClnDefField *fields,
                                  const ClnShellCommand *command, GError **error)
{
    /* column_metadata is applied last, because the comparator decides how its names are parsed. */
    const ClnShellAttribute *columns = NULL;
    for (guint i = 0; i < command->attributes->len; i++) {
        const ClnShellAttribute *attribute =
            &g_array_index(command->attributes, ClnShellAttribute, i);
        const ClnDefField *field = find_field(fields, attribute->name);
        if (field && field->items == cln_column_def_fields)
            columns = attribute;
        else if (!set_field(def, fields, attribute, error))
            return FALSE;
    }
    return !columns || set_columns(def, columns, command->arena, error);
}
