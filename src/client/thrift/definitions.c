#include "client/thrift/definitions.h"

#include "base/error.h"
#include "model/replication.h"

const ClnDefField cln_column_def_fields[] = {
    {1, CLN_T_STRING, "name", .is_required = TRUE, .is_binary = TRUE},
    {2, CLN_T_STRING, "validation_class", .is_required = TRUE},
    {3, CLN_T_I32, "index_type"},
    {4, CLN_T_STRING, "index_name"},
    {5, CLN_T_MAP, "index_options"},
    {0},
};

static const ClnDefField trigger_fields[] = {
    {1, CLN_T_STRING, "name", .is_required = TRUE},
    {2, CLN_T_MAP, "options", .is_required = TRUE},
    {0},
};

const ClnDefField cln_cf_def_fields[] = {
    {1, CLN_T_STRING, "keyspace", .is_required = TRUE},
    {2, CLN_T_STRING, "name", .is_required = TRUE},
    {3, CLN_T_STRING, "column_type"},
    {5, CLN_T_STRING, "comparator_type"},
    {6, CLN_T_STRING, "subcomparator_type"},
    {8, CLN_T_STRING, "comment"},
    {12, CLN_T_DOUBLE, "read_repair_chance"},
    {13, CLN_T_LIST, "column_metadata", cln_column_def_fields},
    {14, CLN_T_I32, "gc_grace_seconds"},
    {15, CLN_T_STRING, "default_validation_class"},
    {17, CLN_T_I32, "min_compaction_threshold"},
    {18, CLN_T_I32, "max_compaction_threshold"},
    {24, CLN_T_BOOL, "replicate_on_write"},
    {26, CLN_T_STRING, "key_validation_class"},
    {28, CLN_T_STRING, "key_alias", .is_binary = TRUE},
    {29, CLN_T_STRING, "compaction_strategy"},
    {30, CLN_T_MAP, "compaction_strategy_options"},
    {32, CLN_T_MAP, "compression_options"},
    {33, CLN_T_DOUBLE, "bloom_filter_fp_chance"},
    {34, CLN_T_STRING, "caching"},
    {37, CLN_T_DOUBLE, "dclocal_read_repair_chance"},
    {38, CLN_T_BOOL, "populate_io_cache_on_flush"},
    {39, CLN_T_I32, "memtable_flush_period_in_ms"},
    {40, CLN_T_I32, "default_time_to_live"},
    {41, CLN_T_I32, "index_interval"},
    {42, CLN_T_STRING, "speculative_retry"},
    {43, CLN_T_LIST, "triggers", trigger_fields},
    {44, CLN_T_STRING, "cells_per_row_to_cache"},
    {45, CLN_T_I32, "min_index_interval"},
    {46, CLN_T_I32, "max_index_interval"},
    /* The server chooses the id. Cassandra removed the other settings by 1.1. */
    {16, CLN_T_I32, "id", .is_local = TRUE},
    {9, CLN_T_DOUBLE, "row_cache_size", .is_local = TRUE},
    {11, CLN_T_DOUBLE, "key_cache_size", .is_local = TRUE},
    {19, CLN_T_I32, "row_cache_save_period_in_seconds", .is_local = TRUE},
    {20, CLN_T_I32, "key_cache_save_period_in_seconds", .is_local = TRUE},
    {21, CLN_T_I32, "memtable_flush_after_mins", .is_local = TRUE},
    {22, CLN_T_I32, "memtable_throughput_in_mb", .is_local = TRUE},
    {23, CLN_T_DOUBLE, "memtable_operations_in_millions", .is_local = TRUE},
    {25, CLN_T_DOUBLE, "merge_shards_chance", .is_local = TRUE},
    {27, CLN_T_STRING, "row_cache_provider", .is_local = TRUE},
    {31, CLN_T_I32, "row_cache_keys_to_save", .is_local = TRUE},
    {0, CLN_T_LIST, "cql_key"},
    {0, CLN_T_LIST, "cql_clustering"},
    {0, CLN_T_STRING, "cql_value"},
    {0, CLN_T_STRING, "cql_table"},
    {0, CLN_T_LIST, "cql_indexes"},
    {0},
};

const ClnDefField cln_ks_def_fields[] = {
    {1, CLN_T_STRING, "name", .is_required = TRUE},
    {2, CLN_T_STRING, "strategy_class"},
    {3, CLN_T_MAP, "strategy_options"},
    {4, CLN_T_I32, "replication_factor"},
    {5, CLN_T_LIST, "cf_defs", cln_cf_def_fields, .is_required = TRUE},
    {6, CLN_T_BOOL, "durable_writes"},
    {0, CLN_T_LIST, "cql_types"},
    {0},
};

typedef union {
    guint64 bits;
    double number;
} Double;

