/* literal.h: converts between the shell's literals and the bytes of keys, names and values.
 * The bytes depend on the expected type: 10 is eight bytes as a LongType, and two as a UTF8Type.
 * Threads: any. Ownership: a literal borrows from its command. */
#pragma once

#include <stdio.h>

#include "tools/shell/types.h"

typedef struct {
    ClnBytes text;       /* without quotes or escapes; absent where nothing was typed */
    const ClnType *type; /* set by long(5) or 0x05, to override the expected type */
    const GArray *parts; /* of ClnLiteral, for a composite in parentheses; or NULL */
    const char *label;   /* in a dynamic composite: the alias or type before the colon */
} ClnLiteral;

/* Sets *@out to bytes that live as long as @arena. A literal without text is either a call such as
 * uuid(), which generates a value, or the open end of a range, which gives empty bytes. */
gboolean cln_literal_bytes(ClnLiteral literal, const ClnType *expected, ClnLiteralRole role,
                           GStringChunk *arena, ClnBytes *out, GError **error);

/* Prints @value as a literal that gives the same bytes back where @type is expected. */
void cln_literal_print(FILE *out, const ClnType *type, ClnBytes value);
