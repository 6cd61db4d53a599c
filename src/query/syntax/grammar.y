/* The grammar of CQL. Its actions only fill in the current AST; see ast.h. */

%require "3.6"
%define api.pure full
%define api.prefix {cln_cql_yy}
%define parse.error custom
%define parse.lac full
/* CONTAINS KEY (...) could be a call of a function named "key". */
%expect 1
%param {ClnCqlParser *parser}

%code requires {
#include "query/syntax/parser.h"
}

%code provides {
int cln_cql_next_token(CLN_CQL_YYSTYPE *value, ClnCqlParser *parser);
/* Returns the name that a %token declaration gives @token, such as "SELECT". */
const char *cln_cql_token_name(int token);
}

%code {
#undef yylex
#define yylex cln_cql_next_token
#define YYMAXDEPTH YYINITDEPTH
#define YYINITDEPTH (8 * CLN_CQL_MAX_DEPTH)

#define AST (parser->ast)
#define TERM(kind, name) cln_cql_term(parser, CLN_TERM_##kind, (name))
#define WITH(term, item) cln_cql_term_add(parser, (term), (item))
#define CLAUSE(list, left, op, right) cln_cql_add_clause(parser, &AST->list, (left), (op), (right))
#define ADD(list, item) cln_cql_list_add(&AST->list, (item), parser->arena)
#define AS(kind_, term) ((term)->kind = CLN_TERM_##kind_, (term))

/* Bison calls this only when its stack is full. */
static void yyerror(ClnCqlParser *parser, const char *message G_GNUC_UNUSED)
{
    cln_cql_invalid_request(parser, "values and types can be nested %d deep", CLN_CQL_MAX_DEPTH);
}

static void set_once(ClnCqlParser *parser, const ClnCqlTerm **slot, const ClnCqlTerm *term)
{
    if (*slot)
        cln_cql_syntax_error(parser, "USING gives the same thing twice");
    *slot = term;
}

/* For c = c + 1, where @same is the second c. */
static void modify(ClnCqlParser *parser, const ClnCqlTerm *column, const char *same,
                   ClnCqlOperator op, const ClnCqlTerm *value)
{
    if (column->kind != CLN_TERM_NAME || !g_str_equal(column->name, same))
        cln_cql_syntax_error(parser, "a column can only be computed from itself, as in c = c + 1");
    CLAUSE(clauses, column, op, value);
}

static ClnCqlTerm *call(ClnCqlParser *parser, const char *keyspace, const char *name,
                        ClnCqlTerm *arguments)
{
    if (keyspace && !g_str_equal(keyspace, "system"))
        cln_cql_invalid_request(parser, "user-defined functions are not supported");
    arguments->name = name;
    return AS(CALL, arguments);
}
}

%union {
    const char *name;
    ClnCqlTerm *term;
    ClnCqlOperator op;
}

%token END 0 "the end"
%token <name> NAME "a name"
%token <term> STRING "a string" INTEGER "a whole number" CONSTANT "a value"
%token LTE "'<='" GTE "'>='" NEQ "'!='" PLUS_EQ "'+='" MINUS_EQ "'-='"

/* Reserved words. A keyword is spelled as its name here. keywords.c and the error report below rely
 * on the order of these groups, and on K_AS coming first in the next. */
%token RESERVED K_ADD "ADD" K_ALLOW "ALLOW" K_ALTER "ALTER" K_AND "AND" K_APPLY "APPLY" K_ASC "ASC"
    K_BATCH "BATCH" K_BEGIN "BEGIN" K_BY "BY" K_CREATE "CREATE" K_DELETE "DELETE" K_DESC "DESC"
    K_DESCRIBE "DESCRIBE" K_DROP "DROP" K_FROM "FROM" K_FULL "FULL" K_IF "IF" K_IN "IN"
    K_INDEX "INDEX" K_INSERT "INSERT" K_INTO "INTO" K_KEYSPACE "KEYSPACE" K_LIMIT "LIMIT"
    K_NOT "NOT" K_NULL "NULL" K_ON "ON" K_ORDER "ORDER" K_PRIMARY "PRIMARY" K_RENAME "RENAME"
    K_SCHEMA "SCHEMA" K_SELECT "SELECT" K_SET "SET" K_TABLE "TABLE" K_TO "TO" K_TOKEN "TOKEN"
    K_TRUNCATE "TRUNCATE" K_UNLOGGED "UNLOGGED" K_UPDATE "UPDATE" K_USE "USE" K_USING "USING"
    K_WHERE "WHERE" K_WITH "WITH"

