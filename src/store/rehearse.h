/* rehearse.h: tries the opening of an embedded store and a change to its schema, and changes no
 * file. It is for a process other than the server's, which may be running. */
#pragma once

#include "store/store.h"

/* Returns the schema that cln_store_open and then cln_store_alter would leave, or fails as they
 * would. That another server has the data is no failure: it sets *@out_is_in_use, in any case. */
ClnSchema *cln_store_rehearse(const ClnStoreOptions *options, ClnAlterFunc alter, gpointer data,
                              gboolean *out_is_in_use, GError **error);
