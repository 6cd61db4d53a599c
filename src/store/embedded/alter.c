/* Schema changes. The new catalog is committed in one batch with the maintenance tasks that it
 * causes: index builds, purges of dropped columns, and the removal of dropped families. */
#include "store/embedded/catalog.h"
#include "store/embedded/core/fence.h"
#include "store/embedded/maintenance/tasks.h"
#include "store/embedded/private.h"
#include "store/embedded/retype.h"
#include "store/embedded/rows/cursor.h"

typedef struct {
    ClnTxn txn;
    /* Both begin with all ids of the old schema. Each id that the new schema still uses is
     * removed, which leaves the dropped ones. */
    GHashTable *dropped_families, *dropped_indexes;
    guint32 next_id;
    ClnBuffer key;
} Alteration;

static void alteration_clear(Alteration *alteration)
{
    cln_txn_end(&alteration->txn);
    g_hash_table_unref(alteration->dropped_families);
    g_hash_table_unref(alteration->dropped_indexes);
    cln_buffer_clear(&alteration->key);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Alteration, alteration_clear)

static Alteration alteration_of(const ClnEmbedded *store)
{
    const ClnSchema *schema = store->base.schema;
    Alteration alteration = {.dropped_families = g_hash_table_new(NULL, NULL),
                             .dropped_indexes = g_hash_table_new(NULL, NULL),
                             .next_id = store->next_id};
    g_autoptr(GPtrArray) families = cln_schema_stored_families(schema);
    for (guint f = 0; f < families->len; f++) {
        const ClnFamily *family = families->pdata[f];
        g_hash_table_insert(alteration.dropped_families, GUINT_TO_POINTER(family->id),
                            families->pdata[f]);
        for (guint c = 0; c < family->columns->len; c++) {
            const ClnColumnDef *column = family->columns->pdata[c];
            if (column->index_id)
                g_hash_table_add(alteration.dropped_indexes, GUINT_TO_POINTER(column->index_id));
        }
    }
    return alteration;
}

static const ClnFamily *previous_definition(const Alteration *alteration, const ClnFamily *family)
{
    return g_hash_table_lookup(alteration->dropped_families, GUINT_TO_POINTER(family->id));
}

static gboolean has_live_column(Alteration *alteration, const ClnFamily *family)
{
    g_auto(ClnCursor) cursor = {&alteration->txn, family};
    ClnBuffer *key = &alteration->key;
    gsize prefix_len = cln_key_start(key, CLN_CF_HEADERS, family->id).len;
    for (ClnRecord found; cln_txn_next(&alteration->txn, key, prefix_len, &found);) {
        cln_cursor_open_record(&cursor, found.value);
        cln_cursor_seek(&cursor, CLN_UNBOUNDED, FALSE);
        if (cln_cursor_next(&cursor, &(ClnCell){0}))
            return TRUE;
    }
    return FALSE;
}

/* Refuses a change, such as a new comparator, that would misread the rows of @family. If there is
 * no live column to misread, the family gets a new id instead, and so starts empty. */
static gboolean check_shape(Alteration *alteration, const ClnSchema *before, const ClnSchema *after,
                            ClnFamily *family, GError **error)
{
    const ClnFamily *earlier = previous_definition(alteration, family);
    if (!earlier)
        return TRUE;
    g_autofree char *change =
        before->partitioner == after->partitioner
            ? cln_family_incompatibility(earlier, family)
            : g_strdup_printf("the partitioner from %s to %s", before->partitioner->name,
                              after->partitioner->name);
    if (change && has_live_column(alteration, earlier))
        return cln_family_refuse(
            family, error,
            "changing %s would misread the data that it holds; change it back, "
            "or copy the data to a new %s",
            change, before->partitioner == after->partitioner ? "family" : "server");
    if (change)
        cln_family_clear_ids(family);
    return TRUE;
}

static gboolean check_stored_types(ClnEmbedded *store, const ClnRetyping *retyping, GError **error)
{
    g_auto(ClnTxn) txn = cln_embedded_begin(store, CLN_BLOCKING);
    cln_db_reader_take_snapshot(&txn.reader);
    return cln_retyping_check_rows(retyping, &txn, error);
}

