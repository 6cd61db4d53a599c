#include "tools/shell/notation.h"

#include <arpa/inet.h>

#include "base/escape.h"
#include "model/composite.h"
#include "tools/shell/failure.h"
#include "tools/shell/notation-private.h"

#define AS_TEXT ((ClnShown){CLN_FORM_TEXT})

void cln_shown_clear(ClnShown *shown)
{
    g_free(shown->word);
    g_free(shown->time);
    g_clear_pointer(&shown->parts, g_array_unref);
}

/* Bytes and text */

static const char *parse_bytes(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    cln_buffer_append(out, text);
    return NULL;
}

static ClnShown show_bytes(ClnBytes value)
{
    return cln_is_text(value) ? AS_TEXT : AS_HEX;
}

static const char *parse_hex(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    for (gsize i = 0; i < text.len; i += 2) {
        int high = g_ascii_xdigit_value((char)text.data[i]);
        int low = i + 1 < text.len ? g_ascii_xdigit_value((char)text.data[i + 1]) : -1;
        if (high < 0 || low < 0)
            return "two hex digits for each byte, or put text in quotes";
        cln_buffer_append_byte(out, (guint8)(high << 4 | low));
    }
    return NULL;
}

static ClnShown show_hex(ClnBytes value G_GNUC_UNUSED)
{
    return AS_HEX;
}

static gboolean is_ascii(ClnBytes bytes)
{
    for (gsize i = 0; i < bytes.len; i++) {
        if (bytes.data[i] >= 0x80)
            return FALSE;
    }
    return TRUE;
}

static const char *parse_ascii(ClnBytes text, ClnRole role, ClnBuffer *out)
{
    return is_ascii(text) ? parse_bytes(text, role, out) : "ASCII text";
}

static ClnShown show_ascii(ClnBytes value)
{
    return is_ascii(value) ? AS_TEXT : AS_HEX;
}

static const char *parse_utf8(ClnBytes text, ClnRole role, ClnBuffer *out)
{
    return cln_is_utf8(text) ? parse_bytes(text, role, out) : "UTF-8 text";
}

static ClnShown show_utf8(ClnBytes value)
{
    return cln_is_utf8(value) ? AS_TEXT : AS_HEX;
}

/* Booleans and addresses */

static const char *parse_boolean(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    g_autofree char *word = cln_scalar_word(text);
    gboolean is_true = !g_ascii_strcasecmp(word, "true");
    cln_buffer_append_byte(out, (guint8)is_true);
    return is_true || !g_ascii_strcasecmp(word, "false") ? NULL : "true or false";
}

static ClnShown show_boolean(ClnBytes value)
{
    if (value.len != 1 || value.data[0] > 1)
        return AS_HEX;
    return (ClnShown){CLN_FORM_NUMBER, g_strdup(value.data[0] ? "true" : "false")};
}

static const char *parse_address(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    return cln_scalar_address(text, out) ? NULL
                                         : "an IP address, such as 192.0.2.1 or '2001:db8::1'";
}

static ClnShown show_address(ClnBytes value)
{
    char word[INET6_ADDRSTRLEN];
    if (value.len != 4 && value.len != 16)
        return AS_HEX;
    inet_ntop(value.len == 4 ? AF_INET : AF_INET6, value.data, word, sizeof word);
    return (ClnShown){value.len == 4 ? CLN_FORM_WORD : CLN_FORM_QUOTED, g_strdup(word)};
}

/* The table */

