/* What is said of a statement that does not parse. */
#include "base/error.h"
#include "protocol/native/response.h"
#include "query/syntax/parser.h"

/* Counts from 1, in characters. */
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

G_GNUC_PRINTF(4, 0)
static void set_error(ClnCqlParser *parser, GQuark domain, gint code, const char *format,
                      va_list arguments)
{
    guint line, column;
    if (parser->error)
        return;
    locate(parser, &line, &column);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    g_set_error(&parser->error, domain, code, "line %u, column %u: %s", line, column, cause);
}

void cln_cql_reject(ClnCqlParser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(parser, CLN_NATIVE_ERROR, CLN_NATIVE_SYNTAX_ERROR, format, arguments);
    va_end(arguments);
}

void cln_cql_refuse(ClnCqlParser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(parser, CLN_ERROR, CLN_ERROR_INVALID, format, arguments);
    va_end(arguments);
}

/* The word at which parsing stopped, and the one before it. Each is one of those listed, or any
 * where there is no list. The first that fits is taken. */
typedef struct {
    const char *previous, *word;
    const char *advice;
} Sign;

#define SCHEMA_VERBS "create alter drop desc describe"
#define LOGINS "users and their rights are in the server's PasswordFile and AccessFile"

/* Of what is CQL in Cassandra. */
static const Sign unsupported[] = {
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

/* Of what people bring from SQL and from CQL2. */
static const Sign misconceptions[] = {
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

static const char *advise(const ClnCqlParser *parser, const Sign *signs, gsize count)
{
    ClnBytes previous =
        parser->previous.end ? text_of(parser, parser->previous) : cln_bytes("^", 1);
    for (const Sign *sign = signs; sign < signs + count; sign++) {
        if (is_listed(previous, sign->previous) &&
            is_listed(text_of(parser, parser->token), sign->word))
            return sign->advice;
    }
    return NULL;
}

/* Returns why the statement is sound CQL that is not served, or NULL. */
static const char *find_unsupported(const ClnCqlParser *parser)
{
    ClnBytes word = text_of(parser, parser->token);
    const ClnCqlTree *tree = parser->tree;
    if (is_listed(word, "alter") && parser->n_tokens > 3 && !tree->clauses.count)
        return "changing the type of a column or a field is not supported; add another";
    if (is_listed(word, "using") && tree->columns.count && !tree->values.count)
        return "custom indexes, such as SASI and SAI, are not supported";
    return advise(parser, unsupported, G_N_ELEMENTS(unsupported));
}

void cln_cql_report_unexpected(ClnCqlParser *parser, const char *const *expected)
{
    const char *advice = find_unsupported(parser);
    if (advice) {
        cln_cql_refuse(parser, "%s", advice);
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
    advice = advise(parser, misconceptions, G_N_ELEMENTS(misconceptions));
    if (!advice && g_strv_contains(expected, "a name") &&
        cln_cql_is_reserved(
            cln_cql_token_of_word(cln_cql_fold(parser, cln_bytes(word.data, MIN(word.len, 32))))))
        advice = "that word is reserved, and is a name only in double quotes";
    if (!advice && word.len && *word.data == '"' && g_strv_contains(expected, "a value"))
        advice = "text goes in single quotes";
    cln_cql_reject(parser, "expected %s, but found %s%s%s", list->str,
                   word.len ? CLN_QUOTE(word) : "the end", advice ? "; " : "",
                   advice ? advice : "");
}
