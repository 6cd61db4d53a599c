/* Copies a frozen memtable into RocksDB's memtables. Each key goes once, however often it changed,
 * and in key order, which spares RocksDB's skip lists their searches. */
#include "store/embedded/rocksdb/private.h"

enum {
    BATCH_BYTES = 64 * 1024, /* a batch stays in the CPU's cache until it is written */
    /* Keys are in the arena in the order of their commits, so each is fetched ahead of its turn. */
    PREFETCH_DISTANCE = 8,
    PREFETCH_BYTES = 256,
};

typedef struct {
    ClnDb *db;
    rocksdb_writebatch_t *batch;
    ClnBuffer scratch;
    char *status;
} MemtableCopy;

static void write_batch(MemtableCopy *copy)
{
    if (!copy->status)
        rocksdb_write(copy->db->rocks, copy->db->unlogged, copy->batch, &copy->status);
    rocksdb_writebatch_clear(copy->batch);
}

static void add_change(MemtableCopy *copy, ClnChange change)
{
    rocksdb_column_family_handle_t *cf = copy->db->cfs[change.key.data[0]];
    const char *value = (const char *)change.value.data;
    if (change.kind == CLN_CHANGE_PUT)
        rocksdb_writebatch_put_cf(copy->batch, cf, CLN_ROCKSDB_KEY(change.key), value,
                                  change.value.len);
    else if (change.kind == CLN_CHANGE_MERGE)
        rocksdb_writebatch_merge_cf(copy->batch, cf, CLN_ROCKSDB_KEY(change.key), value,
                                    change.value.len);
    else if (change.kind == CLN_CHANGE_DELETE)
        rocksdb_writebatch_delete_cf(copy->batch, cf, CLN_ROCKSDB_KEY(change.key));
    else
        rocksdb_writebatch_delete_range_cf(copy->batch, cf, CLN_ROCKSDB_KEY(change.key),
                                           CLN_ROCKSDB_KEY(change.value));
    gsize size = 0;
    rocksdb_writebatch_data(copy->batch, &size);
    if (size >= BATCH_BYTES)
        write_batch(copy);
}

static void add_key(MemtableCopy *copy, const ClnVersion *newest, ClnCommits commits)
{
    ClnChange change = cln_versions_combine(&newest, 1, commits, &copy->scratch);
    if (change.kind)
        add_change(copy, change);
}

static void add_all_keys(MemtableCopy *copy, const ClnMemtable *memtable, ClnCommits commits)
{
    g_autoptr(GPtrArray) keys = cln_radix_tree_items(&memtable->keys);
    const ClnVersion *const *all = (gpointer)keys->pdata;
    for (guint i = 0; i < keys->len && !copy->status; i++) {
        if (i + 2 * PREFETCH_DISTANCE < keys->len) {
            __builtin_prefetch(all[i + 2 * PREFETCH_DISTANCE]);
            for (guint at = 0; at <= PREFETCH_BYTES; at += 64)
                __builtin_prefetch(all[i + PREFETCH_DISTANCE]->key.data + at);
        }
        add_key(copy, all[i], commits);
    }
}

/* A range delete comes after all keys, so those in its range that are newer have to go again. */
static void add_range(MemtableCopy *copy, const ClnMemtable *memtable, const ClnVersion *range,
                      guint64 up_to)
{
    ClnChange change = cln_log_change_of(range->key);
    add_change(copy, change);
    for (const ClnVersion *key = cln_radix_tree_seek(&memtable->keys, CLN_AT_OR_AFTER, change.key);
         key && cln_precedes(key->key, change.value);
         key = cln_radix_tree_seek(&memtable->keys, CLN_AFTER, key->key))
        add_key(copy, key, (ClnCommits){range->sequence, up_to});
}

gboolean cln_db_copy_commits(ClnDb *db, const ClnMemtable *memtable, ClnCommits commits,
                             GError **error)
{
    MemtableCopy copy = {db, rocksdb_writebatch_create()};
    add_all_keys(&copy, memtable, commits);
    const GPtrArray *ranges = memtable->ranges;
    for (guint i = 0; ranges && i < ranges->len; i++) {
        const ClnVersion *range = ranges->pdata[i];
        if (commits.after < range->sequence && range->sequence <= commits.up_to)
            add_range(&copy, memtable, range, commits.up_to);
    }
    write_batch(&copy);
    rocksdb_writebatch_destroy(copy.batch);
    cln_buffer_clear(&copy.scratch);
    return cln_db_check(copy.status, "write the data files", error);
}
