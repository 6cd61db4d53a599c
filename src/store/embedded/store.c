/* Opens and closes the embedded store, reports its metrics, and defines its method table. */
#include "base/error.h"
#include "store/embedded/admin/server.h"
#include "store/embedded/backup/backup.h"
#include "store/embedded/catalog/catalog.h"
#include "store/embedded/maintenance/compaction-filter.h"
#include "store/embedded/maintenance/reclaimer.h"
#include "store/embedded/maintenance/syncer.h"
#include "store/embedded/maintenance/tasks.h"
#include "store/embedded/private.h"
#include "store/embedded/schema/alter.h"
#include "store/embedded/scrub/run.h"
#include "store/embedded/statistics/hot-rows.h"
#include "store/embedded/statistics/large-rows.h"
#include "store/embedded/statistics/sizes.h"
#include "store/embedded/upgrade/upgrade.h"

enum {
    READ_ONLY_MB = 256,
};

static const ClnStoreMethods methods;

static ClnEmbedded *store_new(const ClnEmbeddedOptions *options)
{
    ClnEmbedded *store = g_new0(ClnEmbedded, 1);
    cln_store_init(&store->base, &methods);
    store->clock = options->clock ? options->clock : g_get_real_time;
    store->plugin_dirs = g_strdupv((GStrv)options->plugin_dirs);
    store->keep_dropped_seconds =
        options->is_for_command ? G_MAXUINT32 : options->keep_dropped_seconds;
    store->opened_at = g_get_monotonic_time();
    store->hot_rows = cln_hot_rows_new();
    store->sizes = cln_sizes_new(store);
    store->locks = cln_locks_new();
    g_mutex_init(&store->altering);
    g_mutex_init(&store->committing_schema);
    g_cond_init(&store->schema_change_ended);
    g_mutex_init(&store->ignored_mutex);
    store->ignored = g_hash_table_new(NULL, NULL);
    return store;
}

static gboolean load_schema(ClnEmbedded *store, GError **error)
{
    g_auto(ClnTxn) txn = cln_embedded_begin(store, CLN_BLOCKING);
    store->base.schema =
        cln_catalog_load(&txn, (const char *const *)store->plugin_dirs, &store->next_id, error);
    return store->base.schema != NULL;
}

/* Each opening of the store begins an epoch, whose serials no earlier one has used. */
static gboolean begin_epoch(ClnEmbedded *store, GError **error)
{
    g_auto(ClnTxn) txn = cln_embedded_begin(store, CLN_BLOCKING);
    g_auto(ClnBuffer) key = {0};
    cln_large_value_families_load(&store->large_value_families, &txn);
    store->timestamp_bounds = cln_timestamp_bounds_load(&txn);
    store->large_rows = cln_large_rows_load(store, &txn);
    g_auto(ClnBuffer) id = {0};
    g_autofree char *new_id = g_uuid_string_random();
    if (!cln_txn_get(&txn, cln_key_of_meta(&key, CLN_META_STORE_ID), &id))
        cln_txn_put(&txn, cln_buffer_bytes(&key), cln_bytes_of(new_id));
    gint64 epoch = cln_txn_get_int64(&txn, cln_key_of_meta(&key, CLN_META_EPOCH), 0) + 1;
    store->next_serial = (guint64)epoch << CLN_SERIAL_COUNTER_BITS;
    cln_txn_put_int64(&txn, cln_key_of_meta(&key, CLN_META_EPOCH), epoch);
    /* A store that has been used must never pass for the fresh copy of an upgrade. */
    cln_txn_delete(&txn, cln_key_of_meta(&key, CLN_META_UPGRADE));
    return cln_txn_commit(&txn, error);
}

/* Opening */

ClnEmbedded *cln_embedded_open_offline(const ClnEmbeddedOptions *options, GError **error)
{
    ClnEmbedded *store = store_new(options);
    ClnCompactionFilter compaction_filter = cln_compaction_filter_for(store);
    store->db = cln_db_open(cln_folder_new(options->data_dir, options->log_dir), options->memory_mb,
                            &options->tuning, &compaction_filter, store->clock, error);
    if (store->db && load_schema(store, error) && begin_epoch(store, error))
        return store;
    cln_store_close(&store->base, NULL);
    return NULL;
}

