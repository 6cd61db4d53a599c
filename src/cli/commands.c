#include "cli/commands.h"

#include <stdio.h>

#include "base/bytes.h"

gboolean cln_cli_refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "colonnade: %s\n", message);
    return FALSE;
}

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
    return !error || cln_cli_refuse("%s; see \"%s --help\"", error->message, g_get_prgname());
}

gboolean cln_cli_parse_number(const char *flag, const char *text, guint min, guint max,
                              guint64 *out)
{
    if (!text || g_ascii_string_to_unsigned(text, 10, min, max, out, NULL))
        return TRUE;
    return cln_cli_refuse("%s: cannot use %s; write a whole number from %u to %u", flag,
                          CLN_QUOTE_TEXT(text), min, max);
}

gboolean cln_cli_parse_word(const char *flag, const char *text, const char *const *words,
                            guint count, guint *out)
{
    g_autoptr(GString) choices = g_string_new(NULL);
    for (guint i = 0; text && i < count; i++) {
        if (!g_ascii_strcasecmp(text, words[i])) {
            *out = i;
            return TRUE;
        }
        if (i)
            g_string_append(choices, i + 1 < count ? ", " : " or ");
        g_string_append(choices, words[i]);
    }
    return !text ||
           cln_cli_refuse("%s: cannot use %s; write %s", flag, CLN_QUOTE_TEXT(text), choices->str);
}

gboolean cln_cli_parse_api(const char *flag, const char *text, ClnCliApi last, ClnCliApi *out)
{
    static const char *const names[] = {"classic", "19.x", "cql", "valkey"};
    const char *name = g_strcmp0(text, "19") ? text : "19.x";
    return cln_cli_parse_word(flag, name, names, last + 1, out);
}

gboolean cln_cli_parse_level(const char *flag, const char *text, gboolean allows_one,
                             ClnConsistencyLevel *out)
{
    static const char *const names[] = {"quorum", "local_quorum", "all", "one"};
    static const ClnConsistencyLevel levels[] = {CLN_LEVEL_QUORUM, CLN_LEVEL_LOCAL_QUORUM,
                                                 CLN_LEVEL_ALL, CLN_LEVEL_ONE};
    guint index = 0;
    gboolean is_valid = cln_cli_parse_word(flag, text, names, allows_one ? 4 : 3, &index);
    *out = levels[index];
    return is_valid;
}

int cln_cli_fail(const GError *error)
{
    fprintf(stderr, "colonnade: %s\n", error->message);
    return CLN_EXIT_FAILED;
}
