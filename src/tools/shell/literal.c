#include "tools/shell/literal.h"

#include "base/escape.h"
#include "model/composite.h"
#include "tools/shell/failure.h"
#include "tools/shell/tokens.h"

/* To bytes */

static gboolean append(ClnLiteral literal, const ClnNotation *of_place, ClnRole role,
                       ClnBuffer *out, GError **error);

static const ClnType *type_of_part(const ClnType *whole, guint index, ClnBytes previous,
                                   const char *label, GError **error)
{
    const ClnType *type = NULL;
    const char *problem;
    if (whole->kind == CLN_TYPE_COMPOSITE) {
        type = label ? NULL : cln_composite_type_at(whole, index, previous);
        problem = label ? "takes no alias or type before a part" : "does not have so many parts";
    } else {
        if (label)
            type = strlen(label) == 1 ? cln_composite_type_of_alias(whole, *label)
                                      : cln_composite_type_of_name(whole, cln_bytes_of(label));
        problem = "needs one of its aliases, or a type, before each part, as in (LongType: 5)";
    }
    if (!type)
        g_set_error(error, CLN_SHELL_ERROR, CLN_SHELL_REFUSED, "%s %s", whole->name, problem);
    return type;
}

/* As a bound, a composite covers every name that begins with its parts. */
static gboolean append_parts(const GArray *literals, const ClnType *whole, ClnRole role,
                             ClnBuffer *out, GError **error)
{
    static const gint8 ends[] = {[CLN_ROLE_EXACT] = CLN_PART_EXACT,
                                 [CLN_ROLE_LOW] = CLN_PART_BEFORE,
                                 [CLN_ROLE_HIGH] = CLN_PART_AFTER};
    g_auto(ClnBuffer) value = {0};
    for (guint i = 0; i < literals->len; i++) {
        ClnLiteral literal = g_array_index(literals, ClnLiteral, i);
        ClnRole own_role = i + 1 == literals->len ? role : CLN_ROLE_EXACT;
        const ClnType *type =
            type_of_part(whole, i, cln_buffer_bytes(&value), literal.label, error);
        value.len = 0;
        if (!type || !append(literal, cln_notation_for_type(type), own_role, &value, error))
            return FALSE;
        if (!cln_composite_append(whole, &(ClnPart){type, cln_buffer_bytes(&value), ends[own_role]},
                                  out))
            return cln_shell_refuse(error, "a part of a composite is at most 65,535 bytes long");
    }
    return TRUE;
}

/* cassandra-cli wrote a composite as 'a:5', and a dynamic one as 's@a:l@5'. */
static GArray *split_at_colons(ClnBytes text, const ClnType *whole, GStringChunk *arena)
{
    GArray *literals = g_array_new(FALSE, FALSE, sizeof(ClnLiteral));
    for (gsize start = 0, end; start <= text.len; start = end + 1) {
        const guint8 *colon = memchr(text.data + start, ':', text.len - start);
        end = colon ? (gsize)(colon - text.data) : text.len;
        ClnLiteral part = {cln_bytes(text.data + start, end - start)};
        const guint8 *at = memchr(part.text.data, '@', part.text.len);
        if (at && whole->kind == CLN_TYPE_DYNAMIC) {
            gssize len = at - part.text.data;
            part.label = g_string_chunk_insert_len(arena, (const char *)part.text.data, len);
            part.text = cln_bytes_after(part.text, (gsize)len + 1);
        }
        g_array_append_val(literals, part);
    }
    return literals;
}

static gboolean append(ClnLiteral literal, const ClnNotation *of_place, ClnRole role,
                       ClnBuffer *out, GError **error)
{
    const ClnNotation *notation = literal.notation ? literal.notation : of_place;
    if (of_place->is_reversed && role != CLN_ROLE_EXACT)
        role = role == CLN_ROLE_LOW ? CLN_ROLE_HIGH : CLN_ROLE_LOW;
    if (literal.parts && !notation->composite)
        return cln_shell_refuse(error,
                                "parentheses hold the parts of a composite, and this is a %s",
                                notation->class_name);
    if (literal.parts)
        return append_parts(literal.parts, notation->composite, role, out, error);
    if (!literal.text.data) {
        if (literal.notation)
            notation->generate(out);
        return TRUE;
    }
    if (notation->composite && literal.text.len) {
        g_autoptr(GStringChunk) labels = g_string_chunk_new(64);
        g_autoptr(GArray) parts = split_at_colons(literal.text, notation->composite, labels);
        return append_parts(parts, notation->composite, role, out, error);
    }
    const char *expected = notation->parse(literal.text, role, out);
    return !expected ||
           cln_shell_refuse(error, "%s is not a valid %s; write %s", CLN_QUOTE(literal.text),
                            notation->class_name ? notation->class_name : "hex string", expected);
}

gboolean cln_literal_bytes(ClnLiteral literal, const ClnNotation *of_place, ClnRole role,
                           GStringChunk *arena, ClnBytes *out, GError **error)
{
    g_auto(ClnBuffer) bytes = {0};
    if (!append(literal, of_place, role, &bytes, error))
        return FALSE;
    *out = cln_bytes_keep(arena, cln_buffer_bytes(&bytes));
    return TRUE;
}

/* From bytes */

static void print_label(FILE *out, const ClnType *whole, const ClnType *type)
{
    char alias[2] = "";
    for (guint i = whole->count; i--;) {
        if (cln_type_equal(whole->parts[i], type))
            alias[0] = whole->aliases[i];
    }
    g_autofree char *label = cln_tokens_spell_name(*alias ? alias : type->name);
    fprintf(out, "%s: ", label);
}

static void print_parts(FILE *out, const ClnType *whole, const GArray *parts)
{
    for (guint i = 0; i < parts->len; i++) {
        const ClnPart *part = &g_array_index(parts, ClnPart, i);
        fputs(i ? ", " : "(", out);
        if (whole->kind == CLN_TYPE_DYNAMIC)
            print_label(out, whole, part->type);
        cln_literal_print(out, cln_notation_for_type(part->type), part->value);
    }
    fputc(')', out);
}

void cln_literal_print(FILE *out, const ClnNotation *notation, ClnBytes value)
{
    g_auto(ClnShown) shown = cln_notation_show(notation, value);
    switch (shown.form) {
    case CLN_FORM_HEX:
        fputs("0x", out);
        cln_escape_hex(out, value);
        break;
    case CLN_FORM_TEXT:
        cln_escape_quoted(out, value);
        break;
    case CLN_FORM_NUMBER:
    case CLN_FORM_WORD:
        fputs(shown.word, out);
        break;
    case CLN_FORM_QUOTED:
        fprintf(out, "'%s'", shown.word);
        break;
    case CLN_FORM_PARTS:
        print_parts(out, notation->composite, shown.parts);
        break;
    }
}

void cln_literal_print_time(FILE *out, const ClnNotation *notation, ClnBytes value)
{
    g_auto(ClnShown) shown = cln_notation_show(notation, value);
    if (shown.time)
        fprintf(out, " (%s)", shown.time);
}
