#include "base/json.h"

#include "base/buffer.h"
#include "base/error.h"
#include "base/escape.h"

enum {
    MAX_VALUES = 1 << 20,
    LINE_SEPARATOR = 0x2028,
    PARAGRAPH_SEPARATOR = 0x2029,
};

json_t *cln_json_from_bytes(ClnBytes bytes)
{
    if (cln_is_text(bytes))
        return json_stringn_nocheck(bytes.len ? (const char *)bytes.data : "", bytes.len);
    g_auto(ClnBuffer) hex = {0};
    cln_buffer_append_hex(&hex, bytes);
    return json_pack("{s:o}", "hex", json_stringn_nocheck((const char *)hex.data, hex.len));
}

gboolean cln_json_to_bytes(const json_t *json, const char *what, ClnArena *arena, ClnBytes *out,
                           GError **error)
{
    if (json_is_string(json)) {
        *out = cln_bytes(json_string_value(json), json_string_length(json));
        return TRUE;
    }
    const char *hex = json_object_size(json) == 1 ? cln_json_get_string(json, "hex") : NULL;
    g_auto(ClnBuffer) bytes = {0};
    if (!hex || strlen(hex) % 2 || !cln_buffer_append_from_hex(&bytes, cln_bytes_of(hex)))
        return cln_invalid(
            error, "%s must be a string, or {\"hex\": ...} with two digits for each byte", what);
    *out = cln_arena_copy(arena, cln_buffer_bytes(&bytes));
    return TRUE;
}

gboolean cln_json_to_integer(const json_t *json, gint64 *out)
{
    if (!json_is_integer(json))
        return FALSE;
    *out = json_integer_value(json);
    return TRUE;
}

void cln_json_append_string(json_t *object, const char *member, const char *text)
{
    if (!json_object_get(object, member))
        json_object_set_new(object, member, json_array());
    json_array_append_new(json_object_get(object, member), json_string(text));
}

/* Jansson has no limit on its memory, and needs over 200 bytes for each "{}," of the input. So the
 * commas and opening brackets outside of strings are counted before it sees a long text. */
static gboolean has_too_many_values(ClnBytes text)
{
    gsize values = 0;
    gboolean is_in_string = FALSE;
    for (gsize i = 0; text.len > MAX_VALUES && i < text.len; i++) {
        guint8 c = text.data[i];
        if (c == '\\')
            i += is_in_string ? 1 : 0;
        else if (c == '"')
            is_in_string = !is_in_string;
        else if (!is_in_string && (c == ',' || c == '{' || c == '['))
            values++;
    }
    return values > MAX_VALUES;
}

static const char *explain(const json_error_t *cause)
{
    switch (json_error_code(cause)) {
    case json_error_premature_end_of_input:
        return "it stops before its JSON object does";
    case json_error_stack_overflow:
        return "it nests values too deeply";
    case json_error_numeric_overflow:
        return "a number is too large, so it is not an integer of 64 bits";
    case json_error_null_character:
    case json_error_null_byte_in_key:
        return "a string has \\u0000; write such bytes as {\"hex\": ...}";
    case json_error_duplicate_key:
        return "an object has the same member twice";
    default:
        return "it is not JSON";
    }
}

json_t *cln_json_parse(ClnBytes text, GError **error)
{
    json_error_t cause;
    /* This also refuses a NUL byte, which Jansson overlooks after a number. */
    if (!g_utf8_validate_len((const char *)text.data, text.len, NULL))
        return cln_invalid_null(error, "it is not UTF-8");
    if (has_too_many_values(text))
        return cln_invalid_null(error, "it has over %d values", MAX_VALUES);
    json_auto_t *json =
        json_loadb((const char *)text.data, text.len, JSON_REJECT_DUPLICATES, &cause);
    if (json_is_object(json))
        return json_incref(json);
    if (json)
        return cln_invalid_null(error, "it is not one JSON object");
    g_autofree char *detail = cln_escape_plain(cause.text); /* which quotes the input */
    return cln_invalid_null(error, "%s (%s)", explain(&cause), detail);
}

static gboolean is_visible(gunichar c)
{
    return g_unichar_isprint(c) && c != LINE_SEPARATOR && c != PARAGRAPH_SEPARATOR;
}

/* Jansson escapes only the controls below U+0020, or else all that is not ASCII, which would make
 * most languages unreadable. Characters from U+007F on occur only inside strings, so the invisible
 * ones among them can be escaped afterwards. */
void cln_json_print(FILE *out, const json_t *json)
{
    g_autofree char *text = json_dumps(json, JSON_COMPACT);
    if (!text)
        g_error("out of memory");
    const char *unwritten = text;
    for (const char *at = text; *at; at++) {
        gboolean needs_check = *at == 0x7f || (guint8)*at >= 0xc0; /* DEL, or a UTF-8 lead byte */
        if (!needs_check || is_visible(g_utf8_get_char(at)))
            continue;
        fwrite(unwritten, 1, (gsize)(at - unwritten), out);
        unwritten = g_utf8_next_char(at);
        g_autofree gunichar2 *units = g_utf8_to_utf16(at, unwritten - at, NULL, NULL, NULL);
        for (const gunichar2 *unit = units; *unit; unit++)
            fprintf(out, "\\u%04x", *unit);
    }
    fputs(unwritten, out);
}
