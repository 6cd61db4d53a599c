#include "tools/shell/literal.h"

#include "base/escape.h"
#include "model/composite.h"
#include "tools/shell/error.h"
#include "tools/shell/tokens.h"

/* To bytes */

static gboolean append(ClnLiteral literal, const ClnType *expected, ClnLiteralRole role,
                       ClnBuffer *out, GError **error);

static const ClnType *type_of_component(const ClnType *composite, guint index, ClnBytes previous,
                                        const char *label, GError **error)
{
    const ClnType *type = NULL;
    const char *problem;
    if (composite->kind == CLN_TYPE_COMPOSITE) {
        type = label ? NULL : cln_composite_type_at(composite, index, previous);
        problem = label ? "takes no alias or type before a part" : "does not have so many parts";
    } else {
        if (label)
            type = strlen(label) == 1 ? cln_composite_type_of_alias(composite, *label)
                                      : cln_composite_type_of_name(composite, cln_bytes_of(label));
        problem = "needs one of its aliases, or a type, before each part, as in (LongType: 5)";
    }
    if (!type)
        g_set_error(error, CLN_SHELL_ERROR, CLN_SHELL_REFUSED, "%s %s", composite->name, problem);
    return type;
}

/* As the end of a range, a composite covers every name that begins with its parts. */
static gboolean append_components(const GArray *literals, const ClnType *composite,
                                  ClnLiteralRole role, ClnBuffer *out, GError **error)
{
    static const gint8 ends[] = {[CLN_ROLE_EXACT] = CLN_EOC_EXACT,
                                 [CLN_ROLE_LOW] = CLN_EOC_BEFORE,
                                 [CLN_ROLE_HIGH] = CLN_EOC_AFTER};
    g_auto(ClnBuffer) value = {0};
    for (guint i = 0; i < literals->len; i++) {
        ClnLiteral literal = g_array_index(literals, ClnLiteral, i);
        ClnLiteralRole own_role = i + 1 == literals->len ? role : CLN_ROLE_EXACT;
        const ClnType *type =
            type_of_component(composite, i, cln_buffer_bytes(&value), literal.label, error);
        value.len = 0;
        if (!type || !append(literal, type, own_role, &value, error))
            return FALSE;
        if (!cln_composite_append(
                composite, &(ClnComponent){type, cln_buffer_bytes(&value), ends[own_role]}, out))
            return cln_shell_refuse(error, "a part of a composite is at most 65,535 bytes long");
    }
    return TRUE;
}

/* Splits cassandra-cli's form of a composite, 'a:5', or of a dynamic one, 's@a:l@5'. */
static GArray *split_at_colons(ClnBytes text, const ClnType *composite, GStringChunk *arena)
{
    GArray *literals = g_array_new(FALSE, FALSE, sizeof(ClnLiteral));
    for (gsize start = 0, end; start <= text.len; start = end + 1) {
        const guint8 *colon = memchr(text.data + start, ':', text.len - start);
        end = colon ? (gsize)(colon - text.data) : text.len;
        ClnLiteral part = {cln_bytes(text.data + start, end - start)};
        const guint8 *at = memchr(part.text.data, '@', part.text.len);
        if (at && composite->kind == CLN_TYPE_DYNAMIC) {
            gssize len = at - part.text.data;
            part.label = g_string_chunk_insert_len(arena, (const char *)part.text.data, len);
            part.text = cln_bytes_after(part.text, (gsize)len + 1);
        }
        g_array_append_val(literals, part);
    }
    return literals;
}

/* Under a reversed type, the low end of a range is the greater value. */
static ClnLiteralRole role_in_base_type(const ClnType *type, ClnLiteralRole role)
{
    for (; type->kind == CLN_TYPE_REVERSED && role != CLN_ROLE_EXACT; type = type->base)
        role = role == CLN_ROLE_LOW ? CLN_ROLE_HIGH : CLN_ROLE_LOW;
    return role;
}

static gboolean append(ClnLiteral literal, const ClnType *expected, ClnLiteralRole role,
                       ClnBuffer *out, GError **error)
{
    const ClnType *type = cln_type_unreversed(literal.type ? literal.type : expected);
    const ClnType *composite = cln_shell_type_composite(type);
    role = role_in_base_type(expected, role);
    if (literal.parts && !composite)
        return cln_shell_refuse(
            error, "parentheses hold the parts of a composite, and this is a %s", type->name);
    if (literal.parts)
        return append_components(literal.parts, composite, role, out, error);
    if (!literal.text.data) {
        if (literal.type)
            cln_shell_type_generator(type)->generate(out);
        return TRUE;
    }
    if (composite && literal.text.len) {
        g_autoptr(GStringChunk) labels = g_string_chunk_new(64);
        g_autoptr(GArray) parts = split_at_colons(literal.text, composite, labels);
        return append_components(parts, composite, role, out, error);
    }
    const char *advice = cln_shell_parse_value(type, literal.text, role, out);
    return !advice || cln_shell_refuse(error, "%s is not a valid %s; write %s",
                                       CLN_QUOTE(literal.text), type->name, advice);
}

gboolean cln_literal_bytes(ClnLiteral literal, const ClnType *expected, ClnLiteralRole role,
                           GStringChunk *arena, ClnBytes *out, GError **error)
{
    g_auto(ClnBuffer) bytes = {0};
    if (!append(literal, expected, role, &bytes, error))
        return FALSE;
    *out = cln_bytes_copy(arena, cln_buffer_bytes(&bytes));
    return TRUE;
}

/* From bytes */

static void print_label(FILE *out, const ClnType *composite, const ClnType *type)
{
    char alias[2] = "";
    for (guint i = composite->count; i--;) {
        if (cln_type_equal(composite->parts[i], type))
            alias[0] = composite->aliases[i];
    }
    g_autofree char *label = cln_tokens_quote_name(*alias ? alias : type->name);
    fprintf(out, "%s: ", label);
}

static void print_components(FILE *out, const ClnType *composite, const GArray *parts)
{
    for (guint i = 0; i < parts->len; i++) {
        const ClnComponent *component = &g_array_index(parts, ClnComponent, i);
        fputs(i ? ", " : "(", out);
        if (composite->kind == CLN_TYPE_DYNAMIC)
            print_label(out, composite, component->type);
        cln_literal_print(out, component->type, component->value);
    }
    fputc(')', out);
}

void cln_literal_print(FILE *out, const ClnType *type, ClnBytes value)
{
    g_autoptr(GArray) parts = cln_shell_value_components(type, value);
    if (parts) {
        print_components(out, cln_type_unreversed(type), parts);
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    switch (cln_shell_format_value(type, value, text)) {
    case CLN_TEXT_NONE:
        fputs("0x", out);
        cln_escape_hex(out, value);
        break;
    case CLN_TEXT_STRING:
    case CLN_TEXT_QUOTED:
        cln_escape_quoted(out, cln_bytes(text->str, text->len));
        break;
    default:
        fputs(text->str, out);
    }
}
