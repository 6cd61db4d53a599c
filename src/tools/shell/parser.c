/* A recursive descent parser for this grammar. A @what names the expected thing for an error
 * message, as in "a row key".
 *
 * statement  = verb [operand] {["with" | "and"] clause}
 * path       = [name "."] name {"[" selector "]"}
 * selector   = literal {"," literal} | [literal] ":" [literal]
 * object     = ("keyspace" name | "column family" [name "."] name) ["with" attributes]
 *            | "index" [name] "on" (path | name "." name)
 * conditions = literal relation literal {"and" literal relation literal}
 * literal    = quoted | word | "0x" hex | type "(" [quoted | word] ")" | "(" part {"," part} ")"
 * part       = [name ":"] literal
 * value      = literal | "{" literal ":" value {"," literal ":" value} [","] "}"
 * attributes = name "=" setting {"and" name "=" setting}
 * setting    = quoted | word ["(" ... ")"] | "{" {name ":" setting ","} "}" | "[" {setting ","} "]"
 */
#include "tools/shell/parser.h"

#include "tools/shell/error.h"
#include "tools/shell/tokens.h"

enum {
    MAX_ATTRIBUTE_DEPTH = 3, /* column_metadata, a column, its index_options */
};

/* Appends a zeroed element, and returns it. */
static gpointer append_element(GArray *array)
{
    g_array_set_size(array, array->len + 1);
    return array->data + (gsize)(array->len - 1) * g_array_get_element_size(array);
}

/* Parses a word or quoted text that holds no NUL. */
static gboolean parse_string(ClnShellTokens *tokens, const char *punctuation, const char *what,
                             const char **out)
{
    ClnBytes text;
    if (!cln_tokens_text(tokens, punctuation, what, &text))
        return FALSE;
    *out = (const char *)text.data;
    return strlen(*out) == text.len ||
           cln_shell_fail(tokens->error, CLN_SHELL_SYNTAX, "%s cannot hold \\x00", CLN_QUOTE(text));
}

static gboolean parse_name(ClnShellTokens *tokens, const char *what, const char **out)
{
    return parse_string(tokens, CLN_NAME_PUNCTUATION, what, out);
}

/* Like parse_name(), but also accepts a number, or a type such as CompositeType(A, B). */
static gboolean parse_setting(ClnShellTokens *tokens, const char *what, const char **out)
{
    cln_tokens_peek(tokens);
    const char *start = tokens->at;
    if (!parse_string(tokens, CLN_LITERAL_PUNCTUATION, what, out))
        return FALSE;
    if (cln_tokens_peek(tokens) != '(')
        return TRUE;
    for (gssize open = 0; open || cln_tokens_peek(tokens) == '('; tokens->at++) {
        if (tokens->at == tokens->end)
            return cln_tokens_expected(tokens, "\")\"");
        open += (*tokens->at == '(') - (*tokens->at == ')');
    }
    *out = g_strchomp(g_string_chunk_insert_len(tokens->arena, start, tokens->at - start));
    return TRUE;
}

/* Literals */

static gboolean parse_call(ClnShellTokens *tokens, const char *function, ClnLiteral *out)
{
    out->type = cln_shell_type_find(function, tokens->error);
    if (!out->type)
        return FALSE;
    if (cln_shell_type_generator(out->type) && cln_tokens_accept(tokens, ')'))
        return TRUE;
    return cln_tokens_text(tokens, CLN_LITERAL_PUNCTUATION, "a value", &out->text) &&
           cln_tokens_expect(tokens, ')', "\")\"");
}

