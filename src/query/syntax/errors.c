/* Error messages for statements that do not parse, with hints for common mistakes. */
#include "query/syntax/parser.h"

/* Finds the line and the column of the current token, counting characters from 1. */
static void locate(const ClnCqlParser *parser, guint *line, guint *column)
{
    const guint8 *text = parser->text.data;
    *line = *column = 1;
    for (gsize i = 0; i < parser->token.start; i++) {
        gboolean ends_line =
            text[i] == '\n' ||
            (text[i] == '\r' && (i + 1 == parser->text.len || text[i + 1] != '\n'));
        *line += ends_line;
        *column = ends_line ? 1 : *column + ((text[i] & 0xc0) != 0x80);
    }
}

void cln_cql_parse_error(ClnCqlParser *parser, GQuark domain, gint code, const char *format, ...)
{
    if (parser->error)
        return;
    guint line, column;
    locate(parser, &line, &column);
    va_list arguments;
    va_start(arguments, format);
    parser->error = g_error_new_valist(domain, code, format, arguments);
    va_end(arguments);
    g_prefix_error(&parser->error, "line %u, column %u: ", line, column);
}

/* A hint applies if parsing stopped at a token in @word, after one in @previous. Each is a
 * space-separated list, or NULL for any token. "^" is the start of the statement. The first hint
 * that applies is used. */
typedef struct {
    const char *previous, *word;
    const char *message;
} Hint;

#define SCHEMA_VERBS "create alter drop desc describe"
#define LOGINS "users and their rights are in the server's PasswordFile and AccessFile"

/* CQL that Cassandra supports and Colonnade does not. */
static const Hint unsupported[] = {
    {SCHEMA_VERBS " materialized", "materialized view",
     "materialized views are not supported; write a second table in the same batch"},
    {SCHEMA_VERBS, "function aggregate or",
     "user-defined functions and aggregates are not supported"},
    {"function aggregate", NULL, "user-defined functions and aggregates are not supported"},
    {SCHEMA_VERBS, "trigger", "triggers are not supported"},
    {SCHEMA_VERBS, "role user", "roles and users are not supported in CQL; " LOGINS},
    {"^", "grant revoke list", "roles and permissions are not supported in CQL; " LOGINS},
    {"create", "custom", "custom indexes, such as SASI and SAI, are not supported"},
    {"json", NULL, "JSON is not supported"},
    {NULL, "json", "JSON is not supported"},
    {NULL, "group", "GROUP BY is not supported"},
    {NULL, "per", "PER PARTITION LIMIT is not supported"},
    {NULL, "like", "LIKE is not supported; ask for a range of a clustering column"},
    {"compact", "storage", "DROP COMPACT STORAGE is not supported"},
};

/* Habits from SQL and from CQL2. */
static const Hint sql_habits[] = {
    {NULL, "join inner left", "CQL has no joins; keep a table for each query"},
    {NULL, "or", "CQL has no OR; use IN, or a query for each case"},
    {NULL, "between", "CQL has no BETWEEN; use >= and <="},
    {"(", "select", "CQL has no subqueries"},
    {"using", "consistency", "the driver or cqlsh sets the consistency level"},
    {";", NULL, "send one statement at a time"},
};

static ClnBytes text_of(const ClnCqlParser *parser, ClnCqlSpan span)
{
    return cln_bytes(parser->text.data + span.start, span.end - span.start);
}

static gboolean is_listed(ClnBytes word, const char *list)
{
    for (const char *at = list; at && *at; at += strspn(at, " ")) {
        gsize len = strcspn(at, " ");
        if (len == word.len && !g_ascii_strncasecmp(at, (const char *)word.data, len))
            return TRUE;
        at += len;
    }
    return !list;
}

static const char *find_hint(const ClnCqlParser *parser, const Hint *hints, gsize count)
{
    ClnBytes previous =
        parser->previous.end ? text_of(parser, parser->previous) : cln_bytes("^", 1);
    for (const Hint *hint = hints; hint < hints + count; hint++) {
        if (is_listed(previous, hint->previous) &&
            is_listed(text_of(parser, parser->token), hint->word))
            return hint->message;
    }
    return NULL;
}

/* If the statement seems to be valid CQL that is not supported, returns a message that says so. */
static const char *find_unsupported(const ClnCqlParser *parser)
{
    ClnBytes word = text_of(parser, parser->token);
    const ClnCqlAst *ast = parser->ast;
    if (is_listed(word, "alter") && parser->n_tokens > 3 && !ast->clauses.count)
        return "changing the type of a column or a field is not supported; add another";
    if (is_listed(word, "using") && ast->columns.count && !ast->values.count)
        return "custom indexes, such as SASI and SAI, are not supported";
    return find_hint(parser, unsupported, G_N_ELEMENTS(unsupported));
}

void cln_cql_report_unexpected(ClnCqlParser *parser, const char *const *expected,
                               gboolean is_reserved_word)
{
    const char *message = find_unsupported(parser);
    if (message) {
        cln_cql_invalid_request(parser, "%s", message);
        return;
    }
    ClnBytes word = text_of(parser, parser->token);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; expected[i]; i++)
        g_string_append_printf(list, "%s%s",
                               !i                ? ""
                               : expected[i + 1] ? ", "
                                                 : " or ",
                               expected[i]);
    message = find_hint(parser, sql_habits, G_N_ELEMENTS(sql_habits));
    if (!message && is_reserved_word && g_strv_contains(expected, "a name"))
        message = "that word is reserved, and is a name only in double quotes";
    if (!message && word.len && *word.data == '"' && g_strv_contains(expected, "a value"))
        message = "text goes in single quotes";
    cln_cql_syntax_error(parser, "expected %s, but found %s%s%s", list->str,
                         word.len ? CLN_QUOTE(word) : "the end", message ? "; " : "",
                         message ? message : "");
}
