/* private.h: the functions that the files directly in this folder share. */
#pragma once

#include "store/embedded/core/state.h"
#include "store/embedded/embedded.h"

/* The methods for reads and writes. */
gboolean cln_embedded_read(ClnStore *base, const ClnRead *read, ClnSink *sink, GError **error);
gboolean cln_embedded_scan(ClnStore *base, const ClnScan *scan, ClnSink *sink, GError **error);
void cln_embedded_write(ClnStore *base, ClnWrite *const *writes, gsize n_writes, ClnWaitMode mode,
                        ClnWriteDoneFunc done, gpointer data);
gboolean cln_embedded_cas(ClnStore *base, ClnCas *cas, gboolean *applied, ClnSink *sink,
                          GError **error);
gboolean cln_embedded_read_modify_write(ClnStore *base, ClnWrite *write, const ClnTarget *rows,
                                        gsize n_rows, ClnModifyFunc modify, gpointer data,
                                        GError **error);
gint64 cln_embedded_timestamp(ClnStore *base);

/* These open a store without starting its threads, for a scrub or a dry run. The second takes its
 * first two arguments as cln_db_open_read_only does, and uses only the clock and the plug-ins of
 * @options. cln_store_close frees the result. */
ClnEmbedded *cln_embedded_open_offline(const ClnEmbeddedOptions *options, GError **error);
ClnEmbedded *cln_embedded_open_read_only(const char *path, const ClnRecoveryInfo *recovery,
                                         const ClnEmbeddedOptions *options, GError **error);
