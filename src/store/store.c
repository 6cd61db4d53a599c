/* Dispatches each call to a store's method, and has the code that all stores share. */
#include <stdatomic.h>

#include "base/latch.h"
#include "store/methods.h"

void cln_store_init(ClnStore *store, const ClnStoreMethods *methods)
{
    store->methods = methods;
    g_mutex_init(&store->schema_mutex);
}

void cln_store_clear(ClnStore *store)
{
    if (store->schema)
        cln_schema_unref(store->schema);
    g_mutex_clear(&store->schema_mutex);
    g_free(store->info.location);
    g_free(store->info.data_center);
}

gboolean cln_store_close(ClnStore *store, GError **error)
{
    return store->methods->close(store, error);
}

/* The schema */

void cln_store_refresh_schema(ClnStore *store, ClnSchema **schema)
{
    if (*schema == store->schema)
        return;
    g_clear_pointer(schema, cln_schema_unref);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->schema_mutex);
    *schema = cln_schema_ref(store->schema);
}

void cln_store_publish_schema(ClnStore *store, ClnSchema *schema)
{
    g_mutex_lock(&store->schema_mutex);
    schema = atomic_exchange(&store->schema, schema);
    g_mutex_unlock(&store->schema_mutex);
    g_clear_pointer(&schema, cln_schema_unref);
}

gboolean cln_store_fetch_schema(ClnStore *store, ClnWaitMode mode, GError **error)
{
    return store->methods->fetch_schema(store, mode, error);
}

gboolean cln_store_alter(ClnStore *store, ClnAlterFunc alter, gpointer data, GError **error)
{
    return store->methods->alter(store, alter, data, error);
}

/* Reads */

void cln_pending_read_clear(ClnPendingRead *pending)
{
    if (pending->fetched)
        pending->free_fetched(g_steal_pointer(&pending->fetched));
}

gboolean cln_store_read(ClnStore *store, const ClnRead *read, ClnSink *sink, GError **error)
{
    return store->methods->read(store, read, sink, error);
}

gboolean cln_store_scan(ClnStore *store, const ClnScan *scan, ClnSink *sink, GError **error)
{
    return store->methods->scan(store, scan, sink, error);
}

/* Writes */

void cln_store_write(ClnStore *store, ClnWrite *const *writes, gsize n_writes, ClnWaitMode mode,
                     ClnWriteDoneFunc done, gpointer data)
{
    store->methods->write(store, writes, n_writes, mode, done, data);
}

void cln_write_count_down(ClnWrite *write G_GNUC_UNUSED, gpointer latch)
{
    cln_latch_count_down(latch);
}

void cln_store_write_and_wait(ClnStore *store, ClnWrite *const *writes, gsize n_writes,
                              ClnWaitMode mode)
{
    ClnLatch latch;
    cln_latch_init(&latch, n_writes);
    cln_store_write(store, writes, n_writes, mode, cln_write_count_down, &latch);
    cln_latch_wait(&latch);
}

gboolean cln_store_cas(ClnStore *store, ClnCas *cas, gboolean *applied, ClnSink *sink,
                       GError **error)
{
    return store->methods->cas(store, cas, applied, sink, error);
}

gboolean cln_store_read_modify_write(ClnStore *store, ClnWrite *write, const ClnTarget *rows,
                                     gsize n_rows, ClnModifyFunc modify, gpointer data,
                                     GError **error)
{
    return store->methods->read_modify_write(store, write, rows, n_rows, modify, data, error);
}

gint64 cln_store_timestamp(ClnStore *store)
{
    return store->methods->timestamp(store);
}

/* For operators */

const ClnStoreInfo *cln_store_info(const ClnStore *store)
{
    return &store->info;
}

gboolean cln_store_check_health(ClnStore *store, GError **error)
{
    return store->methods->admin.check_health(store, error);
}

void cln_store_report_metrics(ClnStore *store, ClnMetricFunc report, gpointer data)
{
    store->methods->admin.report_metrics(store, report, data);
}

gboolean cln_store_check_backup(ClnStore *store, GError **error)
{
    return !store->methods->admin.check_backup || store->methods->admin.check_backup(store, error);
}

gboolean cln_store_estimate_size(ClnStore *store, const ClnFamily *family, ClnFamilySize *out)
{
    return store->methods->admin.estimate_size &&
           store->methods->admin.estimate_size(store, family, out);
}

static void row_stats_clear(gpointer stats)
{
    cln_buffer_clear(&((ClnRowStats *)stats)->key);
}

GArray *cln_store_list_rows(ClnStore *store, const ClnSchema *schema, ClnRowRanking ranking)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(ClnRowStats));
    g_array_set_clear_func(rows, row_stats_clear);
    if (store->methods->admin.list_rows)
        store->methods->admin.list_rows(store, schema, ranking, rows);
    return rows;
}