static gboolean parse_single(ClnShellTokens *tokens, const char *what, ClnLiteral *out)
{
    const char *word = cln_tokens_word(tokens, CLN_LITERAL_PUNCTUATION);
    if (!word)
        return cln_tokens_text(tokens, CLN_LITERAL_PUNCTUATION, what, &out->text);
    if (cln_tokens_accept(tokens, '('))
        return parse_call(tokens, word, out);
    gboolean is_hex = !g_ascii_strncasecmp(word, "0x", 2);
    out->text = cln_bytes_of(is_hex ? word + 2 : word);
    out->type = is_hex ? &cln_shell_hex_type : NULL;
    return TRUE;
}

static void accept_label(ClnShellTokens *tokens, ClnLiteral *part)
{
    ClnShellTokens ahead = {tokens->at, tokens->end, tokens->arena}; /* which reports no error */
    const char *label;
    if (parse_name(&ahead, "", &label) && cln_tokens_accept(&ahead, ':')) {
        part->label = label;
        tokens->at = ahead.at;
    }
}

static gboolean parse_nested(ClnShellTokens *tokens, guint depth, const char *what, ClnLiteral *out)
{
    if (depth > CLN_MAX_TYPE_DEPTH || !cln_tokens_accept(tokens, '('))
        return parse_single(tokens, what, out);
    GArray *parts = cln_shell_array_new(tokens->arrays, sizeof(ClnLiteral));
    out->parts = parts;
    do {
        ClnLiteral *part = append_element(parts);
        accept_label(tokens, part);
        if (!parse_nested(tokens, depth + 1, "a part", part))
            return FALSE;
    } while (cln_tokens_accept(tokens, ',') && cln_tokens_peek(tokens) != ')');
    return cln_tokens_expect(tokens, ')', "\",\" or \")\"");
}

static gboolean parse_literal(ClnShellTokens *tokens, const char *what, ClnLiteral *out)
{
    return parse_nested(tokens, 0, what, out);
}

/* Values */

static gboolean parse_value(ClnShellTokens *tokens, guint depth, ClnShellEntry *out)
{
    if (depth >= CLN_MAX_PATH_DEPTH || !cln_tokens_accept(tokens, '{'))
        return parse_literal(tokens, "a value", &out->value);
    out->members = cln_shell_array_new(tokens->arrays, sizeof(ClnShellEntry));
    do {
        ClnShellEntry *member = append_element(out->members);
        if (!parse_literal(tokens, "a name", &member->name) ||
            !cln_tokens_expect(tokens, ':', "\":\"") || !parse_value(tokens, depth + 1, member))
            return FALSE;
    } while (cln_tokens_accept(tokens, ',') && cln_tokens_peek(tokens) != '}');
    return cln_tokens_expect(tokens, '}', "\",\" or \"}\"");
}

/* Attributes */

static gboolean parse_attribute(ClnShellTokens *tokens, guint depth, ClnShellAttribute *out)
{
    if (cln_attribute_is_column_name(out))
        return parse_literal(tokens, "a name", &out->literal);
    char opening = cln_tokens_peek(tokens);
    if (depth >= MAX_ATTRIBUTE_DEPTH || (opening != '[' && opening != '{'))
        return parse_setting(tokens, "a value", &out->text);
    cln_tokens_accept(tokens, opening);
    out->is_list = opening == '[';
    out->members = cln_shell_array_new(tokens->arrays, sizeof(ClnShellAttribute));
    char closing = out->is_list ? ']' : '}';
    do {
        if (cln_tokens_peek(tokens) == closing)
            break;
        ClnShellAttribute *member = append_element(out->members);
        if (!out->is_list &&
            (!parse_string(tokens, CLN_LITERAL_PUNCTUATION, "a name", &member->name) ||
             !cln_tokens_expect(tokens, ':', "\":\"")))
            return FALSE;
        if (!parse_attribute(tokens, depth + 1, member))
            return FALSE;
    } while (cln_tokens_accept(tokens, ','));
    return cln_tokens_expect(tokens, closing, out->is_list ? "\",\" or \"]\"" : "\",\" or \"}\"");
}

