#include "store/embedded/changes.h"

#include "store/embedded/db-private.h"

typedef struct {
    ClnChange *change;
    ClnChange before; /* its key is absent where there was none */
} Undo;

void cln_changes_clear(ClnChanges *changes)
{
    g_clear_pointer(&changes->tree, g_tree_unref);
    cln_buffer_clear(&changes->undo);
}

const ClnChange *cln_changes_find(const ClnChanges *changes, ClnBytes key)
{
    return changes->tree ? g_tree_lookup(changes->tree, &key) : NULL;
}

const ClnChange *cln_changes_seek(const ClnChanges *changes, ClnSeek how, ClnBytes key,
                                  ClnBytes prefix)
{
    if (!changes->tree)
        return NULL;
    GTreeNode *node =
        (how == CLN_AFTER ? g_tree_upper_bound : g_tree_lower_bound)(changes->tree, &key);
    if (how == CLN_BEFORE)
        node = node ? g_tree_node_previous(node) : g_tree_node_last(changes->tree);
    const ClnChange *change = node ? g_tree_node_value(node) : NULL;
    return change && cln_bytes_has_prefix(change->key, prefix) ? change : NULL;
}

void cln_changes_add(ClnChanges *changes, ClnChange change)
{
    if (!changes->tree)
        changes->tree = cln_bytes_tree_new(g_free);
    Undo undo = {g_tree_lookup(changes->tree, &change.key)};
    if (undo.change) {
        undo.before = *undo.change;
        *undo.change = (ClnChange){undo.before.key, change.value, change.patch};
    } else {
        undo.change = g_malloc(sizeof change + change.key.len);
        change.key.data = memcpy(undo.change + 1, change.key.data, change.key.len);
        *undo.change = change;
        g_tree_insert(changes->tree, undo.change, undo.change);
    }
    cln_buffer_append(&changes->undo, cln_bytes(&undo, sizeof undo));
}

void cln_changes_settle(ClnChanges *changes, gboolean keep)
{
    const Undo *undos = (const Undo *)(void *)changes->undo.data;
    for (gsize i = keep ? 0 : changes->undo.len / sizeof *undos; i--;) {
        if (undos[i].before.key.data)
            *undos[i].change = undos[i].before;
        else
            g_tree_remove(changes->tree, undos[i].change);
    }
    changes->undo.len = 0;
}

static GTreeNode *first(const ClnChanges *changes)
{
    return changes->tree ? g_tree_node_first(changes->tree) : NULL;
}

static rocksdb_writebatch_t *make_batch(const ClnChanges *changes, const ClnDb *db)
{
    rocksdb_writebatch_t *batch = rocksdb_writebatch_create();
    for (GTreeNode *node = first(changes); node; node = g_tree_node_next(node)) {
        const ClnChange *change = g_tree_node_value(node);
        rocksdb_column_family_handle_t *space = db->spaces[change->key.data[0]];
        if (change->patch.data)
            rocksdb_writebatch_merge_cf(batch, space, CLN_STORED(change->key),
                                        (const char *)change->patch.data, change->patch.len);
        else if (change->value.data)
            rocksdb_writebatch_put_cf(batch, space, CLN_STORED(change->key),
                                      (const char *)change->value.data, change->value.len);
        else
            rocksdb_writebatch_delete_cf(batch, space, CLN_STORED(change->key));
    }
    return batch;
}

gboolean cln_changes_commit(const ClnChanges *changes, ClnDb *db, ClnWaitMode mode, GError **error)
{
    if (!first(changes))
        return TRUE;
    rocksdb_writebatch_t *batch = make_batch(changes, db);
    gboolean written = cln_db_write(db, batch, mode, error);
    rocksdb_writebatch_destroy(batch);
    for (GTreeNode *node = first(changes); written && node; node = g_tree_node_next(node)) {
        const ClnChange *change = g_tree_node_value(node);
        cln_cache_update(db->cache, (ClnRecord){change->key, change->value});
    }
    return written;
}
