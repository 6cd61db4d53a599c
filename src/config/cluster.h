/* cluster.h: reads <Cluster>, which makes the server keep its data in a Cassandra cluster instead
 * of the embedded store. */
#pragma once

#include "config/config.h"
#include "config/setting.h"

/* Its rows describe fields of ClnClusterConfig. */
extern const ClnSettingTable cln_cluster_settings;

/* Appends each "HOST[:PORT]" in @text to *@list. They are separated by commas or spaces. */
gboolean cln_cluster_add_contact_points(const char *text, GStrv *list, GError **error);

/* Reads <Cluster> into a struct that the caller frees. @flag is NULL, or the contact points of
 * --cluster, which replace the file's. Returns NULL if there is neither a <Cluster> nor a @flag. */
ClnClusterConfig *cln_config_read_cluster(ClnXmlNode *storage, const ClnParseContext *context,
                                          GStrv flag);
