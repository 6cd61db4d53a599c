#include "config/java-properties.h"

#define BLANKS " \t\f"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Lines */

typedef struct {
    ClnBytes rest;
    guint line; /* the number of the last line that was read */
} Lines;

static gboolean is_one_of(guint8 byte, const char *set)
{
    return byte && strchr(set, byte);
}

/* Reads one line, without its indentation and its line ending. Any line may start with a byte order
 * mark, because people concatenate files. */
static ClnBytes take_line(Lines *lines)
{
    ClnBytes rest = lines->rest, mark = cln_bytes_of(BYTE_ORDER_MARK);
    if (cln_bytes_has_prefix(rest, mark))
        rest = cln_bytes_after(rest, mark.len);
    while (rest.len && is_one_of(*rest.data, BLANKS))
        rest = cln_bytes_after(rest, 1);
    ClnBytes line = cln_bytes(rest.data, 0);
    while (line.len < rest.len && !is_one_of(line.data[line.len], "\r\n"))
        line.len++;
    rest = cln_bytes_after(rest, line.len);
    lines->rest = cln_bytes_after(
        rest, cln_bytes_has_prefix(rest, cln_bytes_of("\r\n")) ? 2 : MIN(rest.len, 1));
    lines->line++;
    return line;
}

static gboolean is_continued(ClnBytes line)
{
    gsize backslashes = 0;
    while (backslashes < line.len && line.data[line.len - 1 - backslashes] == '\\')
        backslashes++;
    return backslashes % 2 == 1;
}

/* Reads one line and its continuation lines. Leaves @out empty for a comment. */
static void take_entry(Lines *lines, GString *out)
{
    g_string_truncate(out, 0);
    ClnBytes line = take_line(lines);
    if (line.len && is_one_of(*line.data, "#!"))
        return;
    for (; is_continued(line); line = take_line(lines))
        g_string_append_len(out, (const char *)line.data, (gssize)line.len - 1);
    g_string_append_len(out, (const char *)line.data, (gssize)line.len);
}

/* Escapes */

/* Appends the run of \uXXXX at *@at, which is UTF-16, and moves past it. */
static gboolean take_units(const char **at, GString *out)
{
    g_autoptr(GArray) units = g_array_new(TRUE, FALSE, sizeof(gunichar2));
    for (; (*at)[0] == '\\' && (*at)[1] == 'u'; *at += 6) {
        g_autofree char *digits = g_strndup(*at + 2, 4);
        guint64 number = 0;
        if (strspn(digits, G_CSET_DIGITS "abcdefABCDEF") != 4 ||
            !g_ascii_string_to_unsigned(digits, 16, 1, G_MAXUINT16, &number, NULL))
            return FALSE;
        gunichar2 unit = (gunichar2)number;
        g_array_append_val(units, unit);
    }
    g_autofree char *text = g_utf16_to_utf8((const gunichar2 *)units->data, -1, NULL, NULL, NULL);
    g_string_append(out, text ? text : "");
    return text != NULL;
}

/* Returns the text up to one of @stops, or NULL where an escape is bad. */
static char *take_text(const char **at, const char *stops)
{
    static const char letters[] = "tnrf", controls[] = "\t\n\r\f";
    g_autoptr(GString) out = g_string_new(NULL);
    while (**at && !strchr(stops, **at)) {
        if (**at != '\\' || !(*at)[1]) {
            g_string_append_c(out, *(*at)++);
        } else if ((*at)[1] != 'u') {
            const char *letter = strchr(letters, (*at)[1]);
            g_string_append_len(out, letter ? controls + (letter - letters) : *at + 1, 1);
            *at += 2;
        } else if (!take_units(at, out)) {
            return NULL;
        }
    }
    return g_string_free(g_steal_pointer(&out), FALSE);
}

/* Entries */

static void property_free(ClnProperty *property)
{
    g_free(property->key);
    g_free(property->value);
    g_free(property);
}

/* Returns NULL where not even the key can be read. */
static ClnProperty *parse_entry(const GString *entry, guint line, ClnReport *report)
{
    const char *at = entry->str;
    ClnProperty property = {.key = take_text(&at, "=:" BLANKS), .line = line};
    at += strspn(at, BLANKS);
    property.is_split_at_space = *at != '=' && *at != ':';
    at += !property.is_split_at_space;
    at += strspn(at, BLANKS);
    if (!g_utf8_validate_len(entry->str, entry->len, NULL))
        cln_report_unservable(
            report, line,
            "the line is not UTF-8; save the file as UTF-8, or write \\uXXXX for each "
            "character outside ASCII");
    else if (!property.key || !(property.value = take_text(&at, "")))
        cln_report_unservable(
            report, line,
            "\\u is not followed by the four hex digits of a character; write \\\\ for a "
            "backslash");
    if (property.key && g_utf8_validate(property.key, -1, NULL))
        return g_memdup2(&property, sizeof property);
    g_free(property.key);
    return NULL;
}

GPtrArray *cln_java_properties_parse(ClnBytes text, ClnReport *report)
{
    GPtrArray *properties = g_ptr_array_new_with_free_func((GDestroyNotify)property_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) entry = g_string_new(NULL);
    for (Lines lines = {text}; lines.rest.len;) {
        guint line = lines.line + 1;
        take_entry(&lines, entry);
        ClnProperty *property = entry->len ? parse_entry(entry, line, report) : NULL;
        if (!property)
            continue;
        ClnProperty *earlier = g_hash_table_lookup(by_key, property->key);
        if (earlier) {
            cln_report_warning(report, line, "this line replaces line %u, which has the same name",
                               earlier->line);
            earlier->is_replaced = TRUE;
        }
        g_hash_table_replace(by_key, property->key, property);
        g_ptr_array_add(properties, property);
    }
    return properties;
}
