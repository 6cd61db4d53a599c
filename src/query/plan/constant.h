/* constant.h: turns a CQL constant, such as 42 or '2013-11-20', into a value of a given type.
 * model/text-form.h parses the text. This adds CQL's rules for which constants suit which type.
 * Threads: any. */
#pragma once

#include "model/type.h"
#include "query/syntax/ast.h"

/* Appends the value and returns NULL. If @constant is not valid for @type, returns a static string
 * that says what to write instead. */
const char *cln_cql_read_constant(const ClnCqlTerm *constant, const ClnType *type, ClnBuffer *out);

/* Appends the value that @text spells, whichever kind of constant it came from. */
gboolean cln_cql_parse_value(ClnBytes text, const ClnType *type, ClnBuffer *out);
