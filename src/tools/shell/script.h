/* script.h: cuts input into statements as it arrives, and drops the comments.
 * A statement ends at a semicolon or a line end, except inside quotes. Inside braces, and in a
 * create or an update, it ends only at a semicolon. Each byte is looked at once, however the input
 * is divided. */
#pragma once

#include "base/buffer.h"

enum {
    CLN_LARGEST_STATEMENT_MB = 64,
};

/* All zeros is the start of a script. */
typedef struct {
    ClnBuffer text; /* of the statement so far, without the space before it */
    guint line;     /* on which that statement starts */
    guint line_ends;
    guint braces;
    guint8 quote; /* the one that is open, or 0 */
    gboolean after_backslash, after_return, in_comment, is_complete;
    gboolean in_block, after_star; /* a comment that is written as in C */
} ClnScript;

void cln_script_clear(ClnScript *script);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnScript, cln_script_clear)

/* Takes bytes off the front of @input until a statement is complete. *@out is that statement,
 * valid until the next call, or absent where @input ran out first. */
gboolean cln_script_next(ClnScript *script, ClnBytes *input, ClnBytes *out, GError **error);

/* Returns what there is of a statement that has not ended, which may be empty. */
ClnBytes cln_script_pending(const ClnScript *script);
