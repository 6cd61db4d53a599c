/* alter.h: the part of a schema change that can refuse it. */
#pragma once

#include "store/embedded/embedded.h"

/* Returns the schema that cln_embedded_alter would store, or fails as it would. It stores nothing.
 * For a read-only store, which no other thread uses. */
ClnSchema *cln_embedded_try_alter(ClnEmbedded *store, ClnAlterFunc alter, gpointer data,
                                  GError **error);
