/* The input is a script. Each statement is parsed or refused with a reason, and each type reads it
 * as a literal, and shows it as a value. */
#include "target.h"
#include "tools/shell/command.h"
#include "tools/shell/script.h"

static void try_notations(ClnBytes text)
{
    for (const ClnNotation *notation = cln_notations; notation->parse; notation++) {
        g_auto(ClnShown) raw = cln_notation_show(notation, text);
        g_auto(ClnBuffer) value = {0};
        if (notation->parse(text, (ClnRole)(text.len % 3), &value))
            continue;
        g_auto(ClnShown) shown = cln_notation_show(notation, cln_buffer_bytes(&value));
        g_assert_true(!shown.word || cln_bytes_are_printable(cln_bytes_of(shown.word)));
    }
}

static void try_statement(ClnBytes text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ClnCommand) command = cln_command_parse(text, &error);
    g_assert_true(!command != !error);
    g_assert_true(!error || g_utf8_validate(error->message, -1, NULL));
    try_notations(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(ClnScript) script = {0};
    ClnBytes input = cln_bytes(data, size), statement;
    while (input.len && cln_script_next(&script, &input, &statement, NULL)) {
        if (statement.data)
            try_statement(statement);
    }
    if (cln_script_pending(&script).len)
        try_statement(cln_script_pending(&script));
    return 0;
}
