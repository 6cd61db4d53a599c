/* choice.h: the keyspaces and families that the user has chosen. Threads: any. */
#pragma once

#include <glib.h>

/* Each ends with NULL, and may be NULL. Where neither of the first two names anything, every
 * keyspace is chosen but a server's own. */
typedef struct {
    char **keyspaces; /* whole, unless @families names some of theirs */
    char **families;  /* KEYSPACE.FAMILY */
    char **excluded;  /* KEYSPACE.FAMILY */
} ClnChoice;

static inline gboolean cln_choice_is_all(const ClnChoice *choice)
{
    return !choice->keyspaces && !choice->families;
}

gboolean cln_choice_has_keyspace(const ClnChoice *choice, const char *keyspace);
gboolean cln_choice_has_family(const ClnChoice *choice, const char *keyspace, const char *name);

/* Whether @title, which is KEYSPACE.FAMILY, begins with @keyspace. */
gboolean cln_title_is_in(const char *title, const char *keyspace);