/* Words that can also be names. */
%token <name> K_AS "AS" K_CLUSTERING "CLUSTERING" K_COMPACT "COMPACT" K_CONTAINS "CONTAINS"
    K_COUNTER "COUNTER" K_DISTINCT "DISTINCT" K_EXISTS "EXISTS" K_FILTERING "FILTERING"
    K_KEY "KEY" K_ONLY "ONLY" K_STATIC "STATIC" K_STORAGE "STORAGE" K_TIMESTAMP "TIMESTAMP"
    K_TTL "TTL" K_TYPE "TYPE" K_VALUES "VALUES" END_OF_KEYWORDS

%type <name> name plain_name function_name subject
%type <term> column columns term terms terms_or_none constant marker pairs fields whole_number
%type <term> selector selectors selectors_or_none alias part element in_values type types
%type <term> partition_key primary_key option_value index_target
%type <op> comparison direction definition_kind

%%

request: statement semicolons
semicolons: %empty | semicolons ';'

statement:
    select     { AST->kind = CLN_CQL_SELECT; }
|   modification
|   batch      { AST->kind = CLN_CQL_BATCH; }
|   K_USE keyspace  { AST->kind = CLN_CQL_USE; }
|   describe   { AST->kind = CLN_CQL_DESCRIBE; }
|   K_TRUNCATE optional_table qualified  { AST->kind = CLN_CQL_TRUNCATE; }
|   keyspace_statement
|   table_statement
|   index_statement
|   type_statement

/* Names */

plain_name: NAME | K_CLUSTERING | K_COMPACT | K_CONTAINS | K_COUNTER | K_EXISTS | K_FILTERING
|   K_KEY | K_STATIC | K_STORAGE | K_TIMESTAMP | K_TTL | K_TYPE | K_DISTINCT | K_ONLY | K_VALUES
name: plain_name | K_AS

keyspace: name  { AST->keyspace = $1; }
qualified:
    name           { AST->name = $1; }
|   name '.' name  { AST->keyspace = $1; AST->name = $3; }

column: name  { $$ = TERM(NAME, $1); }
columns:
    column              { $$ = WITH(TERM(TUPLE, NULL), $1); }
|   columns ',' column  { $$ = WITH($1, $3); }

/* A column, or a part of one. */
part:
    column
|   element
|   column '.' name  { $$ = WITH(TERM(FIELD, $3), $1); }
element: column '[' term ']'  { $$ = WITH(WITH(TERM(ELEMENT, NULL), $1), $3); }

optional_table: %empty | K_TABLE
if_exists: %empty | K_IF K_EXISTS  { AST->if_exists = TRUE; }
if_not_exists: %empty | K_IF K_NOT K_EXISTS  { AST->if_not_exists = TRUE; }

/* Values */

constant: STRING | INTEGER | CONSTANT
marker:
    '?'       { $$ = cln_cql_marker(parser, NULL); }
|   ':' name  { $$ = cln_cql_marker(parser, $2); }
whole_number: INTEGER | marker

term:
    constant
|   marker
|   K_NULL                 { $$ = TERM(NULL, NULL); }
|   '[' terms_or_none ']'  { $$ = AS(LIST, $2); }
|   '{' terms_or_none '}'  { $$ = AS(SET, $2); }
|   '{' pairs '}'          { $$ = $2; }
|   '{' fields '}'         { $$ = $2; }
|   '(' terms ')'          { $$ = $2; }
|   '(' name ')' term      { $$ = WITH(WITH(TERM(CAST, NULL), TERM(TYPE, $2)), $4); }
|   function_name '(' terms_or_none ')'  { $$ = call(parser, NULL, $1, $3); }
|   name '.' function_name '(' terms_or_none ')'  { $$ = call(parser, $1, $3, $5); }