static gboolean parse_attributes(ClnShellTokens *tokens, GArray *out)
{
    do {
        ClnShellAttribute *attribute = append_element(out);
        if (!parse_name(tokens, "an attribute", &attribute->name) ||
            !cln_tokens_expect(tokens, '=', "\"=\"") || !parse_attribute(tokens, 0, attribute))
            return FALSE;
    } while (cln_tokens_accept_one_of(tokens, (const char *const[]){"and", "with", NULL}) >= 0);
    return TRUE;
}

/* Paths */

static gboolean parse_selector(ClnShellTokens *tokens, const char *what, ClnShellSelector *out)
{
    if (cln_tokens_peek(tokens) != ':' && !parse_literal(tokens, what, &out->low))
        return FALSE;
    if (cln_tokens_accept(tokens, ':'))
        return cln_tokens_peek(tokens) == ']' || parse_literal(tokens, what, &out->high);
    out->names = cln_shell_array_new(tokens->arrays, sizeof(ClnLiteral));
    g_array_append_val(out->names, out->low);
    while (cln_tokens_accept(tokens, ',')) {
        if (!parse_literal(tokens, what, append_element(out->names)))
            return FALSE;
    }
    return TRUE;
}

static gboolean parse_family(ClnShellTokens *tokens, ClnShellCommand *command)
{
    if (!parse_name(tokens, "a column family", &command->family))
        return FALSE;
    if (!cln_tokens_accept(tokens, '.'))
        return TRUE;
    command->keyspace = command->family;
    return parse_name(tokens, "a column family", &command->family);
}

static gboolean parse_path(ClnShellTokens *tokens, ClnShellCommand *command)
{
    if (!parse_family(tokens, command))
        return FALSE;
    while (cln_tokens_accept(tokens, '[')) {
        if (command->depth == CLN_MAX_PATH_DEPTH)
            return cln_shell_fail(tokens->error, CLN_SHELL_SYNTAX,
                                  "no path is longer than Family[key][super column][column]");
        const char *what = command->depth ? "a name" : "a row key";
        if (!parse_selector(tokens, what, &command->path[command->depth++]) ||
            !cln_tokens_expect(tokens, ']', "\"]\""))
            return FALSE;
    }
    return TRUE;
}

/* Statements */

static gboolean parse_verb(ClnShellTokens *tokens, const ClnShellVerbInfo **out)
{
    const char *word = cln_tokens_word(tokens, CLN_NAME_PUNCTUATION);
    *out = word                             ? cln_shell_verb_find(word)
           : cln_tokens_accept(tokens, '?') ? cln_shell_verb_find("help")
                                            : NULL;
    if (!*out && word)
        return cln_shell_fail(tokens->error, CLN_SHELL_SYNTAX,
                              "there is no command %s; \"help\" lists them", CLN_QUOTE_TEXT(word));
    if (!*out)
        cln_tokens_expected(tokens, "a command");
    return *out != NULL;
}

static gboolean parse_topic(ClnShellTokens *tokens, ClnShellCommand *command)
{
    int topic = cln_tokens_accept_one_of(tokens, cln_shell_topics);
    command->topic = (ClnShellTopic)topic;
    return topic >= 0 || cln_tokens_expected(tokens, "something to show");
}

static gboolean parse_described(ClnShellTokens *tokens, ClnShellCommand *command)
{
    /* Accept cassandra-cli's "describe keyspace NAME" too. */
    ClnShellTokens ahead = *tokens;
    if (cln_tokens_accept_phrase(&ahead, "keyspace") && cln_tokens_peek(&ahead) &&
        cln_tokens_peek(&ahead) != '.') {
        *tokens = ahead;
        return parse_name(tokens, "a keyspace", &command->keyspace);
    }
    return !cln_tokens_peek(tokens) || parse_family(tokens, command);
}

