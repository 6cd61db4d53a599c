/* password.h: verifies a password against a user's stored secret.
 * Threads: any. */
#pragma once

#include "model/access.h"

/* The time taken does not depend on how much of @password is right. A crypt(3) hash is slow by
 * design, so never call this on an event loop. */
gboolean cln_password_matches(const ClnUser *user, ClnBytes password);
