/* dry-run.h: a dry run of `colonnade serve`, for `colonnade check`.
 * Threads: the main thread. */
#pragma once

#include "config/config.h"

/* Returns a line for each reason why `serve` would refuse @config, in a string that the caller
 * frees, or NULL if it would start. It may add to the configuration's warnings. A server that is
 * running from the same file or on the same data is treated as stopped. It contacts no cluster, and
 * changes no file. */
char *cln_dry_run_serve(ClnConfig *config);
