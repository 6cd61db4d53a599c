#include "store/cluster/table-metadata.h"

#include <json-glib/json-glib.h>

#include "base/error.h"

#define LEAD "Colonnade format "
#define THIS_LEAD LEAD "1: "
#define COLUMN "column "
#define INDEX "index "

/* Writing */

static void set_text(JsonObject *object, const char *member, const char *text)
{
    if (text)
        json_object_set_string_member(object, member, text);
}

static void set_number(JsonObject *object, const char *member, gint32 number)
{
    g_autofree char *text = g_strdup_printf("%d", number);
    set_text(object, member, text);
}

static void set_column(JsonObject *object, const char *lead, const ClnColumnDef *column,
                       const char *text)
{
    g_auto(ClnBuffer) member = {0};
    cln_buffer_set(&member, cln_bytes_of(lead));
    cln_buffer_append_hex(&member, cln_buffer_bytes(&column->name));
    cln_buffer_append_byte(&member, '\0');
    set_text(object, (const char *)member.data, text);
}

static JsonObject *encode(const ClnFamily *family)
{
    JsonObject *object = json_object_new();
    set_text(object, "comparator", family->comparator->class_name);
    if (cln_family_is_super(family))
        set_text(object, "subcomparator", family->subcomparator->class_name);
    set_text(object, "key", family->key_type->class_name);
    set_text(object, "value", family->value_type->class_name);
    for (guint i = 0; i < family->columns->len; i++) {
        const ClnColumnDef *column = family->columns->pdata[i];
        set_column(object, COLUMN, column, column->type->class_name);
        set_column(object, INDEX, column, column->index_name);
    }
    if (family->options) {
        g_autofree char *options = g_base64_encode(g_bytes_get_data(family->options, NULL),
                                                   g_bytes_get_size(family->options));
        set_text(object, "options", options);
    }
    return object;
}

/* The table has the family's own settings, so only the file's are noted. */
static JsonObject *encode_declared(const ClnFamily *declared)
{
    JsonObject *object = encode(declared);
    set_text(object, "comment", declared->comment);
    set_number(object, "gc_grace", declared->gc_grace);
    set_number(object, "default_ttl", declared->default_ttl);
    return object;
}

/* Takes @declared, which stands for the family's own unless it is NULL. */
static char *write_comment(const ClnFamily *family, JsonNode *declared)
{
    g_autoptr(JsonObject) object = json_object_new();
    json_object_set_object_member(object, "family", encode(family));
    if (declared)
        json_object_set_member(object, "declared", declared);
    else if (family->declared)
        json_object_set_object_member(object, "declared", encode_declared(family->declared));
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
    g_autofree char *json = json_to_string(root, FALSE);
    g_autofree char *comment = g_utf8_make_valid(family->comment ? family->comment : "", -1);
    return g_strconcat(comment, *comment ? "\n" : "", THIS_LEAD, json, NULL);
}

char *cln_table_metadata_write(const ClnFamily *family)
{
    return write_comment(family, NULL);
}

/* Finding */

static const char *find_note(const ClnLayout *layout)
{
    const char *line = strrchr(layout->comment, '\n');
    line = line ? line + 1 : layout->comment;
    return g_str_has_prefix(line, LEAD) ? line : NULL;
}

gboolean cln_table_metadata_is_present(const ClnLayout *layout)
{
    return find_note(layout) != NULL;
}

char *cln_table_metadata_strip(const ClnLayout *layout)
{
    const char *note = find_note(layout);
    gssize len = note ? note - layout->comment - 1 : (gssize)strlen(layout->comment);
    return len > 0 ? g_strndup(layout->comment, (gsize)len) : NULL;
}

/* Reading */

typedef struct {
    GVariant *members;
    const char *const *plugin_dirs;
} Reading;

static const char *get_text(const Reading *reading, const char *member)
{
    const char *text = NULL;
    g_variant_lookup(reading->members, member, "&s", &text);
    return text;
}

static gint32 get_number(const Reading *reading, const char *member)
{
    const char *text = get_text(reading, member);
    return text ? (gint32)g_ascii_strtoll(text, NULL, 10) : 0;
}

