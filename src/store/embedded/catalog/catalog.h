/* catalog.h: the catalog, which is the schema as the embedded store keeps it with its data.
 *
 * It has a root record, and a record for each keyspace and each family, so a schema change writes
 * only what it changes. @next_id is the lowest id that the store has never assigned.
 * Threads: that of the transaction. */
#pragma once

#include "store/embedded/rows/txn.h"

/* Returns the stored schema, which is empty in a new store. */
ClnSchema *cln_catalog_load(ClnTxn *txn, const char *const *plugin_dirs, guint32 *next_id,
                            GError **error);

/* Writes all of @schema, into a store that has no catalog yet. */
void cln_catalog_store_all(ClnTxn *txn, const ClnSchema *schema, guint32 next_id);

/* Writes and deletes the records of the keyspaces and families that differ between @before, which
 * is stored, and @after. Returns whether there were any, in which case the root must be written. */
gboolean cln_catalog_store_changes(ClnTxn *txn, const ClnSchema *before, const ClnSchema *after);
void cln_catalog_store_root(ClnTxn *txn, const ClnSchema *schema, guint32 next_id);
