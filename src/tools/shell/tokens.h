/* tokens.h: takes words, quoted text and punctuation off the front of a statement.
 * Each call first passes over space. What it returns lives as long as the arena. */
#pragma once

#include "base/bytes.h"

typedef struct {
    const char *at, *end; /* valid UTF-8 */
    GStringChunk *arena;
    GPtrArray *arrays; /* owns those that a parser makes */
} ClnTokens;

/* The punctuation that may stand in a word without quotes. */
#define CLN_IN_NAME "_-"
#define CLN_IN_LITERAL "_-+.@/"

/* Returns the next byte without taking it, or 0 at the end. */
char cln_tokens_peek(ClnTokens *tokens);

/* Takes @mark if it is next. */
gboolean cln_tokens_accept(ClnTokens *tokens, char mark);

/* The same, or else fails, saying that @what was expected. */
gboolean cln_tokens_expect(ClnTokens *tokens, char mark, const char *what, GError **error);

/* Takes @phrase if it is next: words, in any letter case and with any space between them. */
gboolean cln_tokens_accept_phrase(ClnTokens *tokens, const char *phrase);

/* Takes the first of @phrases, which ends with NULL, that is next. Returns its index, or -1. */
int cln_tokens_accept_one_of(ClnTokens *tokens, const char *const *phrases);

/* Takes letters and digits of any script, and @punctuation. Returns NULL where none is next. */
const char *cln_tokens_word(ClnTokens *tokens, const char *punctuation);

/* Takes a word or quoted text, or else fails, saying that @what was expected. */
gboolean cln_tokens_text(ClnTokens *tokens, const char *punctuation, const char *what,
                         ClnBytes *out, GError **error);

/* Sets @error to say that @what should have come next, and returns FALSE. */
gboolean cln_tokens_expected(ClnTokens *tokens, const char *what, GError **error);

/* Returns a keyspace's or family's name as it must be typed. The caller frees it. */
char *cln_tokens_spell_name(const char *name);
