/* Limits the rate of commits while compaction is behind.
 *
 * RocksDB holds back a flush that would make the 20th file in level 0, and all writes would then
 * wait for a whole compaction. Its own throttle cannot prevent that, because it never sees a
 * commit. Here the limit halves with each file, so it finds the rate that any disk can sustain. */
#include "base/error.h"
#include "store/embedded/rocksdb/private.h"

enum {
    FIRST_THROTTLED_FILES = 12,
    FIRST_BYTES_PER_SECOND = 256 << 20,
    MAX_HALVINGS = 7,
    /* Unused time is saved up to this, so that uneven commits below the limit need not wait. */
    BURST_US = 20 * 1000,
};

static guint64 level_0_files(const ClnDb *db, ClnCf cf)
{
    char *text = rocksdb_property_value_cf(db->rocks, db->cfs[cf], "rocksdb.num-files-at-level0");
    guint64 files = g_ascii_strtoull(text, NULL, 10);
    rocksdb_free(text);
    return files;
}

static guint rate_for(guint64 files)
{
    if (files < FIRST_THROTTLED_FILES)
        return 0;
    return (guint)FIRST_BYTES_PER_SECOND >> MIN(files - FIRST_THROTTLED_FILES, MAX_HALVINGS);
}

void cln_throttle_adjust(ClnDb *db)
{
    guint64 files = 0;
    for (ClnCf cf = 0; cf < CLN_CF_COUNT; cf++) {
        guint64 of_cf = level_0_files(db, cf);
        files = MAX(files, of_cf);
    }
    ClnThrottle *throttle = &db->throttle;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&throttle->mutex);
    throttle->bytes_per_second = rate_for(files);
    if (!throttle->bytes_per_second) {
        throttle->next_turn = 0;
        g_cond_broadcast(&throttle->lifted);
    }
}

gboolean cln_throttle_await(ClnThrottle *throttle, ClnChanges changes, ClnWaitMode mode,
                            GError **error)
{
    if (G_LIKELY(!throttle->bytes_per_second))
        return TRUE;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&throttle->mutex);
    guint rate = throttle->bytes_per_second;
    if (!rate)
        return TRUE;
    gint64 now = g_get_monotonic_time(), turn = MAX(now - BURST_US, throttle->next_turn);
    if (turn > now && mode == CLN_NONBLOCKING)
        return cln_fail(error, CLN_ERROR_WOULD_BLOCK, "compaction is behind");
    throttle->next_turn = turn + (gint64)(cln_log_record_size(changes) * G_TIME_SPAN_SECOND / rate);
    while (turn > now && throttle->bytes_per_second &&
           g_cond_wait_until(&throttle->lifted, &throttle->mutex, turn))
        continue;
    return TRUE;
}
