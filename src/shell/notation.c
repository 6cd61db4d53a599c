#include "shell/notation.h"

#include <uuid.h>

#include "shell/escape.h"
#include "shell/failure.h"

#define MARSHAL_PACKAGE "org.apache.cassandra.db.marshal."
#define AS_HEX ((ClnShown){CLN_FORM_HEX})
#define AS_TEXT ((ClnShown){CLN_FORM_TEXT})

void cln_shown_clear(ClnShown *shown)
{
    g_free(shown->word);
    g_free(shown->time);
}

/* Returns a C string, which is empty, and so no number or UUID, where @text holds a NUL. */
static char *terminated(ClnBytes text)
{
    return g_strndup((const char *)text.data, memchr(text.data, 0, text.len) ? 0 : text.len);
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

/* Integers */

static gboolean parse_integer(ClnBytes text, gsize width, ClnBuffer *out)
{
    g_autofree char *digits = terminated(text);
    gint64 most = G_MAXINT64 >> (64 - 8 * width), number;
    if (!g_ascii_string_to_signed(digits, 10, -most - 1, most, &number, NULL))
        return FALSE;
    cln_buffer_append_be(out, (guint64)number, width);
    return TRUE;
}

static ClnShown show_number(gint64 number)
{
    return (ClnShown){CLN_FORM_NUMBER, g_strdup_printf("%" G_GINT64_FORMAT, number)};
}

static const char *parse_long(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    return parse_integer(text, 8, out) ? NULL : "a whole number that fits in 64 bits";
}

static ClnShown show_long(ClnBytes value)
{
    return value.len == 8 ? show_number((gint64)cln_load_be(value.data, 8)) : AS_HEX;
}

static const char *parse_int(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    return parse_integer(text, 4, out) ? NULL : "a whole number that fits in 32 bits";
}

static ClnShown show_int(ClnBytes value)
{
    return value.len == 4 ? show_number((gint32)cln_load_be(value.data, 4)) : AS_HEX;
}

/* UUIDs. One of version 1 holds 60 bits of time, in ticks of 100 ns since 15 October 1582. */

#define TICKS_PER_MICROSECOND 10
#define UUID_EPOCH (G_GINT64_CONSTANT(-12219292800) * G_USEC_PER_SEC)
#define LAST_TICK ((G_GINT64_CONSTANT(1) << 60) - 1)

static const char *parse_uuid(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    g_autofree char *word = terminated(text);
    uuid_t uuid;
    if (uuid_parse(word, uuid))
        return "a UUID, as 8-4-4-4-12 hex digits, or uuid() for a new one";
    cln_buffer_append(out, cln_bytes(uuid, sizeof uuid));
    return NULL;
}

static ClnShown show_uuid(ClnBytes value)
{
    if (value.len != sizeof(uuid_t))
        return AS_HEX;
    char *word = g_malloc(UUID_STR_LEN);
    uuid_unparse_lower(value.data, word);
    return (ClnShown){CLN_FORM_WORD, word};
}

static void generate_uuid(ClnBuffer *out)
{
    uuid_generate_random(cln_buffer_extend(out, sizeof(uuid_t)));
}

static gboolean is_time_based(const guint8 *uuid)
{
    return uuid[6] >> 4 == 1;
}

/* Reads a day, a second or a microsecond, and gives its first or last tick. */
static gboolean parse_tick(const char *text, ClnRole role, gint64 *out)
{
    gboolean is_day = !strpbrk(text, "Tt ");
    GTimeSpan span = is_day ? G_TIME_SPAN_DAY : strpbrk(text, ".,") ? 1 : G_TIME_SPAN_SECOND;
    g_autofree char *whole = g_strconcat(text, is_day ? "T00:00:00" : "", NULL);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(whole, utc);
    if (!time)
        return FALSE;
    gint64 start =
        g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time) - UUID_EPOCH;
    gint64 tick = role == CLN_ROLE_LOW ? start * TICKS_PER_MICROSECOND
                                       : (start + span) * TICKS_PER_MICROSECOND - 1;
    *out = CLAMP(tick, 0, LAST_TICK);
    return TRUE;
}

