/* methods.h: what a store implements. Only stores include this. */
#pragma once

#include "store/admin.h"

/* Each method keeps the contract of the function in store.h or admin.h that has its name. */
typedef struct {
    gboolean (*close)(ClnStore *store, GError **error);
    gboolean (*fetch_schema)(ClnStore *store, ClnWaitMode mode, GError **error);
    gboolean (*alter)(ClnStore *store, ClnAlterFunc alter, gpointer data, GError **error);
    gboolean (*read)(ClnStore *store, const ClnRead *read, ClnSink *sink, GError **error);
    gboolean (*scan)(ClnStore *store, const ClnScan *scan, ClnSink *sink, GError **error);
    void (*write)(ClnStore *store, ClnWrite *const *writes, gsize n_writes, ClnWaitMode mode,
                  ClnWriteDoneFunc done, gpointer data);
    gboolean (*cas)(ClnStore *store, ClnCas *cas, gboolean *applied, ClnSink *sink, GError **error);
    gboolean (*read_modify_write)(ClnStore *store, ClnWrite *write, const ClnTarget *rows,
                                  gsize n_rows, ClnModifyFunc modify, gpointer data,
                                  GError **error);
    gint64 (*timestamp)(ClnStore *store);

    struct {
        gboolean (*check_health)(ClnStore *store, GError **error);
        void (*report_metrics)(ClnStore *store, ClnMetricFunc report, gpointer data);
        /* These may be NULL. */
        gboolean (*check_backup)(ClnStore *store, GError **error);
        gboolean (*estimate_size)(ClnStore *store, const ClnFamily *family, ClnFamilySize *out);
        void (*list_rows)(ClnStore *store, const ClnSchema *schema, ClnRowRanking ranking,
                          GArray *out);
    } admin;
} ClnStoreMethods;

/* The first member of each store's own struct. */
struct ClnStore {
    const ClnStoreMethods *methods;
    ClnStoreInfo info;
    /* Comparing the pointer needs no lock. Never block under the mutex: event loops take it, and so
     * does a compaction, which a stalled write may be waiting for. */
    ClnSchema *_Atomic schema;
    GMutex schema_mutex;
};

void cln_store_init(ClnStore *store, const ClnStoreMethods *methods);
void cln_store_clear(ClnStore *store);

/* A ClnWriteDoneFunc that counts down the ClnLatch @latch. */
void cln_write_count_down(ClnWrite *write, gpointer latch);

/* Makes @schema, which it takes over, the current one. */
void cln_store_publish_schema(ClnStore *store, ClnSchema *schema);
