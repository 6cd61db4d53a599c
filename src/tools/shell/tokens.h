/* tokens.h: the shell's lexer. It consumes words, quoted text and punctuation from a statement.
 * Each call first skips white space. To look ahead, work on a copy of the struct.
 * Threads: any. Ownership: results live as long as the arena. */
#pragma once

#include "base/bytes.h"

typedef struct {
    const char *at, *end; /* valid UTF-8 */
    GStringChunk *arena;
    GPtrArray *arrays; /* owns the arrays that the parser makes */
    GError **error;    /* where a failure is reported; may be NULL */
} ClnShellTokens;

/* The punctuation that may stand in a word without quotes. */
#define CLN_NAME_PUNCTUATION "_-"
#define CLN_LITERAL_PUNCTUATION "_-+.@/"

/* Returns the next byte without consuming it, or 0 at the end. */
char cln_tokens_peek(ClnShellTokens *tokens);

/* Consumes @mark if it is next. */
gboolean cln_tokens_accept(ClnShellTokens *tokens, char mark);

/* Consumes @mark, or fails with an error that says @what was expected. */
gboolean cln_tokens_expect(ClnShellTokens *tokens, char mark, const char *what);

/* Consumes the words of @phrase if they are next, in any letter case and with any spacing. */
gboolean cln_tokens_accept_phrase(ClnShellTokens *tokens, const char *phrase);

/* Consumes one of @phrases, a list that ends with NULL. Returns its index, or -1 if none is next.
 */
int cln_tokens_accept_one_of(ClnShellTokens *tokens, const char *const *phrases);

/* Consumes Unicode letters and digits, and @punctuation. Returns NULL if none is next. */
const char *cln_tokens_word(ClnShellTokens *tokens, const char *punctuation);

/* Consumes a word or quoted text, or fails with an error that says @what was expected. */
gboolean cln_tokens_text(ClnShellTokens *tokens, const char *punctuation, const char *what,
                         ClnBytes *out);

/* Sets the error to say that @what should have come next, and returns FALSE. */
gboolean cln_tokens_expected(ClnShellTokens *tokens, const char *what);

/* Returns a keyspace's or family's name, in quotes if it needs them. The caller frees it. */
char *cln_tokens_quote_name(const char *name);