const ClnDefField *cln_def_find_field(const ClnDefField *fields, const char *name)
{
    for (const ClnDefField *field = fields; field->name; field++) {
        if (g_str_equal(field->name, name))
            return field;
    }
    return NULL;
}

char *cln_def_type(const json_t *def, const char *member)
{
    const char *text = cln_json_get_string(def, member);
    GString *type = g_string_new(text && *text ? text : "BytesType");
    g_string_replace(type, "org.apache.cassandra.db.marshal.", "", 0);
    return g_string_free(type, FALSE);
}

gboolean cln_def_is_super(const json_t *cf_def)
{
    const char *type = cln_json_get_string(cf_def, "column_type");
    return type && !g_ascii_strcasecmp(type, "Super");
}

void cln_def_set_replication_factor(json_t *keyspace_def, guint factor)
{
    g_autofree char *text = g_strdup_printf("%u", factor);
    json_object_set_new(keyspace_def, "strategy_class",
                        json_string(CLN_LOCATOR_PACKAGE "SimpleStrategy"));
    json_object_set_new(keyspace_def, "strategy_options", json_pack("{s:s}", CLN_FACTOR_KEY, text));
    json_object_set_new(keyspace_def, "replication_factor", json_integer(factor));
}

static gboolean is_in_scope(const ClnDefField *field, ClnDefScope scope)
{
    return scope == CLN_DEF_ALL || !field->is_local;
}

/* Reading */

static json_t *read_map(ClnValue value)
{
    ClnItems items;
    if (!cln_value_map(value, CLN_T_STRING, "", &items, NULL))
        return NULL;
    json_t *map = json_object();
    while (items.left--) {
        g_autofree char *key = cln_items_take_text(&items);
        g_autofree char *text = cln_items_take_text(&items);
        json_object_set_new(map, key, json_string(text));
    }
    return map;
}

json_t *cln_def_read_list(ClnValue value, const ClnDefField *fields, ClnDefScope scope,
                          GError **error)
{
    ClnItems items;
    if (!cln_value_list(value, CLN_T_STRUCT, "a list of definitions", &items, error))
        return NULL;
    json_t *list = json_array();
    while (items.left--)
        json_array_append_new(list, cln_def_read(&items.at, fields, scope));
    return list;
}

static json_t *read_field(ClnValue value, const ClnDefField *field, ClnDefScope scope)
{
    g_autofree char *text = NULL;
    switch (field->type) {
    case CLN_T_BOOL:
        return json_boolean(cln_value_bool(value));
    case CLN_T_I32:
        return json_integer(cln_value_i32(value, 0));
    case CLN_T_DOUBLE: /* NULL for NaN and the infinities */
        return json_real((Double){cln_load_be(value, 8)}.number);
    case CLN_T_MAP:
        return read_map(value);
    case CLN_T_LIST:
        return cln_def_read_list(value, field->items, scope, NULL);
    default:
        if (field->is_binary)
            return cln_json_from_bytes(cln_value_bytes(value));
        text = cln_bytes_to_utf8(cln_value_bytes(value));
        return json_string(text);
    }
}

json_t *cln_def_read(ClnValue *value, const ClnDefField *fields, ClnDefScope scope)
{
    json_t *object = json_object();
    ClnValue at = *value;
    for (; *at != CLN_T_STOP; at = cln_value_skip(at + 3, *at)) {
        for (const ClnDefField *field = fields; field->id; field++) {
            if (field->id != cln_load_be(at + 1, 2) || field->type != *at ||
                !is_in_scope(field, scope))
                continue;
            json_t *node = read_field(at + 3, field, scope);
            if (node)
                json_object_set_new(object, field->name, node);
        }
    }
    *value = at + 1;
    return object;
}

json_t *cln_def_read_classic(ClnValue result, const char *name, GError **error)
{
    static const struct {
        const char *property, *member;
    } members[] = {
        {"Type", "column_type"},
        {"CompareWith", "comparator_type"},
        {"CompareSubcolumnsWith", "subcomparator_type"},
    };
    ClnItems families; /* a map from each name to a map of properties */
    if (!cln_value_map(result, CLN_T_MAP, "a keyspace", &families, error))
        return NULL;
    g_autofree char *keyspace = g_utf8_make_valid(name, -1);
    json_auto_t *def = json_pack("{s:s, s:[]}", "name", keyspace, "cf_defs");
    for (; families.left--; families.at = cln_value_skip(families.at, CLN_T_MAP)) {
        g_autofree char *family_name = cln_items_take_text(&families);
        json_auto_t *properties = read_map(families.at);
        if (!properties) {
            g_set_error(error, CLN_ERROR, CLN_ERROR_MALFORMED,
                        "a family holds items of the wrong type");
            return NULL;
        }
        json_t *family = json_pack("{s:s, s:s}", "keyspace", keyspace, "name", family_name);
        json_array_append_new(json_object_get(def, "cf_defs"), family);
        for (gsize i = 0; i < G_N_ELEMENTS(members); i++) {
            json_t *value = json_object_get(properties, members[i].property);
            if (value)
                json_object_set(family, members[i].member, value);
        }
    }
    return json_incref(def);
}

