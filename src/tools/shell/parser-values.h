/* parser-values.h: parses the parts of a statement that nest: literals, values and attributes.
 * @what names the expected thing for an error message, as in "a row key".
 * Threads: any. Ownership: results belong to the arena and the arrays of @tokens. */
#pragma once

#include "tools/shell/command.h"
#include "tools/shell/tokens.h"

GArray *cln_parse_new_array(ClnShellTokens *tokens, guint element_size);

/* Appends a zeroed element, and returns it. */
gpointer cln_parse_append(GArray *array);

/* Parses a word or quoted text that holds no NUL. */
gboolean cln_parse_name(ClnShellTokens *tokens, const char *what, const char **out, GError **error);

/* Like cln_parse_name(), but also accepts a number, or a type such as CompositeType(A, B). */
gboolean cln_parse_setting(ClnShellTokens *tokens, const char *what, const char **out,
                           GError **error);

gboolean cln_parse_literal(ClnShellTokens *tokens, const char *what, ClnLiteral *out,
                           GError **error);
gboolean cln_parse_value(ClnShellTokens *tokens, ClnShellEntry *out, GError **error);

/* Appends to @out, an array of ClnShellAttribute. */
gboolean cln_parse_attributes(ClnShellTokens *tokens, GArray *out, GError **error);
