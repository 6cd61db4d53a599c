/* catalog.h: the schema as it is stored with the data, in JSON. */
#pragma once

#include "model/schema.h"

/* Returns text that the caller frees. @next_id is the least id that nothing has ever had. */
char *cln_catalog_encode(const ClnSchema *schema, guint32 next_id);

/* A type whose plug-in is not in @plugin_dirs comes back as a missing one. */
ClnSchema *cln_catalog_decode(ClnBytes text, const char *const *plugin_dirs, guint32 *next_id,
                              GError **error);
