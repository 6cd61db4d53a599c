/* classic-keys.h: row keys of any bytes, through a client whose strings end at the first NUL.
 * The classic API declares a key as a string. Cut short, it would name another row, so inside the
 * process every string is held in an escaped form, which the protocol undoes on the wire. Text
 * without the bytes 0 and 1 is its own escaped form. */
#pragma once

#include <glib-object.h>

#include "base/bytes.h"

/* Makes a connected, generated @client take and return escaped strings. */
void cln_classic_keys_install(GObject *client);

/* The caller frees the result. */
char *cln_classic_key_escape(ClnBytes key);

/* The result lives as long as @arena. */
ClnBytes cln_classic_key_unescape(const char *escaped, GStringChunk *arena);
