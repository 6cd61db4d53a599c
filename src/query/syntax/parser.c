/* What the lexer and the grammar call on: words, and the making of terms. */
#include "query/syntax/parser.h"

#include "base/error.h"
#include "base/quoting.h"
#include "grammar.h"
#include "protocol/native/types.h"

/* Words */

typedef struct {
    const char *word;
    int token;
} Word;

/* In order. Cassandra reserves more than the grammar uses, and a schema should load there too. */
static const Word words[] = {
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

static int compare_words(const void *word, const void *known)
{
    return strcmp(word, ((const Word *)known)->word);
}

int cln_cql_token_of_word(const char *word)
{
    const Word *known = bsearch(word, words, G_N_ELEMENTS(words), sizeof *words, compare_words);
    return known ? known->token : NAME;
}

gboolean cln_cql_is_reserved(int token)
{
    return token >= RESERVED && token <= K_WITH;
}

static void check_name(ClnCqlParser *parser, gsize len)
{
    if (len > CLN_CQL_LONGEST_NAME)
        cln_cql_refuse(parser, "a name has at most %d bytes", CLN_CQL_LONGEST_NAME);
}

const char *cln_cql_fold(ClnCqlParser *parser, ClnBytes word)
{
    char *name = (char *)cln_arena_keep(parser->arena, word).data;
    for (gsize i = 0; i < word.len; i++)
        name[i] = g_ascii_tolower(name[i]);
    check_name(parser, word.len);
    return name;
}

ClnBytes cln_cql_unquote(ClnCqlParser *parser, ClnBytes quoted)
{
    guint8 *inside = cln_arena_alloc(parser->arena, quoted.len), quote = *quoted.data;
    gsize len = 0;
    for (gsize i = 1; i < quoted.len - 1; i += 1 + (quoted.data[i] == quote))
        inside[len++] = quoted.data[i];
    if (quote == '"')
        check_name(parser, len);
    return cln_bytes(inside, len);
}

void cln_cql_append_name(GString *out, const char *name)
{
    /* The lexer takes the first four for values, and later versions of Cassandra reserve the rest.
     */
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

/* The tree */

void cln_cql_list_add(ClnCqlList *list, gconstpointer item, ClnArena *arena)
{
    if (list->count == list->room) {
        list->room = MAX(2 * list->room, 4);
        gpointer *items = cln_arena_new(arena, gpointer, list->room);
        if (list->count)
            memcpy(items, list->items, list->count * sizeof(gpointer));
        list->items = items;
    }
    list->items[list->count++] = (gpointer)item;
}

ClnCqlTerm *cln_cql_term(ClnCqlParser *parser, ClnCqlTermKind kind, const char *name)
{
    ClnCqlTerm *term = cln_arena_new(parser->arena, ClnCqlTerm, 1);
    term->kind = kind;
    term->name = name;
    return term;
}

ClnCqlTerm *cln_cql_constant(ClnCqlParser *parser, ClnCqlTermKind kind, ClnBytes text)
{
    ClnCqlTerm *term = cln_cql_term(parser, kind, NULL);
    term->text = text;
    return term;
}

ClnCqlTerm *cln_cql_marker(ClnCqlParser *parser, const char *name)
{
    ClnCqlTerm *term = cln_cql_term(parser, CLN_TERM_MARKER, name);
    term->marker = parser->n_markers++;
    if (parser->n_markers > CLN_CQL_MOST_MARKERS)
        cln_cql_refuse(parser, "a statement has at most %d markers", CLN_CQL_MOST_MARKERS);
    return term;
}

ClnCqlTerm *cln_cql_term_add(ClnCqlParser *parser, ClnCqlTerm *term, const ClnCqlTerm *item)
{
    cln_cql_list_add(&term->items, item, parser->arena);
    term->depth = MAX(term->depth, item->depth + 1);
    if (term->depth > CLN_CQL_DEEPEST)
        cln_cql_refuse(parser, "values and types can be nested %d deep", CLN_CQL_DEEPEST);
    return term;
}

void cln_cql_add_clause(ClnCqlParser *parser, ClnCqlList *list, const ClnCqlTerm *left,
                        ClnCqlOperator op, const ClnCqlTerm *right)
{
    ClnCqlClause *clause = cln_arena_new(parser->arena, ClnCqlClause, 1);
    *clause = (ClnCqlClause){left, op, right};
    cln_cql_list_add(list, clause, parser->arena);
}

gboolean cln_cql_check_text(ClnBytes text, GError **error)
{
    if (text.len > CLN_CQL_MOST_BYTES)
        return cln_invalid(error,
                           "the statement is %zu bytes long, and the limit is %d MB; bind large "
                           "values to markers",
                           text.len, CLN_CQL_MOST_BYTES >> 20);
    return !cln_type_check(cln_native_type(CLN_NATIVE_TEXT), text) ||
           cln_invalid(error, "the statement is not UTF-8");
}

const ClnCqlTree *cln_cql_parse(ClnBytes text, ClnArena *arena, GError **error)
{
    ClnCqlTree *tree = cln_arena_new(arena, ClnCqlTree, 1);
    ClnCqlParser parser = {text, arena, .tree = tree, .statement = tree};
    if (!cln_cql_check_text(text, error))
        return NULL;
    if (!cln_cql_run_grammar(&parser)) {
        g_propagate_error(error, parser.error);
        return NULL;
    }
    tree->n_markers = parser.n_markers;
    return tree;
}

ClnBytes cln_cql_first_token(ClnBytes text)
{
    g_auto(ClnArena) arena = {0};
    ClnCqlParser parser = {text, &arena};
    cln_cql_read_first_token(&parser);
    g_clear_error(&parser.error);
    return cln_bytes(text.data + parser.token.start, parser.token.end - parser.token.start);
}

gboolean cln_cql_names_all_keyspaces(const ClnCqlTree *tree)
{
    gboolean names_all = tree->keyspace || tree->kind == CLN_CQL_BATCH;
    for (guint i = 0; i < tree->members.count; i++)
        names_all = names_all && cln_cql_names_all_keyspaces(tree->members.items[i]);
    return names_all;
}
