#include "tools/migrate/choice.h"

#include <string.h>

static gboolean has(char *const *names, const char *name)
{
    return names && g_strv_contains((const char *const *)names, name);
}

gboolean cln_title_is_in(const char *title, const char *keyspace)
{
    return g_str_has_prefix(title, keyspace) && title[strlen(keyspace)] == '.';
}

static gboolean names_families_in(const ClnChoice *choice, const char *keyspace)
{
    for (char **title = choice->families; title && *title; title++) {
        if (cln_title_is_in(*title, keyspace))
            return TRUE;
    }
    return FALSE;
}

gboolean cln_choice_has_keyspace(const ClnChoice *choice, const char *keyspace)
{
    static char *const own[] = {"system",        "system_auth",   "system_distributed",
                                "system_schema", "system_traces", NULL};
    if (cln_choice_is_all(choice))
        return !has(own, keyspace);
    return has(choice->keyspaces, keyspace) || names_families_in(choice, keyspace);
}

gboolean cln_choice_has_family(const ClnChoice *choice, const char *keyspace, const char *name)
{
    g_autofree char *title = g_strconcat(keyspace, ".", name, NULL);
    return cln_choice_has_keyspace(choice, keyspace) && !has(choice->excluded, title) &&
           (has(choice->families, title) || !names_families_in(choice, keyspace));
}
