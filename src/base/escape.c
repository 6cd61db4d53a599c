#include "base/escape.h"

enum {
    ZERO_WIDTH_NON_JOINER = 0x200c,
    ZERO_WIDTH_JOINER = 0x200d,
};

static char escape_letter(gunichar c)
{
    return (char)(c == '\n' ? 'n' : c == '\r' ? 'r' : c == '\t' ? 't' : 0);
}

gboolean cln_is_text(ClnBytes bytes)
{
    while (bytes.len) {
        gunichar c = cln_take_character(&bytes);
        if (c >= CLN_NOT_UTF8 || (g_unichar_iscntrl(c) && !escape_letter(c)))
            return FALSE;
    }
    return TRUE;
}

/* Unicode's format characters are invisible, and some of them reorder the line, so they are
 * escaped. The two joiners are kept, because Persian and emoji need them. */
static gboolean is_safe_to_print(gunichar c)
{
    if (c >= CLN_NOT_UTF8)
        return FALSE;
    switch (g_unichar_type(c)) {
    case G_UNICODE_CONTROL:
    case G_UNICODE_LINE_SEPARATOR:
    case G_UNICODE_PARAGRAPH_SEPARATOR:
        return FALSE;
    case G_UNICODE_FORMAT:
        return c == ZERO_WIDTH_NON_JOINER || c == ZERO_WIDTH_JOINER;
    default:
        return TRUE;
    }
}

/* Prints @bytes, with an escape sequence for each character that is in @reserved or is not safe. */
static void escape(FILE *out, ClnBytes bytes, const char *reserved)
{
    const guint8 *unwritten = bytes.data;
    while (bytes.len) {
        const guint8 *at = bytes.data;
        gunichar c = cln_take_character(&bytes);
        gboolean is_reserved = c && strchr(reserved, *at);
        if (!is_reserved && is_safe_to_print(c))
            continue;
        fwrite(unwritten, 1, (gsize)(at - unwritten), out);
        unwritten = bytes.data;
        if (is_reserved || escape_letter(c))
            fprintf(out, "\\%c", is_reserved ? *at : escape_letter(c));
        else if (c < 0x80 || c >= CLN_NOT_UTF8)
            fprintf(out, "\\x%02x", c % CLN_NOT_UTF8);
        else
            fprintf(out, "\\u{%x}", c);
    }
    if (unwritten != bytes.data)
        fwrite(unwritten, 1, (gsize)(bytes.data - unwritten), out);
}

void cln_escape_quoted(FILE *out, ClnBytes bytes)
{
    fputc('\'', out);
    escape(out, bytes, "'\\");
    fputc('\'', out);
}

void cln_escape_hex(FILE *out, ClnBytes bytes)
{
    for (gsize i = 0; i < bytes.len; i++) {
        fputc_unlocked("0123456789abcdef"[bytes.data[i] >> 4], out);
        fputc_unlocked("0123456789abcdef"[bytes.data[i] & 15], out);
    }
}

char *cln_escape_plain(const char *text)
{
    ClnCapture capture;
    escape(cln_capture_begin(&capture), cln_bytes_of(text), "");
    return cln_capture_end(&capture);
}

FILE *cln_capture_begin(ClnCapture *capture)
{
    capture->stream = open_memstream(&capture->text, &capture->len);
    if (!capture->stream)
        g_error("out of memory");
    return capture->stream;
}

char *cln_capture_end(ClnCapture *capture)
{
    if (fclose(capture->stream))
        g_error("out of memory");
    return capture->text;
}
