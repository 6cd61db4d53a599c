/* Schema changes. The new catalog is committed in one batch with the maintenance tasks that it
 * causes: index builds, purges of dropped columns, and the keeping or removal of what is dropped.
 * Every step looks only at the families that the change replaces. */
#include "store/embedded/schema/alter.h"

#include "store/embedded/catalog/catalog.h"
#include "store/embedded/core/fence.h"
#include "store/embedded/maintenance/tasks.h"
#include "store/embedded/rows/cursor.h"
#include "store/embedded/schema/retype.h"

typedef struct {
    ClnEmbedded *store;
    const ClnSchema *before;
    ClnSchema *after;
    GPtrArray *replaced; /* the families of @before that are changed or dropped */
    ClnTxn txn;
    guint32 next_id;
    ClnDropCause cause_of_new_id; /* why a family has lost its id, but not its name */
    ClnBuffer key;
} Alteration;

static void alteration_clear(Alteration *alteration)
{
    cln_txn_end(&alteration->txn);
    g_clear_pointer(&alteration->replaced, g_ptr_array_unref);
    g_clear_pointer(&alteration->after, cln_schema_unref);
    cln_buffer_clear(&alteration->key);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Alteration, alteration_clear)

/* Puts @successor, which it takes over, in the place of @family in the new schema. */
static void replace_family(Alteration *alteration, const ClnFamily *family, ClnFamily *successor)
{
    if (cln_schema_serves(alteration->after, family))
        cln_schema_put_family(alteration->after, successor);
    else
        cln_schema_put_retired(alteration->after, successor);
}

static gboolean alteration_init(Alteration *alteration, ClnEmbedded *store, ClnAlterFunc alter,
                                gpointer data, GError **error)
{
    const ClnSchema *before = store->base.schema;
    ClnSchema *after = alter(before, data, error);
    *alteration = (Alteration){store, before, after, .next_id = store->next_id,
                               .cause_of_new_id = CLN_DROP_TRUNCATE};
    if (!after)
        return FALSE;
    /* The partitioner decides where each row is, so a new one changes every family. */
    if (after->partitioner != before->partitioner) {
        g_autoptr(GPtrArray) all = cln_schema_stored_families(after);
        for (guint i = 0; i < all->len; i++)
            replace_family(alteration, all->pdata[i], cln_family_copy(all->pdata[i]));
    }
    alteration->replaced = cln_schema_changed_families(before, after);
    return TRUE;
}

static const ClnFamily *previous_definition(const Alteration *alteration, const ClnFamily *family)
{
    return cln_schema_find_by_id(alteration->before, family->id);
}

static gboolean has_live_column(Alteration *alteration, const ClnFamily *family)
{
    g_auto(ClnCursor) cursor = {&alteration->txn, family};
    ClnBuffer *key = &alteration->key;
    gsize prefix_len = cln_key_start(key, CLN_CF_HEADERS, family->id).len;
    for (ClnRecord found; cln_txn_next(&alteration->txn, key, prefix_len, &found);) {
        cln_cursor_open_found(&cursor, found);
        cln_cursor_seek(&cursor, CLN_UNBOUNDED, FALSE);
        if (cln_cursor_next(&cursor, &(ClnCell){0}))
            return TRUE;
    }
    return FALSE;
}

/* Refuses a change, such as a new comparator, that would misread the rows of @family. If there is
 * no live column to misread, the family gets a new id instead, and so starts empty. */
