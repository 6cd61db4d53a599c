/* parser-values.h: the parts of the grammar that nest: literals, values and attributes.
 * What these make is owned by the arena and the arrays of the tokens. @what names the thing that is
 * expected, for an error. */
#pragma once

#include "tools/shell/command.h"
#include "tools/shell/tokens.h"

GArray *cln_parse_new_array(ClnTokens *tokens, guint element_size);

/* Adds an element of zeros, and returns it. */
gpointer cln_parse_append(GArray *array);

/* A word or quoted text that holds no NUL. */
gboolean cln_parse_name(ClnTokens *tokens, const char *what, const char **out, GError **error);

/* The same, but it may be a number, or a type with others in parentheses. */
gboolean cln_parse_setting(ClnTokens *tokens, const char *what, const char **out, GError **error);

gboolean cln_parse_literal(ClnTokens *tokens, const char *what, ClnLiteral *out, GError **error);
gboolean cln_parse_value(ClnTokens *tokens, ClnMember *out, GError **error);

/* Adds to @out, which is of ClnAttribute. */
gboolean cln_parse_attributes(ClnTokens *tokens, GArray *out, GError **error);
