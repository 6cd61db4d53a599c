/* unclaimed.h: reports the elements and attributes that no table of settings has claimed. */
#pragma once

#include "config/setting.h"

/* Every table of settings. Ends with NULL. */
extern const ClnSettingTable *const cln_setting_tables[];

/* Call it after everything else has read the tree. Cassandra's settings that have no meaning here
 * are claimed, and listed in one warning. Any other unknown or misplaced name gets a warning of its
 * own. It is an error instead if it looks like a critical setting, which is one that has
 * @decides. */
void cln_unclaimed_report(ClnXmlNode *storage, ClnReport *report);
