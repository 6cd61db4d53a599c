/* script.h: splits input into statements as it arrives, and drops the comments.
 *
 * Outside quotes, a statement ends at a semicolon or a line end. Inside braces, and in a create or
 * an update, only a semicolon ends it. Each byte is examined once, however the input is divided.
 *
 * Threads: one for each script. */
#pragma once

#include "base/buffer.h"

enum {
    CLN_MAX_STATEMENT_MB = 64,
};

/* Initialize it with zeros. */
typedef struct {
    ClnBuffer text; /* the current statement, without leading space */
    guint line;     /* the line on which it starts */
    guint line_ends;
    guint braces;
    guint8 quote; /* the open quote, or 0 */
    gboolean after_backslash, after_return, in_comment, is_complete;
    gboolean in_block, after_star; /* inside a C-style comment */
} ClnScript;

void cln_script_clear(ClnScript *script);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnScript, cln_script_clear)

/* Consumes @input until a statement is complete. *@out is that statement, valid until the next
 * call, or absent if @input ran out first. */
gboolean cln_script_next(ClnScript *script, ClnBytes *input, ClnBytes *out, GError **error);

/* Returns the text of the unfinished statement, which may be empty. */
ClnBytes cln_script_pending(const ClnScript *script);
