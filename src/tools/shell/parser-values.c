/* The grammar:
 *
 * literal    = quoted | word | "0x" hex | type "(" [quoted | word] ")" | "(" part {"," part} ")"
 * part       = [name ":"] literal
 * value      = literal | "{" literal ":" value {"," literal ":" value} [","] "}"
 * attributes = name "=" setting {"and" name "=" setting}
 * setting    = quoted | word ["(" ... ")"] | "{" {name ":" setting ","} "}" | "[" {setting ","} "]"
 */
#include "tools/shell/parser-values.h"

#include "tools/shell/error.h"

enum {
    MAX_ATTRIBUTE_DEPTH = 3, /* column_metadata, a column, its index_options */
};

GArray *cln_parse_new_array(ClnShellTokens *tokens, guint element_size)
{
    GArray *array = g_array_new(FALSE, TRUE, element_size);
    g_ptr_array_add(tokens->arrays, array);
    return array;
}

gpointer cln_parse_append(GArray *array)
{
    g_array_set_size(array, array->len + 1);
    return array->data + (gsize)(array->len - 1) * g_array_get_element_size(array);
}

static gboolean parse_string(ClnShellTokens *tokens, const char *punctuation, const char *what,
                             const char **out, GError **error)
{
    ClnBytes text;
    if (!cln_tokens_text(tokens, punctuation, what, &text, error))
        return FALSE;
    *out = (const char *)text.data;
    return strlen(*out) == text.len ||
           cln_shell_fail(error, CLN_SHELL_SYNTAX, "%s cannot hold \\x00", CLN_QUOTE(text));
}

gboolean cln_parse_name(ClnShellTokens *tokens, const char *what, const char **out, GError **error)
{
    return parse_string(tokens, CLN_NAME_PUNCTUATION, what, out, error);
}

gboolean cln_parse_setting(ClnShellTokens *tokens, const char *what, const char **out,
                           GError **error)
{
    cln_tokens_peek(tokens);
    const char *start = tokens->at;
    if (!parse_string(tokens, CLN_LITERAL_PUNCTUATION, what, out, error))
        return FALSE;
    if (cln_tokens_peek(tokens) != '(')
        return TRUE;
    for (gssize open = 0; open || cln_tokens_peek(tokens) == '('; tokens->at++) {
        if (tokens->at == tokens->end)
            return cln_tokens_expected(tokens, "\")\"", error);
        open += (*tokens->at == '(') - (*tokens->at == ')');
    }
    *out = g_strchomp(g_string_chunk_insert_len(tokens->arena, start, tokens->at - start));
    return TRUE;
}

/* Literals */

static gboolean parse_call(ClnShellTokens *tokens, const char *function, ClnLiteral *out,
                           GError **error)
{
    out->type = cln_shell_type_find(function, error);
    if (!out->type)
        return FALSE;
    if (cln_shell_type_generator(out->type) && cln_tokens_accept(tokens, ')'))
        return TRUE;
    return cln_tokens_text(tokens, CLN_LITERAL_PUNCTUATION, "a value", &out->text, error) &&
           cln_tokens_expect(tokens, ')', "\")\"", error);
}

static gboolean parse_single(ClnShellTokens *tokens, const char *what, ClnLiteral *out,
                             GError **error)
{
    const char *word = cln_tokens_word(tokens, CLN_LITERAL_PUNCTUATION);
    if (!word)
        return cln_tokens_text(tokens, CLN_LITERAL_PUNCTUATION, what, &out->text, error);
    if (cln_tokens_accept(tokens, '('))
        return parse_call(tokens, word, out, error);
    gboolean is_hex = !g_ascii_strncasecmp(word, "0x", 2);
    out->text = cln_bytes_of(is_hex ? word + 2 : word);
    out->type = is_hex ? &cln_shell_hex_type : NULL;
    return TRUE;
}

static void accept_label(ClnShellTokens *tokens, ClnLiteral *part)
{
    ClnShellTokens ahead = *tokens;
    const char *label;
    if (cln_parse_name(&ahead, "", &label, NULL) && cln_tokens_accept(&ahead, ':')) {
        part->label = label;
        *tokens = ahead;
    }
}

