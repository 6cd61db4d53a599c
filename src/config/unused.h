/* unused.h: accounts for every name in the file that no table claimed. */
#pragma once

#include "config/setting.h"

/* Every table of settings. Ends with NULL. */
extern const ClnSettingTable *const cln_setting_tables[];

/* Sums up Cassandra's settings that mean nothing here in one warning, and claims them. Each
 * misplaced or unknown name gets a warning of its own, or an error where it seems to mean a
 * setting that decides durability, expiry, order or access. */
void cln_unused_report(ClnNode *storage, ClnReport *report);
