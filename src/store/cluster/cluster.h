/* cluster.h: the store whose rows are in Apache Cassandra. Each function does what store.h says of
 * its namesake, and README.md says how. */
#pragma once

#include "store/store.h"

typedef struct ClnCluster ClnCluster;

ClnCluster *cln_cluster_open(const ClnStoreOptions *options, GError **error);
void cln_cluster_close(ClnCluster *cluster);

ClnDriver *cln_cluster_driver(ClnCluster *cluster);

void cln_cluster_refresh(ClnCluster *cluster, ClnSchema **schema);
gboolean cln_cluster_catch_up(ClnCluster *cluster, GError **error);
gboolean cln_cluster_alter(ClnCluster *cluster, ClnAlterFunc alter, gpointer data, GError **error);

gboolean cln_cluster_check_health(ClnCluster *cluster, GError **error);

/* Blocking. Gives the table of @family the column that cas.c needs. */
gboolean cln_cluster_add_guard(ClnCluster *cluster, const ClnSchema *schema,
                               const ClnFamily *family, GError **error);