gboolean cln_def_read_keyspace_names(const ClnThriftApi *api, ClnValue result, GPtrArray *names,
                                     GError **error)
{
    ClnItems items;
    if (!cln_value_list(result, api->is_v19 ? CLN_T_STRUCT : CLN_T_STRING, "keyspaces", &items,
                        error))
        return FALSE;
    while (items.left--) {
        if (!api->is_v19) {
            g_ptr_array_add(names, cln_items_take_text(&items));
            continue;
        }
        json_auto_t *def = cln_def_read(&items.at, cln_ks_def_fields, CLN_DEF_PORTABLE);
        const char *name = cln_json_get_string(def, "name");
        if (!name)
            return cln_fail(error, CLN_ERROR_MALFORMED, "a keyspace has no name");
        g_ptr_array_add(names, g_strdup(name));
    }
    return TRUE;
}

/* Writing. Each returns FALSE without an error for a value of the wrong type. */

static gboolean write_text(json_t *node, ClnBuffer *out)
{
    const char *text = json_string_value(node);
    if (text)
        cln_wire_bytes(out, cln_bytes_of(text));
    return text != NULL;
}

static gboolean write_map(json_t *map, ClnBuffer *out)
{
    const char *key;
    json_t *node;
    cln_wire_set_count(out, cln_wire_map(out, CLN_T_STRING), json_object_size(map));
    json_object_foreach (map, key, node) {
        cln_wire_bytes(out, cln_bytes_of(key));
        if (!write_text(node, out))
            return FALSE;
    }
    return TRUE;
}

static gboolean write_list(json_t *list, const ClnDefField *fields, ClnDefScope scope,
                           ClnBuffer *out, GError **error)
{
    cln_wire_list(out, fields ? CLN_T_STRUCT : CLN_T_STRING, json_array_size(list));
    for (guint i = 0; i < json_array_size(list); i++) {
        json_t *node = json_array_get(list, i);
        if (fields ? !json_is_object(node) || !cln_def_write(node, fields, scope, out, error)
                   : !write_text(node, out))
            return FALSE;
    }
    return TRUE;
}

static gboolean write_field(json_t *node, const ClnDefField *field, ClnDefScope scope,
                            ClnBuffer *out, GError **error)
{
    g_auto(ClnArena) arena = {0};
    ClnBytes bytes;
    gint64 number;
    cln_wire_field(out, field->type, field->id);
    if (field->type == CLN_T_BOOL && json_is_boolean(node))
        cln_buffer_append_byte(out, json_is_true(node));
    else if (field->type == CLN_T_I32 && cln_json_to_integer(node, &number) &&
             number == (gint32)number)
        cln_buffer_append_be(out, (guint64)number, 4);
    else if (field->type == CLN_T_DOUBLE && json_is_number(node))
        cln_buffer_append_be(out, (Double){.number = json_number_value(node)}.bits, 8);
    else if (field->is_binary && cln_json_to_bytes(node, field->name, &arena, &bytes, NULL))
        cln_wire_bytes(out, bytes);
    else if (field->type == CLN_T_MAP && json_is_object(node))
        return write_map(node, out);
    else if (field->type == CLN_T_LIST && json_is_array(node))
        return write_list(node, field->items, scope, out, error);
    else
        return field->type == CLN_T_STRING && write_text(node, out);
    return TRUE;
}

static gboolean check_members(json_t *object, const ClnDefField *fields, ClnDefScope scope,
                              GError **error)
{
    const char *member;
    json_t *node;
    json_object_foreach (object, member, node) {
        const ClnDefField *field = cln_def_find_field(fields, member);
        if (!field || !is_in_scope(field, scope))
            return cln_invalid(error, "a definition has no such member as %s",
                               CLN_QUOTE_TEXT(member));
    }
    return TRUE;
}

gboolean cln_def_write(json_t *object, const ClnDefField *fields, ClnDefScope scope, ClnBuffer *out,
                       GError **error)
{
    for (const ClnDefField *field = fields; field->name; field++) {
        json_t *node = json_object_get(object, field->name);
        gsize start = out->len;
        if (!node && field->is_required)
            return cln_invalid(error, "a definition lacks its \"%s\"", field->name);
        if (node && !write_field(node, field, scope, out, error))
            return error && !*error &&
                   cln_invalid(error, "a definition's \"%s\" has the wrong type", field->name);
        if (!field->id)
            out->len = start;
    }
    cln_wire_stop(out);
    return check_members(object, fields, scope, error);
}
