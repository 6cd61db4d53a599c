/* fetch.h: reads of rows by their keys. The first pages of many rows are asked for side by side,
 * and any further page when its turn comes. */
#pragma once

#include "store/cluster/cluster.h"

ClnFetch *cln_fetch_new(ClnCluster *cluster, const ClnSchema *schema, const ClnSlice *slice,
                        const ClnBytes *keys, gsize n_keys, gboolean only_counts);

/* Whether the sink of the last delivery has ended it. */
gboolean cln_fetch_was_cut_short(const ClnFetch *fetch);

/* Blocking. All of it in one step. */
gboolean cln_cluster_fetch(ClnCluster *cluster, const ClnSchema *schema, const ClnSlice *slice,
                           const ClnBytes *keys, gsize n_keys, ClnSink *sink, GError **error);
