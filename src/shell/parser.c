/* statement  = verb [operand] {clause}
 * path       = [name "."] name {"[" selector "]"}
 * selector   = literal {"," literal} | [literal] ":" [literal]
 * value      = literal | "{" literal ":" value {"," literal ":" value} [","] "}"
 * literal    = quoted | word | "0x" hex | type "(" [quoted | word] ")" */
#include "shell/command.h"
#include "shell/failure.h"
#include "shell/tokens.h"

static void member_clear(gpointer member)
{
    g_clear_pointer(&((ClnMember *)member)->members, g_array_unref);
}

void cln_command_free(ClnCommand *command)
{
    for (guint i = 0; i < CLN_DEEPEST_PATH; i++)
        g_clear_pointer(&command->path[i].names, g_array_unref);
    member_clear(&command->assigned);
    g_string_chunk_free(command->arena);
    g_free(command);
}

static gboolean expect(ClnTokens *tokens, char mark, const char *what, GError **error)
{
    return cln_tokens_accept(tokens, mark) || cln_tokens_expected(tokens, what, error);
}

/* Takes the next word if it is one of @words, and returns its index, or else -1. */
static int accept_one_of(ClnTokens *tokens, const char *const *words)
{
    ClnTokens ahead = *tokens;
    const char *word = cln_tokens_word(&ahead, CLN_IN_NAME);
    for (int i = 0; word && words[i]; i++) {
        if (!g_ascii_strcasecmp(word, words[i])) {
            *tokens = ahead;
            return i;
        }
    }
    return -1;
}

/* Literals and values */

static gboolean parse_call(ClnTokens *tokens, const char *function, ClnLiteral *out, GError **error)
{
    out->notation = cln_notation_find(function, error);
    if (!out->notation)
        return FALSE;
    if (out->notation->generate && cln_tokens_accept(tokens, ')'))
        return TRUE;
    return cln_tokens_text(tokens, CLN_IN_LITERAL, "a value", &out->text, error) &&
           expect(tokens, ')', "\")\"", error);
}

static gboolean parse_literal(ClnTokens *tokens, const char *what, ClnLiteral *out, GError **error)
{
    const char *word = cln_tokens_word(tokens, CLN_IN_LITERAL);
    if (!word)
        return cln_tokens_text(tokens, CLN_IN_LITERAL, what, &out->text, error);
    if (cln_tokens_accept(tokens, '('))
        return parse_call(tokens, word, out, error);
    if (!g_ascii_strncasecmp(word, "0x", 2))
        *out = (ClnLiteral){cln_bytes_of(word + 2), cln_notation_find("hex", NULL)};
    else
        out->text = cln_bytes_of(word);
    return TRUE;
}

static gpointer append_zeroed(GArray *array)
{
    g_array_set_size(array, array->len + 1);
    return array->data + (gsize)(array->len - 1) * g_array_get_element_size(array);
}

static gboolean parse_value(ClnTokens *tokens, guint depth, ClnMember *out, GError **error)
{
    if (depth >= CLN_DEEPEST_PATH || !cln_tokens_accept(tokens, '{'))
        return parse_literal(tokens, "a value", &out->value, error);
    out->members = g_array_new(FALSE, TRUE, sizeof(ClnMember));
    g_array_set_clear_func(out->members, member_clear);
    do {
        ClnMember *member = append_zeroed(out->members);
        if (!parse_literal(tokens, "a name", &member->name, error) ||
            !expect(tokens, ':', "\":\"", error) || !parse_value(tokens, depth + 1, member, error))
            return FALSE;
    } while (cln_tokens_accept(tokens, ',') && cln_tokens_peek(tokens) != '}');
    return expect(tokens, '}', "\",\" or \"}\"", error);
}

/* Paths */

