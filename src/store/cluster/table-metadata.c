#include "store/cluster/table-metadata.h"

#include "base/error.h"
#include "base/json.h"
#include "model/schema-fields.h"
#include "model/schema-json.h"

#define PREFIX "Colonnade format "
#define CURRENT_PREFIX PREFIX "1: "
#define COLUMN_PREFIX "column "

/* Writing */

static void set_field(json_t *object, const char *member, const ClnSchemaField *field,
                      gconstpointer owner)
{
    g_autofree char *text = cln_schema_field_format(field, owner);
    json_object_set_new(object, member, json_string(text));
}

/* A member is named after the field and the column, as "index 616765" is for the column "age". */
static void encode_column(json_t *object, const ClnColumnDef *column)
{
    g_auto(ClnBuffer) hex = {0};
    cln_buffer_append_hex(&hex, cln_buffer_bytes(&column->name));
    cln_buffer_append_byte(&hex, '\0');
    for (const ClnSchemaField *field = cln_column_fields; field->name; field++) {
        if (!field->metadata_name)
            continue;
        g_autofree char *member = g_strconcat(field->metadata_name, " ", hex.data, NULL);
        set_field(object, member, field, column);
    }
}

/* The members are the family's types, then its columns, then its other fields. The table holds the
 * current value of each table option, so those are written only for a declared definition. */
static json_t *encode(const ClnFamily *family, gboolean is_declared)
{
    json_t *object = json_object(), *others = json_object();
    for (const ClnSchemaField *field = cln_family_fields; field->name; field++) {
        json_t *part = field->kind == CLN_SCHEMA_TYPE ? object : others;
        if (field->metadata_name && (is_declared || !field->is_table_option))
            set_field(part, field->metadata_name, field, family);
    }
    for (guint i = 0; i < family->columns->len; i++)
        encode_column(object, family->columns->pdata[i]);
    json_object_update_new(object, others);
    return object;
}

/* @declared replaces the family's own declared definition, unless it is NULL. */
static char *write_comment(const ClnFamily *family, json_t *declared)
{
    json_auto_t *root =
        json_pack("{s:o, s:O*}", "family", encode(family, FALSE), "declared", declared);
    if (!declared && family->declared)
        json_object_set_new(root, "declared", encode(family->declared, TRUE));
    g_autofree char *json = json_dumps(root, JSON_COMPACT);
    g_autofree char *comment = g_utf8_make_valid(family->comment ? family->comment : "", -1);
    return g_strconcat(comment, *comment ? "\n" : "", CURRENT_PREFIX, json, NULL);
}

char *cln_table_metadata_write(const ClnFamily *family)
{
    return write_comment(family, NULL);
}

/* Reading */

static const char *find_line(const ClnLayout *layout)
{
    const char *line = strrchr(layout->comment, '\n');
    line = line ? line + 1 : layout->comment;
    return g_str_has_prefix(line, PREFIX) ? line : NULL;
}

gboolean cln_table_metadata_is_present(const ClnLayout *layout)
{
    return find_line(layout) != NULL;
}

char *cln_table_metadata_strip(const ClnLayout *layout)
{
    const char *line = find_line(layout);
    gssize len = line ? line - layout->comment - 1 : (gssize)strlen(layout->comment);
    return len > 0 ? g_strndup(layout->comment, (gsize)len) : NULL;
}

static gboolean is_object_of_strings(json_t *object)
{
    const char *member;
    json_t *value;
    json_object_foreach (object, member, value) {
        if (!json_is_string(value))
            return FALSE;
    }
    return json_is_object(object);
}

static json_t *parse(const char *line, GError **error)
{
    if (!g_str_has_prefix(line, CURRENT_PREFIX))
        return cln_invalid_null(error, "it is of a later format");
    json_auto_t *root = cln_schema_json_parse(cln_bytes_of(line + strlen(CURRENT_PREFIX)), error);
    json_t *declared = json_object_get(root, "declared");
    if (root && (!is_object_of_strings(json_object_get(root, "family")) ||
                 (declared && !is_object_of_strings(declared))))
        return cln_invalid_null(error, "it needs a family, in which every member is a string");
    return json_incref(root);
}

/* Leaves the field as it is where there is no such member. */
static gboolean get_field(json_t *object, const char *member, const ClnSchemaField *field,
                          gpointer owner, const char *const *plugin_dirs, GError **error)
{
    const char *text = cln_json_get_string(object, member);
    return !text || cln_schema_field_parse(field, owner, text, plugin_dirs, error);
}

static gboolean decode_column(json_t *object, const char *hex, ClnFamily *family,
                              const char *const *plugin_dirs, GError **error)
{
    g_auto(ClnBuffer) name = {0};
    if (!cln_buffer_append_from_hex(&name, cln_bytes_of(hex)))
        return cln_invalid(error, "%s is not hex", CLN_QUOTE_TEXT(hex));
    ClnColumnDef *column = cln_family_add_column(family, cln_buffer_bytes(&name), NULL, error);
    for (const ClnSchemaField *field = cln_column_fields; column && field->name; field++) {
        if (!field->metadata_name)
            continue;
        g_autofree char *member = g_strconcat(field->metadata_name, " ", hex, NULL);
        if (!get_field(object, member, field, column, plugin_dirs, error))
            return FALSE;
    }
    if (column && column->index_name && !*column->index_name)
        cln_family_index_column(family, column, NULL);
    return column != NULL;
}

static ClnFamily *decode(json_t *object, const ClnLayout *layout, const char *const *plugin_dirs,
                         GError **error)
{
    g_autoptr(ClnFamily) family = cln_family_new(layout->keyspace, layout->name);
    for (const ClnSchemaField *field = cln_family_fields; field->name; field++) {
        if (field->metadata_name &&
            !get_field(object, field->metadata_name, field, family, plugin_dirs, error))
            return NULL;
    }
    const char *member;
    json_t *value;
    json_object_foreach (object, member, value) {
        if (g_str_has_prefix(member, COLUMN_PREFIX) &&
            !decode_column(object, member + strlen(COLUMN_PREFIX), family, plugin_dirs, error))
            return NULL;
    }
    return cln_family_check(family, error) ? g_steal_pointer(&family) : NULL;
}

ClnFamily *cln_table_metadata_read(const ClnLayout *layout, const char *const *plugin_dirs,
                                   GError **error)
{
    json_auto_t *root = parse(find_line(layout), error);
    if (!root)
        return NULL;
    ClnFamily *family = decode(json_object_get(root, "family"), layout, plugin_dirs, error);
    json_t *declared = json_object_get(root, "declared");
    if (family && declared)
        family->declared = decode(declared, layout, plugin_dirs, NULL);
    return family;
}

char *cln_table_metadata_rewrite(const ClnLayout *layout, const ClnFamily *family)
{
    json_auto_t *root = find_line(layout) ? parse(find_line(layout), NULL) : NULL;
    return write_comment(family, json_object_get(root, "declared"));
}
