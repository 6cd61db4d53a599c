#include "shell/literal.h"

#include "shell/escape.h"
#include "shell/failure.h"

gboolean cln_literal_bytes(ClnLiteral literal, const ClnNotation *of_place, ClnRole role,
                           GStringChunk *arena, ClnBytes *out, GError **error)
{
    const ClnNotation *notation = literal.notation ? literal.notation : of_place;
    g_auto(ClnBuffer) bytes = {0};
    const char *expected = NULL;
    if (literal.text.data)
        expected = notation->parse(literal.text, role, &bytes);
    else if (literal.notation)
        notation->generate(&bytes);
    if (expected)
        return cln_shell_refuse(error, "%s is not a valid %s; write %s", CLN_QUOTE(literal.text),
                                notation->class_name ? notation->class_name : "hex string",
                                expected);
    *out = cln_bytes_keep(arena, cln_buffer_bytes(&bytes));
    return TRUE;
}

void cln_literal_print_shown(FILE *out, const ClnShown *shown, ClnBytes value)
{
    if (shown->word) {
        fputs(shown->word, out);
    } else if (shown->form == CLN_FORM_TEXT) {
        cln_escape_quoted(out, value);
    } else {
        fputs("0x", out);
        cln_escape_hex(out, value);
    }
}

void cln_literal_print(FILE *out, const ClnNotation *notation, ClnBytes value)
{
    g_auto(ClnShown) shown = notation->show(value);
    cln_literal_print_shown(out, &shown, value);
}