function_name: name | K_TOKEN  { $$ = "token"; }
terms:
    term            { $$ = WITH(TERM(TUPLE, NULL), $1); }
|   terms ',' term  { $$ = WITH($1, $3); }
terms_or_none: terms | %empty  { $$ = TERM(TUPLE, NULL); }
pairs:
    term ':' term            { $$ = WITH(WITH(TERM(MAP, NULL), $1), $3); }
|   pairs ',' term ':' term  { $$ = WITH(WITH($1, $3), $5); }
fields:
    column ':' term             { $$ = WITH(WITH(TERM(FIELDS, NULL), $1), $3); }
|   fields ',' column ':' term  { $$ = WITH(WITH($1, $3), $5); }

type:
    name                 { $$ = TERM(TYPE, $1); }
|   name '.' name        { $$ = TERM(TYPE, $3); $$->keyspace = $1; }
|   name '<' types '>'   { $$ = AS(TYPE, $3); $$->name = $1; }
|   K_SET '<' types '>'  { $$ = AS(TYPE, $3); $$->name = "set"; }
|   STRING
types:
    type            { $$ = WITH(TERM(TUPLE, NULL), $1); }
|   types ',' type  { $$ = WITH($1, $3); }

/* WHERE and IF */

comparison:
    '='       { $$ = CLN_CQL_EQ; }
|   NEQ   { $$ = CLN_CQL_NE; }
|   '<'       { $$ = CLN_CQL_LT; }
|   LTE   { $$ = CLN_CQL_LTE; }
|   '>'       { $$ = CLN_CQL_GT; }
|   GTE  { $$ = CLN_CQL_GTE; }
in_values: marker | '(' terms_or_none ')'  { $$ = $2; }

relations: relation | relations K_AND relation
relation:
    column comparison term           { CLAUSE(where, $1, $2, $3); }
|   element '=' term                 { CLAUSE(where, $1, CLN_CQL_EQ, $3); }
|   column K_IN in_values              { CLAUSE(where, $1, CLN_CQL_IN, $3); }
|   column K_CONTAINS term           { CLAUSE(where, $1, CLN_CQL_CONTAINS, $3); }
|   column K_CONTAINS K_KEY term     { CLAUSE(where, $1, CLN_CQL_CONTAINS_KEY, $4); }
|   '(' columns ')' comparison term  { CLAUSE(where, $2, $4, $5); }
|   '(' columns ')' K_IN in_values     { CLAUSE(where, $2, CLN_CQL_IN, $5); }
|   K_TOKEN '(' columns ')' comparison term
        { CLAUSE(where, call(parser, NULL, "token", $3), $5, $6); }
|   '(' relation ')'

conditions_or_none: if_exists | K_IF conditions
conditions: condition | conditions K_AND condition
condition:
    part comparison term  { CLAUSE(conditions, $1, $2, $3); }
|   part K_IN in_values     { CLAUSE(conditions, $1, CLN_CQL_IN, $3); }

/* SELECT */

select: K_SELECT selection K_FROM qualified where order limit filtering
selection:
    '*'
|   outputs
|   K_DISTINCT '*'      { AST->is_distinct = TRUE; }
|   K_DISTINCT outputs  { AST->is_distinct = TRUE; }
outputs: output | outputs ',' output
output: selector alias  { CLAUSE(clauses, $1, CLN_CQL_DEFINE, $2); }
alias: %empty { $$ = NULL; } | K_AS column { $$ = $2; }

selector:
    plain_name         { $$ = TERM(NAME, $1); }
