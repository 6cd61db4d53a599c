#include "tools/shell/script.h"

#include "tools/shell/error.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void cln_script_clear(ClnScript *script)
{
    cln_buffer_clear(&script->text);
    *script = (ClnScript){0};
}

ClnBytes cln_script_pending(const ClnScript *script)
{
    return script->is_complete ? CLN_EMPTY : cln_buffer_bytes(&script->text);
}

/* Removes @mark if @text ends with it. It must start a word, so that a--b is not a comment. */
static gboolean drop_comment_mark(ClnBuffer *text, const char *mark)
{
    gsize len = strlen(mark), start = text->len - len;
    if (text->len < len || memcmp(text->data + start, mark, len) != 0 ||
        (start && !g_ascii_isspace(text->data[start - 1])))
        return FALSE;
    text->len = start;
    return TRUE;
}

/* Removes a Unicode space from the end of @text, such as the no-break space of text that was copied
 * from a web page. None is longer than three bytes. */
static gboolean drop_wide_space(ClnBuffer *text)
{
    const char *end = (const char *)text->data + text->len;
    const char *last = g_utf8_find_prev_char(end - MIN(text->len, 3), end);
    if (!last || !g_unichar_isspace(g_utf8_get_char_validated(last, end - last)))
        return FALSE;
    text->len -= (gsize)(end - last);
    return TRUE;
}

static void add_quoted(ClnScript *script, guint8 byte)
{
    cln_buffer_append_byte(&script->text, byte);
    if (byte == script->quote && !script->after_backslash)
        script->quote = 0;
    script->after_backslash = byte == '\\' && !script->after_backslash;
}

/* cassandra-cli's schema files spread create and update statements over many lines. */
static gboolean needs_semicolon(const ClnBuffer *text)
{
    static const char *const verbs[] = {"create", "update"};
    for (gsize i = 0; i < G_N_ELEMENTS(verbs); i++) {
        gsize len = strlen(verbs[i]);
        if (text->len >= len && !g_ascii_strncasecmp((const char *)text->data, verbs[i], len) &&
            (text->len == len || g_ascii_isspace(text->data[len])))
            return TRUE;
    }
    return FALSE;
}

static void add_bare(ClnScript *script, guint8 byte)
{
    ClnBuffer *text = &script->text;
    if (byte == ';' || (byte == '\n' && !script->braces && !needs_semicolon(text))) {
        script->is_complete = text->len > 0;
        script->braces = 0;
        return;
    }
    if (!text->len && g_ascii_isspace(byte))
        return;
    if (!text->len)
        script->line = script->line_ends + 1;
    cln_buffer_append_byte(text, byte);
    if (byte == '\'' || byte == '"')
        script->quote = byte;
    else if (byte == '{')
        script->braces++;
    else if (byte == '}' && script->braces)
        script->braces--;
    else if (cln_bytes_equal(cln_buffer_bytes(text), cln_bytes_of(BYTE_ORDER_MARK)))
        text->len = 0;
    else if (byte >= 0x80 && drop_wide_space(text))
        add_bare(script, ' ');
    else if (drop_comment_mark(text, "/*"))
        script->in_block = TRUE;
    else
        script->in_comment = drop_comment_mark(text, "#") || drop_comment_mark(text, "--");
}

static void add(ClnScript *script, guint8 byte)
{
    /* CR LF and CR become LF, also inside quotes. */
    gboolean is_second_half = script->after_return && byte == '\n';
    script->after_return = byte == '\r';
    if (is_second_half)
        return;
    if (byte == '\r' || byte == '\n') {
        byte = '\n';
        script->line_ends++;
        script->in_comment = FALSE;
    }
    if (script->in_block) {
        script->in_block = !script->after_star || byte != '/';
        script->after_star = byte == '*';
    } else if (script->quote) {
        add_quoted(script, byte);
    } else if (!script->in_comment) {
        add_bare(script, byte);
    }
}

gboolean cln_script_next(ClnScript *script, ClnBytes *input, ClnBytes *out, GError **error)
{
    if (script->is_complete)
        script->text.len = 0;
    script->is_complete = FALSE;
    for (; input->len && !script->is_complete; *input = cln_bytes_after(*input, 1)) {
        add(script, *input->data);
        if (script->text.len > (gsize)CLN_MAX_STATEMENT_MB << 20)
            return cln_shell_fail(error, CLN_SHELL_SYNTAX,
                                  "the statement is longer than the limit of %d MB; look for a "
                                  "quote or a brace that is not closed",
                                  CLN_MAX_STATEMENT_MB);
    }
    *out = script->is_complete ? cln_buffer_bytes(&script->text) : CLN_ABSENT;
    return TRUE;
}
