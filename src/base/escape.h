/* escape.h: prints untrusted bytes so that a terminal shows all of them, and interprets none as a
 * control sequence. Everything that a command prints from a server's answer goes through here.
 * Threads: any, but a stream is used by one thread at a time. */
#pragma once

#include <stdio.h>

#include "base/bytes.h"

/* Whether @bytes is UTF-8 with no control characters other than tabs and line ends. */
gboolean cln_is_text(ClnBytes bytes);

/* Prints a single-quoted literal, which the shell's parser reads back as the same bytes. */
void cln_escape_quoted(FILE *out, ClnBytes bytes);

void cln_escape_hex(FILE *out, ClnBytes bytes);

/* Returns @text without quotes and with its control characters escaped, so that it stays on one
 * line of a message or a table. The caller frees it. */
char *cln_escape_plain(const char *text);

/* Captures what is printed to a stream. cln_capture_begin returns the stream, and cln_capture_end
 * closes it and returns the text, which the caller frees. */
typedef struct {
    FILE *stream;
    char *text;
    size_t len;
} ClnCapture;

FILE *cln_capture_begin(ClnCapture *capture);
char *cln_capture_end(ClnCapture *capture);
