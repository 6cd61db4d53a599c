/* CQL's keywords, and the quoting of names that could be mistaken for one. */
#include "base/quoting.h"
#include "grammar.h"
#include "query/syntax/parser.h"

GHashTable *cln_cql_keywords(void)
{
    /* These are reserved only because Cassandra reserves them, so that a schema loads there too. */
    static char *const reserved[] = {"authorize", "grant", "modify", "norecursive",
                                     "of",        "or",    "revoke"};
    static GHashTable *keywords;
    if (g_once_init_enter(&keywords)) {
        GHashTable *tokens = g_hash_table_new(g_str_hash, g_str_equal);
        for (int token = RESERVED + 1; token < END_OF_KEYWORDS; token++)
            g_hash_table_insert(tokens, g_ascii_strdown(cln_cql_token_name(token), -1),
                                GINT_TO_POINTER(token));
        for (gsize i = 0; i < G_N_ELEMENTS(reserved); i++)
            g_hash_table_insert(tokens, reserved[i], GINT_TO_POINTER(RESERVED));
        g_hash_table_insert(tokens, "columnfamily", GINT_TO_POINTER(K_TABLE));
        g_once_init_leave(&keywords, tokens);
    }
    return keywords;
}

static gboolean is_reserved(const char *word)
{
    int token = GPOINTER_TO_INT(g_hash_table_lookup(cln_cql_keywords(), word));
    return token >= RESERVED && token < K_AS;
}

void cln_cql_append_name(GString *out, const char *name)
{
    /* The lexer reads the first four as values, and later Cassandra releases reserve the rest. */
    static const char *const others[] = {"true",    "false",   "nan",   "infinity",     "entries",
                                         "execute", "is",      "view",  "materialized", "default",
                                         "unset",   "replace", "mbean", "mbeans",       NULL};
    if (g_ascii_islower(*name) && !name[strspn(name, G_CSET_a_2_z G_CSET_DIGITS "_")] &&
        !is_reserved(name) && !g_strv_contains(others, name))
        g_string_append(out, name);
    else
        cln_append_quoted(out, name, '"');
}

void cln_cql_append_string(GString *out, const char *text)
{
    cln_append_quoted(out, text, '\'');
}
