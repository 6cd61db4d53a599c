/* declare.h: how storage-conf.xml and the schema calls share one schema.
 *
 * The file owns the existence and the types of what it declares. A call may add families beside
 * those, and change their other settings; such a change lasts until the file changes that same
 * setting. Nothing here drops data: a family that leaves the file is retired, and has its rows
 * again when it comes back. */
#pragma once

#include "model/schema.h"

/* Returns @stored as it should be now that the file says @file. */
ClnSchema *cln_schema_declare(const ClnSchema *stored, const ClnSchema *file, GError **error);

/* Hands @family the data of a retired family of its name, if there is one. */
void cln_schema_revive(ClnSchema *schema, ClnFamily *family);

/* Returns NULL where a call may redefine @family so; or else what the file says otherwise, as
 * "its key validator", which the caller frees. */
char *cln_family_contradiction(const ClnFamily *family, const ClnFamily *wanted);