/* Checks the stored rows against their new types. That takes long, so it holds no row lock.
 * Instead, @retyping is published first, and writers check their own mutations against it. */
static gboolean begin_retyping(ClnEmbedded *store, ClnRetyping *retyping, GError **error)
{
    store->retyping = retyping;
    cln_locks_drain(store->locks);
    return check_stored_types(store, retyping, error);
}

/* Whether @holder has a column that @other has dropped and not added again. */
static gboolean has_dropped_column(const ClnFamily *holder, const ClnFamily *other)
{
    for (GStrv name = other->dropped; name && *name; name++) {
        if (cln_family_column(holder, cln_bytes_of(*name)) &&
            !cln_family_column(other, cln_bytes_of(*name)))
            return TRUE;
    }
    return FALSE;
}

/* If a dropped column is added again, waits until its old cells have been purged. */
static gboolean await_purges(Alteration *alteration, ClnEmbedded *store, const ClnSchema *after,
                             GError **error)
{
    g_autoptr(GPtrArray) families = cln_schema_families(after);
    for (guint i = 0; i < families->len; i++) {
        const ClnFamily *earlier = previous_definition(alteration, families->pdata[i]);
        if (!earlier || !has_dropped_column(families->pdata[i], earlier))
            continue;
        g_auto(ClnTxn) txn = cln_embedded_begin(store, CLN_BLOCKING);
        ClnBytes purges = cln_key_of_task(&alteration->key, CLN_META_PURGE, earlier->id);
        gboolean is_pending = cln_txn_seek(&txn, CLN_AFTER, purges, purges.len, &(ClnRecord){0});
        if (!cln_txn_check(&txn, error) ||
            (is_pending && !cln_maintenance_finish_tasks(store->maintenance, error)))
            return FALSE;
    }
    return TRUE;
}

/* Gives ids to a new family and to new indexes, and queues the tasks that @family needs. */
static void assign_ids(Alteration *alteration, ClnFamily *family)
{
    gboolean is_new = !family->id;
    const ClnFamily *earlier = previous_definition(alteration, family);
    if (earlier && has_dropped_column(earlier, family)) {
        cln_key_of_task(&alteration->key, CLN_META_PURGE, family->id);
        cln_buffer_append_be(&alteration->key, alteration->next_id++, CLN_ID_SIZE);
        cln_txn_put(&alteration->txn, cln_buffer_bytes(&alteration->key), CLN_EMPTY);
    }
    if (is_new)
        family->id = alteration->next_id++;
    g_hash_table_remove(alteration->dropped_families, GUINT_TO_POINTER(family->id));
    for (guint i = 0; i < family->columns->len; i++) {
        ClnColumnDef *column = family->columns->pdata[i];
        if (column->index_name && !column->index_id) {
            column->index_id = alteration->next_id++;
            if (!is_new)
                cln_txn_put(
                    &alteration->txn,
                    cln_key_of_task(&alteration->key, CLN_META_INDEX_BUILD, column->index_id),
                    CLN_EMPTY);
        }
        g_hash_table_remove(alteration->dropped_indexes, GUINT_TO_POINTER(column->index_id));
    }
}

/* Queues a task to delete and compact the records in @cf of each of @ids that has any. */
static void drop(Alteration *alteration, GHashTable *ids, ClnCf cf)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, ids);
    for (gpointer each; g_hash_table_iter_next(&iter, &each, NULL);) {
        guint32 id = GPOINTER_TO_UINT(each);
        ClnBuffer *key = &alteration->key;
        ClnBytes start = cln_key_start(key, cf, id);
        if (!cln_txn_seek(&alteration->txn, CLN_AFTER, start, start.len, &(ClnRecord){0}))
            continue;
        cln_key_of_task(key, CLN_META_RECLAIM, id);
        cln_buffer_append_byte(key, cf);
        cln_txn_put(&alteration->txn, cln_buffer_bytes(key), CLN_EMPTY);
    }
}

