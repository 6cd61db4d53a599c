/* embedded.h: the store that keeps its rows on this machine, in RocksDB. Each function does what
 * store.h says of its namesake. Every read sees one moment of the data, with each write whole or
 * absent. */
#pragma once

#include "store/store.h"

typedef struct ClnEmbedded ClnEmbedded;

ClnEmbedded *cln_embedded_open(const ClnStoreOptions *options, GError **error);
gboolean cln_embedded_close(ClnEmbedded *store, GError **error);

void cln_embedded_refresh(ClnEmbedded *store, ClnSchema **schema);
gboolean cln_embedded_alter(ClnEmbedded *store, ClnAlterFunc alter, gpointer data, GError **error);

gboolean cln_embedded_read(ClnEmbedded *store, const ClnSchema *schema, const ClnSlice *slice,
                           const ClnBytes *keys, gsize n_keys, ClnWaitMode mode, ClnSink *sink,
                           GError **error);
gboolean cln_embedded_scan(ClnEmbedded *store, const ClnScan *scan, ClnSink *sink, GError **error);

void cln_embedded_write(ClnEmbedded *store, ClnWrite *const *writes, gsize n_writes,
                        ClnWaitMode mode);
gboolean cln_embedded_cas(ClnEmbedded *store, ClnCas *cas, gboolean *applied, ClnSink *sink,
                          GError **error);
gboolean cln_embedded_decide(ClnEmbedded *store, ClnWrite *write, const ClnTarget *targets,
                             gsize n_targets, ClnDecideFunc decide, gpointer data, GError **error);
gint64 cln_embedded_timestamp(ClnEmbedded *store);
void cln_embedded_sync(ClnEmbedded *store, ClnDoneFunc done, gpointer data);

ClnStoreStats cln_embedded_stats(ClnEmbedded *store);
gboolean cln_embedded_check_health(ClnEmbedded *store, GError **error);
guint64 cln_embedded_ignored_writes(ClnEmbedded *store, const ClnFamily *family);
gboolean cln_embedded_tidy(ClnEmbedded *store, ClnTidy what, GError **error);
