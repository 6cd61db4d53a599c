/* tuning.h: settings with which tests make a little data behave like a large store. All zeros
 * changes nothing. */
#pragma once

#include <glib.h>

typedef struct {
    gsize cache_bytes;           /* a limit for the cache of row headers and pages */
    gsize memtable_bytes;        /* the size at which the memtable is flushed */
    const char *rocksdb_options; /* for each CF, such as "target_file_size_base=4096" */
    guint open_files;            /* how many data files may be open at once */
    gboolean always_cache_only; /* non-blocking calls never read a file, as if the disk were busy */
} ClnEmbeddedTuning;