static gboolean parse_index(ClnShellTokens *tokens, ClnShellCommand *command)
{
    if (!cln_tokens_accept_phrase(tokens, "on")) {
        if (command->verb == CLN_SHELL_VERB_CREATE &&
            !parse_name(tokens, "an index", &command->index))
            return FALSE;
        if (!cln_tokens_accept_phrase(tokens, "on"))
            return cln_tokens_expected(tokens, "\"on\"");
    }
    if (!parse_family(tokens, command))
        return FALSE;
    if (cln_tokens_accept(tokens, '['))
        return parse_literal(tokens, "a name", &command->indexed) &&
               cln_tokens_expect(tokens, ']', "\"]\"");
    if (!command->keyspace)
        return cln_tokens_expected(tokens, "a column, in brackets");
    /* This is cassandra-cli's Family.column, which was parsed as Keyspace.Family. */
    command->indexed.text = cln_bytes_of(command->family);
    command->family = g_steal_pointer(&command->keyspace);
    return TRUE;
}

static gboolean parse_object(ClnShellTokens *tokens, ClnShellCommand *command)
{
    ClnShellTokens before = *tokens;
    int object = cln_tokens_accept_one_of(tokens, cln_shell_objects);
    if (object < 0 || (object == CLN_OBJECT_INDEX && command->verb == CLN_SHELL_VERB_UPDATE))
        return cln_tokens_expected(&before, "the kind of thing");
    command->object = (ClnShellObject)object;
    command->attributes = cln_shell_array_new(tokens->arrays, sizeof(ClnShellAttribute));
    if (object == CLN_OBJECT_INDEX)
        return parse_index(tokens, command);
    if (!(object == CLN_OBJECT_FAMILY ? parse_family(tokens, command)
                                      : parse_name(tokens, "a keyspace", &command->keyspace)))
        return FALSE;
    if (command->verb != CLN_SHELL_VERB_DROP && cln_tokens_accept_phrase(tokens, "with"))
        return parse_attributes(tokens, command->attributes);
    return command->verb != CLN_SHELL_VERB_UPDATE || cln_tokens_expected(tokens, "\"with\"");
}

static gboolean parse_operand(ClnShellTokens *tokens, ClnShellCommand *command)
{
    switch (cln_shell_verbs[command->verb].operand) {
    case CLN_OPERAND_KEYSPACE:
        return parse_name(tokens, "a keyspace", &command->keyspace);
    case CLN_OPERAND_TOPIC:
        return parse_topic(tokens, command);
    case CLN_OPERAND_SCHEMA:
        return parse_described(tokens, command);
    case CLN_OPERAND_VERB:
        return !cln_tokens_peek(tokens) || parse_verb(tokens, &command->about);
    case CLN_OPERAND_PATH:
        return parse_path(tokens, command);
    case CLN_OPERAND_ASSIGNMENT:
        return parse_path(tokens, command) && cln_tokens_expect(tokens, '=', "\"=\"") &&
               parse_value(tokens, 1, &command->assigned);
    case CLN_OPERAND_FAMILY:
        return parse_family(tokens, command);
    case CLN_OPERAND_OBJECT:
        return parse_object(tokens, command);
    case CLN_OPERAND_NONE:
        break;
    }
    return TRUE;
}

static gboolean parse_number(ClnShellTokens *tokens, gint64 min, gint64 *out)
{
    cln_tokens_accept(tokens, '=');
    ClnShellTokens before = *tokens;
    const char *word = cln_tokens_word(tokens, CLN_LITERAL_PUNCTUATION);
    return (word && g_ascii_string_to_signed(word, 10, min, G_MAXINT64, out, NULL)) ||
           cln_tokens_expected(&before, min > 0 ? "a number above 0" : "a whole number");
}

static gboolean parse_type(ClnShellTokens *tokens, const ClnType **out)
{
    const char *word;
    if (!parse_setting(tokens, "a type", &word))
        return FALSE;
    *out = cln_shell_type_find(word, tokens->error);
    return *out != NULL;
}

