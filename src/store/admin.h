/* admin.h: what an operator can ask of any running store. Requests for data never need it.
 * Threads: any. */
#pragma once

#include "store/store.h"

/* What does not change while the store is open. The store owns the strings. */
typedef struct {
    char *location;         /* for the log, after "with its data in": a folder, or a cluster */
    char *data_center;      /* NULL for the embedded store */
    gboolean is_replicated; /* whether it keeps as many copies as a keyspace asks for */
} ClnStoreInfo;

const ClnStoreInfo *cln_store_info(const ClnStore *store);

/* Blocking. Fails, and says why, while the store refuses writes. */
gboolean cln_store_check_health(ClnStore *store, GError **error);

/* One sample. A name that ends in "_total" counts from the opening of the store. */
typedef struct {
    const char *name;
    double value;
    const char *help;
    const ClnFamily *family; /* NULL for a metric of the whole store */
} ClnMetric;

typedef void (*ClnMetricFunc)(const ClnMetric *metric, gpointer data);

/* Blocking. Calls @report for each sample. Samples that share a name come one after another. */
void cln_store_report_metrics(ClnStore *store, ClnMetricFunc report, gpointer data);
