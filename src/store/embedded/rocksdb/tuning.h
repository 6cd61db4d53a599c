/* tuning.h: x */
#pragma once

#include <glib.h>

typedef struct {
    gsize cache_bytes;           /* for the cache of rows and pages */
    const char *rocksdb_options; /* for each column family, such as "target_file_size_base=4096" */
    gboolean always_cache_only; /* non-blocking calls never read a file, as if the disk were busy */
} ClnEmbeddedTuning;
