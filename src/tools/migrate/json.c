#include "tools/migrate/json.h"

#include "base/buffer.h"
#include "base/error.h"
#include "base/escape.h"

enum {
    DEEPEST = 16,
    MOST_VALUES = 1 << 20,
    LONGEST_WORD = 40,
};

/* Values */

void cln_json_print_bytes(FILE *out, ClnBytes bytes)
{
    if (cln_is_text(bytes)) {
        cln_escape_json(out, bytes);
        return;
    }
    fputs("{\"hex\":\"", out);
    cln_escape_hex(out, bytes);
    fputs("\"}", out);
}

JsonNode *cln_json_of_bytes(ClnBytes bytes)
{
    ClnCapture capture;
    cln_json_print_bytes(cln_capture_begin(&capture), bytes);
    g_autofree char *text = cln_capture_end(&capture);
    return json_from_string(text, NULL);
}

gboolean cln_json_read_bytes(JsonNode *node, const char *what, ClnArena *arena, ClnBytes *out,
                             GError **error)
{
    const char *text = cln_json_text(node);
    if (text) {
        *out = cln_bytes_of(text);
        return TRUE;
    }
    JsonObject *object = cln_json_object(node);
    const char *hex =
        object && json_object_get_size(object) == 1 ? cln_json_text_of(object, "hex") : NULL;
    g_auto(ClnBuffer) bytes = {0};
    if (!hex || strlen(hex) % 2 || !cln_buffer_append_unhexed(&bytes, cln_bytes_of(hex)))
        return cln_invalid(
            error, "%s must be a string, or {\"hex\": ...} with two digits for each byte", what);
    *out = cln_arena_keep(arena, cln_buffer_bytes(&bytes));
    return TRUE;
}

const char *cln_json_text(JsonNode *node)
{
    return node && json_node_get_value_type(node) == G_TYPE_STRING ? json_node_get_string(node)
                                                                   : NULL;
}

gboolean cln_json_integer(JsonNode *node, gint64 *out)
{
    if (!node || json_node_get_value_type(node) != G_TYPE_INT64)
        return FALSE;
    *out = json_node_get_int(node);
    return TRUE;
}

JsonArray *cln_json_array(JsonNode *node)
{
    return node && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
}

JsonObject *cln_json_object(JsonNode *node)
{
    return node && JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
}

guint cln_json_count(JsonObject *object, const char *member)
{
    JsonArray *array = cln_json_array(json_object_get_member(object, member));
    return array ? json_array_get_length(array) : 0;
}

void cln_json_push_text(JsonObject *object, const char *member, const char *text)
{
    if (!json_object_has_member(object, member))
        json_object_set_array_member(object, member, json_array_new());
    json_array_add_string_element(json_object_get_array_member(object, member), text);
}

/* json-glib passes some control characters, of which U+001F is not even JSON. */
static void print_node(FILE *out, JsonNode *node)
{
    JsonObject *object = cln_json_object(node);
    JsonArray *array = cln_json_array(node);
    if (object) {
        g_autoptr(GList) members = json_object_get_members(object);
        fputc('{', out);
        for (const GList *member = members; member; member = member->next) {
            fputs(member->prev ? "," : "", out);
            cln_escape_json(out, cln_bytes_of(member->data));
            fputc(':', out);
            print_node(out, json_object_get_member(object, member->data));
        }
        fputc('}', out);
    } else if (array) {
        fputc('[', out);
        for (guint i = 0; i < json_array_get_length(array); i++) {
            fputs(i ? "," : "", out);
            print_node(out, json_array_get_element(array, i));
        }
        fputc(']', out);
    } else if (cln_json_text(node)) {
        cln_escape_json(out, cln_bytes_of(cln_json_text(node)));
    } else {
        g_autofree char *text = json_to_string(node, FALSE);
        fputs(text, out);
    }
}

char *cln_json_format(JsonObject *object)
{
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
    ClnCapture capture;
    print_node(cln_capture_begin(&capture), root);
    return cln_capture_end(&capture);
}

/* Parsing. json-glib cuts a string at U+0000, wraps a large integer, guesses at a bad escape, takes
 * comments, and recurses without end, so each token is looked at before it sees them. */