static gboolean parse_nested(ClnShellTokens *tokens, guint depth, const char *what, ClnLiteral *out,
                             GError **error)
{
    if (depth > CLN_MAX_TYPE_DEPTH || !cln_tokens_accept(tokens, '('))
        return parse_single(tokens, what, out, error);
    GArray *parts = cln_parse_new_array(tokens, sizeof(ClnLiteral));
    out->parts = parts;
    do {
        ClnLiteral *part = cln_parse_append(parts);
        accept_label(tokens, part);
        if (!parse_nested(tokens, depth + 1, "a part", part, error))
            return FALSE;
    } while (cln_tokens_accept(tokens, ',') && cln_tokens_peek(tokens) != ')');
    return cln_tokens_expect(tokens, ')', "\",\" or \")\"", error);
}

gboolean cln_parse_literal(ClnShellTokens *tokens, const char *what, ClnLiteral *out,
                           GError **error)
{
    return parse_nested(tokens, 0, what, out, error);
}

/* Values */

static gboolean parse_member(ClnShellTokens *tokens, guint depth, ClnShellEntry *out,
                             GError **error)
{
    if (depth >= CLN_MAX_PATH_DEPTH || !cln_tokens_accept(tokens, '{'))
        return cln_parse_literal(tokens, "a value", &out->value, error);
    out->members = cln_parse_new_array(tokens, sizeof(ClnShellEntry));
    do {
        ClnShellEntry *member = cln_parse_append(out->members);
        if (!cln_parse_literal(tokens, "a name", &member->name, error) ||
            !cln_tokens_expect(tokens, ':', "\":\"", error) ||
            !parse_member(tokens, depth + 1, member, error))
            return FALSE;
    } while (cln_tokens_accept(tokens, ',') && cln_tokens_peek(tokens) != '}');
    return cln_tokens_expect(tokens, '}', "\",\" or \"}\"", error);
}

gboolean cln_parse_value(ClnShellTokens *tokens, ClnShellEntry *out, GError **error)
{
    return parse_member(tokens, 1, out, error);
}

/* Attributes */

static gboolean parse_attribute(ClnShellTokens *tokens, guint depth, ClnShellAttribute *out,
                                GError **error)
{
    if (cln_attribute_is_column_name(out))
        return cln_parse_literal(tokens, "a name", &out->literal, error);
    char opening = cln_tokens_peek(tokens);
    if (depth >= MAX_ATTRIBUTE_DEPTH || (opening != '[' && opening != '{'))
        return cln_parse_setting(tokens, "a value", &out->text, error);
    cln_tokens_accept(tokens, opening);
    out->is_list = opening == '[';
    out->members = cln_parse_new_array(tokens, sizeof(ClnShellAttribute));
    char closing = out->is_list ? ']' : '}';
    do {
        if (cln_tokens_peek(tokens) == closing)
            break;
        ClnShellAttribute *member = cln_parse_append(out->members);
        if (!out->is_list &&
            (!parse_string(tokens, CLN_LITERAL_PUNCTUATION, "a name", &member->name, error) ||
             !cln_tokens_expect(tokens, ':', "\":\"", error)))
            return FALSE;
        if (!parse_attribute(tokens, depth + 1, member, error))
            return FALSE;
    } while (cln_tokens_accept(tokens, ','));
    return cln_tokens_expect(tokens, closing, out->is_list ? "\",\" or \"]\"" : "\",\" or \"}\"",
                             error);
}

gboolean cln_parse_attributes(ClnShellTokens *tokens, GArray *out, GError **error)
{
    do {
        ClnShellAttribute *attribute = cln_parse_append(out);
        if (!cln_parse_name(tokens, "an attribute", &attribute->name, error) ||
            !cln_tokens_expect(tokens, '=', "\"=\"", error) ||
            !parse_attribute(tokens, 0, attribute, error))
            return FALSE;
    } while (cln_tokens_accept_one_of(tokens, (const char *const[]){"and", "with", NULL}) >= 0);
    return TRUE;
}
