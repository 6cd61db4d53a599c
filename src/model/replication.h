/* replication.h: where a keyspace asks for its copies, as a map of "class" and that one's options.
 */
#pragma once

#include "model/schema.h"

#define CLN_LOCATOR_PACKAGE "org.apache.cassandra.locator."
#define CLN_STRATEGY_KEY "class"
#define CLN_FACTOR_KEY "replication_factor"

/* @strategy may have its package. */
gboolean cln_replication_is_by_data_center(const char *strategy);

/* Gives the class in @replication its package, and counts the copies that it asks for. */
gboolean cln_replication_check(const char *keyspace, GTree *replication, gint32 *factor,
                               GError **error);

/* Returns the map of @keyspace, whoever defined it. The caller frees it. */
GTree *cln_replication_of(const ClnKeyspace *keyspace);

enum {
    /* The factor of a keyspace whose storage-conf.xml leaves its copies to the cluster's size. No
     * file can state it. cln_replication_choose decides once the nodes are known. */
    CLN_FACTOR_UNSTATED = 0,
};

/* Returns the map for a new keyspace that has asked for none, which the caller frees: three copies,
 * or one on each node where there are fewer. @data_centers holds the name of each node's. Fails
 * where they differ, since only the user knows which of them may hold the data. */
GTree *cln_replication_choose(const char *keyspace, const GPtrArray *data_centers, GError **error);
