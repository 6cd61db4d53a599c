/* cluster.h: <Cluster>, which has the data kept by a cluster in place of this machine. */
#pragma once

#include "config/config.h"
#include "config/setting.h"

/* Its rows describe fields of ClnClusterConfig. */
extern const ClnSettingTable cln_cluster_settings;

/* Adds each "HOST[:PORT]" of @text, between commas or spaces, to *@list. */
gboolean cln_cluster_add_contact_points(const char *text, GStrv *list, GError **error);

/* Returns NULL where there is neither a <Cluster> nor a @flag, which holds the contact points that
 * replace the file's. */
ClnClusterConfig *cln_config_read_cluster(ClnNode *storage, const ClnScope *scope, GStrv flag);
void cln_cluster_config_free(ClnClusterConfig *cluster);
