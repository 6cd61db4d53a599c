#include "record.h"

#define END_OF_YEAR_9999 G_GINT64_CONSTANT(253402300799)

const char *record_text(JsonObject *record, const char *name)
{
    JsonNode *node = record ? json_object_get_member(record, name) : NULL;
    const char *text = node ? json_node_get_string(node) : NULL;
    return text ? text : "";
}

gint64 record_number(JsonObject *record, const char *name, gint64 fallback)
{
    gint64 number = fallback;
    g_ascii_string_to_signed(record_text(record, name), 10, 0, END_OF_YEAR_9999, &number, NULL);
    return number;
}

JsonObject *record_child(JsonObject *record, const char *name)
{
    JsonNode *node = name ? json_object_get_member(record, name) : NULL;
    return node && JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
}

GPtrArray *record_values(JsonObject *record)
{
    GPtrArray *values = g_ptr_array_new();
    RECORD_FOREACH (record, name, value) {
        if (json_node_get_string(value))
            g_ptr_array_add(values, (char *)json_node_get_string(value));
    }
    return values;
}

void record_set(JsonObject *record, const char *name, const char *text)
{
    json_object_set_string_member(record, name, text ? text : "");
}

void record_take(JsonObject *record, const char *name, char *text)
{
    record_set(record, name, text);
    g_free(text);
}

void record_set_number(JsonObject *record, const char *name, gint64 number)
{
    record_take(record, name, g_strdup_printf("%" G_GINT64_FORMAT, number));
}

JsonObject *record_open(JsonObject *record, const char *name)
{
    if (!record_child(record, name))
        json_object_set_object_member(record, name, json_object_new());
    return record_child(record, name);
}

JsonObject *record_append(JsonObject *record, const char *name)
{
    if (!json_object_has_member(record, name))
        json_object_set_array_member(record, name, json_array_new());
    JsonObject *item = json_object_new();
    json_array_add_object_element(json_object_get_array_member(record, name), item);
    return item;
}
