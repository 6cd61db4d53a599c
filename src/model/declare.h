/* declare.h: merges storage-conf.xml into a stored schema, which clients can also change.
 *
 * A keyspace or a family that the file defines is called declared. The file decides that it exists,
 * and what its types are. A client may add other families, columns and indexes, and may override a
 * declared family's other settings, such as its default TTL. An override lasts until that same
 * setting changes in the file. To detect that, each family keeps its last declared definition.
 *
 * Nothing here drops data. A family that is removed from the file is retired: it is no longer
 * served, and it gets its rows back if it is defined again. Threads: any. */
#pragma once

#include "model/schema.h"

/* Returns a new schema: @stored, with @file merged into it. */
ClnSchema *cln_schema_declare(const ClnSchema *stored, const ClnSchema *file, GError **error);

/* If @schema has a retired family of the same name, removes it and gives its data to @family. */
void cln_schema_reclaim_retired(ClnSchema *schema, ClnFamily *family);

/* Refuses a stored @family that has a type whose plug-in was not found. */
gboolean cln_family_check_plugins(const ClnFamily *family, GError **error);

/* Returns NULL if a client may redefine @family as @wanted. Otherwise returns the part that
 * conflicts with the file, such as "its key validator", which the caller frees. */
char *cln_family_declared_conflict(const ClnFamily *family, const ClnFamily *wanted);
