#include "store/embedded/maintenance/tasks.h"

#include "store/embedded/core/fence.h"
#include "store/embedded/maintenance/expiry.h"
#include "store/embedded/rows/cursor.h"
#include "store/embedded/rows/delete.h"
#include "store/embedded/rows/index.h"

enum {
    META_SIZE = 2, /* a task's key starts with its CF and its kind */
    ROWS_AT_ONCE = 128,
    CELLS_AT_ONCE = 4096,
    PAGES_AT_ONCE = 64,
    RETRY_AFTER_SECONDS = 5,
    MAX_REPORTED_RUNS = 4096, /* that wait at once; a later read reports any others again */
};

struct ClnMaintenance {
    ClnEmbedded *store;
    GThread *thread;
    GMutex working; /* held for each pass over the tasks */
    GMutex mutex;
    GCond changed;
    gboolean woken;
    GHashTable *reported_runs; /* a set of GBytes, under @mutex */
    gint stopping;
};

static gboolean is_stopping(const ClnMaintenance *maintenance)
{
    return g_atomic_int_get(&maintenance->stopping) ||
           cln_db_is_interrupted(maintenance->store->db);
}

/* Tasks */

typedef struct {
    ClnEmbedded *store;
    ClnRecord record;
    guint32 id;    /* the family or index id in the record's key */
    ClnBytes rest; /* the key after that id */
    ClnSchema *schema;
    ClnLockSet locks;
    ClnTxn txn;
    guint work; /* how many cells or pages this step has done */
} MaintenanceTask;

static void task_clear(MaintenanceTask *task)
{
    cln_lock_set_release(&task->locks);
    cln_txn_end(&task->txn);
    g_clear_pointer(&task->schema, cln_schema_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MaintenanceTask, task_clear)

/* Returns FALSE if @family has changed meanwhile, so that the step must be planned again. */
static gboolean lock_rows(MaintenanceTask *task, const ClnFamily *family)
{
    return cln_fence_lock_rows(task->store, task->schema, family, &task->txn, &task->locks);
}

static void continue_delete(MaintenanceTask *task, const ClnFamily *family)
{
    ClnRow row = {family, task->rest};
    cln_lock_set_add(&task->locks, cln_lock_of(&row));
    if (!lock_rows(task, family))
        return;
    g_auto(ClnRowEditor) editor = {&task->txn, &task->store->next_serial};
    g_auto(ClnBuffer) scratch = {0};
    cln_row_editor_open(&editor, row);
    cln_delete_continue(&editor, &scratch);
    cln_row_editor_close(&editor);
    if (!editor.header.n_deferred)
        cln_txn_delete(&task->txn, task->record.key);
}

/* Processes @row from the path in @from on. Returns TRUE if the row is done, and otherwise sets
 * @from to the path at which to continue. */
typedef gboolean (*RowVisitor)(MaintenanceTask *task, const ClnRow *row, ClnBuffer *from);

/* Visits the next few rows of @family. The value of the task's record is the position: the id of
 * the last row that was begun, followed by a path if that row is not done. */
static void walk(MaintenanceTask *task, const ClnFamily *family, RowVisitor visit)
{
    ClnTxn *txn = &task->txn;
    ClnBytes done = task->record.value;
    ClnRow rows[ROWS_AT_ONCE], last = {family, done};
    last.id.len = done.len ? cln_row_id_size(task->schema->partitioner, done) : 0;
    ClnBytes begun = last.id, path = cln_bytes_after(done, begun.len);
    g_auto(ClnBuffer) key = {0};
    guint count = 0;
    for (ClnRecord found;
         count < G_N_ELEMENTS(rows) &&
         cln_txn_seek(txn, !count && path.len ? CLN_AT_OR_AFTER : CLN_AFTER,
                      cln_key_of_row(&key, CLN_CF_HEADERS, &last), 1 + CLN_ID_SIZE, &found);) {
        last.id = cln_arena_copy(&txn->arena, cln_bytes_after(found.key, 1 + CLN_ID_SIZE));
        rows[count++] = last;
        cln_lock_set_add(&task->locks, cln_lock_of(&last));
    }
    if (!lock_rows(task, family))
        return;

    g_auto(ClnBuffer) from = {0};
    for (guint i = 0; i < count; i++) {
        cln_buffer_set(&from, cln_bytes_equal(rows[i].id, begun) ? path : CLN_EMPTY);
        if (!visit(task, &rows[i], &from)) {
            cln_buffer_set(&key, rows[i].id);
            cln_buffer_append(&key, cln_buffer_bytes(&from));
            cln_txn_put(txn, task->record.key, cln_buffer_bytes(&key));
            return;
        }
    }
    cln_txn_put(txn, task->record.key, count == G_N_ELEMENTS(rows) ? last.id : CLN_ABSENT);
}

/* Writes maintain an index from the moment that it is in the schema, so a build only has to visit
 * each row once. */
static gboolean index_row(MaintenanceTask *task, const ClnRow *row, ClnBuffer *from)
{
    g_auto(ClnCursor) cursor = {&task->txn, row->family, .skips_values = TRUE};
    ClnCell cell;
    cln_cursor_open(&cursor, row->id);
    if (!cln_family_is_table(row->family)) {
        const ClnColumnDef *column = cln_index_find(row->family->columns, task->id);
        if (cln_cursor_find(&cursor, cln_buffer_bytes(&column->sort_key), &cell))
            cln_index_update(&task->txn, row, NULL, &cell);
        return TRUE;
    }
    cln_cursor_seek(&cursor, (ClnInterval){cln_buffer_bytes(from), CLN_ABSENT}, FALSE);
    while (cln_cursor_next(&cursor, &cell)) {
        if (task->work++ == CELLS_AT_ONCE) {
            cln_buffer_set(from, cell.path);
            return FALSE;
        }
        cln_index_update(&task->txn, row, NULL, &cell);
    }
    return TRUE;
}

static gboolean purge_row(MaintenanceTask *task, const ClnRow *row, ClnBuffer *from)
{
    g_auto(ClnRowEditor) editor = {&task->txn, &task->store->next_serial};
    cln_row_editor_open(&editor, *row);
    gboolean is_done;
    while (!(is_done = cln_delete_dropped_columns(&editor, from)) && ++task->work < PAGES_AT_ONCE)
        continue;
    cln_row_editor_close(&editor);
    return is_done;
}

/* Returns FALSE if the task has to wait, because its family is dropped or retired, or lacks a
 * plug-in. */
static gboolean take_step(MaintenanceTask *task, ClnMeta kind)
{
    const ClnFamily *family = cln_schema_find_by_id(task->schema, task->id);
    gboolean is_served = family && cln_schema_serves(task->schema, family);
    if (is_served && kind == CLN_META_DEFERRED_DELETE)
        continue_delete(task, family);
    else if (is_served && cln_index_has_types(family))
        walk(task, family, kind == CLN_META_PURGE ? purge_row : index_row);
    else
        return FALSE;
    return TRUE;
}

/* A task is committed just before its schema is published, both under this mutex. Taking
 * it waits for that. */
ClnSchema *cln_maintenance_schema(ClnEmbedded *store)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->committing_schema);
    return cln_schema_ref(store->base.schema);
}

