/* The printer for programs: one JSON object, on one line, for each statement.
 *
 * Jansson encodes each result. A read can be larger than memory, so there it encodes one column at
 * a time, and this file writes the brackets and commas between the columns. */

#include "base/escape.h"
#include "model/composite.h"
#include "tools/shell/printer.h"

/* Jansson's numbers are 64-bit integers and doubles, which cannot hold every varint or decimal. So
 * a stored number is built as {"digits":"12.50"}, and dump() prints only the 12.50. Stored text
 * cannot imitate this wrapper, because quotes inside a string are escaped. */
#define DIGITS_KEY "digits"
#define DIGITS_START "{\"" DIGITS_KEY "\":\""
#define DIGITS_END "\"}"

/* Prints and frees @json, but leaves out the last @left_open closing brackets. */
static void dump(json_t *json, gsize left_open)
{
    ClnCapture capture;
    cln_json_print(cln_capture_begin(&capture), json);
    json_decref(json);
    g_autofree char *text = cln_capture_end(&capture);
    text[capture.len - left_open] = '\0';
    const char *rest = text;
    for (const char *wrapper; (wrapper = strstr(rest, DIGITS_START));) {
        const char *digits = wrapper + strlen(DIGITS_START), *end = strchr(digits, '"');
        fwrite(rest, 1, (gsize)(wrapper - rest), stdout);
        fwrite(digits, 1, (gsize)(end - digits), stdout);
        rest = end + strlen(DIGITS_END);
    }
    fputs(rest, stdout);
}

static void print_line(json_t *result)
{
    dump(result, 0);
    putchar('\n');
}

/* Prints @object with a last member "columns", and leaves that array open. */
static void open_columns(json_t *object)
{
    json_object_set_new(object, "columns", json_array());
    dump(object, strlen("]}"));
}

/* Jansson refuses invalid UTF-8, which a statement may have in a name. It becomes U+FFFD. */
static json_t *encode_name(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    return json_string(valid);
}

/* Leaves the member out if @name is NULL. */
static void set_name(json_t *object, const char *member, const char *name)
{
    if (name)
        json_object_set_new(object, member, encode_name(name));
}

/* Stored keys, names and values */

static json_t *encode_value(const ClnType *type, ClnBytes value);

static json_t *encode_components(const ClnType *composite, const GArray *parts)
{
    json_t *array = json_array();
    for (guint i = 0; i < parts->len; i++) {
        const ClnComponent *component = &g_array_index(parts, ClnComponent, i);
        json_t *value = encode_value(component->type, component->value);
        if (composite->kind == CLN_TYPE_DYNAMIC)
            value =
                json_pack("{s:o, s:o}", "type", encode_name(component->type->name), "value", value);
        json_array_append_new(array, value);
    }
    return array;
}

static json_t *encode_hex(ClnBytes value)
{
    g_auto(ClnBuffer) hex = {0};
    cln_buffer_append_hex(&hex, value);
    return json_pack("{s:s%}", "hex", cln_buffer_bytes(&hex).data, hex.len);
}

static json_t *encode_value(const ClnType *type, ClnBytes value)
{
    g_autoptr(GArray) parts = cln_shell_value_components(type, value);
    if (parts)
        return encode_components(cln_type_unreversed(type), parts);
    g_autoptr(GString) text = g_string_new(NULL);
    switch (cln_shell_format_value(type, value, text)) {
    case CLN_TEXT_NONE:
        return encode_hex(value);
    case CLN_TEXT_NUMBER:
        return json_pack("{s:s}", DIGITS_KEY, text->str);
    case CLN_TEXT_BOOLEAN:
        return json_boolean(value.data[0]);
    default:
        return json_stringn(text->str, text->len);
    }
}

/* Sets @member and, if the value holds a time, a second member such as "name_time". Leaves both out
 * if @value is absent. Returns @object. */
static json_t *set_value(json_t *object, const char *member, const ClnType *type, ClnBytes value)
{
    if (!value.data)
        return object;
    json_object_set_new(object, member, encode_value(type, value));
    g_autofree char *time = cln_shell_value_time(type, value);
    g_autofree char *time_member = time ? g_strconcat(member, "_time", NULL) : NULL;
    set_name(object, time_member, time);
    return object;
}

static json_t *encode_path(const ClnShellParent *parent, ClnBytes name)
{
    json_t *path = set_value(json_object(), "key", parent->family->keys, parent->key);
    set_value(path, "super_column", parent->family->names, parent->super_column);
    return set_value(path, "name", cln_shell_parent_name_type(parent), name);
}

static void set_timestamp(json_t *object, const ClnShellFamily *family, gint64 timestamp)
{
    if (!family->is_counter)
        json_object_set_new(object, "timestamp", json_integer(timestamp));
}

