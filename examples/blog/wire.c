#include "wire.h"

#include <string.h>
#include <uuid.h>

#include "record.h"

/* To the server. A new generated struct already has its inner structs and lists. An optional field
 * is sent only if its __isset flag is set. */

static GByteArray *bytes_of(const char *text)
{
    return g_byte_array_append(g_byte_array_new(), (const guint8 *)text, strlen(text));
}

static GByteArray *name_of(const Family *family, const char *name)
{
    uuid_t id;
    if (family->by_time && uuid_parse(name, id) == 0)
        return g_byte_array_append(g_byte_array_new(), id, sizeof id);
    return bytes_of(name);
}

ClassicColumnParent *wire_parent(const Family *family)
{
    return g_object_new(CLASSIC_TYPE_COLUMN_PARENT, "column_family", family->name, NULL);
}

ClassicSlicePredicate *wire_names(const Family *family, const char *const *names)
{
    ClassicSlicePredicate *predicate = g_object_new(CLASSIC_TYPE_SLICE_PREDICATE, NULL);
    predicate->__isset_column_names = TRUE;
    for (; *names; names++)
        g_ptr_array_add(predicate->column_names, name_of(family, *names));
    return predicate;
}

ClassicSlicePredicate *wire_range(const Family *family, const char *start, Direction direction,
                                  int count)
{
    ClassicSlicePredicate *predicate = g_object_new(CLASSIC_TYPE_SLICE_PREDICATE, NULL);
    predicate->__isset_slice_range = TRUE;
    predicate->slice_range->start = name_of(family, start ? start : "");
    predicate->slice_range->finish = bytes_of("");
    predicate->slice_range->reversed = direction == REVERSED;
    predicate->slice_range->count = count;
    return predicate;
}

static void fill_column(ClassicColumn *column, GByteArray *name, json_t *value, gint64 timestamp)
{
    column->name = name;
    column->value = bytes_of(json_string_value(value));
    column->timestamp = timestamp;
}

static ClassicMutation *insertion(GByteArray *name, json_t *value, gint64 timestamp)
{
    ClassicMutation *mutation = g_object_new(CLASSIC_TYPE_MUTATION, NULL);
    ClassicColumnOrSuperColumn *entry = mutation->column_or_supercolumn;
    mutation->__isset_column_or_supercolumn = TRUE;
    if (!json_is_object(value)) {
        entry->__isset_column = TRUE;
        fill_column(entry->column, name, value, timestamp);
        return mutation;
    }
    entry->__isset_super_column = TRUE;
    entry->super_column->name = name;
    const char *field;
    json_t *text;
    json_object_foreach (value, field, text) {
        ClassicColumn *column = g_object_new(CLASSIC_TYPE_COLUMN, NULL);
        fill_column(column, bytes_of(field), text, timestamp);
        g_ptr_array_add(entry->super_column->columns, column);
    }
    return mutation;
}

/* Deletes the column @name, or the whole row if that is NULL. */
static ClassicMutation *deletion(GByteArray *name, gint64 timestamp)
{
    ClassicMutation *mutation = g_object_new(CLASSIC_TYPE_MUTATION, NULL);
    mutation->__isset_deletion = TRUE;
    mutation->deletion->timestamp = timestamp;
    if (name) {
        mutation->deletion->__isset_predicate = TRUE;
        mutation->deletion->predicate->__isset_column_names = TRUE;
        g_ptr_array_add(mutation->deletion->predicate->column_names, name);
    }
    return mutation;
}

GPtrArray *wire_mutations(const Family *family, json_t *changes, gint64 timestamp)
{
    GPtrArray *mutations = g_ptr_array_new_with_free_func(g_object_unref);
    if (!changes) {
        g_ptr_array_add(mutations, deletion(NULL, timestamp));
        return mutations;
    }
    const char *name;
    json_t *value;
    json_object_foreach (changes, name, value) {
        GByteArray *bytes = name_of(family, name);
        g_ptr_array_add(mutations, json_is_null(value) ? deletion(bytes, timestamp)
                                                       : insertion(bytes, value, timestamp));
    }
    return mutations;
}

/* From the server */

/* A NUL would end the C string, so it is replaced with the byte FF, which pages show as U+FFFD. */
static char *text_of(const GByteArray *bytes)
{
    guint length = bytes ? bytes->len : 0;
    char *text = g_malloc0(length + 1);
    for (guint i = 0; i < length; i++)
        text[i] = (char)(bytes->data[i] ? bytes->data[i] : 0xff);
    return text;
}

static char *name_text(const Family *family, const GByteArray *name)
{
    if (!family->by_time || !name || name->len != sizeof(uuid_t))
        return text_of(name);
    char *text = g_malloc(UUID_STR_LEN);
    uuid_unparse_lower(name->data, text);
    return text;
}

static void read_column(json_t *into, const char *name, const ClassicColumn *column, gint64 *newest)
{
    record_take(into, name, text_of(column->value));
    *newest = MAX(*newest, column->timestamp);
}

static void read_super_column(json_t *into, const ClassicSuperColumn *super, gint64 *newest)
{
    for (guint i = 0; i < super->columns->len; i++) {
        const ClassicColumn *column = super->columns->pdata[i];
        char *name = text_of(column->name);
        read_column(into, name, column, newest);
        g_free(name);
    }
}

json_t *wire_row(const Family *family, GPtrArray *entries, gint64 *newest)
{
    json_t *row = json_object();
    for (guint i = 0; entries && i < entries->len; i++) {
        const ClassicColumnOrSuperColumn *entry = entries->pdata[i];
        gboolean is_super = entry->__isset_super_column;
        char *name = name_text(family, is_super ? entry->super_column->name : entry->column->name);
        if (is_super)
            read_super_column(record_open(row, name), entry->super_column, newest);
        else
            read_column(row, name, entry->column, newest);
        g_free(name);
    }
    return row;
}
