/* placement.h: how many copies a keyspace asks for, and where. */
#pragma once

#include "config/setting.h"
#include "model/schema.h"

extern const ClnSettingTable cln_data_center_settings;

/* For a ReplicationFactor. */
void cln_placement_review_factor(const ClnNode *node, const void *field, const ClnScope *scope);

/* Reads the <DataCenter> elements of @element into @keyspace, which has its factor already. With a
 * cluster, refuses an old strategy, there or in @storage, that a factor alone would not follow,
 * and gives a keyspace that states no copies CLN_FACTOR_UNSTATED. */
void cln_placement_read(ClnNode *storage, ClnNode *element, const ClnScope *scope,
                        ClnKeyspace *keyspace);