/* Takes one step of each task of @kind, or unless @id is 0, of those for @id. Sets *@progressed if
 * any of them could take one. */
static gboolean step_tasks(ClnMaintenance *maintenance, ClnMeta kind, guint32 id,
                           gboolean *progressed, GError **error)
{
    ClnEmbedded *store = maintenance->store;
    g_auto(ClnTxn) list = cln_embedded_begin(store, CLN_BLOCKING);
    g_auto(ClnBuffer) key = {0};
    gsize prefix_len = (id ? cln_key_of_task(&key, kind, id) : cln_key_of_meta(&key, kind)).len;
    for (ClnRecord found;
         !is_stopping(maintenance) && cln_txn_next(&list, &key, prefix_len, &found);) {
        g_auto(MaintenanceTask) task = {store, found, cln_task_key_id(found.key),
                                        cln_bytes_after(found.key, META_SIZE + CLN_ID_SIZE),
                                        cln_maintenance_schema(store)};
        task.txn = cln_embedded_begin(store, CLN_BLOCKING);
        *progressed |= take_step(&task, kind);
        if (!cln_txn_commit(&task.txn, error))
            return FALSE;
    }
    return cln_txn_check(&list, error);
}

/* Runs of expired pages */

static gboolean extend_run(MaintenanceTask *task)
{
    const ClnFamily *family = cln_schema_find_by_id(task->schema, task->id);
    if (!family)
        return TRUE;
    gsize id_size = cln_row_id_size(task->schema->partitioner, task->rest);
    ClnRow row = {family, cln_bytes(task->rest.data, id_size)};
    cln_lock_set_add(&task->locks, cln_lock_of(&row));
    if (!lock_rows(task, family))
        return FALSE;
    g_auto(ClnRowEditor) editor = {&task->txn, &task->store->next_serial};
    cln_row_editor_open(&editor, row);
    gboolean is_done = cln_expiry_extend_run(&editor, cln_bytes_after(task->rest, id_size));
    cln_row_editor_close(&editor);
    return is_done;
}

/* A failure only drops the report, which the next read repeats. */
static gboolean step_run(ClnEmbedded *store, GBytes *report)
{
    ClnBytes bytes = cln_bytes_in(report);
    g_auto(MaintenanceTask) task = {store, .id = (guint32)cln_load_be(bytes.data, CLN_ID_SIZE),
                                    .rest = cln_bytes_after(bytes, CLN_ID_SIZE),
                                    .schema = cln_maintenance_schema(store)};
    task.txn = cln_embedded_begin(store, CLN_BLOCKING);
    gboolean is_done = extend_run(&task);
    return !cln_txn_commit(&task.txn, NULL) || is_done;
}