static gboolean check_shape(Alteration *alteration, ClnFamily *family, GError **error)
{
    const ClnSchema *before = alteration->before, *after = alteration->after;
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
static gboolean await_purges(Alteration *alteration, GError **error)
{
    ClnEmbedded *store = alteration->store;
    for (guint i = 0; i < alteration->replaced->len; i++) {
        const ClnFamily *earlier = alteration->replaced->pdata[i];
        const ClnFamily *family = cln_schema_find_by_id(alteration->after, earlier->id);
        if (!family || !has_dropped_column(family, earlier))
            continue;
        g_auto(ClnTxn) txn = cln_embedded_begin(store, CLN_BLOCKING);
        ClnBytes purges = cln_key_of_task(&alteration->key, CLN_META_PURGE, earlier->id);
        gboolean is_pending = cln_txn_seek(&txn, CLN_AFTER, purges, purges.len, &(ClnRecord){0});
        if (!cln_txn_check(&txn, error) ||
            (is_pending && !cln_maintenance_finish_purges(store->maintenance, earlier->id, error)))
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
    }
}

/* What is dropped */

/* Queues the removal of those ids of @family and its indexes that the new schema no longer has. */
static void reclaim(Alteration *alteration, const ClnFamily *family)
{
    for (guint i = 0; i <= family->columns->len; i++) {
        guint32 id =
            i ? ((const ClnColumnDef *)family->columns->pdata[i - 1])->index_id : family->id;
        if (!cln_schema_find_by_id(alteration->after, id))
            cln_drop_reclaim_id(&alteration->txn, id);
    }
}

gboolean cln_alter_has_rows(ClnTxn *txn, const ClnFamily *family)
{
    g_auto(ClnBuffer) key = {0};
    ClnBytes start = cln_key_start(&key, CLN_CF_HEADERS, family->id);
    return cln_txn_seek(txn, CLN_AFTER, start, start.len, &(ClnRecord){0});
}

static void keep(Alteration *alteration, ClnDropCause cause, const char *keyspace_name,
                 const GPtrArray *families)
{
    g_autoptr(ClnSchema) before = cln_schema_copy(alteration->before);
    const ClnKeyspace *keyspace = cln_schema_find(before, cln_bytes_of(keyspace_name), NULL);
    /* A retired family can outlast its keyspace. */
    if (!keyspace)
        keyspace = cln_schema_add_keyspace(before, keyspace_name, NULL);
    ClnDrop drop = {alteration->next_id++, alteration->store->clock(), cause, before, keyspace};
    cln_drop_store(&alteration->txn, &drop, families);
}

/* Keeps each dropped keyspace with all its families, and removes those from @families. */
static void keep_keyspaces(Alteration *alteration, GHashTable *families)
{
    g_autoptr(GPtrArray) old = cln_schema_changed_keyspaces(alteration->before, alteration->after);
    for (guint i = 0; i < old->len; i++) {
        const ClnKeyspace *keyspace = old->pdata[i];
        if (cln_schema_find(alteration->after, cln_bytes_of(keyspace->name), NULL))
            continue;
        g_autoptr(GPtrArray) own = cln_keyspace_families(keyspace);
        keep(alteration, CLN_DROP_KEYSPACE, keyspace->name, own);
        for (guint f = 0; f < own->len; f++)
            g_hash_table_remove(families, own->pdata[f]);
    }
}

/* Keeps @family if it is gone, unless it was empty and an equal one has taken its place.
 * Returns whether it was kept. */
static gboolean keep_family(Alteration *alteration, const ClnFamily *family)
{
    const ClnFamily *successor =
        cln_schema_find_family(alteration->after, family->keyspace, family->name);
    if (cln_schema_find_by_id(alteration->after, family->id) ||
        (successor && cln_family_equal(family, successor) &&
         !cln_alter_has_rows(&alteration->txn, family)))
        return FALSE;
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, (gpointer)family);
    keep(alteration, successor ? alteration->cause_of_new_id : CLN_DROP_FAMILY, family->keyspace,
         one);
    return TRUE;
}

/* storage-conf.xml takes an id only from a family that has no live column. */
static void keep_or_reclaim(Alteration *alteration)
{
    gboolean keeps = alteration->store->keep_dropped_seconds && !alteration->after->is_declaration;
    g_autoptr(GHashTable) left = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < alteration->replaced->len; i++)
        g_hash_table_add(left, alteration->replaced->pdata[i]);
    if (keeps)
        keep_keyspaces(alteration, left);
    for (guint i = 0; i < alteration->replaced->len; i++) {
        const ClnFamily *family = alteration->replaced->pdata[i];
        if (g_hash_table_contains(left, family) && !(keeps && keep_family(alteration, family)))
            reclaim(alteration, family);
    }
}

/* The steps of a change */

/* Checks the new definitions, gives them their ids, and queues the tasks that they cause. */
static gboolean prepare(Alteration *alteration, GError **error)
{
    alteration->txn = cln_embedded_begin(alteration->store, CLN_BLOCKING);
    g_autoptr(GPtrArray) changed =
        cln_schema_changed_families(alteration->after, alteration->before);
    for (guint i = 0; i < changed->len; i++) {
        g_autoptr(ClnFamily) family = cln_family_copy(changed->pdata[i]);
        if (!check_shape(alteration, family, error))
            return FALSE;
        assign_ids(alteration, family);
        replace_family(alteration, changed->pdata[i], g_steal_pointer(&family));
    }
    keep_or_reclaim(alteration);
    return cln_txn_check(&alteration->txn, error);
}

