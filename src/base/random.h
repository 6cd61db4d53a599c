/* random.h: random numbers for sampling on hot paths, where GLib's generator would be a shared
 * lock. They are not fit for secrets.
 * Threads: any; each has a generator of its own. */
#pragma once

#include <glib.h>

guint32 cln_random(void);
