/* config-private.h: the tables of settings, and the steps that cln_config_load runs on the file's
 * <Storage> element. Threads: the tables are constant, and one thread runs the steps. */
#pragma once

#include "config/config.h"
#include "config/setting.h"

/* The server's own settings, in fields of ClnConfig, and those of ClnClusterConfig. */
extern const ClnSettingTable cln_server_settings, cln_cluster_settings;
/* The schema's settings, by the element that they are in. The first is for <Storage>. */
extern const ClnSettingTable cln_schema_settings, cln_keyspace_settings, cln_family_settings,
    cln_column_settings, cln_data_center_settings;
/* All of the above. Ends with NULL. */
extern const ClnSettingTable *const cln_setting_tables[];

/* Appends each "HOST[:PORT]" in @text to *@list. They are separated by commas or spaces. */
gboolean cln_cluster_add_contact_points(const char *text, GStrv *list, GError **error);

/* Reads <Cluster> into a struct that the caller frees. @flag is NULL, or the contact points of
 * --cluster, which replace the file's. Returns NULL if there is neither a <Cluster> nor a @flag. */
ClnClusterConfig *cln_config_read_cluster(ClnXmlNode *storage, const ClnParseContext *context,
                                          GStrv flag);

/* Reads the server's settings, and checks the rules that involve several of them. */
void cln_server_settings_read(ClnXmlNode *storage, const ClnParseContext *context,
                              ClnConfig *config);

/* Sets @config's schema. If errors were reported, that schema is incomplete. */
void cln_keyspaces_read(ClnXmlNode *storage, const ClnParseContext *context, ClnConfig *config);

/* Reads an <Authenticator> that is directly inside <Storage>, and sets authenticator_line. */
void cln_safeguards_read_authenticator(ClnXmlNode *storage, ClnReport *report, ClnConfig *config);

/* Reports each unclaimed node, at any depth, that may be a request for logins, TLS or a cluster. */
void cln_safeguards_check_unclaimed(ClnXmlNode *node, ClnReport *report);

/* The last step. Cassandra's settings that have no meaning here are claimed, and listed in one
 * warning. Any other unknown or misplaced name gets a warning of its own. It is an error instead if
 * it looks like a critical setting, which is one that has @decides. */
void cln_unclaimed_report(ClnXmlNode *storage, ClnReport *report);
