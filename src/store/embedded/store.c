/* Opening and closing the embedded store. */
#include "base/error.h"
#include "store/embedded/catalog.h"
#include "store/embedded/collect.h"
#include "store/embedded/head.h"
#include "store/embedded/janitor.h"
#include "store/embedded/lender.h"
#include "store/embedded/store-private.h"

enum {
    /* A chain's name is the number of the run that made it, then a count within that run. */
    CHAINS_PER_RUN_BITS = 40,
};

static gboolean load(ClnEmbedded *store, const ClnStoreOptions *options, GError **error)
{
    g_auto(ClnTxn) txn = {0};
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) value = {0};
    cln_embedded_begin(store, &txn, CLN_PATIENT);
    store->next_id = 1;
    ClnSchema *schema = cln_txn_get(&txn, cln_key_of_meta(&key, CLN_META_CATALOG), &value)
                            ? cln_catalog_decode(cln_buffer_bytes(&value), options->plugin_dirs,
                                                 &store->next_id, error)
                            : cln_schema_new();
    if (!schema)
        return FALSE;
    store->schema = schema;
    store->horizon = cln_horizon_load(&txn);

    guint64 run = 1;
    if (cln_txn_get(&txn, cln_key_of_meta(&key, CLN_META_EPOCH), &value))
        run += cln_load_be(value.data, sizeof run);
    store->next_chain = run << CHAINS_PER_RUN_BITS;
    value.len = 0;
    cln_buffer_append_be(&value, run, sizeof run);
    cln_txn_put(&txn, cln_buffer_bytes(&key), cln_buffer_bytes(&value));
    return cln_txn_commit(&txn, error);
}

ClnEmbedded *cln_embedded_open(const ClnStoreOptions *options, GError **error)
{
    ClnEmbedded *store = g_new0(ClnEmbedded, 1);
    store->clock = options->clock ? options->clock : g_get_real_time;
    store->locks = cln_locks_new();
    g_mutex_init(&store->altering);
    g_mutex_init(&store->schema_mutex);
    g_mutex_init(&store->ignored_mutex);
    store->ignored = g_hash_table_new(NULL, NULL);
    ClnCollector collector = cln_collector_for(store);
    store->db = cln_db_open(options, &collector, cln_head_merge, error);
    if (!store->db || !load(store, options, error)) {
        cln_embedded_close(store, NULL);
        return NULL;
    }
    store->syncer = cln_syncer_start(store->db, options->sync_period_ms);
    store->janitor = cln_janitor_start(store);
    g_autoptr(GError) hindrance = NULL;
    store->lender = cln_lender_start(store->db, &hindrance);
    if (hindrance)
        g_warning("%s; a snapshot will need the server to be stopped", hindrance->message);
    return store;
}

gboolean cln_embedded_close(ClnEmbedded *store, GError **error)
{
    g_clear_pointer(&store->lender, cln_lender_stop);
    g_clear_pointer(&store->syncer, cln_syncer_stop);
    g_clear_pointer(&store->janitor, cln_janitor_stop);
    gboolean closed = !store->db || cln_db_close(store->db, error);
    if (store->schema)
        cln_schema_unref(store->schema);
    g_clear_pointer(&store->horizon, cln_horizon_free);
    cln_locks_free(store->locks);
    g_hash_table_unref(store->ignored);
    g_mutex_clear(&store->ignored_mutex);
    g_mutex_clear(&store->altering);
    g_mutex_clear(&store->schema_mutex);
    g_free(store);
    return closed;
}

void cln_embedded_refresh(ClnEmbedded *store, ClnSchema **schema)
{
    if (*schema == store->schema)
        return;
    g_clear_pointer(schema, cln_schema_unref);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->schema_mutex);
    *schema = cln_schema_ref(store->schema);
}

const ClnFamily *cln_embedded_find_family(const ClnSchema *schema, guint32 id)
{
    g_autoptr(GPtrArray) families = cln_schema_stored_families(schema);
    for (guint i = 0; i < families->len; i++) {
        const ClnFamily *family = families->pdata[i];
        if (family->id == id)
            return family;
    }
    return NULL;
}

gboolean cln_embedded_check_schema(ClnEmbedded *store, const ClnSchema *schema, GError **error)
{
    return schema == store->schema || cln_fail(error, CLN_ERROR_STALE, "the schema has changed");
}

gboolean cln_embedded_lock(ClnEmbedded *store, ClnTxn *txn, ClnLockSet *locks)
{
    if (!cln_lock_set_take(locks, store->locks, txn->view.pace))
        return FALSE;
    txn->view.watch = cln_watch_of_holder();
    txn->partitioner = store->schema->partitioner;
    return TRUE;
}

void cln_embedded_count_ignored(ClnEmbedded *store, const ClnFamily *family, guint count)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->ignored_mutex);
    gpointer id = GUINT_TO_POINTER(family->id);
    gsize total = GPOINTER_TO_SIZE(g_hash_table_lookup(store->ignored, id)) + count;
    g_hash_table_insert(store->ignored, id, GSIZE_TO_POINTER(total));
}

guint64 cln_embedded_ignored_writes(ClnEmbedded *store, const ClnFamily *family)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->ignored_mutex);
    return GPOINTER_TO_SIZE(g_hash_table_lookup(store->ignored, GUINT_TO_POINTER(family->id)));
}

ClnStoreStats cln_embedded_stats(ClnEmbedded *store)
{
    return cln_db_stats(store->db);
}

gboolean cln_embedded_check_health(ClnEmbedded *store, GError **error)
{
    return cln_db_check_health(store->db, error);
}

void cln_embedded_sync(ClnEmbedded *store, ClnDoneFunc done, gpointer data)
{
    cln_syncer_request(store->syncer, done, data);
}

gboolean cln_embedded_tidy(ClnEmbedded *store, ClnTidy what, GError **error)
{
    if (what == CLN_TIDY_SETTLE)
        return cln_janitor_finish(store->janitor, error);
    if (!cln_db_flush(store->db, error))
        return FALSE;
    for (ClnSpace space = 0; what == CLN_TIDY_COMPACT && space < CLN_SPACES; space++)
        cln_db_compact(store->db, space, (ClnSpan){CLN_ABSENT, CLN_ABSENT});
    return TRUE;
}