static gboolean parse_selector(ClnTokens *tokens, const char *what, ClnSelector *out,
                               GError **error)
{
    if (cln_tokens_peek(tokens) != ':' && !parse_literal(tokens, what, &out->low, error))
        return FALSE;
    if (cln_tokens_accept(tokens, ':'))
        return cln_tokens_peek(tokens) == ']' || parse_literal(tokens, what, &out->high, error);
    out->names = g_array_new(FALSE, TRUE, sizeof(ClnLiteral));
    g_array_append_val(out->names, out->low);
    while (cln_tokens_accept(tokens, ',')) {
        if (!parse_literal(tokens, what, append_zeroed(out->names), error))
            return FALSE;
    }
    return TRUE;
}

static gboolean parse_name(ClnTokens *tokens, const char *what, const char **out, GError **error)
{
    ClnBytes name;
    if (!cln_tokens_text(tokens, CLN_IN_NAME, what, &name, error))
        return FALSE;
    *out = (const char *)name.data;
    return strlen(*out) == name.len ||
           cln_shell_fail(error, CLN_SHELL_SYNTAX, "the name of %s cannot hold \\x00", what);
}

static gboolean parse_family(ClnTokens *tokens, ClnCommand *command, GError **error)
{
    if (!parse_name(tokens, "a column family", &command->family, error))
        return FALSE;
    if (!cln_tokens_accept(tokens, '.'))
        return TRUE;
    command->keyspace = command->family;
    return parse_name(tokens, "a column family", &command->family, error);
}

static gboolean parse_path(ClnTokens *tokens, ClnCommand *command, GError **error)
{
    if (!parse_family(tokens, command, error))
        return FALSE;
    while (cln_tokens_accept(tokens, '[')) {
        if (command->depth == CLN_DEEPEST_PATH)
            return cln_shell_fail(error, CLN_SHELL_SYNTAX,
                                  "no path is longer than Family[key][super column][column]");
        const char *what = command->depth ? "a name" : "a row key";
        if (!parse_selector(tokens, what, &command->path[command->depth++], error) ||
            !expect(tokens, ']', "\"]\"", error))
            return FALSE;
    }
    return TRUE;
}

/* Statements */

static gboolean parse_verb(ClnTokens *tokens, const ClnVerbInfo **out, GError **error)
{
    const char *word = cln_tokens_word(tokens, CLN_IN_NAME);
    *out = word                             ? cln_verb_find(word)
           : cln_tokens_accept(tokens, '?') ? cln_verb_find("help")
                                            : NULL;
    if (!*out && word)
        return cln_shell_fail(error, CLN_SHELL_SYNTAX,
                              "there is no command %s; \"help\" lists them", CLN_QUOTE_TEXT(word));
    if (!*out)
        cln_tokens_expected(tokens, "a command", error);
    return *out != NULL;
}

static gboolean parse_topic(ClnTokens *tokens, ClnCommand *command, GError **error)
{
    int topic = accept_one_of(tokens, cln_topics);
    command->topic = (ClnTopic)topic;
    return topic >= 0 || cln_tokens_expected(tokens, "something to show", error);
}

static gboolean parse_described(ClnTokens *tokens, ClnCommand *command, GError **error)
{
    /* cassandra-cli said "describe keyspace NAME". */
    ClnTokens ahead = *tokens;
    if (accept_one_of(&ahead, (const char *const[]){"keyspace", NULL}) == 0 &&
        cln_tokens_peek(&ahead) && cln_tokens_peek(&ahead) != '.') {
        *tokens = ahead;
        return parse_name(tokens, "a keyspace", &command->keyspace, error);
    }
    return !cln_tokens_peek(tokens) || parse_family(tokens, command, error);
}

