#include "cli/commands.h"

#include <stdio.h>

#include "base/bytes.h"

gboolean cln_cli_parse(int *argc, char ***argv, const GOptionEntry *entries, const char *operands,
                       int max_operands, const char *summary)
{
    g_autoptr(GOptionContext) context = g_option_context_new(operands);
    g_autoptr(GError) error = NULL;
    g_option_context_set_summary(context, summary);
    g_option_context_add_main_entries(context, entries, NULL);
    if (g_option_context_parse(context, argc, argv, &error) && *argc > 1 + max_operands)
        g_set_error(&error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "unexpected argument %s",
                    CLN_QUOTE_TEXT((*argv)[1 + max_operands]));
    if (error)
        fprintf(stderr, "colonnade: %s; see \"%s --help\"\n", error->message, g_get_prgname());
    return !error;
}

gboolean cln_cli_parse_number(const char *flag, const char *text, guint min, guint max,
                              guint64 *out)
{
    if (!text || g_ascii_string_to_unsigned(text, 10, min, max, out, NULL))
        return TRUE;
    fprintf(stderr, "colonnade: %s: cannot use %s; write a whole number from %u to %u\n", flag,
            CLN_QUOTE_TEXT(text), min, max);
    return FALSE;
}

int cln_cli_fail(const GError *error)
{
    fprintf(stderr, "colonnade: %s\n", error->message);
    return CLN_EXIT_FAILED;
}
