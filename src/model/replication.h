/* replication.h: a keyspace's replication map, which holds a strategy class and its options, as in
 * {"class": "SimpleStrategy", "replication_factor": "3"}. Threads: any. */
#pragma once

#include "model/schema.h"

#define CLN_LOCATOR_PACKAGE "org.apache.cassandra.locator."
#define CLN_STRATEGY_KEY "class"
#define CLN_FACTOR_KEY "replication_factor"

/* Whether @strategy is NetworkTopologyStrategy, with or without its Java package. */
gboolean cln_replication_is_by_data_center(const char *strategy);

/* Validates @replication, adds the Java package to its class, and sets @factor to the total number
 * of replicas. */
gboolean cln_replication_check(const char *keyspace, GTree *replication, gint32 *factor,
                               GError **error);

/* Returns the effective map of @keyspace, even if only a factor was set. The caller frees it. */
GTree *cln_replication_of(const ClnKeyspace *keyspace);

enum {
    /* The replication factor of a keyspace for which storage-conf.xml gives none, on a cluster. A
     * file cannot contain this value. cln_replication_choose decides once the nodes are known. */
    CLN_FACTOR_UNSPECIFIED = 0,
};

/* Returns the default map for a new keyspace, which the caller frees: three replicas, or one on
 * each node if there are fewer. @data_centers has the data center of each node. Fails if those
 * differ, because only the user knows which data centers may hold the data. */
GTree *cln_replication_choose(const char *keyspace, const GPtrArray *data_centers, GError **error);