static gboolean parse_operand(ClnTokens *tokens, ClnCommand *command, GError **error)
{
    switch (cln_verbs[command->verb].operand) {
    case CLN_OPERAND_KEYSPACE:
        return parse_name(tokens, "a keyspace", &command->keyspace, error);
    case CLN_OPERAND_TOPIC:
        return parse_topic(tokens, command, error);
    case CLN_OPERAND_SCHEMA:
        return parse_described(tokens, command, error);
    case CLN_OPERAND_VERB:
        return !cln_tokens_peek(tokens) || parse_verb(tokens, &command->about, error);
    case CLN_OPERAND_PATH:
        return parse_path(tokens, command, error);
    case CLN_OPERAND_ASSIGNMENT:
        return parse_path(tokens, command, error) && expect(tokens, '=', "\"=\"", error) &&
               parse_value(tokens, 1, &command->assigned, error);
    case CLN_OPERAND_NONE:
        break;
    }
    return TRUE;
}

static gboolean parse_number(ClnTokens *tokens, gint64 least, gint64 *out, GError **error)
{
    ClnTokens before = *tokens;
    const char *word = cln_tokens_word(tokens, CLN_IN_LITERAL);
    return (word && g_ascii_string_to_signed(word, 10, least, G_MAXINT64, out, NULL)) ||
           cln_tokens_expected(&before, least > 0 ? "a number above 0" : "a whole number", error);
}

static gboolean parse_type(ClnTokens *tokens, const ClnNotation **out, GError **error)
{
    const char *word = cln_tokens_word(tokens, CLN_IN_NAME);
    if (!word)
        return cln_tokens_expected(tokens, "a type", error);
    *out = cln_notation_find(word, error);
    return *out != NULL;
}

static gboolean parse_clause(ClnTokens *tokens, ClnCommand *command, GError **error)
{
    ClnTokens before = *tokens;
    int clause = accept_one_of(tokens, cln_clauses);
    if (clause < 0 || !(cln_verbs[command->verb].clauses >> clause & 1))
        return cln_tokens_expected(&before, "the end of the statement", error);
    if (cln_command_has(command, (ClnClause)clause))
        return cln_shell_fail(error, CLN_SHELL_SYNTAX, "\"%s\" is given twice",
                              cln_clauses[clause]);
    command->clauses |= 1U << clause;
    switch ((ClnClause)clause) {
    case CLN_CLAUSE_LIMIT:
        return parse_number(tokens, 1, &command->limit, error);
    case CLN_CLAUSE_COLUMNS:
        return parse_number(tokens, 1, &command->columns, error);
    case CLN_CLAUSE_TIMESTAMP:
        return parse_number(tokens, G_MININT64, &command->timestamp, error);
    case CLN_CLAUSE_AS:
        return parse_type(tokens, &command->as, error);
    case CLN_CLAUSE_REVERSED:
        break;
    }
    return TRUE;
}

static gboolean parse_statement(ClnBytes text, ClnCommand *command, GError **error)
{
    const char *start = (const char *)text.data;
    ClnTokens tokens = {start, start + text.len, command->arena};
    const ClnVerbInfo *verb;
    if (!g_utf8_validate_len(start, text.len, NULL))
        return cln_shell_fail(error, CLN_SHELL_SYNTAX,
                              "the statement is not UTF-8 text; save the script as UTF-8, and "
                              "write other bytes as \\xNN");
    if (!parse_verb(&tokens, &verb, error))
        return FALSE;
    command->verb = (ClnVerb)(verb - cln_verbs);

    g_autoptr(GError) problem = NULL;
    gboolean ok = parse_operand(&tokens, command, &problem);
    while (ok && cln_tokens_peek(&tokens))
        ok = parse_clause(&tokens, command, &problem);
    return ok ||
           cln_shell_fail(error, CLN_SHELL_SYNTAX, "%s (usage: %s)", problem->message, verb->usage);
}

ClnCommand *cln_command_parse(ClnBytes text, GError **error)
{
    ClnCommand *command = g_new0(ClnCommand, 1);
    command->arena = g_string_chunk_new(256);
    command->limit = command->columns = CLN_NO_LIMIT;
    if (!parse_statement(text, command, error))
        g_clear_pointer(&command, cln_command_free);
    return command;
}
