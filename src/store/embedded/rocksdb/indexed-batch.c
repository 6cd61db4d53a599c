#include "store/embedded/rocksdb/indexed-batch.h"

#include "store/embedded/rocksdb/private.h"

typedef struct {
    ClnBatchEntry *entry;
    ClnBatchEntry before; /* its key is absent if the entry is new */
} UndoEntry;

void cln_indexed_batch_clear(ClnIndexedBatch *indexed)
{
    g_clear_pointer(&indexed->puts, g_tree_unref);
    g_clear_pointer(&indexed->deletes, g_tree_unref);
    cln_buffer_clear(&indexed->undo);
}

/* Lookups */

static ClnBatchEntry *find(const ClnIndexedBatch *indexed, ClnBytes key)
{
    ClnBatchEntry *entry = indexed->puts ? g_tree_lookup(indexed->puts, &key) : NULL;
    return entry || !indexed->deletes ? entry : g_tree_lookup(indexed->deletes, &key);
}

const ClnBatchEntry *cln_indexed_batch_find(const ClnIndexedBatch *indexed, ClnBytes key)
{
    return find(indexed, key);
}

const ClnBatchEntry *cln_indexed_batch_seek(const ClnIndexedBatch *indexed, ClnSeek how,
                                            ClnBytes key, ClnBytes prefix)
{
    if (!indexed->puts)
        return NULL;
    GTreeNode *node =
        (how == CLN_AFTER ? g_tree_upper_bound : g_tree_lower_bound)(indexed->puts, &key);
    if (how == CLN_BEFORE)
        node = node ? g_tree_node_previous(node) : g_tree_node_last(indexed->puts);
    const ClnBatchEntry *entry = node ? g_tree_node_value(node) : NULL;
    return entry && cln_bytes_has_prefix(entry->key, prefix) ? entry : NULL;
}

/* Changes */

static GTree *tree_for(ClnIndexedBatch *indexed, const ClnBatchEntry *entry)
{
    GTree **tree = entry->value.data || entry->operand.data ? &indexed->puts : &indexed->deletes;
    if (!*tree)
        *tree = cln_bytes_tree_new(g_free);
    return *tree;
}

static void replace(ClnIndexedBatch *indexed, ClnBatchEntry *entry, ClnBatchEntry with)
{
    GTree *from = tree_for(indexed, entry), *to = tree_for(indexed, &with);
    *entry = (ClnBatchEntry){entry->key, with.value, with.operand};
    if (from != to) {
        g_tree_steal(from, entry);
        g_tree_insert(to, entry, entry);
    }
}

void cln_indexed_batch_add(ClnIndexedBatch *indexed, ClnBatchEntry entry)
{
    UndoEntry undo = {find(indexed, entry.key)};
    if (undo.entry) {
        undo.before = *undo.entry;
        replace(indexed, undo.entry, entry);
    } else {
        undo.entry = g_malloc(sizeof entry + entry.key.len);
        entry.key.data = memcpy(undo.entry + 1, entry.key.data, entry.key.len);
        *undo.entry = entry;
        g_tree_insert(tree_for(indexed, &entry), undo.entry, undo.entry);
    }
    cln_buffer_append(&indexed->undo, cln_bytes(&undo, sizeof undo));
}

void cln_indexed_batch_savepoint(ClnIndexedBatch *indexed, gboolean keep)
{
    const UndoEntry *undos = (const UndoEntry *)(void *)indexed->undo.data;
    for (gsize i = keep ? 0 : indexed->undo.len / sizeof *undos; i--;) {
        if (undos[i].before.key.data)
            replace(indexed, undos[i].entry, undos[i].before);
        else
            g_tree_remove(tree_for(indexed, undos[i].entry), undos[i].entry);
    }
    indexed->undo.len = 0;
}

/* Committing */

static GTreeNode *first(GTree *tree)
{
    return tree ? g_tree_node_first(tree) : NULL;
}

static void append_entries(GTree *tree, const ClnDb *db, rocksdb_writebatch_t *batch)
{
    for (GTreeNode *node = first(tree); node; node = g_tree_node_next(node)) {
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
}

static void update_cache(GTree *tree, ClnCache *cache)
{
    for (GTreeNode *node = first(tree); node; node = g_tree_node_next(node)) {
        const ClnBatchEntry *entry = g_tree_node_value(node);
        cln_cache_update(cache, (ClnRecord){entry->key, entry->value});
    }
}

gboolean cln_indexed_batch_commit(const ClnIndexedBatch *indexed, ClnDb *db, ClnWaitMode mode,
                                  GError **error)
{
    if (!first(indexed->puts) && !first(indexed->deletes))
        return TRUE;
    rocksdb_writebatch_t *batch = rocksdb_writebatch_create();
    append_entries(indexed->deletes, db, batch);
    append_entries(indexed->puts, db, batch);
    gboolean written = cln_db_write(db, batch, mode, error);
    rocksdb_writebatch_destroy(batch);
    if (written) {
        update_cache(indexed->deletes, db->cache);
        update_cache(indexed->puts, db->cache);
    }
    return written;
}
