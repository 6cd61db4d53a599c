#include "panel.h"

#include "record.h"
#include "text.h"
#include "timeuuid.h"

enum {
    MAX_ROWS = 25,
    MAX_COLUMNS = 25,
    MAX_CHARACTERS = 72,
};

void panel_add_argument(JsonObject *call, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    JsonObject *argument = record_append(call, "arguments");
    record_set(argument, "name", name);
    record_take(argument, "value", text_shorten(value, MAX_CHARACTERS));
}

/* Like record_append(), but past @limit items it only counts, in @counter, and returns NULL. */
static JsonObject *append_or_count(JsonObject *view, const char *list, guint limit,
                                   const char *counter)
{
    JsonNode *items = json_object_get_member(view, list);
    if (!items || json_array_get_length(json_node_get_array(items)) < limit)
        return record_append(view, list);
    record_set_number(view, counter, record_number(view, counter, 0) + 1);
    return NULL;
}

static void describe_super_column(JsonObject *view, const Family *family, JsonObject *columns)
{
    json_object_set_boolean_member(view, "is_super", TRUE);
    RECORD_FOREACH (columns, name, value) {
        JsonObject *column = append_or_count(view, "subcolumns", MAX_COLUMNS, "more_subcolumns");
        if (!column)
            continue;
        /* A list of what to show, not of what to hide: another client may write "Email". */
        gboolean shown = g_strv_contains(family->shown, name);
        record_take(column, "name", text_shorten(name, MAX_CHARACTERS));
        json_object_set_boolean_member(column, "private", !shown);
        if (shown)
            record_take(column, "value", text_shorten(json_node_get_string(value), MAX_CHARACTERS));
    }
}

static void describe_column(JsonObject *view, const Family *family, const char *name,
                            JsonNode *value)
{
    record_take(view, "name", text_shorten(name, MAX_CHARACTERS));
    if (family->by_time && timeuuid_is_valid(name)) {
        record_set(view, "uuid", name);
        record_take(view, "name", g_strdup_printf("%.8s…", name));
        record_take(view, "time", text_date(timeuuid_time(name) / G_USEC_PER_SEC, "%F %T"));
    }
    if (JSON_NODE_HOLDS_NULL(value))
        json_object_set_boolean_member(view, "deleted", TRUE);
    else if (JSON_NODE_HOLDS_OBJECT(value))
        describe_super_column(view, family, json_node_get_object(value));
    else
        record_take(view, "value", text_shorten(json_node_get_string(value), MAX_CHARACTERS));
}

void panel_add_row(JsonObject *call, const Family *family, const char *key, JsonObject *columns)
{
    JsonObject *row = append_or_count(call, "rows", MAX_ROWS, "more_rows");
    if (!row)
        return;
    gboolean first = json_array_get_length(json_object_get_array_member(call, "rows")) == 1;
    json_object_set_boolean_member(row, "open", first || json_object_has_member(call, "writes"));
    record_set(row, "family", family->name);
    record_take(row, "key", text_shorten(key, MAX_CHARACTERS));
    if (!columns) {
        json_object_set_boolean_member(row, "row_deleted", TRUE);
        return;
    }
    RECORD_FOREACH (columns, name, value) {
        JsonObject *column = append_or_count(row, "columns", MAX_COLUMNS, "more_columns");
        if (column)
            describe_column(column, family, name, value);
    }
}
