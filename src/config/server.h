/* server.h: the settings of the server, as opposed to its schema. */
#pragma once

#include "config/config.h"
#include "config/setting.h"

/* Its rows describe fields of ClnConfig. */
extern const ClnSettingTable cln_server_settings;

void cln_server_settings_read(ClnNode *storage, const ClnScope *scope, ClnConfig *config);
