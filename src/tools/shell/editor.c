#include "tools/shell/editor.h"

#include <errno.h>
#include <histedit.h>

#include "base/escape.h"
#include "tools/shell/catalog.h"
#include "tools/shell/complete.h"
#include "tools/shell/error.h"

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
    if (cln_script_pending(&editor->script).len) {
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

/* Completion */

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

    gsize typed;
    cln_shell_catalog_forget(editor->shell);
    g_autoptr(GPtrArray) choices = cln_shell_complete(editor->shell, statement, &typed);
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

/* Returns FALSE at the end of the input. */
static gboolean run_next_line(Editor *editor)
{
    ClnShell *shell = editor->shell;
    int count;
    shell->is_interrupted = 0;
    const char *text = el_gets(editor->line, &count);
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
    open_history(&editor);
    open_line(&editor);

    while (!shell->has_exited && run_next_line(&editor))
        continue;

    el_end(editor.line);
    history_end(editor.history);
    sigaction(SIGINT, &before, NULL);
    cln_script_clear(&editor.script);
    g_free(editor.history_path);
    g_free(editor.prompt);
}
