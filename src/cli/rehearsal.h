/* rehearsal.h: goes through a server's start without starting it, for `check`. */
#pragma once

#include "config/config.h"

/* Returns a line for each reason why `serve` would refuse @config, for the caller to free; or NULL
 * where there is none. Adds to the configuration's warnings. A server that is running from the same
 * file or on the same data counts as stopped. Contacts no cluster, and changes no file. */
char *cln_rehearse_start(ClnConfig *config);
