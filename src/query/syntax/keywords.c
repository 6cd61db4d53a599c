/* CQL's keywords, and the quoting of names that could be mistaken for one. */
#include "base/quoting.h"
#include "grammar.h"
#include "query/syntax/parser.h"

typedef struct {
    const char *word;
    int token;
} Keyword;

/* Sorted, for bsearch. Words that only Cassandra uses are RESERVED, so that a schema from here also
 * loads there. */
static const Keyword keywords[] = {
    {"add", K_ADD},
    {"allow", K_ALLOW},
    {"alter", K_ALTER},
    {"and", K_AND},
    {"apply", K_APPLY},
    {"as", K_AS},
    {"asc", K_ASC},
    {"authorize", RESERVED},
    {"batch", K_BATCH},
    {"begin", K_BEGIN},
    {"by", K_BY},
    {"clustering", K_CLUSTERING},
    {"columnfamily", K_TABLE},
    {"compact", K_COMPACT},
    {"contains", K_CONTAINS},
    {"counter", K_COUNTER},
    {"create", K_CREATE},
    {"delete", K_DELETE},
    {"desc", K_DESC},
    {"describe", K_DESCRIBE},
    {"distinct", K_DISTINCT},
    {"drop", K_DROP},
    {"exists", K_EXISTS},
    {"filtering", K_FILTERING},
    {"from", K_FROM},
    {"full", K_FULL},
    {"grant", RESERVED},
    {"if", K_IF},
    {"in", K_IN},
    {"index", K_INDEX},
    {"insert", K_INSERT},
    {"into", K_INTO},
    {"key", K_KEY},
    {"keyspace", K_KEYSPACE},
    {"limit", K_LIMIT},
    {"modify", RESERVED},
    {"norecursive", RESERVED},
    {"not", K_NOT},
    {"null", K_NULL},
    {"of", RESERVED},
    {"on", K_ON},
    {"only", K_ONLY},
    {"or", RESERVED},
    {"order", K_ORDER},
    {"primary", K_PRIMARY},
    {"rename", K_RENAME},
    {"revoke", RESERVED},
    {"schema", K_SCHEMA},
    {"select", K_SELECT},
    {"set", K_SET},
    {"static", K_STATIC},
    {"storage", K_STORAGE},
    {"table", K_TABLE},
    {"timestamp", K_TIMESTAMP},
    {"to", K_TO},
    {"token", K_TOKEN},
    {"truncate", K_TRUNCATE},
    {"ttl", K_TTL},
    {"type", K_TYPE},
    {"unlogged", K_UNLOGGED},
    {"update", K_UPDATE},
    {"use", K_USE},
    {"using", K_USING},
    {"values", K_VALUES},
    {"where", K_WHERE},
    {"with", K_WITH},
};

static int compare_keywords(const void *word, const void *known)
{
    return strcmp(word, ((const Keyword *)known)->word);
}

int cln_cql_token_of_word(const char *word)
{
    const Keyword *known =
        bsearch(word, keywords, G_N_ELEMENTS(keywords), sizeof *keywords, compare_keywords);
    return known ? known->token : NAME;
}

gboolean cln_cql_is_reserved(int token)
{
    return token >= RESERVED && token <= K_WITH;
}

void cln_cql_append_name(GString *out, const char *name)
{
    /* The lexer reads the first four as values, and later versions of Cassandra reserve the
     * rest. */
    static const char *const others[] = {"true",    "false",   "nan",   "infinity",     "entries",
                                         "execute", "is",      "view",  "materialized", "default",
                                         "unset",   "replace", "mbean", "mbeans",       NULL};
    if (g_ascii_islower(*name) && !name[strspn(name, G_CSET_a_2_z G_CSET_DIGITS "_")] &&
        !cln_cql_is_reserved(cln_cql_token_of_word(name)) && !g_strv_contains(others, name))
        g_string_append(out, name);
    else
        cln_append_quoted(out, name, '"');
}

void cln_cql_append_string(GString *out, const char *text)
{
    cln_append_quoted(out, text, '\'');
}
