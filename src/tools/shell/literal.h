/* literal.h: a key, name or value as it was typed. Its bytes depend on the type of its place. */
#pragma once

#include <stdio.h>

#include "tools/shell/notation.h"

typedef struct {
    ClnBytes text;               /* without quotes or escapes; absent where nothing was typed */
    const ClnNotation *notation; /* the type that the literal itself names, or NULL */
    const GArray *parts;         /* of ClnLiteral, where it is in parentheses; or NULL */
    const char *label;           /* of a part: the alias or the type before its colon, or NULL */
} ClnLiteral;

/* Sets *@out to bytes that live as long as @arena. Nothing typed gives a new value inside a
 * function, and empty bytes, which is an open bound, outside. */
gboolean cln_literal_bytes(ClnLiteral literal, const ClnNotation *of_place, ClnRole role,
                           GStringChunk *arena, ClnBytes *out, GError **error);

/* Prints @value as a literal that gives the same bytes in a place of that type. */
void cln_literal_print(FILE *out, const ClnNotation *notation, ClnBytes value);

/* Prints " (TIME)" where @value holds one. */
void cln_literal_print_time(FILE *out, const ClnNotation *notation, ClnBytes value);