ClnEmbedded *cln_embedded_open_read_only(const char *path, const ClnRecoveryInfo *recovery,
                                         const ClnEmbeddedOptions *options, GError **error)
{
    ClnEmbedded *store = store_new(options);
    store->db = cln_db_open_read_only(path, recovery, READ_ONLY_MB, error);
    if (store->db && load_schema(store, error))
        return store;
    cln_store_close(&store->base, NULL);
    return NULL;
}

typedef struct {
    ClnOpenProgress progress;
    gboolean is_stopped;
} FirstScrub;

static gboolean report_first_scrub(gpointer data, ClnScrubEvent event, const char *line)
{
    FirstScrub *scrub = data;
    cln_scrub_log(event, line);
    scrub->is_stopped = scrub->progress.call && !scrub->progress.call(scrub->progress.data);
    return !scrub->is_stopped;
}

static gboolean needs_scrub(ClnEmbedded *store)
{
    g_auto(ClnTxn) txn = cln_embedded_begin(store, CLN_BLOCKING);
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) value = {0};
    return cln_txn_get(&txn, cln_key_of_meta(&key, CLN_META_NEEDS_SCRUB), &value);
}

/* Fails only if @progress cancels it. Data that cannot be fully repaired is still served, since
 * reads of the bad parts give errors. */
static gboolean scrub_once(ClnEmbedded *store, ClnOpenProgress progress, GError **error)
{
    FirstScrub scrub = {progress};
    g_autoptr(GError) cause = NULL;
    g_message("the data has not been scrubbed since an earlier version wrote it; doing that now");
    if (!cln_embedded_scrub(store, &(ClnScrubRequest){TRUE, report_first_scrub, &scrub}, NULL,
                            &cause))
        g_warning("scrub: %s", cause->message);
    return !scrub.is_stopped || cln_fail(error, CLN_ERROR_SYSTEM, "the opening was stopped");
}

/* The id ties a backup to its store, and to the copies that are restored from either. It must not
 * be lost with the power once a backup has it. */
static gboolean start_backup(ClnEmbedded *store, const ClnBackupOptions *options, GError **error)
{
    g_auto(ClnTxn) txn = cln_embedded_begin(store, CLN_BLOCKING);
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) id = {0};
    cln_txn_get(&txn, cln_key_of_meta(&key, CLN_META_STORE_ID), &id);
    cln_buffer_append_byte(&id, 0);
    if (!cln_txn_check(&txn, error) || !cln_db_sync(store->db, error))
        return FALSE;
    store->backup = cln_backup_start(store->db, options, (const char *)id.data, store->clock);
    return TRUE;
}

ClnStore *cln_embedded_open(const ClnEmbeddedOptions *options, GError **error)
{
    ClnEmbedded *store =
        cln_upgrade_if_needed(options, error) ? cln_embedded_open_offline(options, error) : NULL;
    if (!store)
        return NULL;
    store->base.info.location = g_strdup(options->data_dir);
    store->waits_for_sync = options->waits_for_sync;
    store->syncer = cln_syncer_start(store->db, options->sync_period_ms);
    if (!options->backup.dir && !options->is_for_command)
        cln_backup_abandon(store->db);
    if ((needs_scrub(store) && !scrub_once(store, options->progress, error)) ||
        (options->backup.dir && !start_backup(store, &options->backup, error))) {
        cln_store_close(&store->base, NULL);
        return NULL;
    }
    store->maintenance = cln_maintenance_start(store);
    store->reclaimer = cln_reclaimer_start(store);
    g_autoptr(GError) admin_error = NULL;
    store->admin = cln_admin_start(store, &admin_error);
    if (admin_error)
        g_warning("%s; there is no status, and a snapshot, a scrub, a compaction or an undrop will "
                  "need the server to be stopped",
                  admin_error->message);
    return &store->base;
}

void cln_embedded_serve_status(ClnStore *base, json_t *(*report)(gpointer data), gpointer data)
{
    ClnEmbedded *store = cln_embedded_of(base);
    if (store->admin)
        cln_admin_set_status_source(store->admin, report, data);
}