/* Takes \uXXXX off @rest. Returns 0 where that is not there. */
static gunichar take_code(ClnBytes *rest)
{
    gunichar code = 0;
    if (rest->len < 6 || !cln_bytes_has_prefix(*rest, cln_bytes_of("\\u")))
        return 0;
    for (gsize i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(rest->data[i]))
            return 0;
        code = code << 4 | (gunichar)g_ascii_xdigit_value((char)rest->data[i]);
    }
    *rest = cln_bytes_after(*rest, 6);
    return code;
}

static gboolean take_escape(ClnBytes *rest)
{
    if (rest->len > 1 && strchr("\"\\/bfnrt", rest->data[1])) {
        *rest = cln_bytes_after(*rest, 2);
        return TRUE;
    }
    gunichar code = take_code(rest);
    if ((code & 0xfc00) == 0xd800)
        return (take_code(rest) & 0xfc00) == 0xdc00;
    return code && g_unichar_validate(code);
}

static gboolean take_string(ClnBytes *rest, GError **error)
{
    *rest = cln_bytes_after(*rest, 1);
    while (rest->len && *rest->data != '"') {
        if (*rest->data != '\\')
            *rest = cln_bytes_after(*rest, 1);
        else if (!take_escape(rest))
            return cln_invalid(error, "a string has an escape that is no character, or is \\u0000; "
                                      "write such bytes as {\"hex\": ...}");
    }
    if (!rest->len)
        return cln_invalid(error, "a string is not closed");
    *rest = cln_bytes_after(*rest, 1);
    return TRUE;
}

static gboolean take_word(ClnBytes *rest, GError **error)
{
    char word[LONGEST_WORD + 1] = "", *end = NULL;
    gsize len = 0;
    for (; len < MIN(rest->len, LONGEST_WORD) && !strchr("{}[],: \t\r\n", rest->data[len]); len++)
        word[len] = (char)rest->data[len];
    *rest = cln_bytes_after(*rest, len);
    const char *digits = word + (*word == '-');
    gboolean is_number = len < LONGEST_WORD && g_ascii_isdigit(*digits) &&
                         (*digits != '0' || !g_ascii_isalnum(digits[1]));
    if (is_number && !strpbrk(word, ".eE"))
        return g_ascii_string_to_signed(word, 10, G_MININT64, G_MAXINT64, NULL, NULL) ||
               cln_invalid(error, "%s is not an integer of 64 bits", CLN_QUOTE_TEXT(word));
    if (is_number)
        g_ascii_strtod(word, &end);
    return (end && !*end) ||
           g_strv_contains((const char *const[]){"true", "false", "null", NULL}, word) ||
           cln_invalid(error, "%s is not JSON", CLN_QUOTE_TEXT(word));
}

static gboolean check_tokens(ClnBytes rest, GError **error)
{
    gboolean has_ended = FALSE;
    int depth = 0;
    for (guint values = 0; rest.len;) {
        guint8 c = *rest.data;
        gboolean is_space = strchr(" \t\r\n", c) != NULL;
        if (!depth && !is_space && (has_ended || c != '{'))
            return cln_invalid(error, "it is not one JSON object");
        depth += (c == '{' || c == '[') - (c == '}' || c == ']');
        has_ended = has_ended || (!depth && !is_space);
        values += c == ',' || c == '{' || c == '[';
        if (depth > DEEPEST || values > MOST_VALUES)
            return cln_invalid(error, "it has over %d values, or nests them over %d deep",
                               MOST_VALUES, DEEPEST);
        if (is_space || strchr("{}[],:", c))
            rest = cln_bytes_after(rest, 1);
        else if (!(c == '"' ? take_string : take_word)(&rest, error))
            return FALSE;
    }
    return has_ended || cln_invalid(error, "it stops before its JSON object does");
}

static gboolean load(JsonParser *parser, ClnBytes text, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!g_utf8_validate_len((const char *)text.data, text.len, NULL))
        return cln_invalid(error, "it is not UTF-8");
    if (!check_tokens(text, error))
        return FALSE;
    if (json_parser_load_from_data(parser, (const char *)text.data, (gssize)text.len, &cause) &&
        cln_json_object(json_parser_get_root(parser)))
        return TRUE;
    return cln_invalid(error,
                       "it is not JSON: a comma, a colon or a bracket is missing or out of place");
}

JsonObject *cln_json_parse(ClnBytes text, GError **error)
{
    g_autoptr(JsonParser) parser = json_parser_new();
    return load(parser, text, error) ? json_node_dup_object(json_parser_get_root(parser)) : NULL;
}
