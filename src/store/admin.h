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

/* Fails, and says why, while the store's continuous backup fails or lags. It may have none. */
gboolean cln_store_check_backup(ClnStore *store, GError **error);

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

/* Estimates. Their cost is kept to about a hundredth of a core, so they may be some time old. */

typedef struct {
    guint64 rows;       /* that have a live column */
    guint64 data_bytes; /* in the names and values of live columns */
    guint64 disk_bytes; /* in the data files, with its indexes */
} ClnFamilySize;

/* Blocking. Returns FALSE if there is no estimate yet. A cluster store never has one. */
gboolean cln_store_estimate_size(ClnStore *store, const ClnFamily *family, ClnFamilySize *out);

enum {
    CLN_MAX_LISTED_ROWS = 10,
};

typedef enum {
    CLN_HOTTEST_ROWS,
    CLN_LARGEST_ROWS,
} ClnRowRanking;

typedef struct {
    const ClnFamily *family;
    ClnBuffer key;
    double reads_per_second, writes_per_second; /* of a hot row, in the last few seconds */
    guint64 bytes;                              /* of a large row, counted as @data_bytes is */
} ClnRowStats;

/* Blocking. Returns an array of ClnRowStats, the first in rank first, which the caller frees. It
 * borrows the families of @schema. With a cluster store it is empty. */
GArray *cln_store_list_rows(ClnStore *store, const ClnSchema *schema, ClnRowRanking ranking);
