/* Splits a statement into the tokens of grammar.y. */

%option reentrant bison-bridge noyywrap nounput noinput nodefault never-interactive 8bit
%option case-insensitive prefix="cln_cql_yy" extra-type="ClnCqlParser *"

%{
#include "query/syntax/parser.h"
#include "grammar.h"

#define YYSTYPE CLN_CQL_YYSTYPE
#define TEXT cln_bytes(yytext, (gsize)yyleng)
#define YY_USER_ACTION                                                                             \
    yyextra->token = (ClnCqlSpan){yyextra->token.end, yyextra->token.end + (gsize)yyleng};
#define CONSTANT(kind, text) (yylval->term = cln_cql_constant(yyextra, CLN_TERM_##kind, (text)))
#define KEPT cln_arena_copy(yyextra->arena, TEXT)
#define FAIL(...) return cln_cql_syntax_error(yyextra, __VA_ARGS__), CLN_CQL_YYerror
%}

DIGITS -?[0-9]+
HEX    [0-9a-f]

%%

[ \t\r\n\f]+|"\xef\xbb\xbf"   ;
("--"|"//")[^\r\n]*           ;
"/*"([^*]|"*"+[^*/])*"*"+"/"  ;
"/*"                          FAIL("this comment is never closed");

'([^']|'')*'             { CONSTANT(STRING, cln_cql_unquote(yyextra, TEXT)); return STRING; }
"$$"([^$]|"$"[^$])*"$$"  {
                             ClnBytes inside = cln_bytes(yytext + 2, (gsize)yyleng - 4);
                             CONSTANT(STRING, cln_arena_copy(yyextra->arena, inside));
                             return STRING;
                         }
'|"$$"                   FAIL("this string is never closed");

\"([^"\0]|\"\")+\"       {
                             yylval->name = (const char *)cln_cql_unquote(yyextra, TEXT).data;
                             return NAME;
                         }
\"                       FAIL("this name is empty or never closed");

{HEX}{8}(-{HEX}{4}){3}-{HEX}{12}     { CONSTANT(UUID, KEPT); return CONSTANT; }
0x{HEX}*                             { CONSTANT(HEX, KEPT); return CONSTANT; }
true|false                           { CONSTANT(BOOLEAN, KEPT); return CONSTANT; }
{DIGITS}                             { CONSTANT(INTEGER, KEPT); return INTEGER; }
{DIGITS}("."[0-9]*)?(e[-+]?[0-9]+)?  |
-?(nan|infinity)                     { CONSTANT(FLOAT, KEPT); return CONSTANT; }

[a-z][a-z0-9_]*          {
                             yylval->name = cln_cql_fold_case(yyextra, TEXT);
                             gpointer token = g_hash_table_lookup(yyextra->keywords, yylval->name);
                             return token ? GPOINTER_TO_INT(token) : NAME;
                         }

"<="                     return LTE;
">="                     return GTE;
"!="                     return NEQ;
"+="                     return PLUS_EQ;
"-="                     return MINUS_EQ;
[-+*=<>(){}\[\],.:;?]    return *yytext;

"\xe2\x80"[\x98\x99\x9c\x9d]  FAIL("%s is a typographic quote; use a plain one", CLN_QUOTE(TEXT));
"\xc2\xa0"                    FAIL("there is a no-break space here; use a plain one");
[\xc0-\xff][\x80-\xbf]*|.     FAIL("%s cannot stand outside quotes", CLN_QUOTE(TEXT));

<<EOF>>                  {
                             yyextra->token = (ClnCqlSpan){yyextra->text.len, yyextra->text.len};
                             return END;
                         }

%%

int cln_cql_next_token(CLN_CQL_YYSTYPE *value, ClnCqlParser *parser)
{
    parser->previous = parser->token;
    int token = parser->error ? END : yylex(value, parser->lexer);
    if (++parser->n_tokens > CLN_CQL_MAX_TOKENS)
        cln_cql_invalid_request(parser,
                                "a statement has at most %d words, values and signs; bind long "
                                "lists to markers, or split the batch", CLN_CQL_MAX_TOKENS);
    if (!parser->error)
        cln_reservation_ensure(parser->arena->memory, 0, &parser->error);
    return parser->error ? CLN_CQL_YYerror : token;
}

void cln_cql_lexer_open(ClnCqlParser *parser)
{
    yylex_init_extra(parser, &parser->lexer);
    yy_scan_bytes((const char *)parser->text.data, (int)parser->text.len, parser->lexer);
}

void cln_cql_lexer_close(ClnCqlParser *parser)
{
    yylex_destroy(parser->lexer);
}
