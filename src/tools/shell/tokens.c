#include "tools/shell/tokens.h"

#include "base/buffer.h"
#include "base/escape.h"
#include "tools/shell/error.h"

char cln_tokens_peek(ClnShellTokens *tokens)
{
    while (tokens->at < tokens->end && g_unichar_isspace(g_utf8_get_char(tokens->at)))
        tokens->at = g_utf8_next_char(tokens->at);
    return (char)(tokens->at < tokens->end ? *tokens->at : 0);
}

gboolean cln_tokens_accept(ClnShellTokens *tokens, char mark)
{
    gboolean is_next = cln_tokens_peek(tokens) == mark;
    tokens->at += is_next;
    return is_next;
}

static const char *end_of_word(const char *at, const char *end, const char *punctuation)
{
    for (; at < end; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (!g_unichar_isalnum(c) && !g_unichar_ismark(c) && !strchr(punctuation, *at))
            break;
    }
    return at;
}

const char *cln_tokens_word(ClnShellTokens *tokens, const char *punctuation)
{
    cln_tokens_peek(tokens);
    const char *start = tokens->at;
    tokens->at = end_of_word(start, tokens->end, punctuation);
    return tokens->at > start ? g_string_chunk_insert_len(tokens->arena, start, tokens->at - start)
                              : NULL;
}

gboolean cln_tokens_expect(ClnShellTokens *tokens, char mark, const char *what)
{
    return cln_tokens_accept(tokens, mark) || cln_tokens_expected(tokens, what);
}

gboolean cln_tokens_accept_phrase(ClnShellTokens *tokens, const char *phrase)
{
    ClnShellTokens ahead = *tokens;
    for (gsize len; *phrase; phrase += len + (phrase[len] == ' ')) {
        len = strcspn(phrase, " ");
        cln_tokens_peek(&ahead);
        if (end_of_word(ahead.at, ahead.end, CLN_NAME_PUNCTUATION) - ahead.at != (gssize)len ||
            g_ascii_strncasecmp(ahead.at, phrase, len) != 0)
            return FALSE;
        ahead.at += len;
    }
    *tokens = ahead;
    return TRUE;
}

int cln_tokens_accept_one_of(ClnShellTokens *tokens, const char *const *phrases)
{
    for (int i = 0; phrases[i]; i++) {
        if (cln_tokens_accept_phrase(tokens, phrases[i]))
            return i;
    }
    return -1;
}

char *cln_tokens_quote_name(const char *name)
{
    /* A leading "--" would start a comment. */
    if (*name && *name != '-' && g_utf8_validate(name, -1, NULL) &&
        !*end_of_word(name, name + strlen(name), CLN_NAME_PUNCTUATION))
        return g_strdup(name);
    ClnCapture capture;
    cln_escape_quoted(cln_capture_begin(&capture), cln_bytes_of(name));
    return cln_capture_end(&capture);
}

gboolean cln_tokens_expected(ClnShellTokens *tokens, const char *what)
{
    if (!cln_tokens_peek(tokens))
        return cln_shell_fail(tokens->error, CLN_SHELL_SYNTAX,
                              "expected %s, but the statement ends", what);
    const char *at = tokens->at, *line_end = memchr(at, '\n', (gsize)(tokens->end - at));
    gboolean is_curly = g_utf8_strchr("‘’“”„", -1, g_utf8_get_char(at)) != NULL;
    return cln_shell_fail(
        tokens->error, CLN_SHELL_SYNTAX, "expected %s at %s%s", what,
        CLN_QUOTE(cln_bytes(at, (gsize)((line_end ? line_end : tokens->end) - at))),
        is_curly ? " (quotes must be plain ones, not curly)" : "");
}

/* Quoted text */

static gboolean take_byte(ClnShellTokens *tokens, char byte)
{
    gboolean is_next = tokens->at < tokens->end && *tokens->at == byte;
    tokens->at += is_next;
    return is_next;
}

static gboolean take_hex(ClnShellTokens *tokens, guint min_digits, guint max_digits, guint *out)
{
    guint count = 0;
    for (*out = 0; count < max_digits && tokens->at < tokens->end && g_ascii_isxdigit(*tokens->at);
         count++)
        *out = *out * 16 + (guint)g_ascii_xdigit_value(*tokens->at++);
    return count >= min_digits;
}

/* Takes what follows a backslash. */
static gboolean take_escape(ClnShellTokens *tokens, ClnBuffer *out)
{
    static const char letters[] = "nrt\\'\"", meanings[] = "\n\r\t\\'\"";
    guint code;
    for (gsize i = 0; letters[i]; i++) {
        if (take_byte(tokens, letters[i])) {
            cln_buffer_append_byte(out, (guint8)meanings[i]);
            return TRUE;
        }
    }
    if (take_byte(tokens, 'x')) {
        if (!take_hex(tokens, 2, 2, &code))
            return FALSE;
        cln_buffer_append_byte(out, (guint8)code);
        return TRUE;
    }
    if (!take_byte(tokens, 'u') || !take_byte(tokens, '{') || !take_hex(tokens, 1, 6, &code) ||
        !take_byte(tokens, '}') || !g_unichar_validate(code))
        return FALSE;
    char utf8[6];
    cln_buffer_append(out, cln_bytes(utf8, (gsize)g_unichar_to_utf8(code, utf8)));
    return TRUE;
}

static gboolean take_quoted(ClnShellTokens *tokens, ClnBytes *out)
{
    const char quote = *tokens->at++;
    g_auto(ClnBuffer) text = {0};
    /* As in SQL, a doubled quote stands for one. */
    while (!take_byte(tokens, quote) || (tokens->at < tokens->end && *tokens->at == quote)) {
        const char *at = tokens->at;
        if (at == tokens->end)
            return cln_shell_fail(tokens->error, CLN_SHELL_SYNTAX,
                                  "a quote is not closed; inside quotes, write one as \\%c", quote);
        if (*tokens->at++ != '\\') {
            cln_buffer_append_byte(&text, (guint8)*at);
        } else if (!take_escape(tokens, &text)) {
            tokens->at = at;
            return cln_tokens_expected(tokens, "\\\\, \\', \\\", \\n, \\r, \\t, \\xNN or \\u{N}");
        }
    }
    *out = cln_bytes_copy(tokens->arena, cln_buffer_bytes(&text));
    return TRUE;
}

gboolean cln_tokens_text(ClnShellTokens *tokens, const char *punctuation, const char *what,
                         ClnBytes *out)
{
    const char *word = cln_tokens_word(tokens, punctuation);
    if (word) {
        *out = cln_bytes_of(word);
        return TRUE;
    }
    char next = cln_tokens_peek(tokens);
    return next == '\'' || next == '"' ? take_quoted(tokens, out)
                                       : cln_tokens_expected(tokens, what);
}
