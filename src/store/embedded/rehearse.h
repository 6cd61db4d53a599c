/* rehearse.h: tries the opening of an embedded store and a change to its schema, and changes no
 * file. It is for a process other than the server's, which may be running. */
#pragma once

#include "store/embedded/embedded.h"

/* Returns the schema that cln_embedded_open and then cln_store_alter would leave, or fails as they
 * would. That another server has the data is no failure: it sets *@out_is_in_use, in any case. */
ClnSchema *cln_embedded_rehearse(const ClnEmbeddedOptions *options, ClnAlterFunc alter,
                                 gpointer data, gboolean *out_is_in_use, GError **error);
