/* json.h: the text of the catalog's records; see catalog.h.
 *
 * Each is a JSON object. The members of a keyspace, a family and a column are the fields in
 * model/schema-fields.c. A field that is not set is left out, and a member that is missing leaves
 * its field at the default. Threads: any. */
#pragma once

#include "model/schema.h"

/* Each returns text that the caller frees, and that is equal for equal arguments. The root has no
 * keyspaces, and a keyspace has no families. @next_id is the lowest id never assigned. */
char *cln_catalog_encode_root(const ClnSchema *schema, guint32 next_id);
char *cln_catalog_encode_keyspace(const ClnKeyspace *keyspace);
char *cln_catalog_encode_family(const ClnFamily *family, gboolean is_retired);

/* Returns a draft, with any keyspaces and families that are nested in the root. A type whose
 * plug-in is not in @plugin_dirs is decoded as a placeholder; see cln_type_missing. */
ClnSchema *cln_catalog_decode_root(ClnBytes text, const char *const *plugin_dirs, guint32 *next_id,
                                   GError **error);

/* Returns the grace period in the text of a family. */
gint32 cln_catalog_decode_grace(ClnBytes text);

/* Each adds to @draft. A served family needs its keyspace to be there. */
gboolean cln_catalog_decode_keyspace(ClnBytes text, const char *const *plugin_dirs,
                                     ClnSchema *draft, GError **error);
gboolean cln_catalog_decode_family(ClnBytes text, const char *const *plugin_dirs, ClnSchema *draft,
                                   GError **error);