const ClnNotation cln_notations[] = {
    {"BytesType", NULL, parse_bytes, show_bytes},
    {"AsciiType", "ascii", parse_ascii, show_ascii},
    {"UTF8Type", "utf8", parse_utf8, show_utf8},
    {"LongType", "long", cln_parse_long, cln_show_long},
    {"Int32Type", "int", cln_parse_int, cln_show_int},
    {"ShortType", NULL, cln_parse_short, cln_show_short},
    {"ByteType", NULL, cln_parse_byte, cln_show_byte},
    {"IntegerType", "integer", cln_parse_integer, cln_show_integer},
    {"DecimalType", "decimal", cln_parse_decimal, cln_show_decimal},
    {"FloatType", "float", cln_parse_float, cln_show_float},
    {"DoubleType", "double", cln_parse_double, cln_show_double},
    {"BooleanType", "boolean", parse_boolean, show_boolean},
    {"InetAddressType", "inet", parse_address, show_address},
    {"TimestampType", "date", cln_parse_date, cln_show_date, cln_generate_date},
    {"DateType", NULL, cln_parse_date, cln_show_date},
    {"SimpleDateType", NULL, parse_hex, show_hex},
    {"TimeType", NULL, cln_parse_long, cln_show_long},
    {"LexicalUUIDType", "uuid", cln_parse_uuid, cln_show_uuid, cln_generate_uuid},
    {"UUIDType", NULL, cln_parse_uuid, cln_show_any_uuid},
    {"TimeUUIDType", "timeuuid", cln_parse_time_uuid, cln_show_time_uuid, cln_generate_time_uuid},
    {"CounterColumnType", NULL, cln_parse_long, cln_show_long},
    {NULL, "hex", parse_hex, show_hex},
    {NULL},
};

static const ClnNotation *for_simple_type(const ClnType *type)
{
    for (const ClnNotation *each = cln_notations; each->parse; each++) {
        if (!g_strcmp0(each->class_name, type->name))
            return each;
    }
    return &cln_notations[0];
}

const ClnNotation *cln_notation_for_type(const ClnType *type)
{
    static GHashTable *made;
    if (type->kind == CLN_TYPE_SIMPLE)
        return for_simple_type(type);
    if (!made)
        made = g_hash_table_new(NULL, NULL);
    ClnNotation *notation = g_hash_table_lookup(made, type);
    if (notation)
        return notation;
    notation = g_new(ClnNotation, 1);
    if (type->kind == CLN_TYPE_REVERSED) {
        *notation = *cln_notation_for_type(type->base);
        notation->is_reversed = !notation->is_reversed;
    } else {
        *notation = (ClnNotation){type->name, NULL, parse_hex, show_hex,
                                  .composite = cln_type_has_members(type) ? NULL : type};
    }
    g_hash_table_insert(made, (gpointer)type, notation);
    return notation;
}

const ClnNotation *cln_notation_for_class(const char *class_name)
{
    const ClnType *type = class_name ? cln_type_find(class_name, NULL, NULL) : NULL;
    return type ? cln_notation_for_type(type) : &cln_notations[0];
}

ClnShown cln_notation_show(const ClnNotation *notation, ClnBytes value)
{
    if (!notation->composite)
        return notation->show(value);
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(ClnPart));
    ClnPartReader reader = {notation->composite, value};
    ClnPart part = {0};
    while (cln_composite_next(&reader, &part))
        g_array_append_val(parts, part);
    if (reader.problem || !parts->len || part.end != CLN_PART_EXACT)
        return AS_HEX;
    ClnShown shown = {CLN_FORM_PARTS, .parts = g_steal_pointer(&parts)};
    for (guint i = 0; i < shown.parts->len && !shown.time; i++) {
        part = g_array_index(shown.parts, ClnPart, i);
        g_auto(ClnShown) inner = cln_notation_show(cln_notation_for_type(part.type), part.value);
        shown.time = g_steal_pointer(&inner.time);
    }
    return shown;
}

char *cln_notation_short_name(const char *class_name)
{
    GString *name = g_string_new(class_name);
    g_string_replace(name, "org.apache.cassandra.db.marshal.", "", 0);
    return g_string_free(name, FALSE);
}

const ClnNotation *cln_notation_find(const char *name, GError **error)
{
    for (const ClnNotation *each = cln_notations; each->parse; each++) {
        if (each->function && !g_ascii_strcasecmp(each->function, name))
            return each;
    }
    const ClnType *type = cln_type_find(name, NULL, NULL);
    if (type)
        return cln_notation_for_type(type);
    g_autoptr(GString) known = g_string_new(NULL);
    for (const ClnNotation *each = cln_notations; each->parse; each++) {
        if (each->function)
            g_string_append_printf(known, "%s%s", known->len ? ", " : "", each->function);
    }
    g_set_error(error, CLN_SHELL_ERROR, CLN_SHELL_SYNTAX, "there is no type %s; use one of %s",
                CLN_QUOTE_TEXT(name), known->str);
    return NULL;
}