/* Takes one step for each reported run, and returns whether there was any. Only the holder of
 * @working removes reports, so they can be used outside the mutex. */
static gboolean step_runs(ClnMaintenance *maintenance)
{
    g_mutex_lock(&maintenance->mutex);
    g_autoptr(GList) reports = g_hash_table_get_keys(maintenance->reported_runs);
    g_mutex_unlock(&maintenance->mutex);
    for (GList *each = reports; each && !is_stopping(maintenance); each = each->next) {
        if (!step_run(maintenance->store, each->data))
            continue;
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&maintenance->mutex);
        g_hash_table_remove(maintenance->reported_runs, each->data);
    }
    return reports != NULL;
}

gboolean cln_maintenance_finish_tasks(ClnMaintenance *maintenance, GError **error)
{
    for (gboolean progressed = TRUE; progressed && !is_stopping(maintenance);) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&maintenance->working);
        progressed = step_runs(maintenance);
        if (!step_tasks(maintenance, CLN_META_DEFERRED_DELETE, 0, &progressed, error) ||
            !step_tasks(maintenance, CLN_META_INDEX_BUILD, 0, &progressed, error) ||
            !step_tasks(maintenance, CLN_META_PURGE, 0, &progressed, error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_maintenance_finish_purges(ClnMaintenance *maintenance, guint32 family_id,
                                       GError **error)
{
    for (gboolean progressed = TRUE; progressed;) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&maintenance->working);
        progressed = FALSE;
        if (!step_tasks(maintenance, CLN_META_PURGE, family_id, &progressed, error))
            return FALSE;
    }
    return TRUE;
}

/* The thread */

/* Waits to be woken or, after a failure, for the time to retry. Returns FALSE to end the thread. */
static gboolean wait_for_work(ClnMaintenance *maintenance, gboolean has_failed)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&maintenance->mutex);
    gint64 retry_at = g_get_monotonic_time() + RETRY_AFTER_SECONDS * G_TIME_SPAN_SECOND;
    while ((has_failed || !maintenance->woken) && !g_atomic_int_get(&maintenance->stopping)) {
        if (!has_failed)
            g_cond_wait(&maintenance->changed, &maintenance->mutex);
        else if (!g_cond_wait_until(&maintenance->changed, &maintenance->mutex, retry_at))
            break;
    }
    maintenance->woken = FALSE;
    return !g_atomic_int_get(&maintenance->stopping);
}

static gpointer run(gpointer data)
{
    ClnMaintenance *maintenance = data;
    gboolean has_failed = FALSE;
    do {
        g_autoptr(GError) error = NULL;
        if (!cln_maintenance_finish_tasks(maintenance, &error) && !has_failed)
            g_warning(CLN_MAINTENANCE_HELD_UP "%s", error->message);
        has_failed = error != NULL;
    } while (wait_for_work(maintenance, has_failed));
    return NULL;
}

ClnMaintenance *cln_maintenance_start(ClnEmbedded *store)
{
    ClnMaintenance *maintenance = g_new0(ClnMaintenance, 1);
    maintenance->store = store;
    g_mutex_init(&maintenance->working);
    g_mutex_init(&maintenance->mutex);
    g_cond_init(&maintenance->changed);
    maintenance->reported_runs =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    maintenance->thread = g_thread_new("maintenance", run, maintenance);
    return maintenance;
}

void cln_maintenance_wake(ClnMaintenance *maintenance)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&maintenance->mutex);
    maintenance->woken = TRUE;
    g_cond_signal(&maintenance->changed);
}

void cln_maintenance_report_runs(ClnMaintenance *maintenance, const ClnTxn *txn)
{
    if (G_LIKELY(!txn->expired_runs))
        return;
    GHashTable *waiting = maintenance->reported_runs;
    g_mutex_lock(&maintenance->mutex);
    for (guint i = 0; i < txn->expired_runs->len; i++) {
        GBytes *report = txn->expired_runs->pdata[i];
        if (g_hash_table_size(waiting) < MAX_REPORTED_RUNS &&
            !g_hash_table_contains(waiting, report))
            g_hash_table_add(waiting, g_bytes_ref(report));
    }
    g_mutex_unlock(&maintenance->mutex);
    cln_maintenance_wake(maintenance);
}

void cln_maintenance_stop(ClnMaintenance *maintenance)
{
    g_atomic_int_set(&maintenance->stopping, TRUE);
    cln_maintenance_wake(maintenance);
    g_thread_join(maintenance->thread);
    g_mutex_clear(&maintenance->working);
    g_mutex_clear(&maintenance->mutex);
    g_cond_clear(&maintenance->changed);
    g_hash_table_unref(maintenance->reported_runs);
    g_free(maintenance);
}
