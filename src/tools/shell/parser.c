/* A recursive descent parser for this grammar, which parser-values.c continues:
 *
 * statement  = verb [operand] {["with" | "and"] clause}
 * path       = [name "."] name {"[" selector "]"}
 * selector   = literal {"," literal} | [literal] ":" [literal]
 * object     = ("keyspace" name | "column family" [name "."] name) ["with" attributes]
 *            | "index" [name] "on" (path | name "." name)
 * conditions = literal relation literal {"and" literal relation literal} */
#include "tools/shell/parser.h"

#include "tools/shell/error.h"
#include "tools/shell/parser-values.h"

/* Paths */

static gboolean parse_selector(ClnShellTokens *tokens, const char *what, ClnShellSelector *out,
                               GError **error)
{
    if (cln_tokens_peek(tokens) != ':' && !cln_parse_literal(tokens, what, &out->low, error))
        return FALSE;
    if (cln_tokens_accept(tokens, ':'))
        return cln_tokens_peek(tokens) == ']' || cln_parse_literal(tokens, what, &out->high, error);
    out->names = cln_parse_new_array(tokens, sizeof(ClnLiteral));
    g_array_append_val(out->names, out->low);
    while (cln_tokens_accept(tokens, ',')) {
        if (!cln_parse_literal(tokens, what, cln_parse_append(out->names), error))
            return FALSE;
    }
    return TRUE;
}

static gboolean parse_family(ClnShellTokens *tokens, ClnShellCommand *command, GError **error)
{
    if (!cln_parse_name(tokens, "a column family", &command->family, error))
        return FALSE;
    if (!cln_tokens_accept(tokens, '.'))
        return TRUE;
    command->keyspace = command->family;
    return cln_parse_name(tokens, "a column family", &command->family, error);
}

static gboolean parse_path(ClnShellTokens *tokens, ClnShellCommand *command, GError **error)
{
    if (!parse_family(tokens, command, error))
        return FALSE;
    while (cln_tokens_accept(tokens, '[')) {
        if (command->depth == CLN_MAX_PATH_DEPTH)
            return cln_shell_fail(error, CLN_SHELL_SYNTAX,
                                  "no path is longer than Family[key][super column][column]");
        const char *what = command->depth ? "a name" : "a row key";
        if (!parse_selector(tokens, what, &command->path[command->depth++], error) ||
            !cln_tokens_expect(tokens, ']', "\"]\"", error))
            return FALSE;
    }
    return TRUE;
}

/* Statements */

static gboolean parse_verb(ClnShellTokens *tokens, const ClnShellVerbInfo **out, GError **error)
{
    const char *word = cln_tokens_word(tokens, CLN_NAME_PUNCTUATION);
    *out = word                             ? cln_shell_verb_find(word)
           : cln_tokens_accept(tokens, '?') ? cln_shell_verb_find("help")
                                            : NULL;
    if (!*out && word)
        return cln_shell_fail(error, CLN_SHELL_SYNTAX,
                              "there is no command %s; \"help\" lists them", CLN_QUOTE_TEXT(word));
    if (!*out)
        cln_tokens_expected(tokens, "a command", error);
    return *out != NULL;
}

static gboolean parse_topic(ClnShellTokens *tokens, ClnShellCommand *command, GError **error)
{
    int topic = cln_tokens_accept_one_of(tokens, cln_shell_topics);
    command->topic = (ClnShellTopic)topic;
    return topic >= 0 || cln_tokens_expected(tokens, "something to show", error);
}

static gboolean parse_described(ClnShellTokens *tokens, ClnShellCommand *command, GError **error)
{
    /* Accept cassandra-cli's "describe keyspace NAME" too. */
    ClnShellTokens ahead = *tokens;
    if (cln_tokens_accept_phrase(&ahead, "keyspace") && cln_tokens_peek(&ahead) &&
        cln_tokens_peek(&ahead) != '.') {
        *tokens = ahead;
        return cln_parse_name(tokens, "a keyspace", &command->keyspace, error);
    }
    return !cln_tokens_peek(tokens) || parse_family(tokens, command, error);
}

