/* The input is a script. Each statement is parsed or refused with a reason, and each type reads it
 * as a literal, and shows it as a value. */
#include "builtin.h"
#include "target.h"
#include "tools/shell/parser.h"
#include "tools/shell/script.h"

static void try_type(const ClnType *type, ClnBytes text)
{
    g_autoptr(GString) shown = g_string_new(NULL);
    cln_shell_format_value(type, text, shown);
    g_free(cln_shell_value_time(type, text));
    g_auto(ClnBuffer) value = {0};
    if (cln_shell_parse_value(type, text, (ClnLiteralRole)(text.len % 3), &value))
        return;
    g_free(cln_shell_value_time(type, cln_buffer_bytes(&value)));
    g_string_truncate(shown, 0);
    ClnTextKind kind = cln_shell_format_value(type, cln_buffer_bytes(&value), shown);
    g_assert_true(kind == CLN_TEXT_NONE || kind == CLN_TEXT_STRING ||
                  cln_bytes_are_printable(cln_bytes(shown->str, shown->len)));
}

static void try_statement(ClnBytes text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ClnShellCommand) command = cln_shell_command_parse(text, &error);
    g_assert_true(!command != !error);
    g_assert_true(!error || g_utf8_validate(error->message, -1, NULL));
    try_type(&cln_shell_hex_type, text);
    for (const ClnBuiltin *each = cln_builtins; each->comparator.name; each++)
        try_type(cln_type_builtin(each->comparator.name), text);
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