|   constant
|   marker
|   K_NULL             { $$ = TERM(NULL, NULL); }
|   selector '.' name  { $$ = WITH(TERM(FIELD, $3), $1); }
|   plain_name '(' selectors_or_none ')'  { $$ = call(parser, NULL, $1, $3); }
|   plain_name '(' selectors K_AS
        { $$ = $3; cln_cql_invalid_request(parser, "CAST is not supported"); }
|   K_TOKEN '(' selectors ')'             { $$ = call(parser, NULL, "token", $3); }
|   selector '.' function_name '(' selectors_or_none ')'
        { $$ = call(parser, $1->kind == CLN_TERM_NAME ? $1->name : "", $3, $5); }
selectors:
    selector                { $$ = WITH(TERM(TUPLE, NULL), $1); }
|   selectors ',' selector  { $$ = WITH($1, $3); }
selectors_or_none:
    selectors
|   '*'     { $$ = WITH(TERM(TUPLE, NULL), TERM(NAME, "*")); }
|   %empty  { $$ = TERM(TUPLE, NULL); }

where: %empty | K_WHERE relations
order: %empty | K_ORDER K_BY loose_orderings
loose_orderings: loose_ordering | loose_orderings ',' loose_ordering
loose_ordering: ordering | column  { CLAUSE(orderings, $1, CLN_CQL_ASCENDING, NULL); }
ordering: column direction  { CLAUSE(orderings, $1, $2, NULL); }
direction: K_ASC { $$ = CLN_CQL_ASCENDING; } | K_DESC { $$ = CLN_CQL_DESCENDING; }
limit: %empty | K_LIMIT whole_number  { AST->limit = $2; }
filtering: %empty | K_ALLOW K_FILTERING  { AST->allows_filtering = TRUE; }

/* INSERT, UPDATE, DELETE and BATCH */

modification:
    K_INSERT K_INTO qualified '(' columns ')' K_VALUES '(' terms ')' if_not_exists using
        { AST->kind = CLN_CQL_INSERT; AST->columns = $5->items; AST->values = $9->items; }
|   K_UPDATE qualified using K_SET assignments K_WHERE relations conditions_or_none
        { AST->kind = CLN_CQL_UPDATE; }
|   K_DELETE removals_or_none K_FROM qualified using_timestamp K_WHERE relations conditions_or_none
        { AST->kind = CLN_CQL_DELETE; }

using: %empty | K_USING usages
usages: usage | usages K_AND usage
usage: timestamp | K_TTL whole_number  { set_once(parser, &AST->ttl, $2); }
using_timestamp: %empty | K_USING timestamp
timestamp: K_TIMESTAMP whole_number  { set_once(parser, &AST->timestamp, $2); }

assignments: assignment | assignments ',' assignment
assignment:
    part '=' term           { CLAUSE(clauses, $1, CLN_CQL_ASSIGN, $3); }
|   part '=' name '+' term  { modify(parser, $1, $3, CLN_CQL_ADD, $5); }
|   part '=' name '-' term  { modify(parser, $1, $3, CLN_CQL_SUBTRACT, $5); }
|   part '=' term '+' name  { modify(parser, $1, $5, CLN_CQL_PREPEND, $3); }
|   column PLUS_EQ term       { CLAUSE(clauses, $1, CLN_CQL_ADD, $3); }
|   column MINUS_EQ term     { CLAUSE(clauses, $1, CLN_CQL_SUBTRACT, $3); }
|   part '=' name INTEGER   {
        /* In c = c -1, the lexer has taken the minus as the sign of the number. */
        modify(parser, $1, *$4->text.data == '-' ? $3 : "", CLN_CQL_ADD, $4);
    }

removals_or_none: %empty | removals
removals: removal | removals ',' removal
removal: part  { CLAUSE(clauses, $1, CLN_CQL_REMOVE, NULL); }

batch: K_BEGIN batch_kind K_BATCH using members K_APPLY K_BATCH
batch_kind:
    %empty