/* The server and its schema */

static void print_server(json_t *server)
{
    print_line(json_incref(server));
}

static void print_keyspaces(const GPtrArray *names)
{
    json_t *array = json_array();
    for (guint i = 0; i < names->len; i++)
        json_array_append_new(array, encode_name(names->pdata[i]));
    print_line(json_pack("{s:o}", "keyspaces", array));
}

static json_t *encode_family(const ClnShellFamily *family)
{
    json_t *object = json_pack("{s:s}", "type", family->subcomparator ? "Super" : "Standard");
    set_name(object, "comparator", family->comparator);
    set_name(object, "subcomparator", family->subcomparator);
    if (!family->validator)
        return object;
    set_name(object, "key_validator", family->key_validator);
    set_name(object, "validator", family->validator);
    json_object_set_new(object, "default_ttl", json_integer(family->default_ttl));
    json_t *columns = json_array();
    for (guint i = 0; i < family->n_columns; i++) {
        const ClnShellColumnDef *def = &family->columns[i];
        json_t *column = json_object();
        set_value(column, "name", cln_shell_family_name_type(family), def->name);
        set_name(column, "validator", def->validator);
        set_name(column, "index", def->index);
        json_array_append_new(columns, column);
    }
    json_object_set_new(object, "columns", columns);
    return object;
}

static void print_families(const char *keyspace, const GPtrArray *families)
{
    json_t *by_name = json_object();
    for (guint i = 0; i < families->len; i++) {
        const ClnShellFamily *family = families->pdata[i];
        json_object_set_new(by_name, family->name, encode_family(family));
    }
    print_line(json_pack("{s:o, s:o}", "keyspace", encode_name(keyspace), "families", by_name));
}

/* Writes */

static void print_changed(ClnShellVerb verb G_GNUC_UNUSED, const ClnShellParent *parent,
                          ClnBytes name, gint64 timestamp)
{
    json_t *result = encode_path(parent, name);
    set_timestamp(result, parent->family, timestamp);
    print_line(result);
}

static void print_added(const ClnShellParent *parent, ClnBytes name, gint64 amount)
{
    json_t *result = encode_path(parent, name);
    json_object_set_new(result, "added", json_integer(amount));
    print_line(result);
}

static void print_altered(const ClnShellCommand *command, const char *keyspace)
{
    json_t *result = json_object();
    set_name(result, "keyspace", keyspace);
    set_name(result, "family", command->family);
    print_line(result);
}

/* Reads */

static void print_count(gint64 count)
{
    print_line(json_pack("{s:I}", "count", (json_int_t)count));
}

static void begin_row(const ClnShellParent *parent, gint64 index)
{
    if (index != CLN_ONLY_ROW)
        fputs(index ? "," : "{\"rows\":[", stdout);
    open_columns(encode_path(parent, CLN_ABSENT));
}

static void print_column(const ClnShellFamily *family, const ClnShellItem *column,
                         const ClnType *as)
{
    json_t *object = json_object();
    set_value(object, "name", cln_shell_family_name_type(family), column->name);
    set_value(object, "value", as ? as : cln_shell_family_value_type(family, column->name),
              column->value);
    set_timestamp(object, family, column->timestamp);
    if (column->ttl)
        json_object_set_new(object, "ttl", json_integer(column->ttl));
    dump(object, 0);
}

static void print_item(const ClnShellParent *parent, const ClnShellItem *item, const ClnType *as,
                       gint64 index, gboolean is_last G_GNUC_UNUSED)
{
    if (index)
        putchar(',');
    if (!item->children) {
        print_column(parent->family, item, as);
        return;
    }
    open_columns(set_value(json_object(), "name", cln_shell_parent_name_type(parent), item->name));
    for (guint i = 0; i < item->children->len; i++)
        print_item(parent, &g_array_index(item->children, ClnShellItem, i), as, i, FALSE);
    fputs("]}", stdout);
}

static void end_row(const ClnShellParent *parent G_GNUC_UNUSED, gint64 index,
                    gint64 items G_GNUC_UNUSED)
{
    fputs(index == CLN_ONLY_ROW ? "]}\n" : "]}", stdout);
}

static void end_list(gint64 rows)
{
    puts(rows ? "]}" : "{\"rows\":[]}");
}

/* The brackets stay open, so that no program mistakes a partial result for a whole one. */
static void abandon(void)
{
    putchar('\n');
}

const ClnShellPrinter cln_shell_json_printer = {
    .server = print_server,
    .keyspaces = print_keyspaces,
    .families = print_families,
    .count = print_count,
    .changed = print_changed,
    .added = print_added,
    .altered = print_altered,
    .begin_row = begin_row,
    .item = print_item,
    .end_row = end_row,
    .end_list = end_list,
    .abandon = abandon,
};
