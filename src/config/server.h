/* server.h: the server's own settings, which are directly inside <Storage>. */
#pragma once

#include "config/config.h"
#include "config/setting.h"

/* Its rows describe fields of ClnConfig. */
extern const ClnSettingTable cln_server_settings;

/* Reads the table into @config, and checks the rules that involve several settings. */
void cln_server_settings_read(ClnXmlNode *storage, const ClnParseContext *context,
                              ClnConfig *config);
