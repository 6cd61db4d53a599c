/* cluster.h: opens the store whose rows are in Apache Cassandra. README.md says how it works. */
#pragma once

#include "client/cql/driver.h"
#include "store/store.h"

/* Blocking. Copies both arguments. */
ClnStore *cln_cluster_open(const ClnDriverOptions *options, const char *const *plugin_dirs,
                           GError **error);

/* The client through which the cluster @store reaches its nodes. It lasts as long as the store. */
ClnDriver *cln_cluster_driver(ClnStore *store);

/* Blocking. Gives the table of @family the column that cas.c needs. */
gboolean cln_cluster_add_guard(ClnStore *store, const ClnSchema *schema, const ClnFamily *family,
                               GError **error);