static gboolean close_store(ClnStore *base, GError **error)
{
    ClnEmbedded *store = cln_embedded_of(base);
    if (store->reclaimer)
        cln_db_interrupt(store->db);
    g_clear_pointer(&store->admin, cln_admin_stop);
    if (store->reclaimer) {
        cln_reclaimer_stop(store->reclaimer);
        cln_large_rows_update(store->large_rows, NULL);
    }
    g_clear_pointer(&store->syncer, cln_syncer_stop);
    g_clear_pointer(&store->maintenance, cln_maintenance_stop);
    g_clear_pointer(&store->backup, cln_backup_stop);
    gboolean closed = !store->db || cln_db_close(store->db, error);
    g_clear_pointer(&store->timestamp_bounds, cln_timestamp_bounds_free);
    g_clear_pointer(&store->large_rows, cln_large_rows_free);
    cln_hot_rows_free(store->hot_rows);
    cln_sizes_free(store->sizes);
    g_strfreev(store->plugin_dirs);
    cln_locks_free(store->locks);
    g_hash_table_unref(store->ignored);
    g_mutex_clear(&store->ignored_mutex);
    g_mutex_clear(&store->altering);
    g_mutex_clear(&store->committing_schema);
    g_cond_clear(&store->schema_change_ended);
    cln_store_clear(base);
    g_free(store);
    return closed;
}

gboolean cln_embedded_maintain(ClnStore *base, ClnMaintenanceKind what, GError **error)
{
    ClnEmbedded *store = cln_embedded_of(base);
    if (what == CLN_MAINTENANCE_FLUSH)
        return cln_db_flush(store->db, error);
    if (what == CLN_MAINTENANCE_FINISH_TASKS)
        return cln_maintenance_finish_tasks(store->maintenance, error);
    return (what == CLN_MAINTENANCE_RECLAIM ? cln_reclaimer_run_once
                                            : cln_reclaimer_compact_all)(store->reclaimer, error);
}

/* Only this process changes the schema, so the store has always seen the latest. */
static gboolean fetch_schema(ClnStore *base G_GNUC_UNUSED, ClnWaitMode mode G_GNUC_UNUSED,
                             GError **error G_GNUC_UNUSED)
{
    return TRUE;
}

/* For operators */

static gboolean check_health(ClnStore *base, GError **error)
{
    return cln_db_check_health(cln_embedded_of(base)->db, error);
}

static gsize ignored_writes(ClnEmbedded *store, const ClnFamily *family)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->ignored_mutex);
    return GPOINTER_TO_SIZE(g_hash_table_lookup(store->ignored, GUINT_TO_POINTER(family->id)));
}

static void report_metrics(ClnStore *base, ClnMetricFunc report, gpointer data)
{
    ClnEmbedded *store = cln_embedded_of(base);
    g_autoptr(ClnSchema) schema = NULL;
    cln_store_refresh_schema(base, &schema);
    g_autoptr(GPtrArray) families = cln_schema_families(schema);
    for (guint i = 0; i < families->len; i++) {
        const ClnFamily *family = families->pdata[i];
        report(&(ClnMetric){"ignored_writes_total", (double)ignored_writes(store, family),
                            "Columns dropped on arrival, since a later timestamp was there first.",
                            family},
               data);
    }
    cln_db_report_metrics(store->db, report, data);
    if (store->backup)
        cln_backup_report_metrics(store->backup, report, data);
}

static gboolean check_backup(ClnStore *base, GError **error)
{
    ClnBackup *backup = cln_embedded_of(base)->backup;
    return !backup || cln_backup_check(backup, error);
}

static gboolean estimate_size(ClnStore *base, const ClnFamily *family, ClnFamilySize *out)
{
    return cln_sizes_get(cln_embedded_of(base)->sizes, family, out);
}

static void list_rows(ClnStore *base, const ClnSchema *schema, ClnRowRanking ranking, GArray *out)
{
    ClnEmbedded *store = cln_embedded_of(base);
    if (ranking == CLN_HOTTEST_ROWS)
        cln_hot_rows_list(store->hot_rows, schema, out);
    else
        cln_large_rows_list(store->large_rows, schema, out);
}

static const ClnStoreMethods methods = {
    .close = close_store,
    .fetch_schema = fetch_schema,
    .alter = cln_embedded_alter,
    .read = cln_embedded_read,
    .scan = cln_embedded_scan,
    .write = cln_embedded_write,
    .cas = cln_embedded_cas,
    .read_modify_write = cln_embedded_read_modify_write,
    .timestamp = cln_embedded_timestamp,
    .admin = {.check_health = check_health,
              .report_metrics = report_metrics,
              .check_backup = check_backup,
              .estimate_size = estimate_size,
              .list_rows = list_rows},
};