|   K_UNLOGGED  { AST->batch_kind = CLN_BATCH_UNLOGGED; }
|   K_COUNTER   { AST->batch_kind = CLN_BATCH_COUNTER; }
members: %empty | members member | members member ';'
member: { AST = cln_arena_new(parser->arena, ClnCqlAst, 1); } modification {
        const ClnCqlAst *member = AST;
        AST = parser->statement;
        ADD(members, member);
    }

/* DESCRIBE */

describe: describe_word description | describe_word description K_WITH NAME
describe_word: K_DESCRIBE | K_DESC
description:
    qualified
|   K_SCHEMA                       { AST->subject = "schema"; }
|   K_FULL K_SCHEMA                { AST->subject = "full schema"; }
|   only K_KEYSPACE                { AST->subject = "keyspace"; }
|   only K_KEYSPACE keyspace       { AST->subject = "keyspace"; }
|   subject qualified              { AST->subject = $1; }
only: %empty | K_ONLY  { AST->is_only = TRUE; }
subject: K_TYPE | K_TABLE { $$ = "table"; } | K_INDEX { $$ = "index"; }

/* Keyspaces */

keyspace_word: K_KEYSPACE | K_SCHEMA
keyspace_statement:
    K_CREATE keyspace_word if_not_exists keyspace K_WITH options
        { AST->kind = CLN_CQL_CREATE_KEYSPACE; }
|   K_ALTER keyspace_word keyspace K_WITH options  { AST->kind = CLN_CQL_ALTER_KEYSPACE; }
|   K_DROP keyspace_word if_exists keyspace        { AST->kind = CLN_CQL_DROP_KEYSPACE; }

options: option | options K_AND option
option: column '=' option_value  { CLAUSE(options, $1, CLN_CQL_ASSIGN, $3); }
option_value:
    constant
|   name           { $$ = cln_cql_constant(parser, CLN_TERM_STRING, cln_bytes_of($1)); }
|   '{' pairs '}'  { $$ = $2; }
|   '{' '}'        { $$ = TERM(MAP, NULL); }

/* Tables */

table_statement:
    K_CREATE K_TABLE if_not_exists qualified '(' table_items ')' table_options_or_none
        { AST->kind = CLN_CQL_CREATE_TABLE; }
|   alter_table K_ADD definition           { AST->kind = CLN_CQL_ADD_COLUMNS; }
|   alter_table K_ADD '(' definitions ')'  { AST->kind = CLN_CQL_ADD_COLUMNS; }
|   alter_table K_DROP column
        { AST->kind = CLN_CQL_DROP_COLUMNS; ADD(columns, $3); }
|   alter_table K_DROP '(' columns ')'
        { AST->kind = CLN_CQL_DROP_COLUMNS; AST->columns = $4->items; }
|   alter_table K_RENAME renamings         { AST->kind = CLN_CQL_RENAME_COLUMNS; }
|   alter_table K_WITH options             { AST->kind = CLN_CQL_SET_OPTIONS; }
|   K_DROP K_TABLE if_exists qualified     { AST->kind = CLN_CQL_DROP_TABLE; }
alter_table: K_ALTER K_TABLE qualified

table_items: table_item | table_items ',' | table_items ',' table_item
table_item:
    definition
|   column type definition_kind K_PRIMARY K_KEY {
        CLAUSE(clauses, $1, $3, $2);
        ADD(primary_keys, WITH(TERM(TUPLE, NULL), WITH(TERM(TUPLE, NULL), $1)));
    }
|   K_PRIMARY K_KEY '(' primary_key ')'  { ADD(primary_keys, $4); }
primary_key:
    partition_key           { $$ = WITH(TERM(TUPLE, NULL), $1); }
|   primary_key ',' column  { $$ = WITH($1, $3); }
partition_key:
    column           { $$ = WITH(TERM(TUPLE, NULL), $1); }
|   '(' columns ')'  { $$ = $2; }

definitions: definition | definitions ',' definition
definition: column type definition_kind  { CLAUSE(clauses, $1, $3, $2); }
definition_kind: %empty { $$ = CLN_CQL_DEFINE; } | K_STATIC { $$ = CLN_CQL_DEFINE_STATIC; }

