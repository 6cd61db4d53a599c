/* parser.h: what the grammar, the lexer and the code around them share. */
#pragma once

#include "query/syntax/tree.h"

typedef struct {
    gsize start, end; /* in the text */
} ClnCqlSpan;

typedef struct {
    ClnBytes text;
    ClnArena *arena;
    GError *error; /* the first */
    gpointer lexer;
    ClnCqlSpan token, previous;
    guint n_tokens, n_markers;
    ClnCqlTree *tree;      /* at hand */
    ClnCqlTree *statement; /* the whole, which is another in a batch */
} ClnCqlParser;

/* Each sets the parser's error at its last token, unless there is one. */
void cln_cql_reject(ClnCqlParser *parser, const char *format, ...) G_GNUC_PRINTF(2, 3);
void cln_cql_refuse(ClnCqlParser *parser, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same for a token that does not belong. @expected ends with NULL. */
void cln_cql_report_unexpected(ClnCqlParser *parser, const char *const *expected);

/* Returns whether the text is a statement. */
gboolean cln_cql_run_grammar(ClnCqlParser *parser);

/* Reads one token, which is then the parser's. */
void cln_cql_read_first_token(ClnCqlParser *parser);

/* Returns the grammar's token for the @word in lower case, which may be that of a name. */
int cln_cql_token_of_word(const char *word);
gboolean cln_cql_is_reserved(int token);

/* Building the tree. What passes a limit sets the parser's error. */
ClnCqlTerm *cln_cql_constant(ClnCqlParser *parser, ClnCqlTermKind kind, ClnBytes text);
ClnCqlTerm *cln_cql_term(ClnCqlParser *parser, ClnCqlTermKind kind, const char *name);
ClnCqlTerm *cln_cql_marker(ClnCqlParser *parser, const char *name);
/* Returns @term. */
ClnCqlTerm *cln_cql_term_add(ClnCqlParser *parser, ClnCqlTerm *term, const ClnCqlTerm *item);
void cln_cql_add_clause(ClnCqlParser *parser, ClnCqlList *list, const ClnCqlTerm *left,
                        ClnCqlOperator op, const ClnCqlTerm *right);

/* Each returns a copy of a token's text: a name in lower case, or what is between its quotes. */
const char *cln_cql_fold(ClnCqlParser *parser, ClnBytes word);
ClnBytes cln_cql_unquote(ClnCqlParser *parser, ClnBytes quoted);
