/* scan.h: rows in token order. The cluster lists a page of keys, and those rows are then fetched
 * side by side, so that a wide one costs no more than its slice. */
#pragma once

#include "store/cluster/cluster.h"

gboolean cln_cluster_scan(ClnStore *store, const ClnScan *scan, ClnSink *sink, GError **error);
