/* keyspaces.h: the part of the file that makes the schema. */
#pragma once

#include "config/setting.h"
#include "model/schema.h"

extern const ClnSettingTable cln_schema_settings;
extern const ClnSettingTable cln_keyspace_settings;
extern const ClnSettingTable cln_family_settings;

/* Returns a schema for the caller to unref. It is incomplete where errors were reported. */
ClnSchema *cln_keyspaces_read(ClnNode *storage, const ClnScope *scope);
