/* cluster.h: opens the store that keeps its rows in Apache Cassandra. See README.md.
 * Threads: any. Ownership: cln_store_close frees the store and its driver. */
#pragma once

#include "client/cql/driver.h"
#include "store/store.h"

/* Blocking. Copies both arguments. */
ClnStore *cln_cluster_open(const ClnDriverOptions *options, const char *const *plugin_dirs,
                           GError **error);

/* Returns the driver of @store, which must be a cluster store. */
ClnDriver *cln_cluster_driver(ClnStore *store);