/* Leaves *@type as it is where there is no such member. */
static gboolean get_type(const Reading *reading, const char *member, const ClnType **type,
                         GError **error)
{
    const char *text = get_text(reading, member);
    return !text || (*type = cln_type_find(text, reading->plugin_dirs, error));
}

static gboolean decode_column(const Reading *reading, const char *member, const char *type_name,
                              ClnFamily *family, GError **error)
{
    const char *hex = member + strlen(COLUMN);
    g_auto(ClnBuffer) name = {0};
    if (!cln_buffer_append_unhexed(&name, cln_bytes_of(hex)))
        return cln_invalid(error, "%s is not hex", CLN_QUOTE_TEXT(hex));
    const ClnType *type = cln_type_find(type_name, reading->plugin_dirs, error);
    return type && cln_family_add_column(family, cln_buffer_bytes(&name), type, error);
}

static void decode_index(const char *member, const char *index_name, ClnFamily *family)
{
    g_auto(ClnBuffer) name = {0};
    cln_buffer_append_unhexed(&name, cln_bytes_of(member + strlen(INDEX)));
    ClnColumnDef *column = cln_family_column(family, cln_buffer_bytes(&name));
    if (column)
        cln_family_index_column(family, column, index_name);
}

static ClnFamily *decode(const Reading *reading, const ClnLayout *layout, GError **error)
{
    g_autoptr(ClnFamily) family = cln_family_new(layout->keyspace, layout->name);
    if (!get_type(reading, "comparator", &family->comparator, error) ||
        !get_type(reading, "subcomparator", &family->subcomparator, error) ||
        !get_type(reading, "key", &family->key_type, error) ||
        !get_type(reading, "value", &family->value_type, error))
        return NULL;
    GVariantIter iter;
    g_variant_iter_init(&iter, reading->members);
    for (const char *member, *text; g_variant_iter_next(&iter, "{&s&s}", &member, &text);) {
        if (g_str_has_prefix(member, COLUMN) &&
            !decode_column(reading, member, text, family, error))
            return NULL;
        if (g_str_has_prefix(member, INDEX))
            decode_index(member, text, family);
    }
    gsize size = 0;
    const char *options = get_text(reading, "options");
    guint8 *bytes = options ? g_base64_decode(options, &size) : NULL;
    family->options = bytes ? g_bytes_new_take(bytes, size) : NULL;
    family->comment = g_strdup(get_text(reading, "comment"));
    family->gc_grace = get_number(reading, "gc_grace");
    family->default_ttl = get_number(reading, "default_ttl");
    return cln_family_check(family, error) ? g_steal_pointer(&family) : NULL;
}

static GVariant *parse(const char *note, GError **error)
{
    if (!g_str_has_prefix(note, THIS_LEAD)) {
        g_set_error_literal(error, CLN_ERROR, CLN_ERROR_INVALID, "it is of a later format");
        return NULL;
    }
    GVariant *parts =
        json_gvariant_deserialize_data(note + strlen(THIS_LEAD), -1, "a{sa{ss}}", error);
    return parts ? g_variant_ref_sink(parts) : NULL;
}

ClnFamily *cln_table_metadata_read(const ClnLayout *layout, const char *const *plugin_dirs,
                                   GError **error)
{
    g_autoptr(GVariant) parts = parse(find_note(layout), error);
    if (!parts)
        return NULL;
    g_autoptr(GVariant) own = g_variant_lookup_value(parts, "family", NULL);
    g_autoptr(GVariant) declared = g_variant_lookup_value(parts, "declared", NULL);
    if (!own) {
        g_set_error_literal(error, CLN_ERROR, CLN_ERROR_INVALID, "it has no family");
        return NULL;
    }
    ClnFamily *family = decode(&(Reading){own, plugin_dirs}, layout, error);
    if (family && declared)
        family->declared = decode(&(Reading){declared, plugin_dirs}, layout, NULL);
    return family;
}

char *cln_table_metadata_rewrite(const ClnLayout *layout, const ClnFamily *family)
{
    g_autoptr(GVariant) parts = find_note(layout) ? parse(find_note(layout), NULL) : NULL;
    g_autoptr(GVariant) declared = parts ? g_variant_lookup_value(parts, "declared", NULL) : NULL;
    return write_comment(family, declared ? json_gvariant_serialize(declared) : NULL);
}