ClnSchema *cln_embedded_try_alter(ClnEmbedded *store, ClnAlterFunc alter, gpointer data,
                                  GError **error)
{
    g_auto(Alteration) alteration = {0};
    if (!alteration_init(&alteration, store, alter, data, error))
        return NULL;
    g_autoptr(ClnRetyping) retyping = cln_retyping_new(alteration.before, alteration.after);
    if ((retyping && !check_stored_types(store, retyping, error)) || !prepare(&alteration, error))
        return NULL;
    return g_steal_pointer(&alteration.after);
}

/* Fences the replaced families, even if it fails because a row does not fit its new types. Checking
 * the stored rows takes long, so it comes first, while writers check their own mutations. */
static gboolean check_types_and_fence(Alteration *alteration, GError **error)
{
    ClnEmbedded *store = alteration->store;
    g_autoptr(ClnRetyping) retyping = cln_retyping_new(alteration->before, alteration->after);
    if (!retyping) {
        cln_fence_raise(store, alteration->replaced);
        return TRUE;
    }
    store->retyping = retyping;
    cln_locks_drain(store->locks);
    gboolean are_rows_valid = check_stored_types(store, retyping, error);
    cln_fence_raise(store, alteration->replaced);
    /* Writers of other families may still be using it. */
    store->retyping = NULL;
    cln_locks_drain(store->locks);
    return are_rows_valid && cln_retyping_check_writes(retyping, error);
}

/* Gives the new schema a new version, unless it is the same schema, and adds it to the transaction.
 * Returns whether that wrote anything. */
static gboolean store_catalog(Alteration *alteration)
{
    const ClnSchema *before = alteration->before;
    ClnSchema *after = alteration->after;
    gboolean differs = cln_catalog_store_changes(&alteration->txn, before, after) ||
                       after->partitioner != before->partitioner || !*before->version;
    g_autofree char *version = differs ? g_uuid_string_random() : g_strdup(before->version);
    g_strlcpy(after->version, version, sizeof after->version);
    /* An unchanged declaration writes nothing, so that the server can start even if the store
     * refuses writes, as it does after it has met a damaged file. */
    if (!differs && after->is_declaration)
        return FALSE;
    cln_catalog_store_root(&alteration->txn, after, alteration->next_id);
    return TRUE;
}

gboolean cln_alter_locked(ClnEmbedded *store, ClnAlterFunc alter, ClnAlterFinishFunc finish,
                          gpointer data, GError **error)
{
    /* This reference keeps the freeing of a large schema out of the time when writers wait. */
    g_autoptr(ClnSchema) before G_GNUC_UNUSED = cln_schema_ref(store->base.schema);
    g_auto(Alteration) alteration = {0};
    if (!alteration_init(&alteration, store, alter, data, error) ||
        !await_purges(&alteration, error))
        return FALSE;
    if (finish)
        alteration.cause_of_new_id = CLN_DROP_REPLACE;

    const ClnAlterStep step = {&alteration.txn, alteration.after, alteration.replaced};
    if (!check_types_and_fence(&alteration, error) || !prepare(&alteration, error) ||
        (finish && !finish(&step, data, error)))
        return cln_fence_commit(store, alteration.replaced, NULL, NULL, NULL);
    gboolean writes = store_catalog(&alteration);
    store->next_id = alteration.next_id;
    if (!cln_fence_commit(store, alteration.replaced, &alteration.txn, alteration.after, error))
        return FALSE;

    /* Writers need not wait for the sync below: their writes come later in the same log. */
    cln_maintenance_wake(store->maintenance);
    return !writes || cln_db_sync(store->db, error);
}

gboolean cln_embedded_alter(ClnStore *base, ClnAlterFunc alter, gpointer data, GError **error)
{
    ClnEmbedded *store = cln_embedded_of(base);
    g_autoptr(GMutexLocker) one_at_a_time = g_mutex_locker_new(&store->altering);
    return cln_alter_locked(store, alter, NULL, data, error);
}
