/* parser.h: the state of one parse, and the functions that the files of this folder share. Code
 * outside the folder uses ast.h. */
#pragma once

#include "base/error.h"
#include "protocol/native/response.h"
#include "query/syntax/ast.h"

/* Byte offsets into the statement's text. */
typedef struct {
    gsize start, end;
} ClnCqlSpan;

typedef struct {
    ClnBytes text;
    ClnArena *arena;
    GHashTable *keywords; /* see cln_cql_keywords */
    GError *error;        /* the first error; parsing stops there */
    gpointer lexer;
    ClnCqlSpan token, previous; /* the last token read, and the one before it */
    guint n_tokens, n_markers;
    ClnCqlAst *ast;       /* being filled in: the statement, or a member of its batch */
    ClnCqlAst *statement; /* the outermost one */
} ClnCqlParser;

/* keywords.c. Returns a constant table from each keyword, in lower case, to the grammar's token. */
GHashTable *cln_cql_keywords(void);

/* errors.c. Each reports an error at the current token, unless there has been one already. An
 * invalid request is well-formed CQL that is unsupported or passes a limit. */
void cln_cql_parse_error(ClnCqlParser *parser, GQuark domain, gint code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
#define cln_cql_syntax_error(parser, ...)                                                          \
    cln_cql_parse_error((parser), CLN_NATIVE_ERROR, CLN_NATIVE_SYNTAX_ERROR, __VA_ARGS__)
#define cln_cql_invalid_request(parser, ...)                                                       \
    cln_cql_parse_error((parser), CLN_ERROR, CLN_ERROR_INVALID, __VA_ARGS__)
/* @expected lists what could have come in place of the token, and ends with NULL. */
void cln_cql_report_unexpected(ClnCqlParser *parser, const char *const *expected,
                               gboolean is_reserved_word);

/* ast.c. These allocate in the parser's arena, and set its error if a limit is passed. */
ClnCqlTerm *cln_cql_constant(ClnCqlParser *parser, ClnCqlTermKind kind, ClnBytes text);
ClnCqlTerm *cln_cql_term(ClnCqlParser *parser, ClnCqlTermKind kind, const char *name);
ClnCqlTerm *cln_cql_marker(ClnCqlParser *parser, const char *name);
/* Returns @term. */
ClnCqlTerm *cln_cql_term_add(ClnCqlParser *parser, ClnCqlTerm *term, const ClnCqlTerm *item);
void cln_cql_add_clause(ClnCqlParser *parser, ClnCqlList *list, const ClnCqlTerm *left,
                        ClnCqlOperator op, const ClnCqlTerm *right);
const char *cln_cql_fold_case(ClnCqlParser *parser, ClnBytes word);
ClnBytes cln_cql_unquote(ClnCqlParser *parser, ClnBytes quoted);

/* lexer.l */
void cln_cql_lexer_open(ClnCqlParser *parser);
void cln_cql_lexer_close(ClnCqlParser *parser);