static gboolean parse_index(ClnShellTokens *tokens, ClnShellCommand *command, GError **error)
{
    if (!cln_tokens_accept_phrase(tokens, "on")) {
        if (command->verb == CLN_SHELL_VERB_CREATE &&
            !cln_parse_name(tokens, "an index", &command->index, error))
            return FALSE;
        if (!cln_tokens_accept_phrase(tokens, "on"))
            return cln_tokens_expected(tokens, "\"on\"", error);
    }
    if (!parse_family(tokens, command, error))
        return FALSE;
    if (cln_tokens_accept(tokens, '['))
        return cln_parse_literal(tokens, "a name", &command->indexed, error) &&
               cln_tokens_expect(tokens, ']', "\"]\"", error);
    if (!command->keyspace)
        return cln_tokens_expected(tokens, "a column, in brackets", error);
    /* This is cassandra-cli's Family.column, which was parsed as Keyspace.Family. */
    command->indexed.text = cln_bytes_of(command->family);
    command->family = g_steal_pointer(&command->keyspace);
    return TRUE;
}

static gboolean parse_object(ClnShellTokens *tokens, ClnShellCommand *command, GError **error)
{
    ClnShellTokens before = *tokens;
    int object = cln_tokens_accept_one_of(tokens, cln_shell_objects);
    if (object < 0 || (object == CLN_OBJECT_INDEX && command->verb == CLN_SHELL_VERB_UPDATE))
        return cln_tokens_expected(&before, "the kind of thing", error);
    command->object = (ClnShellObject)object;
    command->attributes = cln_parse_new_array(tokens, sizeof(ClnShellAttribute));
    if (object == CLN_OBJECT_INDEX)
        return parse_index(tokens, command, error);
    if (!(object == CLN_OBJECT_FAMILY
              ? parse_family(tokens, command, error)
              : cln_parse_name(tokens, "a keyspace", &command->keyspace, error)))
        return FALSE;
    if (command->verb != CLN_SHELL_VERB_DROP && cln_tokens_accept_phrase(tokens, "with"))
        return cln_parse_attributes(tokens, command->attributes, error);
    return command->verb != CLN_SHELL_VERB_UPDATE || cln_tokens_expected(tokens, "\"with\"", error);
}

static gboolean parse_operand(ClnShellTokens *tokens, ClnShellCommand *command, GError **error)
{
    switch (cln_shell_verbs[command->verb].operand) {
    case CLN_OPERAND_KEYSPACE:
        return cln_parse_name(tokens, "a keyspace", &command->keyspace, error);
    case CLN_OPERAND_TOPIC:
        return parse_topic(tokens, command, error);
    case CLN_OPERAND_SCHEMA:
        return parse_described(tokens, command, error);
    case CLN_OPERAND_VERB:
        return !cln_tokens_peek(tokens) || parse_verb(tokens, &command->about, error);
    case CLN_OPERAND_PATH:
        return parse_path(tokens, command, error);
    case CLN_OPERAND_ASSIGNMENT:
        return parse_path(tokens, command, error) &&
               cln_tokens_expect(tokens, '=', "\"=\"", error) &&
               cln_parse_value(tokens, &command->assigned, error);
    case CLN_OPERAND_FAMILY:
        return parse_family(tokens, command, error);
    case CLN_OPERAND_OBJECT:
        return parse_object(tokens, command, error);
    case CLN_OPERAND_NONE:
        break;
    }
    return TRUE;
}

static gboolean parse_number(ClnShellTokens *tokens, gint64 min, gint64 *out, GError **error)
{
    cln_tokens_accept(tokens, '=');
    ClnShellTokens before = *tokens;
    const char *word = cln_tokens_word(tokens, CLN_LITERAL_PUNCTUATION);
    return (word && g_ascii_string_to_signed(word, 10, min, G_MAXINT64, out, NULL)) ||
           cln_tokens_expected(&before, min > 0 ? "a number above 0" : "a whole number", error);
}

static gboolean parse_type(ClnShellTokens *tokens, const ClnType **out, GError **error)
{
    const char *word;
    if (!cln_parse_setting(tokens, "a type", &word, error))
        return FALSE;
    *out = cln_shell_type_find(word, error);
    return *out != NULL;
}

