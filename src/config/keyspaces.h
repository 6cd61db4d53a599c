/* keyspaces.h: the part of the file that makes the schema. */
#pragma once

#include "config/setting.h"
#include "model/schema.h"

extern const ClnSettingTable cln_schema_settings;
extern const ClnSettingTable cln_keyspace_settings;
extern const ClnSettingTable cln_family_settings;
extern const ClnSettingTable cln_column_settings;

/* Returns a schema for the caller to unref. It is incomplete where errors were reported.
 * @gc_grace gets the grace period of the families that give none. */
ClnSchema *cln_keyspaces_read(ClnNode *storage, const ClnScope *scope, gint32 *gc_grace);