static gboolean prepare(Alteration *alteration, const ClnSchema *before, ClnSchema *after,
                        GError **error)
{
    g_autoptr(GPtrArray) families = cln_schema_stored_families(after);
    for (guint i = 0; i < families->len; i++) {
        if (!check_shape(alteration, before, after, families->pdata[i], error))
            return FALSE;
        assign_ids(alteration, families->pdata[i]);
    }
    drop(alteration, alteration->dropped_families, CLN_CF_HEADERS);
    drop(alteration, alteration->dropped_families, CLN_CF_PAGES);
    drop(alteration, alteration->dropped_families, CLN_CF_TOMBSTONES);
    drop(alteration, alteration->dropped_indexes, CLN_CF_INDEX);
    return TRUE;
}

/* Gives @after a new version, unless it is the same schema. */
static void set_version(ClnSchema *after, const ClnSchema *before)
{
    memcpy(after->version, before->version, sizeof after->version);
    g_autofree char *was = cln_catalog_encode(before, 0), *is = cln_catalog_encode(after, 0);
    g_autofree char *version = g_uuid_string_random();
    if (!*after->version || !g_str_equal(was, is))
        g_strlcpy(after->version, version, sizeof after->version);
}

ClnSchema *cln_embedded_try_alter(ClnEmbedded *store, ClnAlterFunc alter, gpointer data,
                                  GError **error)
{
    g_autoptr(ClnSchema) schema = alter(store->base.schema, data, error);
    if (!schema)
        return NULL;
    g_auto(Alteration) alteration = alteration_of(store);
    alteration.txn = cln_embedded_begin(store, CLN_BLOCKING);
    g_autoptr(ClnRetyping) retyping = cln_retyping_new(store->base.schema, schema);
    if ((retyping && !check_stored_types(store, retyping, error)) ||
        !prepare(&alteration, store->base.schema, schema, error))
        return NULL;
    return cln_txn_check(&alteration.txn, error) ? g_steal_pointer(&schema) : NULL;
}

gboolean cln_embedded_alter(ClnStore *base, ClnAlterFunc alter, gpointer data, GError **error)
{
    ClnEmbedded *store = cln_embedded_of(base);
    g_autoptr(GMutexLocker) one_at_a_time = g_mutex_locker_new(&store->altering);
    g_autoptr(ClnSchema) schema = alter(store->base.schema, data, error);
    if (!schema)
        return FALSE;

    g_auto(Alteration) alteration = alteration_of(store);
    if (!await_purges(&alteration, store, schema, error))
        return FALSE;
    g_autoptr(ClnRetyping) retyping = cln_retyping_new(store->base.schema, schema);
    gboolean are_rows_valid = !retyping || begin_retyping(store, retyping, error);
    g_autoptr(GPtrArray) replaced = cln_schema_stored_families(store->base.schema);
    cln_fence_raise(store, replaced);
    store->retyping = NULL;
    if (retyping)
        cln_locks_drain(store->locks);
    alteration.txn = cln_embedded_begin(store, CLN_BLOCKING);
    if (!are_rows_valid || (retyping && !cln_retyping_check_writes(retyping, error)) ||
        !prepare(&alteration, store->base.schema, schema, error))
        return cln_fence_commit(store, replaced, NULL, NULL, NULL);
    set_version(schema, store->base.schema);
    g_autofree char *catalog = cln_catalog_encode(schema, alteration.next_id);
    g_autofree char *stored = cln_catalog_encode(store->base.schema, store->next_id);
    /* An unchanged declaration writes nothing, so that the server can start even if the store
     * refuses writes, as it does after it has met a damaged file. */
    gboolean writes = !schema->is_declaration || !g_str_equal(catalog, stored);
    if (writes)
        cln_txn_put(&alteration.txn, cln_key_of_meta(&alteration.key, CLN_META_CATALOG),
                    cln_bytes_of(catalog));

    gboolean committed = cln_fence_commit(store, replaced, &alteration.txn, schema, error);
    store->next_id = alteration.next_id;

    /* Writers need not wait for the sync below: their writes come later in the same log. */
    cln_maintenance_wake(store->maintenance);
    return committed && (!writes || cln_db_sync(store->db, error));
}
