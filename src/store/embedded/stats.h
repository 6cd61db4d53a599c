/* stats.h: the numbers that RocksDB and the cache keep. metrics.c says what each means. */
#pragma once

#include <glib.h>

typedef struct {
    guint64 disk_bytes, disk_free_bytes, unflushed_bytes;
    guint64 compaction_backlog, compactions_running;
    guint64 cache_bytes, cache_capacity, cache_hits, cache_misses;
    gboolean is_throttled;
} ClnDbStats;
