/* Builds the AST, for the actions of the lexer and the grammar. */
#include "query/syntax/parser.h"

static void check_name(ClnCqlParser *parser, gsize len)
{
    if (len > CLN_CQL_MAX_NAME_LEN)
        cln_cql_invalid_request(parser, "a name has at most %d bytes", CLN_CQL_MAX_NAME_LEN);
}

const char *cln_cql_fold_case(ClnCqlParser *parser, ClnBytes word)
{
    char *name = (char *)cln_arena_copy(parser->arena, word).data;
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

void cln_cql_list_add(ClnCqlList *list, gconstpointer item, ClnArena *arena)
{
    if (list->count == list->capacity) {
        list->capacity = MAX(2 * list->capacity, 4);
        gpointer *items = cln_arena_new(arena, gpointer, list->capacity);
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
    if (parser->n_markers > CLN_CQL_MAX_MARKERS)
        cln_cql_invalid_request(parser, "a statement has at most %d markers", CLN_CQL_MAX_MARKERS);
    return term;
}

ClnCqlTerm *cln_cql_term_add(ClnCqlParser *parser, ClnCqlTerm *term, const ClnCqlTerm *item)
{
    cln_cql_list_add(&term->items, item, parser->arena);
    term->depth = MAX(term->depth, item->depth + 1);
    if (term->depth > CLN_CQL_MAX_DEPTH)
        cln_cql_invalid_request(parser, "values and types can be nested %d deep",
                                CLN_CQL_MAX_DEPTH);
    return term;
}

void cln_cql_add_clause(ClnCqlParser *parser, ClnCqlList *list, const ClnCqlTerm *left,
                        ClnCqlOperator op, const ClnCqlTerm *right)
{
    ClnCqlClause *clause = cln_arena_new(parser->arena, ClnCqlClause, 1);
    *clause = (ClnCqlClause){left, op, right};
    cln_cql_list_add(list, clause, parser->arena);
}

gboolean cln_cql_names_all_keyspaces(const ClnCqlAst *ast)
{
    gboolean names_all = ast->keyspace || ast->kind == CLN_CQL_BATCH;
    for (guint i = 0; i < ast->members.count; i++)
        names_all = names_all && cln_cql_names_all_keyspaces(ast->members.items[i]);
    return names_all;
}
