#include "store/embedded/rocksdb/indexed-batch.h"

#include "store/embedded/rocksdb/private.h"

typedef struct ClnAddedEntry {
    ClnBatchEntry entry;
    ClnBatchEntry *replaced; /* may be NULL */
    const struct ClnAddedEntry *previous;
} AddedEntry;

/* Lookups */

static ClnBatchEntry *find(const ClnIndexedBatch *indexed, ClnBytes key)
{
    ClnBatchEntry *entry = cln_radix_tree_get(&indexed->puts, key);
    return entry ? entry : cln_radix_tree_get(&indexed->deletes, key);
}

const ClnBatchEntry *cln_indexed_batch_find(const ClnIndexedBatch *indexed, ClnBytes key)
{
    return indexed->count ? find(indexed, key) : NULL;
}

const ClnBatchEntry *cln_indexed_batch_seek(const ClnIndexedBatch *indexed, ClnSeek how,
                                            ClnBytes key, ClnBytes prefix)
{
    const ClnBatchEntry *entry = cln_radix_tree_seek(&indexed->puts, how, key);
    return entry && cln_bytes_has_prefix(entry->key, prefix) ? entry : NULL;
}

/* Changes */

static ClnRadixTree *tree_for(ClnIndexedBatch *indexed, const ClnBatchEntry *entry)
{
    return entry->value.data || entry->operand.data ? &indexed->puts : &indexed->deletes;
}

/* The entries have the same key. Either may be NULL. */
static void replace(ClnIndexedBatch *indexed, const ClnBatchEntry *old, ClnBatchEntry *with)
{
    if (old && (!with || tree_for(indexed, old) != tree_for(indexed, with)))
        cln_radix_tree_remove(tree_for(indexed, old), old->key);
    if (with)
        cln_radix_tree_put(tree_for(indexed, with), with, NULL);
    indexed->count = indexed->count + !old - !with;
}

void cln_indexed_batch_add(ClnIndexedBatch *indexed, ClnArena *arena, ClnBatchEntry entry)
{
    indexed->puts.arena = indexed->deletes.arena = arena;
    ClnBatchEntry *old = find(indexed, entry.key);
    entry.key = old ? old->key : cln_arena_copy(arena, entry.key);
    AddedEntry *added = cln_arena_take_array(arena, AddedEntry, 1);
    *added = (AddedEntry){entry, old, indexed->added};
    indexed->added = added;
    replace(indexed, old, &added->entry);
}

void cln_indexed_batch_savepoint(ClnIndexedBatch *indexed, gboolean keep)
{
    for (const AddedEntry *added = indexed->added; added && !keep; added = added->previous)
        replace(indexed, &added->entry, added->replaced);
    indexed->added = NULL;
}

/* Committing */

static const ClnBatchEntry **list_entries(const ClnRadixTree *tree, const ClnBatchEntry **out)
{
    for (const ClnBatchEntry *entry = cln_radix_tree_seek(tree, CLN_AFTER, CLN_EMPTY); entry;
         entry = cln_radix_tree_seek(tree, CLN_AFTER, entry->key))
        *out++ = entry;
    return out;
}

static ClnChange change_of(const ClnBatchEntry *entry)
{
    if (entry->operand.data)
        return (ClnChange){entry->key, CLN_CHANGE_MERGE, entry->operand};
    return (ClnChange){entry->key, entry->value.data ? CLN_CHANGE_PUT : CLN_CHANGE_DELETE,
                       entry->value};
}

gboolean cln_indexed_batch_commit(const ClnIndexedBatch *indexed, ClnArena *arena, ClnDb *db,
                                  ClnWaitMode mode, GError **error)
{
    gsize count = indexed->count;
    if (!count)
        return TRUE;
    const ClnBatchEntry **entries = cln_arena_take_array(arena, const ClnBatchEntry *, count);
    ClnChange *changes = cln_arena_take_array(arena, ClnChange, count);
    list_entries(&indexed->puts, list_entries(&indexed->deletes, entries));
    for (gsize i = 0; i < count; i++)
        changes[i] = change_of(entries[i]);
    if (!cln_db_commit(db, (ClnChanges){changes, count}, mode, error))
        return FALSE;
    for (gsize i = 0; i < count; i++)
        cln_cache_update(db->cache, (ClnRecord){entries[i]->key, entries[i]->value},
                         entries[i]->gap);
    return TRUE;
}
