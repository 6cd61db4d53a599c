/* Writes to RocksDB, and flushes its memtables. */
#include "base/error.h"
#include "store/embedded/rocksdb/private.h"

#define MEMTABLE_BYTES "rocksdb.cur-size-all-mem-tables"

enum {
    /* How many bytes a thread writes between two looks at the memtables. */
    BYTES_PER_CHECK = 64 * 1024,
};

/* Flushing */

static gboolean flush_cf(ClnDb *db, ClnCf cf, GError **error)
{
    char *status = NULL;
    rocksdb_flushoptions_t *options = rocksdb_flushoptions_create();
    rocksdb_flush_cf(db->rocks, options, db->cfs[cf], &status);
    rocksdb_flushoptions_destroy(options);
    return cln_db_check(status, "write the data files", error);
}

gboolean cln_db_flush(ClnDb *db, GError **error)
{
    db->logged_bytes = 0;
    for (ClnCf cf = 0; cf < CLN_CF_COUNT; cf++) {
        if (!flush_cf(db, cf, error))
            return FALSE;
    }
    return TRUE;
}

guint64 cln_db_logged_bytes(const ClnDb *db)
{
    return db->logged_bytes;
}

gsize cln_db_write_buffer_size(const ClnDb *db)
{
    return db->budget.write_buffer;
}

/* The memtables' budget. RocksDB limits only how many memtables each CF has, and one batch can make
 * a memtable of any size. So writers wait here while all memtables together are too large. */

static gboolean measure_memtables(ClnDb *db)
{
    gboolean are_full = cln_db_total_property(db, MEMTABLE_BYTES) > db->budget.memtables;
    if (are_full != db->are_memtables_full)
        db->are_memtables_full = are_full;
    return are_full;
}

static ClnCf largest_memtable(const ClnDb *db)
{
    ClnCf largest = 0;
    for (ClnCf cf = 1; cf < CLN_CF_COUNT; cf++) {
        if (cln_db_property(db, cf, MEMTABLE_BYTES) > cln_db_property(db, largest, MEMTABLE_BYTES))
            largest = cf;
    }
    return largest;
}

static gboolean make_room(ClnDb *db, ClnWaitMode mode, GError **error)
{
    if (G_LIKELY(!db->are_memtables_full) || !measure_memtables(db))
        return TRUE;
    if (mode == CLN_NONBLOCKING)
        return cln_fail(error, CLN_ERROR_WOULD_BLOCK, "the memtables are full");
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&db->making_room);
    while (measure_memtables(db)) {
        if (!cln_db_check_health(db, error) || !flush_cf(db, largest_memtable(db), error))
            return FALSE;
    }
    return TRUE;
}

/* Writing */

static void after_write(ClnDb *db, rocksdb_writebatch_t *batch, ClnWaitMode mode)
{
    static _Thread_local gsize written;
    gsize size = 0;
    rocksdb_writebatch_data(batch, &size);
    written += size;
    if (written < BYTES_PER_CHECK)
        return;
    db->logged_bytes += written;
    written = 0;
    /* A large batch counts as its request's memory only until the write returns. If this flush
     * fails, the write has succeeded all the same, and the next one gets the error. */
    if (measure_memtables(db) && size > db->budget.write_buffer)
        make_room(db, mode, NULL);
    cln_db_keep_memtable_nonempty(db);
}

gboolean cln_db_write(ClnDb *db, rocksdb_writebatch_t *batch, ClnWaitMode mode, GError **error)
{
    if (!cln_db_check_synced(db, error) || !make_room(db, mode, error))
        return FALSE;
    char *status = NULL;
    rocksdb_write(db->rocks, mode == CLN_NONBLOCKING ? db->nonblocking_write : db->blocking_write,
                  batch, &status);
    if (!cln_db_check(status, "write", error))
        return FALSE;
    after_write(db, batch, mode);
    return TRUE;
}

gboolean cln_db_delete_range(ClnDb *db, ClnInterval keys, GError **error)
{
    rocksdb_writebatch_t *batch = rocksdb_writebatch_create();
    rocksdb_writebatch_delete_range_cf(batch, db->cfs[keys.from.data[0]],
                                       CLN_ROCKSDB_KEY(keys.from), CLN_ROCKSDB_KEY(keys.to));
    gboolean written = cln_db_write(db, batch, CLN_BLOCKING, error);
    rocksdb_writebatch_destroy(batch);
    return written;
}
