/* Hands each call to the store that was opened. */
#include "store/store.h"

#include "base/error.h"
#include "store/cluster/cas.h"
#include "store/cluster/fetch.h"
#include "store/cluster/scan.h"
#include "store/cluster/write.h"
#include "store/embedded/embedded.h"

/* It has one of the two. */
struct ClnStore {
    ClnEmbedded *embedded;
    ClnCluster *cluster;
};

ClnStore *cln_store_open(const ClnStoreOptions *options, GError **error)
{
    ClnStore store = {0};
    if (options->cluster)
        store.cluster = cln_cluster_open(options, error);
    else
        store.embedded = cln_embedded_open(options, error);
    return store.cluster || store.embedded ? g_memdup2(&store, sizeof store) : NULL;
}

gboolean cln_store_close(ClnStore *store, GError **error)
{
    gboolean closed = !store->embedded || cln_embedded_close(store->embedded, error);
    g_clear_pointer(&store->cluster, cln_cluster_close);
    g_free(store);
    return closed;
}

ClnDriver *cln_store_driver(ClnStore *store)
{
    return store->cluster ? cln_cluster_driver(store->cluster) : NULL;
}

gboolean cln_store_check_health(ClnStore *store, GError **error)
{
    return store->cluster ? cln_cluster_check_health(store->cluster, error)
                          : cln_embedded_check_health(store->embedded, error);
}

/* The schema */

void cln_store_refresh_schema(ClnStore *store, ClnSchema **schema)
{
    if (store->cluster)
        cln_cluster_refresh(store->cluster, schema);
    else
        cln_embedded_refresh(store->embedded, schema);
}

gboolean cln_store_fetch_schema(ClnStore *store, GError **error)
{
    return !store->cluster || cln_cluster_catch_up(store->cluster, error);
}

gboolean cln_store_alter(ClnStore *store, ClnAlterFunc alter, gpointer data, GError **error)
{
    return store->cluster ? cln_cluster_alter(store->cluster, alter, data, error)
                          : cln_embedded_alter(store->embedded, alter, data, error);
}

/* Rows */

static gboolean check_may_block(ClnWaitMode mode, GError **error)
{
    return mode == CLN_BLOCKING || cln_fail(error, CLN_ERROR_WOULD_BLOCK, "the rows are elsewhere");
}

gboolean cln_store_read(ClnStore *store, const ClnSchema *schema, const ClnSlice *slice,
                        const ClnBytes *keys, gsize n_keys, ClnWaitMode mode, ClnSink *sink,
                        GError **error)
{
    if (store->embedded)
        return cln_embedded_read(store->embedded, schema, slice, keys, n_keys, mode, sink, error);
    return check_may_block(mode, error) &&
           cln_cluster_fetch(store->cluster, schema, slice, keys, n_keys, sink, error);
}

gboolean cln_store_scan(ClnStore *store, const ClnScan *scan, ClnSink *sink, GError **error)
{
    return store->cluster ? cln_cluster_scan(store->cluster, scan, sink, error)
                          : cln_embedded_scan(store->embedded, scan, sink, error);
}

void cln_store_write(ClnStore *store, ClnWrite *const *writes, gsize n_writes, ClnWaitMode mode)
{
    if (store->embedded)
        cln_embedded_write(store->embedded, writes, n_writes, mode);
    for (gsize i = 0; store->cluster && i < n_writes; i++) {
        if (check_may_block(mode, &writes[i]->error))
            cln_cluster_write(store->cluster, writes[i], &writes[i]->error);
    }
}

gboolean cln_store_cas(ClnStore *store, ClnCas *cas, gboolean *applied, ClnSink *sink,
                       GError **error)
{
    return store->cluster ? cln_cluster_cas(store->cluster, cas, applied, sink, error)
                          : cln_embedded_cas(store->embedded, cas, applied, sink, error);
}

/* Only a cluster */

ClnFetch *cln_store_fetch(ClnStore *store, const ClnSchema *schema, const ClnSlice *slice,
                          const ClnBytes *keys, gsize n_keys, gboolean only_counts)
{
    return cln_fetch_new(store->cluster, schema, slice, keys, n_keys, only_counts);
}

void cln_store_send(ClnStore *store, const ClnWrite *write, ClnDoneFunc done, gpointer data)
{
    cln_cluster_send(store->cluster, write, done, data);
}

/* Only the embedded store */

gboolean cln_store_decide(ClnStore *store, ClnWrite *write, const ClnTarget *targets,
                          gsize n_targets, ClnDecideFunc decide, gpointer data, GError **error)
{
    return cln_embedded_decide(store->embedded, write, targets, n_targets, decide, data, error);
}

gint64 cln_store_timestamp(ClnStore *store)
{
    return store->embedded ? cln_embedded_timestamp(store->embedded) : g_get_real_time();
}

void cln_store_sync(ClnStore *store, ClnDoneFunc done, gpointer data)
{
    cln_embedded_sync(store->embedded, done, data);
}

ClnStoreStats cln_store_stats(ClnStore *store)
{
    return cln_embedded_stats(store->embedded);
}

guint64 cln_store_ignored_writes(ClnStore *store, const ClnFamily *family)
{
    return cln_embedded_ignored_writes(store->embedded, family);
}

gboolean cln_store_tidy(ClnStore *store, ClnTidy what, GError **error)
{
    return cln_embedded_tidy(store->embedded, what, error);
}
