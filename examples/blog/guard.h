/* guard.h: CSRF protection, and the writing key. The server stores nothing for a visitor.
 *
 * Each browser gets a cookie with a random id. Its forms carry a token, which is an HMAC of that id
 * that another site can neither read nor forge. A browser that gives the writing key also gets a
 * second HMAC as a cookie, which marks it as a writer. */
#pragma once

#include "http.h"

typedef struct Guard Guard;

/* Makes a new key and secret. @port keeps the cookies of two blogs on one host apart. */
Guard *guard_new(guint16 port);
void guard_free(Guard *guard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guard, guard_free)
const char *guard_key(const Guard *guard);

typedef struct {
    char *id;
    char *token; /* for the hidden field of each form */
    gboolean is_writer;
} Visitor;

/* Sets the cookie, where there is none. */
Visitor guard_identify(const Guard *guard, Http *http);
void visitor_clear(Visitor *visitor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Visitor, visitor_clear)

/* Whether the browser says that another site made this request. */
gboolean guard_is_cross_site(Http *http);
gboolean guard_accepts_token(const Visitor *visitor, const char *token);
/* Makes @visitor a writer if @key is right, in any letter case and with any spaces around it. */
void guard_try_key(const Guard *guard, Http *http, Visitor *visitor, const char *key);
