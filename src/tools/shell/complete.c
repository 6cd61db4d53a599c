#include "tools/shell/complete.h"

#include "tools/shell/catalog.h"
#include "tools/shell/parser.h"
#include "tools/shell/tokens.h"

typedef struct {
    ClnShell *shell;
    ClnBytes typed; /* the text that a choice would replace */
    GPtrArray *choices;
} Completion;

static void offer(Completion *completion, const char *word, const char *ending)
{
    g_autofree char *choice = g_strconcat(word, ending, NULL);
    const char *typed = (const char *)completion->typed.data;
    gsize len = completion->typed.len;
    /* A name that needs quotes also matches when it is typed without the opening quote. */
    gboolean skips_quote = *choice == '\'' && len && *typed != '\'';
    if (!g_ascii_strncasecmp(choice + skips_quote, typed, len))
        g_ptr_array_add(completion->choices, g_steal_pointer(&choice));
}

static void offer_verbs(Completion *completion)
{
    for (const ClnShellVerbInfo *verb = cln_shell_verbs; verb->name; verb++)
        offer(completion, verb->name, " ");
}

static void offer_keyspaces(Completion *completion, const char *ending)
{
    const GPtrArray *names = cln_shell_catalog_keyspaces(completion->shell, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *name = cln_tokens_quote_name(names->pdata[i]);
        offer(completion, name, ending);
    }
}

static void offer_families(Completion *completion, const char *keyspace, const char *ending)
{
    const GPtrArray *families = cln_shell_catalog_families(completion->shell, keyspace, NULL);
    for (guint i = 0; families && i < families->len; i++) {
        g_autofree char *name = cln_tokens_quote_name(((ClnShellFamily *)families->pdata[i])->name);
        offer(completion, name, ending);
    }
}

/* Makes the rest of the statement the text to replace. */
static void replace_rest(Completion *completion, ClnShellTokens *tokens)
{
    cln_tokens_peek(tokens);
    completion->typed = cln_bytes(tokens->at, (gsize)(tokens->end - tokens->at));
}

static void complete_family(Completion *completion, const char *ending, const char *after_keyspace,
                            ClnShellTokens tokens)
{
    ClnBytes keyspace;
    if (cln_tokens_text(&tokens, CLN_NAME_PUNCTUATION, "", &keyspace, NULL) &&
        cln_tokens_accept(&tokens, '.')) {
        replace_rest(completion, &tokens);
        offer_families(completion, (const char *)keyspace.data, ending);
        return;
    }
    if (completion->shell->keyspace)
        offer_families(completion, completion->shell->keyspace, ending);
    if (!completion->choices->len)
        offer_keyspaces(completion, after_keyspace);
}

static gboolean parses(const char *start, gsize len, const char *ending)
{
    g_autofree char *text = g_strdup_printf("%.*s%s", (int)len, start, ending);
    g_autoptr(ClnShellCommand) command = cln_shell_command_parse(cln_bytes_of(text), NULL);
    return command != NULL;
}

/* Offers clauses and types. A clause is offered if the statement parses with a sample of it. */
static void complete_clause(Completion *completion, ClnBytes statement)
{
    const char *start = (const char *)statement.data;
    gsize len = statement.len;
    while (len && g_ascii_isalnum(start[len - 1]))
        len--;
    if (!len || start[len - 1] != ' ')
        return;
    completion->typed = cln_bytes_after(statement, len);
    gboolean is_whole = parses(start, len, "");
    for (const char *const *clause = cln_shell_clauses; is_whole && *clause; clause++) {
        ClnShellClause index = (ClnShellClause)(clause - cln_shell_clauses);
        const char *argument = index == CLN_CLAUSE_REVERSED ? ""
                               : index == CLN_CLAUSE_AS     ? "hex"
                               : index == CLN_CLAUSE_WHERE  ? "a = 1"
                                                            : "1";
        g_autofree char *sample = g_strconcat(*clause, " ", argument, NULL);
        if (parses(start, len, sample))
            offer(completion, *clause, " ");
    }
    gboolean wants_type = len > 4 && !g_ascii_strncasecmp(start + len - 4, " as ", 4);
    for (const ClnShellFunction *type = cln_shell_functions; wants_type && type->name; type++)
        offer(completion, type->name, " ");
}

