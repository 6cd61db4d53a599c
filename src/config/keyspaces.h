/* keyspaces.h: reads the schema from the file: keyspaces, their replication, families and
 * columns. */
#pragma once

#include "config/config.h"
#include "config/setting.h"

extern const ClnSettingTable cln_schema_settings;
extern const ClnSettingTable cln_keyspace_settings;
extern const ClnSettingTable cln_family_settings;
extern const ClnSettingTable cln_column_settings;
extern const ClnSettingTable cln_data_center_settings;

/* Sets @config's schema. If errors were reported, that schema is incomplete. */
void cln_keyspaces_read(ClnXmlNode *storage, const ClnParseContext *context, ClnConfig *config);
