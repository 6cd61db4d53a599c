/* The generated structs have a property for each field, which gives its name and its type. */
#include "tools/shell/v19-attributes.h"

#include <math.h>

#include "tools/shell/error.h"
#include "tools/shell/link.h"

static const struct {
    const char *attribute;
    const char *field; /* NULL where the statement itself sets it */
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

const char *cln_v19_subcomparator(const V19CfDef *def)
{
    if (g_ascii_strcasecmp(def->column_type, "Super") != 0)
        return NULL;
    return def->subcomparator_type ? def->subcomparator_type : "BytesType";
}

const ClnType *cln_v19_column_names(const V19CfDef *def)
{
    const char *inner = cln_v19_subcomparator(def);
    return cln_shell_type_of_class(inner ? inner : def->comparator_type);
}

V19ColumnDef *cln_v19_column_new(const V19CfDef *def, ClnBytes name)
{
    g_autoptr(GByteArray) binary = cln_to_binary(name);
    const char *validator = def->default_validation_class;
    return g_object_new(V19_TYPE_COLUMN_DEF, "name", binary, "validation_class",
                        validator ? validator : "BytesType", NULL);
}

/* Values. Each function returns NULL, or what should have been written. */

static const char *read_map(const ClnShellAttribute *attribute, GValue *out)
{
    /* The first releases of cassandra-cli wanted [{...}]. */
    if (attribute->is_list && attribute->members->len == 1)
        attribute = &g_array_index(attribute->members, ClnShellAttribute, 0);
    GHashTable *map = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_value_take_boxed(out, map);
    gboolean ok = attribute->members && !attribute->is_list;
    for (guint i = 0; ok && i < attribute->members->len; i++) {
        const ClnShellAttribute *entry = &g_array_index(attribute->members, ClnShellAttribute, i);
        ok = entry->text && g_hash_table_insert(map, g_strdup(entry->name), g_strdup(entry->text));
    }
    return ok ? NULL : "{name: value, ...}, with each name once";
}

/* Takes one of @words, or its number. */
static gboolean read_choice(const char *text, const char *const *words, int *out)
{
    for (*out = 0; words[*out]; ++*out) {
        if (!g_ascii_strcasecmp(text, words[*out]) || (text[0] == '0' + *out && !text[1]))
            return TRUE;
    }
    return FALSE;
}

static const char *read_scalar(const char *field, const char *text, GValue *out)
{
    int choice;
    if (g_str_equal(field, "index_type")) {
        gboolean ok =
            read_choice(text, (const char *const[]){"KEYS", "CUSTOM", "COMPOSITES", NULL}, &choice);
        g_value_set_int(out, choice);
        return ok ? NULL : "KEYS";
    }
    if (g_str_equal(field, "column_type")) {
        static const char *const types[] = {"Standard", "Super", NULL};
        gboolean ok = read_choice(text, types, &choice);
        g_value_set_string(out, types[choice]);
        return ok ? NULL : "Standard or Super";
    }
    if (G_VALUE_HOLDS_BOOLEAN(out)) {
        gboolean ok = read_choice(text, (const char *const[]){"false", "true", NULL}, &choice);
        g_value_set_boolean(out, choice == 1);
        return ok ? NULL : "true or false";
    }
    if (G_VALUE_HOLDS_INT(out)) {
        gint64 number = 0;
        gboolean ok = g_ascii_string_to_signed(text, 10, G_MININT32, G_MAXINT32, &number, NULL);
        g_value_set_int(out, (int)number);
        return ok ? NULL : "a whole number that fits in 32 bits";
    }
    if (G_VALUE_HOLDS_DOUBLE(out)) {
        char *end;
        g_value_set_double(out, g_ascii_strtod(text, &end));
        return *text && !*end && isfinite(g_value_get_double(out)) ? NULL : "a number";
    }
    if (G_VALUE_HOLDS_STRING(out))
        g_value_set_string(out, text);
    else
        g_value_take_boxed(out, cln_to_binary(cln_bytes_of(text)));
    return NULL;
}

/* Attributes */

static GParamSpec *find_field(GObject *def, const char *attribute)
{
    g_autofree char *lower = g_ascii_strdown(attribute, -1);
    const char *field = lower;
    for (gsize i = 0; i < G_N_ELEMENTS(synonyms); i++) {
        if (g_str_equal(lower, synonyms[i].attribute))
            field = synonyms[i].field;
    }
    return field && g_param_spec_is_valid_name(field)
               ? g_object_class_find_property(G_OBJECT_GET_CLASS(def), field)
               : NULL;
}

static gboolean set_field(GObject *def, const ClnShellAttribute *attribute, GError **error)
{
    GParamSpec *spec = find_field(def, attribute->name);
    if (!spec)
        return cln_shell_refuse(error,
                                "a %s has no attribute %s; \"help create\" lists the main ones",
                                V19_IS_KS_DEF(def)   ? "keyspace"
                                : V19_IS_CF_DEF(def) ? "column family"
                                                     : "column",
                                CLN_QUOTE_TEXT(attribute->name));
    g_autofree char *field = g_strdelimit(g_strdup(spec->name), "-", '_');
    g_auto(GValue) value = G_VALUE_INIT;
    g_value_init(&value, spec->value_type);
    const char *expected = spec->value_type == G_TYPE_HASH_TABLE ? read_map(attribute, &value)
                           : attribute->text ? read_scalar(field, attribute->text, &value)
                                             : "one value, without braces or brackets";
    if (expected)
        return cln_shell_refuse(error, "for %s, write %s", attribute->name, expected);
    g_object_set_property(def, spec->name, &value);
    return TRUE;
}

static gboolean add_column(V19CfDef *def, const GArray *attributes, GStringChunk *arena,
                           GError **error)
{
    V19ColumnDef *column = cln_v19_column_new(def, CLN_ABSENT);
    g_ptr_array_add(def->column_metadata, column);
    for (guint i = 0; i < attributes->len; i++) {
        const ClnShellAttribute *attribute = &g_array_index(attributes, ClnShellAttribute, i);
        ClnBytes name;
        if (!cln_attribute_is_column_name(attribute)) {
            if (!set_field(G_OBJECT(column), attribute, error))
                return FALSE;
        } else if (cln_literal_bytes(attribute->literal, cln_v19_column_names(def), CLN_ROLE_EXACT,
                                     arena, &name, error)) {
            g_autoptr(GByteArray) binary = cln_to_binary(name);
            g_object_set(column, "name", binary, NULL);
        } else {
            return FALSE;
        }
    }
    return column->name ||
           cln_shell_refuse(error, "a column of column_metadata has no column_name");
}

static gboolean set_columns(V19CfDef *def, const ClnShellAttribute *list, GStringChunk *arena,
                            GError **error)
{
    g_ptr_array_set_size(def->column_metadata, 0);
    def->__isset_column_metadata = TRUE;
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

gboolean cln_v19_set_attributes(GObject *def, const ClnShellCommand *command, GError **error)
{
    /* Columns come last, because their names are read by the comparator. */
    const ClnShellAttribute *columns = NULL;
    for (guint i = 0; i < command->attributes->len; i++) {
        const ClnShellAttribute *attribute =
            &g_array_index(command->attributes, ClnShellAttribute, i);
        const GParamSpec *spec = find_field(def, attribute->name);
        if (spec && spec->value_type == G_TYPE_PTR_ARRAY)
            columns = attribute;
        else if (!set_field(def, attribute, error))
            return FALSE;
    }
    return !columns || set_columns(V19_CF_DEF(def), columns, command->arena, error);
}