static gboolean parse_relation(ClnShellTokens *tokens, ClnOperator *out)
{
    if (cln_tokens_accept(tokens, '<'))
        *out = cln_tokens_accept(tokens, '=') ? CLN_LTE : CLN_LT;
    else if (cln_tokens_accept(tokens, '>'))
        *out = cln_tokens_accept(tokens, '=') ? CLN_GTE : CLN_GT;
    else if (cln_tokens_accept(tokens, '='))
        *out = CLN_EQ;
    else
        return cln_tokens_expected(tokens, "=, <, <=, > or >=");
    return TRUE;
}

static gboolean parse_conditions(ClnShellTokens *tokens, ClnShellCommand *command)
{
    command->where = cln_shell_array_new(tokens->arrays, sizeof(ClnShellComparison));
    do {
        ClnShellComparison *each = append_element(command->where);
        if (!parse_literal(tokens, "a column's name", &each->name) ||
            !parse_relation(tokens, &each->relation) ||
            !parse_literal(tokens, "a value", &each->value))
            return FALSE;
    } while (cln_tokens_accept_phrase(tokens, "and"));
    return TRUE;
}

static gboolean parse_clause(ClnShellTokens *tokens, ClnShellCommand *command)
{
    ClnShellTokens before = *tokens;
    cln_tokens_accept_one_of(tokens, (const char *const[]){"with", "and", NULL});
    int clause = cln_tokens_accept_one_of(tokens, cln_shell_clauses);
    if (clause < 0 || !(cln_shell_verbs[command->verb].clauses >> clause & 1))
        return cln_tokens_expected(&before, "the end of the statement");
    if (cln_shell_command_has(command, (ClnShellClause)clause))
        return cln_shell_fail(tokens->error, CLN_SHELL_SYNTAX, "\"%s\" is given twice",
                              cln_shell_clauses[clause]);
    command->clauses |= 1U << clause;
    switch ((ClnShellClause)clause) {
    case CLN_CLAUSE_LIMIT:
        return parse_number(tokens, 1, &command->limit);
    case CLN_CLAUSE_COLUMNS:
        return parse_number(tokens, 1, &command->columns);
    case CLN_CLAUSE_TIMESTAMP:
        return parse_number(tokens, G_MININT64, &command->timestamp);
    case CLN_CLAUSE_TTL:
        return parse_number(tokens, 1, &command->ttl) &&
               (command->ttl <= G_MAXINT32 ||
                cln_shell_fail(tokens->error, CLN_SHELL_SYNTAX,
                               "the TTL is too long; it is in seconds"));
    case CLN_CLAUSE_BY:
        return parse_number(tokens, -G_MAXINT64, &command->by);
    case CLN_CLAUSE_WHERE:
        return parse_conditions(tokens, command);
    case CLN_CLAUSE_AS:
        return parse_type(tokens, &command->as);
    case CLN_CLAUSE_REVERSED:
        break;
    }
    return TRUE;
}

static gboolean parse_statement(ClnBytes text, ClnShellCommand *command, GError **error)
{
    const char *start = (const char *)text.data;
    ClnShellTokens tokens = {start, start + text.len, command->arena, command->arrays, error};
    const ClnShellVerbInfo *verb;
    if (!g_utf8_validate_len(start, text.len, NULL))
        return cln_shell_fail(error, CLN_SHELL_SYNTAX,
                              "the statement is not UTF-8 text; save the script as UTF-8, and "
                              "write other bytes as \\xNN");
    if (!parse_verb(&tokens, &verb))
        return FALSE;
    command->verb = (ClnShellVerb)(verb - cln_shell_verbs);

    g_autoptr(GError) problem = NULL;
    tokens.error = &problem;
    gboolean ok = parse_operand(&tokens, command);
    while (ok && cln_tokens_peek(&tokens))
        ok = parse_clause(&tokens, command);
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
