#include "tools/shell/editor.h"

#include <errno.h>
#include <histedit.h>

#include "base/escape.h"
#include "tools/shell/catalog.h"
#include "tools/shell/error.h"
#include "tools/shell/parser.h"
#include "tools/shell/tokens.h"

enum {
    HISTORY_LINES = 2000,
};

typedef struct {
    ClnShell *shell;
    ClnScript script;
    EditLine *line;
    History *history;
    char *history_path; /* NULL after saving has failed */
    char *prompt;
    const char *question; /* set while one is asked */
} Editor;

static Editor *editor_of(EditLine *line)
{
    void *editor;
    el_get(line, EL_CLIENTDATA, &editor);
    return editor;
}

static char *prompt(EditLine *line)
{
    Editor *editor = editor_of(line);
    g_free(editor->prompt);
    if (editor->question) {
        editor->prompt = g_strconcat(editor->question, " [y/N] ", NULL);
    } else if (cln_script_pending(&editor->script).len) {
        /* The prompt shows the open quote or brace, or else that a semicolon is needed. */
        const ClnScript *script = &editor->script;
        editor->prompt = g_strdup_printf("%c...> ", script->quote    ? script->quote
                                                    : script->braces ? '{'
                                                                     : ';');
    } else if (editor->script.in_block) {
        editor->prompt = g_strdup("/*...> ");
    } else {
        const char *keyspace = editor->shell->keyspace;
        g_autofree char *name = cln_escape_plain(keyspace ? keyspace : "colonnade");
        editor->prompt = g_strconcat(name, "> ", NULL);
    }
    return editor->prompt;
}

/* What could come next in a statement. This may ask the server for the schema. */

