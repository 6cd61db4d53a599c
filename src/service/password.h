/* password.h: whether a password is a user's. Threads: any. */
#pragma once

#include "model/access.h"

/* Takes as long as the user's hash is meant to, however much of @password is right. */
gboolean cln_password_matches(const ClnUser *user, ClnBytes password);
