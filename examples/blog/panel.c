#include "panel.h"

#include "record.h"
#include "text.h"
#include "timeuuid.h"

enum {
    MAX_ROWS = 25,
    MAX_COLUMNS = 25,
    MAX_CHARACTERS = 72,
};

void panel_add_argument(json_t *call, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_t *argument = record_append(call, "arguments");
    record_set(argument, "name", name);
    record_take(argument, "value", text_shorten(value, MAX_CHARACTERS));
}

/* Like record_append(). Once @list has @limit items, increments @counter and returns NULL instead.
 */
static json_t *append_or_count(json_t *view, const char *list, guint limit, const char *counter)
{
    if (json_array_size(json_object_get(view, list)) < limit)
        return record_append(view, list);
    record_set_number(view, counter, record_number(view, counter, 0) + 1);
    return NULL;
}

static void describe_super_column(json_t *view, const Family *family, json_t *columns)
{
    record_set_boolean(view, "is_super", TRUE);
    const char *name;
    json_t *value;
    json_object_foreach (columns, name, value) {
        json_t *column = append_or_count(view, "subcolumns", MAX_COLUMNS, "more_subcolumns");
        if (!column)
            continue;
        /* Only listed names are shown. A list of names to hide would miss "Email". */
        gboolean shown = g_strv_contains(family->shown, name);
        record_take(column, "name", text_shorten(name, MAX_CHARACTERS));
        record_set_boolean(column, "private", !shown);
        if (shown)
            record_take(column, "value", text_shorten(json_string_value(value), MAX_CHARACTERS));
    }
}

static void describe_column(json_t *view, const Family *family, const char *name, json_t *value)
{
    record_take(view, "name", text_shorten(name, MAX_CHARACTERS));
    if (family->by_time && timeuuid_is_valid(name)) {
        record_set(view, "uuid", name);
        record_take(view, "name", g_strdup_printf("%.8s…", name));
        record_take(view, "time", text_date(timeuuid_time(name) / G_USEC_PER_SEC, "%F %T"));
    }
    if (json_is_null(value))
        record_set_boolean(view, "deleted", TRUE);
    else if (json_is_object(value))
        describe_super_column(view, family, value);
    else
        record_take(view, "value", text_shorten(json_string_value(value), MAX_CHARACTERS));
}

void panel_add_row(json_t *call, const Family *family, const char *key, json_t *columns)
{
    json_t *row = append_or_count(call, "rows", MAX_ROWS, "more_rows");
    if (!row)
        return;
    gboolean first = json_array_size(json_object_get(call, "rows")) == 1;
    record_set_boolean(row, "open", first || json_object_get(call, "writes"));
    record_set(row, "family", family->name);
    record_take(row, "key", text_shorten(key, MAX_CHARACTERS));
    if (!columns) {
        record_set_boolean(row, "row_deleted", TRUE);
        return;
    }
    const char *name;
    json_t *value;
    json_object_foreach (columns, name, value) {
        json_t *column = append_or_count(row, "columns", MAX_COLUMNS, "more_columns");
        if (column)
            describe_column(column, family, name, value);
    }
}
