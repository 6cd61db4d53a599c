/* catalog.h: the catalog, which is the schema as the embedded store keeps it with its data.
 *
 * It is one JSON document. Keyspaces, families and columns are objects, whose members are the
 * fields in model/schema-fields.c. A field that is not set is left out, and a member that is
 * missing leaves its field at the default. Threads: any. */
#pragma once

#include "store/embedded/rows/txn.h"

/* Returns the stored schema, which is empty in a new store. */
ClnSchema *cln_catalog_load(ClnTxn *txn, const char *const *plugin_dirs, guint32 *next_id,
                            GError **error);

/* Writes all of @schema, into a store that has no catalog yet. */
void cln_catalog_store_all(ClnTxn *txn, const ClnSchema *schema, guint32 next_id);

/* Returns text that the caller frees. Equal schemas give equal text. @next_id is the lowest id that
 * the store has never assigned. */
char *cln_catalog_encode(const ClnSchema *schema, guint32 next_id);

/* A type whose plug-in is not in @plugin_dirs is decoded as a placeholder; see cln_type_missing. */
ClnSchema *cln_catalog_decode(ClnBytes text, const char *const *plugin_dirs, guint32 *next_id,
                              GError **error);
