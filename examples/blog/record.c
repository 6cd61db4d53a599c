#include "record.h"

#define END_OF_YEAR_9999 G_GINT64_CONSTANT(253402300799)

const char *record_text(json_t *record, const char *name)
{
    const char *text = json_string_value(json_object_get(record, name));
    return text ? text : "";
}

gint64 record_number(json_t *record, const char *name, gint64 fallback)
{
    gint64 number = fallback;
    g_ascii_string_to_signed(record_text(record, name), 10, 0, END_OF_YEAR_9999, &number, NULL);
    return number;
}

json_t *record_child(json_t *record, const char *name)
{
    json_t *child = json_object_get(record, name);
    return json_is_object(child) ? child : NULL;
}

GPtrArray *record_values(json_t *record)
{
    GPtrArray *values = g_ptr_array_new();
    const char *name;
    json_t *value;
    json_object_foreach (record, name, value) {
        if (json_is_string(value))
            g_ptr_array_add(values, (char *)json_string_value(value));
    }
    return values;
}

void record_put(json_t *record, const char *name, json_t *value)
{
    json_object_set_new_nocheck(record, name, value);
}

void record_set(json_t *record, const char *name, const char *text)
{
    record_put(record, name, json_string_nocheck(text ? text : ""));
}

void record_take(json_t *record, const char *name, char *text)
{
    record_set(record, name, text);
    g_free(text);
}

void record_set_number(json_t *record, const char *name, gint64 number)
{
    record_take(record, name, g_strdup_printf("%" G_GINT64_FORMAT, number));
}

void record_set_boolean(json_t *record, const char *name, gboolean value)
{
    record_put(record, name, json_boolean(value));
}

json_t *record_open(json_t *record, const char *name)
{
    if (!record_child(record, name))
        record_put(record, name, json_object());
    return record_child(record, name);
}

json_t *record_append(json_t *record, const char *name)
{
    if (!json_object_get(record, name))
        record_put(record, name, json_array());
    json_t *item = json_object();
    json_array_append_new(json_object_get(record, name), item);
    return item;
}
