/* cluster-private.h: the cluster store's state, and its implementations of the methods in store.h.
 * Threads: any, at once. */
#pragma once

#include "client/cql/wakeup.h"
#include "store/cluster/table.h"
#include "store/methods.h"

typedef struct {
    ClnStore base;
    ClnDriver *driver;
    GStrv plugin_dirs;

    /* Held while the schema is loaded or changed. It is taken before @base's schema_mutex. */
    GMutex ddl_mutex;
    gboolean has_applied_file; /* storage-conf.xml; under @ddl_mutex */

    GThread *schema_watcher;
    ClnWakeup schema_wakeup;
} ClnCluster;

static inline ClnCluster *cln_cluster_of(ClnStore *store)
{
    return (ClnCluster *)store;
}

/* schema.c */

/* Blocking. Loads the schema, and starts the thread that follows its changes. */
gboolean cln_cluster_watch_schema(ClnCluster *cluster, GError **error);
/* The driver's schema_changed callback. */
void cln_cluster_on_schema_changed(gpointer cluster);

gboolean cln_cluster_fetch_schema(ClnStore *store, ClnWaitMode mode, GError **error);
gboolean cln_cluster_alter(ClnStore *store, ClnAlterFunc alter, gpointer data, GError **error);

/* Blocking. Adds the guard column, which cas.c explains, to the table of @family. */
gboolean cln_cluster_add_guard(ClnStore *store, const ClnFamily *family, GError **error);

/* read.c */

gboolean cln_cluster_read(ClnStore *store, const ClnRead *read, ClnSink *sink, GError **error);

/* The same, but ignores the read's @pending, and says whether @sink stopped the read early. */
gboolean cln_cluster_read_until_full(ClnStore *store, const ClnRead *read, ClnSink *sink,
                                     gboolean *out_is_sink_full, GError **error);

/* scan.c */

gboolean cln_cluster_scan(ClnStore *store, const ClnScan *scan, ClnSink *sink, GError **error);

/* write.c */

void cln_cluster_write(ClnStore *store, ClnWrite *const *writes, gsize n_writes, ClnWaitMode mode,
                       ClnWriteDoneFunc done, gpointer data);

/* Without @with_timestamp, a put gets the coordinator's time. The values live in @arena. */
ClnBoundStatement cln_cluster_bind_mutation(ClnTable *table, const ClnMutation *mutation,
                                            gboolean with_timestamp, ClnArena *arena);

/* Each statement repeats its row key and its super column's name. Fails if @bytes, their total for
 * one call, is over 64 MB. */
gboolean cln_cluster_check_key_bytes(const ClnFamily *family, gsize bytes, GError **error);

/* Fails if the protocol cannot carry a batch of @count statements. */
gboolean cln_cluster_check_batch_size(const ClnFamily *family, gsize count, GError **error);

/* cas.c */

gboolean cln_cluster_cas(ClnStore *store, ClnCas *cas, gboolean *applied, ClnSink *sink,
                         GError **error);

enum {
    CLN_CLUSTER_STATEMENT_SIZE = 512, /* the memory of one in flight, without its values */
};

/* The most memory that sending @mutation takes. */
gsize cln_cluster_mutation_size(const ClnMutation *mutation);
