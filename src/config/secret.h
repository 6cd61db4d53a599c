/* secret.h: decides whether an entry of passwd.properties is a password, a hash or a lock.
 * Threads: any. */
#pragma once

#include "config/config.h"

typedef struct {
    ClnSecretKind kind;
    /* Static messages, which never quote the entry. Each may be NULL. */
    const char *refusal; /* why the line cannot be used; the kind is then CLN_SECRET_LOCKED */
    const char *warning;
} ClnSecretClass;

/* @text must be trimmed. Anything that could be a hash is never treated as a plain password,
 * because anyone who had seen the file could then log in with it. */
ClnSecretClass cln_secret_classify(const char *text, ClnPasswordMode mode);
