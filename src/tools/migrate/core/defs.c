#include "tools/migrate/core/defs.h"

#include "base/error.h"

typedef struct Field Field;
struct Field {
    guint16 id; /* 0 for one that is not sent */
    ClnWireType type;
    const char *name;
    const Field *items; /* of a list of structs; any other list holds strings */
    gboolean is_required, is_binary;
};

static const Field column_fields[] = {
    {1, CLN_T_STRING, "name", .is_required = TRUE, .is_binary = TRUE},
    {2, CLN_T_STRING, "validation_class", .is_required = TRUE},
    {3, CLN_T_I32, "index_type"},
    {4, CLN_T_STRING, "index_name"},
    {5, CLN_T_MAP, "index_options"},
    {0},
};

static const Field trigger_fields[] = {
    {1, CLN_T_STRING, "name", .is_required = TRUE},
    {2, CLN_T_MAP, "options", .is_required = TRUE},
    {0},
};

/* Without the id, which is the server's to choose, and the settings of caches and memtables that
 * Cassandra gave up by 1.1. */
static const Field family_fields[] = {
    {1, CLN_T_STRING, "keyspace", .is_required = TRUE},
    {2, CLN_T_STRING, "name", .is_required = TRUE},
    {3, CLN_T_STRING, "column_type"},
    {5, CLN_T_STRING, "comparator_type"},
    {6, CLN_T_STRING, "subcomparator_type"},
    {8, CLN_T_STRING, "comment"},
    {12, CLN_T_DOUBLE, "read_repair_chance"},
    {13, CLN_T_LIST, "column_metadata", column_fields},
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
    {0, CLN_T_LIST, "cql_key"},
    {0, CLN_T_LIST, "cql_clustering"},
    {0, CLN_T_STRING, "cql_value"},
    {0, CLN_T_STRING, "cql_table"},
    {0, CLN_T_LIST, "cql_indexes"},
    {0},
};

static const Field keyspace_fields[] = {
    {1, CLN_T_STRING, "name", .is_required = TRUE},
    {2, CLN_T_STRING, "strategy_class"},
    {3, CLN_T_MAP, "strategy_options"},
    {4, CLN_T_I32, "replication_factor"},
    {5, CLN_T_LIST, "cf_defs", family_fields, .is_required = TRUE},
    {6, CLN_T_BOOL, "durable_writes"},
    {0, CLN_T_LIST, "cql_types"},
    {0},
};

typedef union {
    guint64 bits;
    double number;
} Double;

/* Reading */

static json_t *read_struct(ClnValue *value, const Field *fields);

static json_t *read_map(ClnValue value)
{
    ClnItems items;
    if (!cln_value_map(value, CLN_T_STRING, "", &items, NULL))
        return NULL;
    json_t *map = json_object();
    while (items.left--) {
        g_autofree char *key = cln_bytes_to_utf8(cln_items_take_bytes(&items));
        g_autofree char *text = cln_bytes_to_utf8(cln_items_take_bytes(&items));
        json_object_set_new(map, key, json_string(text));
    }
    return map;
}

static json_t *read_list(ClnValue value, const Field *fields)
{
    ClnItems items;
    if (!cln_value_list(value, CLN_T_STRUCT, "", &items, NULL))
        return NULL;
    json_t *list = json_array();
    while (items.left--)
        json_array_append_new(list, read_struct(&items.at, fields));
    return list;
}

static json_t *read_field(ClnValue value, const Field *field)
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
        return read_list(value, field->items);
    default:
        if (field->is_binary)
            return cln_json_from_bytes(cln_value_bytes(value));
        text = cln_bytes_to_utf8(cln_value_bytes(value));
        return json_string(text);
    }
}

static json_t *read_struct(ClnValue *value, const Field *fields)
{
    json_t *object = json_object();
    ClnValue at = *value;
    for (; *at != CLN_T_STOP; at = cln_value_skip(at + 3, *at)) {
        for (const Field *field = fields; field->id; field++) {
            json_t *node = field->id == cln_load_be(at + 1, 2) && field->type == *at
                               ? read_field(at + 3, field)
                               : NULL;
            if (node)
                json_object_set_new(object, field->name, node);
        }
    }
    *value = at + 1;
    return object;
}

json_t *cln_defs_read_keyspace(ClnValue *value)
{
    return read_struct(value, keyspace_fields);
}

/* Writing. Each returns FALSE without an error for a value of the wrong type. */

static gboolean write_struct(json_t *object, const Field *fields, ClnBuffer *out, GError **error);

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

static gboolean write_list(json_t *list, const Field *fields, ClnBuffer *out, GError **error)
{
    cln_wire_list(out, fields ? CLN_T_STRUCT : CLN_T_STRING, json_array_size(list));
    for (guint i = 0; i < json_array_size(list); i++) {
        json_t *node = json_array_get(list, i);
        if (fields ? !json_is_object(node) || !write_struct(node, fields, out, error)
                   : !write_text(node, out))
            return FALSE;
    }
    return TRUE;
}

static gboolean write_field(json_t *node, const Field *field, ClnBuffer *out, GError **error)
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
        return write_list(node, field->items, out, error);
    else
        return field->type == CLN_T_STRING && write_text(node, out);
    return TRUE;
}

static gboolean check_members(json_t *object, const Field *fields, GError **error)
{
    const char *member;
    json_t *node;
    json_object_foreach (object, member, node) {
        const Field *field = fields;
        while (field->name && !g_str_equal(field->name, member))
            field++;
        if (!field->name)
            return cln_invalid(error, "a definition has no such member as %s",
                               CLN_QUOTE_TEXT(member));
    }
    return TRUE;
}

static gboolean write_struct(json_t *object, const Field *fields, ClnBuffer *out, GError **error)
{
    for (const Field *field = fields; field->name; field++) {
        json_t *node = json_object_get(object, field->name);
        gsize start = out->len;
        if (!node && field->is_required)
            return cln_invalid(error, "a definition lacks its \"%s\"", field->name);
        if (node && !write_field(node, field, out, error))
            return error && !*error &&
                   cln_invalid(error, "a definition's \"%s\" has the wrong type", field->name);
        if (!field->id)
            out->len = start;
    }
    cln_wire_stop(out);
    return check_members(object, fields, error);
}

gboolean cln_defs_write_keyspace(json_t *def, ClnBuffer *out, GError **error)
{
    return write_struct(def, keyspace_fields, out, error);
}

gboolean cln_defs_write_family(json_t *def, ClnBuffer *out, GError **error)
{
    return write_struct(def, family_fields, out, error);
}