static gboolean parse_relation(ClnShellTokens *tokens, ClnOperator *out, GError **error)
{
    if (cln_tokens_accept(tokens, '<'))
        *out = cln_tokens_accept(tokens, '=') ? CLN_LTE : CLN_LT;
    else if (cln_tokens_accept(tokens, '>'))
        *out = cln_tokens_accept(tokens, '=') ? CLN_GTE : CLN_GT;
    else if (cln_tokens_accept(tokens, '='))
        *out = CLN_EQ;
    else
        return cln_tokens_expected(tokens, "=, <, <=, > or >=", error);
    return TRUE;
}

static gboolean parse_conditions(ClnShellTokens *tokens, ClnShellCommand *command, GError **error)
{
    command->where = cln_parse_new_array(tokens, sizeof(ClnShellComparison));
    do {
        ClnShellComparison *each = cln_parse_append(command->where);
        if (!cln_parse_literal(tokens, "a column's name", &each->name, error) ||
            !parse_relation(tokens, &each->relation, error) ||
            !cln_parse_literal(tokens, "a value", &each->value, error))
            return FALSE;
    } while (cln_tokens_accept_phrase(tokens, "and"));
    return TRUE;
}

static gboolean parse_clause(ClnShellTokens *tokens, ClnShellCommand *command, GError **error)
{
    ClnShellTokens before = *tokens;
    cln_tokens_accept_one_of(tokens, (const char *const[]){"with", "and", NULL});
    int clause = cln_tokens_accept_one_of(tokens, cln_shell_clauses);
    if (clause < 0 || !(cln_shell_verbs[command->verb].clauses >> clause & 1))
        return cln_tokens_expected(&before, "the end of the statement", error);
    if (cln_shell_command_has(command, (ClnShellClause)clause))
        return cln_shell_fail(error, CLN_SHELL_SYNTAX, "\"%s\" is given twice",
                              cln_shell_clauses[clause]);
    command->clauses |= 1U << clause;
    switch ((ClnShellClause)clause) {
    case CLN_CLAUSE_LIMIT:
        return parse_number(tokens, 1, &command->limit, error);
    case CLN_CLAUSE_COLUMNS:
        return parse_number(tokens, 1, &command->columns, error);
    case CLN_CLAUSE_TIMESTAMP:
        return parse_number(tokens, G_MININT64, &command->timestamp, error);
    case CLN_CLAUSE_TTL:
        return parse_number(tokens, 1, &command->ttl, error) &&
               (command->ttl <= G_MAXINT32 ||
                cln_shell_fail(error, CLN_SHELL_SYNTAX, "the TTL is too long; it is in seconds"));
    case CLN_CLAUSE_BY:
        return parse_number(tokens, -G_MAXINT64, &command->by, error);
    case CLN_CLAUSE_WHERE:
        return parse_conditions(tokens, command, error);
    case CLN_CLAUSE_AS:
        return parse_type(tokens, &command->as, error);
    case CLN_CLAUSE_REVERSED:
        break;
    }
    return TRUE;
}

static gboolean parse_statement(ClnBytes text, ClnShellCommand *command, GError **error)
{
    const char *start = (const char *)text.data;
    ClnShellTokens tokens = {start, start + text.len, command->arena, command->arrays};
    const ClnShellVerbInfo *verb;
    if (!g_utf8_validate_len(start, text.len, NULL))
        return cln_shell_fail(error, CLN_SHELL_SYNTAX,
                              "the statement is not UTF-8 text; save the script as UTF-8, and "
                              "write other bytes as \\xNN");
    if (!parse_verb(&tokens, &verb, error))
        return FALSE;
    command->verb = (ClnShellVerb)(verb - cln_shell_verbs);

    g_autoptr(GError) problem = NULL;
    gboolean ok = parse_operand(&tokens, command, &problem);
    while (ok && cln_tokens_peek(&tokens))
        ok = parse_clause(&tokens, command, &problem);
    return ok ||
           cln_shell_fail(error, CLN_SHELL_SYNTAX, "%s (usage: %s)", problem->message, verb->usage);
}

ClnShellCommand *cln_shell_command_parse(ClnBytes text, GError **error)
{
    ClnShellCommand *command = g_new0(ClnShellCommand, 1);
    command->arena = g_string_chunk_new(256);
    command->arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    command->by = 1;
    command->limit = command->columns = CLN_NO_LIMIT;
    if (!parse_statement(text, command, error))
        g_clear_pointer(&command, cln_shell_command_free);
    return command;
}
