/* Runs the generated lexer and parser on the text of a statement. */
#include "query/syntax/parser.h"

#include "base/error.h"
#include "grammar.h"
#include "protocol/native/types.h"

gboolean cln_cql_check_text(ClnBytes text, GError **error)
{
    if (text.len > CLN_CQL_MAX_TEXT_SIZE)
        return cln_invalid(error,
                           "the statement is %zu bytes long, and the limit is %d MB; bind large "
                           "values to markers",
                           text.len, CLN_CQL_MAX_TEXT_SIZE >> 20);
    return !cln_type_check(cln_native_type(CLN_NATIVE_TEXT), text) ||
           cln_invalid(error, "the statement is not UTF-8");
}

const ClnCqlAst *cln_cql_parse(ClnBytes text, ClnArena *arena, GError **error)
{
    ClnCqlAst *ast = cln_arena_new(arena, ClnCqlAst, 1);
    ClnCqlParser parser = {text, arena, cln_cql_keywords(), .ast = ast, .statement = ast};
    /* The lexer copies the text, and the tree its words. Planning copies a constant twice more, but
     * by then the lexer's copy is gone. */
    if (!cln_cql_check_text(text, error) ||
        !cln_reservation_ensure(arena->memory, 3 * text.len, error))
        return NULL;
    cln_reservation_count(arena->memory, text.len);
    cln_cql_lexer_open(&parser);
    cln_cql_yyparse(&parser);
    cln_cql_lexer_close(&parser);
    cln_reservation_uncount(arena->memory, text.len);
    if (parser.error) {
        g_propagate_error(error, parser.error);
        return NULL;
    }
    ast->n_markers = parser.n_markers;
    return ast;
}

ClnBytes cln_cql_first_token(ClnBytes text)
{
    g_auto(ClnArena) arena = {0};
    ClnCqlParser parser = {text, &arena, cln_cql_keywords()};
    cln_cql_lexer_open(&parser);
    cln_cql_next_token(&(CLN_CQL_YYSTYPE){0}, &parser);
    cln_cql_lexer_close(&parser);
    g_clear_error(&parser.error);
    return cln_bytes(text.data + parser.token.start, parser.token.end - parser.token.start);
}
