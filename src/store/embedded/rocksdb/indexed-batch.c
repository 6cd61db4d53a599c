#include "store/embedded/rocksdb/indexed-batch.h"

#include "store/embedded/rocksdb/private.h"

typedef struct {
    ClnBatchEntry *entry;
    ClnBatchEntry before; /* its key is absent if the entry is new */
} UndoEntry;

void cln_indexed_batch_clear(ClnIndexedBatch *indexed)
{
    g_clear_pointer(&indexed->tree, g_tree_unref);
    cln_buffer_clear(&indexed->undo);
}

const ClnBatchEntry *cln_indexed_batch_find(const ClnIndexedBatch *indexed, ClnBytes key)
{
    return indexed->tree ? g_tree_lookup(indexed->tree, &key) : NULL;
}

const ClnBatchEntry *cln_indexed_batch_seek(const ClnIndexedBatch *indexed, ClnSeek how,
                                            ClnBytes key, ClnBytes prefix)
{
    if (!indexed->tree)
        return NULL;
    GTreeNode *node =
        (how == CLN_AFTER ? g_tree_upper_bound : g_tree_lower_bound)(indexed->tree, &key);
    if (how == CLN_BEFORE)
        node = node ? g_tree_node_previous(node) : g_tree_node_last(indexed->tree);
    const ClnBatchEntry *entry = node ? g_tree_node_value(node) : NULL;
    return entry && cln_bytes_has_prefix(entry->key, prefix) ? entry : NULL;
}

void cln_indexed_batch_add(ClnIndexedBatch *indexed, ClnBatchEntry entry)
{
    if (!indexed->tree)
        indexed->tree = cln_bytes_tree_new(g_free);
    UndoEntry undo = {g_tree_lookup(indexed->tree, &entry.key)};
    if (undo.entry) {
        undo.before = *undo.entry;
        *undo.entry = (ClnBatchEntry){undo.before.key, entry.value, entry.operand};
    } else {
        undo.entry = g_malloc(sizeof entry + entry.key.len);
        entry.key.data = memcpy(undo.entry + 1, entry.key.data, entry.key.len);
        *undo.entry = entry;
        g_tree_insert(indexed->tree, undo.entry, undo.entry);
    }
    cln_buffer_append(&indexed->undo, cln_bytes(&undo, sizeof undo));
}

void cln_indexed_batch_savepoint(ClnIndexedBatch *indexed, gboolean keep)
{
    const UndoEntry *undos = (const UndoEntry *)(void *)indexed->undo.data;
    for (gsize i = keep ? 0 : indexed->undo.len / sizeof *undos; i--;) {
        if (undos[i].before.key.data)
            *undos[i].entry = undos[i].before;
        else
            g_tree_remove(indexed->tree, undos[i].entry);
    }
    indexed->undo.len = 0;
}

static GTreeNode *first(const ClnIndexedBatch *indexed)
{
    return indexed->tree ? g_tree_node_first(indexed->tree) : NULL;
}

static rocksdb_writebatch_t *to_write_batch(const ClnIndexedBatch *indexed, const ClnDb *db)
{
    rocksdb_writebatch_t *batch = rocksdb_writebatch_create();
    for (GTreeNode *node = first(indexed); node; node = g_tree_node_next(node)) {
        const ClnBatchEntry *entry = g_tree_node_value(node);
        rocksdb_column_family_handle_t *cf = db->cfs[entry->key.data[0]];
        if (entry->operand.data)
            rocksdb_writebatch_merge_cf(batch, cf, CLN_ROCKSDB_KEY(entry->key),
                                        (const char *)entry->operand.data, entry->operand.len);
        else if (entry->value.data)
            rocksdb_writebatch_put_cf(batch, cf, CLN_ROCKSDB_KEY(entry->key),
                                      (const char *)entry->value.data, entry->value.len);
        else
            rocksdb_writebatch_delete_cf(batch, cf, CLN_ROCKSDB_KEY(entry->key));
    }
    return batch;
}

gboolean cln_indexed_batch_commit(const ClnIndexedBatch *indexed, ClnDb *db, ClnWaitMode mode,
                                  GError **error)
{
    if (!first(indexed))
        return TRUE;
    rocksdb_writebatch_t *batch = to_write_batch(indexed, db);
    gboolean written = cln_db_write(db, batch, mode, error);
    rocksdb_writebatch_destroy(batch);
    for (GTreeNode *node = first(indexed); written && node; node = g_tree_node_next(node)) {
        const ClnBatchEntry *entry = g_tree_node_value(node);
        cln_cache_update(db->cache, (ClnRecord){entry->key, entry->value});
    }
    return written;
}