static const char *parse_time_uuid(ClnBytes text, ClnRole role, ClnBuffer *out)
{
    if (!parse_uuid(text, role, out))
        return is_time_based(out->data + out->len - sizeof(uuid_t))
                   ? NULL
                   : "a version 1 (time-based) UUID";
    if (role == CLN_ROLE_EXACT)
        return "a time-based UUID, or timeuuid() for a new one";
    g_autofree char *word = terminated(text);
    gint64 tick;
    if (!parse_tick(word, role, &tick))
        return "a time-based UUID, a date such as 2009-09-01, or a time such as "
               "'2009-09-01T12:30:00Z'";
    cln_buffer_append_be(out, (guint64)tick, 4);
    cln_buffer_append_be(out, (guint64)tick >> 32, 2);
    cln_buffer_append_be(out, (guint64)tick >> 48 | 0x1000, 2);
    /* The rest breaks ties, as signed bytes. */
    memset(cln_buffer_extend(out, 8), role == CLN_ROLE_LOW ? 0x80 : 0x7f, 8);
    return NULL;
}

static ClnShown show_time_uuid(ClnBytes value)
{
    if (value.len != sizeof(uuid_t) || !is_time_based(value.data))
        return AS_HEX;
    ClnShown shown = show_uuid(value);
    guint64 tick = (cln_load_be(value.data + 6, 2) & 0xfff) << 48 |
                   cln_load_be(value.data + 4, 2) << 32 | cln_load_be(value.data, 4);
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(UUID_EPOCH / G_USEC_PER_SEC);
    g_autoptr(GDateTime) time = g_date_time_add(epoch, (GTimeSpan)(tick / TICKS_PER_MICROSECOND));
    shown.time = g_date_time_format(time, "%Y-%m-%dT%H:%M:%S.%fZ");
    return shown;
}

static void generate_time_uuid(ClnBuffer *out)
{
    uuid_generate_time(cln_buffer_extend(out, sizeof(uuid_t)));
}

/* The table */

const ClnNotation cln_notations[] = {
    {"BytesType", NULL, parse_bytes, show_bytes},
    {"AsciiType", "ascii", parse_ascii, show_ascii},
    {"UTF8Type", "utf8", parse_utf8, show_utf8},
    {"LongType", "long", parse_long, show_long},
    {"Int32Type", "int", parse_int, show_int},
    {"LexicalUUIDType", "uuid", parse_uuid, show_uuid, generate_uuid},
    {"TimeUUIDType", "timeuuid", parse_time_uuid, show_time_uuid, generate_time_uuid},
    {NULL, "hex", parse_hex, show_hex},
    {NULL},
};

const char *cln_notation_short_name(const char *class_name)
{
    return g_str_has_prefix(class_name, MARSHAL_PACKAGE) ? class_name + strlen(MARSHAL_PACKAGE)
                                                         : class_name;
}

const ClnNotation *cln_notation_for_class(const char *class_name)
{
    for (const ClnNotation *each = cln_notations; class_name && each->parse; each++) {
        if (!g_strcmp0(each->class_name, cln_notation_short_name(class_name)))
            return each;
    }
    return &cln_notations[0];
}

const ClnNotation *cln_notation_find(const char *name, GError **error)
{
    for (const ClnNotation *each = cln_notations; each->parse; each++) {
        if ((each->function && !g_ascii_strcasecmp(each->function, name)) ||
            (each->class_name && !g_ascii_strcasecmp(each->class_name, name)))
            return each;
    }
    g_autoptr(GString) known = g_string_new(NULL);
    for (const ClnNotation *each = cln_notations; each->parse; each++) {
        if (each->function)
            g_string_append_printf(known, "%s%s", known->len ? ", " : "", each->function);
    }
    g_set_error(error, CLN_SHELL_ERROR, CLN_SHELL_SYNTAX, "there is no type %s; use one of %s",
                CLN_QUOTE_TEXT(name), known->str);
    return NULL;
}