/* Whether "[" is added after the family. It is not if the family alone completes the statement. */
static gboolean needs_key(const ClnShellVerbInfo *verb)
{
    return verb->operand != CLN_OPERAND_FAMILY && verb != &cln_shell_verbs[CLN_SHELL_VERB_LIST] &&
           verb != &cln_shell_verbs[CLN_SHELL_VERB_COUNT];
}

static void complete_object(Completion *completion, const ClnShellVerbInfo *verb,
                            ClnShellTokens tokens)
{
    for (ClnShellObject object = 0; cln_shell_objects[object]; object++) {
        if (object != CLN_OBJECT_INDEX)
            offer(completion, cln_shell_objects[object], " ");
        else if (verb != &cln_shell_verbs[CLN_SHELL_VERB_UPDATE])
            offer(completion, "index on", " ");
    }
    if (completion->choices->len)
        return;
    int object = cln_tokens_accept_one_of(&tokens, cln_shell_objects);
    gboolean is_index = object == CLN_OBJECT_INDEX && cln_tokens_accept_phrase(&tokens, "on");
    if (!is_index && verb == &cln_shell_verbs[CLN_SHELL_VERB_CREATE])
        return;
    replace_rest(completion, &tokens);
    if (object == CLN_OBJECT_KEYSPACE)
        offer_keyspaces(completion, "");
    else if (object == CLN_OBJECT_FAMILY || is_index)
        complete_family(completion, is_index ? "[" : "", ".", tokens);
}

static void complete_operand(Completion *completion, const ClnShellVerbInfo *verb,
                             ClnShellTokens tokens)
{
    replace_rest(completion, &tokens);
    switch (verb->operand) {
    case CLN_OPERAND_KEYSPACE:
        offer_keyspaces(completion, "");
        break;
    case CLN_OPERAND_TOPIC:
        for (const char *const *topic = cln_shell_topics; *topic; topic++)
            offer(completion, *topic, "");
        break;
    case CLN_OPERAND_VERB:
        offer_verbs(completion);
        break;
    case CLN_OPERAND_SCHEMA:
        complete_family(completion, "", "", tokens);
        break;
    case CLN_OPERAND_FAMILY:
    case CLN_OPERAND_PATH:
    case CLN_OPERAND_ASSIGNMENT:
        complete_family(completion, needs_key(verb) ? "[" : "", ".", tokens);
        break;
    case CLN_OPERAND_OBJECT:
        complete_object(completion, verb, tokens);
        break;
    case CLN_OPERAND_NONE:
        break;
    }
}

static void complete(Completion *completion, ClnBytes statement, GStringChunk *arena)
{
    const char *start = (const char *)statement.data;
    ClnShellTokens tokens = {start, start + statement.len, arena};
    const char *word = cln_tokens_word(&tokens, CLN_NAME_PUNCTUATION);
    if (tokens.at == tokens.end) {
        offer_verbs(completion);
        return;
    }
    const ClnShellVerbInfo *verb = word ? cln_shell_verb_find(word) : NULL;
    if (verb)
        complete_operand(completion, verb, tokens);
    if (verb && !completion->choices->len)
        complete_clause(completion, statement);
}

GPtrArray *cln_shell_complete(ClnShell *shell, ClnBytes statement, gsize *out_typed)
{
    Completion completion = {shell, statement, g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GStringChunk) arena = g_string_chunk_new(256);
    if (g_utf8_validate_len((const char *)statement.data, statement.len, NULL))
        complete(&completion, statement, arena);
    *out_typed = completion.typed.len;
    return completion.choices;
}