table_options_or_none: %empty | K_WITH table_options
table_options: table_option | table_options K_AND table_option
table_option:
    option
|   K_COMPACT K_STORAGE  { AST->is_compact = TRUE; }
|   K_CLUSTERING K_ORDER K_BY '(' orderings ')'
orderings: ordering | orderings ',' ordering

renamings: renaming | renamings K_AND renaming
renaming: column K_TO column  { CLAUSE(clauses, $1, CLN_CQL_DEFINE, $3); }

/* Indexes */

index_statement:
    K_CREATE K_INDEX if_not_exists index_name K_ON qualified '(' index_targets ')'
        { AST->kind = CLN_CQL_CREATE_INDEX; }
|   K_DROP K_INDEX if_exists qualified  { AST->kind = CLN_CQL_DROP_INDEX; }
index_name: %empty | name  { AST->index_name = $1; }
index_targets:
    index_target                    { ADD(columns, $1); }
|   index_targets ',' index_target  { ADD(columns, $3); }
index_target:
    column
|   name '(' column ')'    { $$ = WITH(TERM(CALL, $1), $3); }
|   K_FULL '(' column ')'  { $$ = WITH(TERM(CALL, "full"), $3); }

/* User types */

type_statement:
    K_CREATE K_TYPE if_not_exists qualified '(' field_definitions ')'
        { AST->kind = CLN_CQL_CREATE_TYPE; }
|   K_ALTER K_TYPE qualified K_ADD field_definition  { AST->kind = CLN_CQL_ADD_FIELD; }
|   K_ALTER K_TYPE qualified K_RENAME renamings      { AST->kind = CLN_CQL_RENAME_FIELDS; }
|   K_DROP K_TYPE if_exists qualified                { AST->kind = CLN_CQL_DROP_TYPE; }
field_definitions: field_definition | field_definitions ',' | field_definitions ',' field_definition
field_definition: column type  { CLAUSE(clauses, $1, CLN_CQL_DEFINE, $2); }

%%

const char *cln_cql_token_name(int token)
{
    return yysymbol_name(YYTRANSLATE(token));
}

/* Lists the expected tokens. Those that can be a name are reported once as "a name", and those that
 * can begin a term once as "a value". */
static int yyreport_syntax_error(const yypcontext_t *context, ClnCqlParser *parser)
{
    yysymbol_kind_t kinds[YYNTOKENS];
    const char *expected[YYNTOKENS + 1] = {NULL};
    int count = yypcontext_expected_tokens(context, kinds, YYNTOKENS), kept = 0;
    gboolean takes_names = FALSE, takes_terms = FALSE;
    for (int i = 0; i < count; i++) {
        takes_names |= kinds[i] == YYSYMBOL_NAME;
        takes_terms |= kinds[i] == YYSYMBOL_K_NULL;
    }
    for (int i = 0; i < count; i++) {
        const char *word = yysymbol_name(kinds[i]);
        gboolean is_name = kinds[i] == YYSYMBOL_NAME || kinds[i] >= YYSYMBOL_K_AS;
        gboolean is_symbol = *word == '\'';
        gboolean begins_term =
            is_symbol ? strchr("?:[{(", word[1]) != NULL
                    : is_name || kinds[i] == YYSYMBOL_STRING || kinds[i] == YYSYMBOL_INTEGER ||
                          kinds[i] == YYSYMBOL_K_NULL || kinds[i] == YYSYMBOL_K_TOKEN;
        gboolean is_keyword_name = is_name && !is_symbol && kinds[i] != YYSYMBOL_NAME;
        gboolean is_covered = takes_terms ? begins_term : takes_names && is_keyword_name;
        if (!is_covered)
            expected[kept++] = word;
    }
    yysymbol_kind_t found = yypcontext_token(context);
    cln_cql_report_unexpected(parser, expected,
                              found >= YYSYMBOL_RESERVED && found < YYSYMBOL_K_AS);
    return 0;
}
