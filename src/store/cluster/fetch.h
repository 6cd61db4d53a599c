/* fetch.h: reads of rows by their keys. The first pages of many rows are asked for side by side,
 * and any further page when its turn comes. */
#pragma once

#include "store/cluster/cluster.h"

gboolean cln_cluster_read(ClnStore *store, const ClnRead *read, ClnSink *sink, GError **error);

/* The same, without a pending read. Tells whether @sink refused more before the end. */
gboolean cln_cluster_read_until_full(ClnStore *store, const ClnRead *read, ClnSink *sink,
                                     gboolean *out_is_sink_full, GError **error);