typedef struct {
    ClnShell *shell;
    ClnBytes typed;     /* the text that a choice would replace */
    GPtrArray *choices; /* each ends with the space or bracket that would follow it */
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
    if (cln_tokens_text(&tokens, CLN_NAME_PUNCTUATION, "", &keyspace) &&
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

/* Whether completion adds "[" after the family, because the verb needs a row key. */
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

/* Finds the choices for the end of @statement, which is the text typed so far. */
static void complete(Completion *completion, ClnBytes statement)
{
    const char *start = (const char *)statement.data;
    if (!g_utf8_validate_len(start, statement.len, NULL))
        return;
    g_autoptr(GStringChunk) arena = g_string_chunk_new(256);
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

/* The Tab key */

/* Returns the length in bytes of the common prefix of @choices, cut to whole characters. */
static gsize shared_length(const GPtrArray *choices)
{
    const char *first = choices->pdata[0], *end = first + strlen(first);
    for (guint i = 1; i < choices->len; i++) {
        const char *at = first, *other = choices->pdata[i];
        while (at < end && *at == *other++)
            at++;
        end = at;
    }
    g_utf8_validate_len(first, (gsize)(end - first), &end);
    return (gsize)(end - first);
}

static void list_choices(const GPtrArray *choices)
{
    for (guint i = 0; i < choices->len; i++) {
        const char *choice = choices->pdata[i];
        int len = (int)strlen(choice);
        fprintf(stderr, "%s%.*s", i ? "  " : "\n", len - !!strchr(" [", choice[len - 1]), choice);
    }
    fputc('\n', stderr);
}

static unsigned char on_tab(EditLine *line, int key G_GNUC_UNUSED)
{
    Editor *editor = editor_of(line);
    const LineInfo *info = el_line(line);
    g_auto(ClnScript) script = {0};
    ClnBytes input = cln_bytes(info->buffer, (gsize)(info->cursor - info->buffer)), ended;
    while (input.len && cln_script_next(&script, &input, &ended, NULL))
        continue;
    ClnBytes statement = cln_script_pending(&script);

    /* A tab that is pasted as part of a value, or to indent one, is kept. */
    if (cln_script_pending(&editor->script).len || script.in_comment || script.braces ||
        (script.quote && memchr(statement.data, '[', statement.len)))
        return el_insertstr(line, "\t") ? CC_ERROR : CC_REFRESH;

    cln_shell_catalog_forget(editor->shell);
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
    Completion completion = {editor->shell, statement, choices};
    complete(&completion, statement);
    gsize typed = completion.typed.len;
    if (!choices->len)
        return CC_REFRESH_BEEP;
    g_autofree char *shared = g_strndup(choices->pdata[0], shared_length(choices));
    if (choices->len > 1 && strlen(shared) <= typed) {
        list_choices(choices);
        return CC_REDISPLAY;
    }
    const char *replaced = (const char *)statement.data + statement.len - typed;
    el_deletestr(line, (int)g_utf8_strlen(replaced, (gssize)typed));
    el_insertstr(line, shared);
    return CC_REFRESH;
}

/* History */

static void open_history(Editor *editor)
{
    HistEvent event;
    editor->history = history_init();
    editor->history_path = g_build_filename(g_get_user_state_dir(), "colonnade", "history", NULL);
    history(editor->history, &event, H_SETSIZE, HISTORY_LINES);
    history(editor->history, &event, H_SETUNIQUE, 1);
    history(editor->history, &event, H_LOAD, editor->history_path);
}

/* Saves after every line, because closing the terminal kills the shell. */
static void add_to_history(Editor *editor, const char *text)
{
    HistEvent event;
    g_autofree char *entry = g_strchomp(g_strdup(text));
    if (!*entry)
        return;
    history(editor->history, &event, H_ENTER, entry);
    if (!editor->history_path)
        return;
    g_autofree char *directory = g_path_get_dirname(editor->history_path);
    if (g_mkdir_with_parents(directory, 0700) != 0 ||
        history(editor->history, &event, H_SAVE, editor->history_path) < 0) {
        fprintf(stderr, "warning: could not save the history in %s: %s\n", editor->history_path,
                g_strerror(errno));
        g_clear_pointer(&editor->history_path, g_free);
    }
}

/* The loop */

static volatile sig_atomic_t *interrupted;

static void on_interrupt(int signal_number G_GNUC_UNUSED)
{
    *interrupted = 1;
}

static void open_line(Editor *editor)
{
    /* Prompts go to standard error, which leaves standard output to the results. */
    editor->line = el_init("colonnade", stdin, stderr, stderr);
    el_set(editor->line, EL_CLIENTDATA, editor);
    el_set(editor->line, EL_PROMPT, prompt);
    el_set(editor->line, EL_EDITOR, "emacs");
    el_set(editor->line, EL_SIGNAL, 1);
    el_set(editor->line, EL_HIST, history, editor->history);
    /* el_set would copy the two strings, and never free them. */
    el_wset(editor->line, EL_ADDFN, L"colonnade-complete", L"Complete a word", on_tab);
    el_set(editor->line, EL_BIND, "^I", "colonnade-complete", NULL);
    el_set(editor->line, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(editor->line, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(editor->line, EL_BIND, "\033[3~", "ed-delete-next-char", NULL);
    el_source(editor->line, NULL);
}

/* The answer does not enter the history. */
static gboolean confirm(gpointer data, const char *question)
{
    Editor *editor = data;
    int count;
    editor->question = question;
    g_autofree char *answer = g_strdup(el_gets(editor->line, &count));
    editor->question = NULL;
    if (!answer) {
        fputc('\n', stderr);
        return FALSE;
    }
    g_strstrip(answer);
    return !g_ascii_strcasecmp(answer, "y") || !g_ascii_strcasecmp(answer, "yes");
}

/* Returns FALSE at the end of the input. */
static gboolean run_next_line(Editor *editor)
{
    ClnShell *shell = editor->shell;
    int count;
    shell->is_interrupted = 0;
    g_autofree char *text = g_strdup(el_gets(editor->line, &count));
    if (!text) {
        fputc('\n', stderr);
        cln_script_clear(&editor->script);
        return shell->is_interrupted;
    }
    add_to_history(editor, text);
    /* The schema may have changed while the shell waited for this line. */
    cln_shell_catalog_forget(shell);
    g_autoptr(GError) error = NULL;
    if (!cln_shell_feed(shell, &editor->script, cln_bytes_of(text), &error)) {
        cln_shell_report(error);
        cln_script_clear(&editor->script);
    }
    return TRUE;
}

void cln_shell_interact(ClnShell *shell)
{
    Editor editor = {shell};
    struct sigaction before;
    interrupted = &shell->is_interrupted;
    /* Without SA_RESTART, the signal could cut a write to the terminal short. */
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART},
              &before);
    shell->confirm = confirm;
    shell->confirm_data = &editor;
    open_history(&editor);
    open_line(&editor);

    while (!shell->has_exited && run_next_line(&editor))
        continue;

    shell->confirm = NULL;
    el_end(editor.line);
    history_end(editor.history);
    sigaction(SIGINT, &before, NULL);
    cln_script_clear(&editor.script);
    g_free(editor.history_path);
    g_free(editor.prompt);
}
