/* dry-run.h: a dry run of opening an embedded store and changing its schema, for `colonnade
 * check`. It changes no file, so a server may be running on the same data. Threads: any. */
#pragma once

#include "store/embedded/embedded.h"

/* Returns the schema that cln_embedded_open and then cln_store_alter would leave, which the caller
 * unrefs, or fails as they would. A server that is using the data is no failure. *@out_is_in_use
 * says whether there is one, and is set even if the call fails. */
ClnSchema *cln_embedded_dry_run(const ClnEmbeddedOptions *options, ClnAlterFunc alter,
                                gpointer data, gboolean *out_is_in_use, GError **error);
