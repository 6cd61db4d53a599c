/* secret.h: what the text after a user's name in passwd.properties is. */
#pragma once

#include "config/config.h"

typedef struct {
    ClnSecretKind kind;
    /* Static texts that quote nothing. Each may be NULL. */
    const char *refusal; /* why the line cannot be used; the kind is then CLN_SECRET_LOCKED */
    const char *warning;
} ClnSecretReading;

/* @text has no space at either end. What may be a hash is never taken for the password itself,
 * which would let in whoever has seen the file. */
ClnSecretReading cln_secret_classify(const char *text, ClnPasswordMode mode);
