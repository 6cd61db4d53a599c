#include "store/embedded/maintenance/tasks.h"

#include "base/ordered.h"
#include "store/embedded/core/fence.h"
#include "store/embedded/rows/cursor.h"
#include "store/embedded/rows/index.h"
#include "store/embedded/rows/mutate.h"

enum {
    META_SIZE = 2, /* a task's key starts with its CF and its kind */
    ROWS_AT_ONCE = 128,
    CELLS_AT_ONCE = 4096,
    PAGES_AT_ONCE = 64,
    RETRY_AFTER_SECONDS = 5,
    /* The pause after a suggested compaction, as a multiple of its duration. */
    PAUSE_PER_COMPACTION = 10,
};

struct ClnMaintenance {
    ClnEmbedded *store;
    GThread *thread;
    GMutex working; /* held for each pass over the tasks */
    GMutex mutex;
    GCond changed;
    gboolean woken;
    ClnBuffer compact_prefix; /* the suggested compaction; empty if none is pending */
    gint64 compact_after;     /* the end of that pause, in monotonic time */
    gint stopping;
};

/* Tasks */

typedef struct {
    ClnEmbedded *store;
    const gint *stopping;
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
    g_auto(ClnRowEditor) editor = {&task->txn, &task->store->next_page_group};
    g_auto(ClnBuffer) scratch = {0};
    cln_row_editor_open(&editor, row);
    cln_mutate_continue_delete(&editor, &scratch);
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
        last.id = cln_bytes_copy(txn->arena, cln_bytes_after(found.key, 1 + CLN_ID_SIZE));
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
    g_auto(ClnCursor) cursor = {&task->txn, row->family};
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
    g_auto(ClnRowEditor) editor = {&task->txn, &task->store->next_page_group};
    cln_row_editor_open(&editor, *row);
    gboolean is_done;
    while (!(is_done = cln_mutate_purge_dropped(&editor, from)) && ++task->work < PAGES_AT_ONCE)
        continue;
    cln_row_editor_close(&editor);
    return is_done;
}

/* Frees the space of a dropped family or index. Its id has left the current schema by now. So a
 * read that still has the id also has an older snapshot, whose records compaction keeps. */
static void reclaim(MaintenanceTask *task)
{
    guint32 from = GUINT32_TO_BE(task->id), to = GUINT32_TO_BE(task->id + 1);
    ClnInterval keys = {cln_bytes(&from, sizeof from), cln_bytes(&to, sizeof to)};
    if (!cln_db_delete_range(task->store->db, task->rest.data[0], keys, &task->txn.error))
        return;
    cln_db_compact(task->store->db, task->rest.data[0], keys);
    if (!g_atomic_int_get(task->stopping))
        cln_txn_delete(&task->txn, task->record.key);
}

/* Returns FALSE if the task has to wait, because its family is retired or lacks a plug-in. */
static gboolean take_step(MaintenanceTask *task, ClnMeta kind)
{
    const ClnFamily *family = cln_embedded_find_family(task->schema, task->id);
    gboolean is_served = family && cln_schema_serves(task->schema, family);
    if (kind == CLN_META_RECLAIM)
        reclaim(task);
    else if (is_served && kind == CLN_META_DEFERRED_DELETE)
        continue_delete(task, family);
    else if (is_served && cln_index_has_types(family))
        walk(task, family, kind == CLN_META_PURGE ? purge_row : index_row);
    else if (family)
        return FALSE;
    else
        cln_txn_delete(&task->txn, task->record.key);
    return TRUE;
}

/* A task is committed just before its schema is published, both under this mutex. Taking
 * it ensures that the schema is at least as new as the task. */
static ClnSchema *committed_schema(ClnEmbedded *store)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->committing_schema);
    return cln_schema_ref(store->base.schema);
}

/* Takes one step of each task of @kind. Sets *@progressed if any of them could take one. */
static gboolean step_tasks(ClnMaintenance *maintenance, ClnMeta kind, gboolean *progressed,
                           GError **error)
{
    ClnEmbedded *store = maintenance->store;
    const gint *stopping = &maintenance->stopping;
    g_auto(ClnTxn) list = cln_embedded_begin(store, CLN_BLOCKING);
    g_auto(ClnBuffer) key = {0};
    cln_key_of_meta(&key, kind);
    for (ClnRecord found;
         !g_atomic_int_get(stopping) && cln_txn_next(&list, &key, META_SIZE, &found);) {
        g_auto(MaintenanceTask) task = {
            store,
            stopping,
            found,
            (guint32)cln_load_be(found.key.data + META_SIZE, CLN_ID_SIZE),
            cln_bytes_after(found.key, META_SIZE + CLN_ID_SIZE),
            committed_schema(store)};
        task.txn = cln_embedded_begin(store, CLN_BLOCKING);
        *progressed |= take_step(&task, kind);
        if (!cln_txn_commit(&task.txn, error))
            return FALSE;
    }
    return cln_txn_check(&list, error);
}

gboolean cln_maintenance_finish_tasks(ClnMaintenance *maintenance, GError **error)
{
    for (gboolean progressed = TRUE; progressed && !g_atomic_int_get(&maintenance->stopping);) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&maintenance->working);
        progressed = FALSE;
        if (!step_tasks(maintenance, CLN_META_DEFERRED_DELETE, &progressed, error) ||
            !step_tasks(maintenance, CLN_META_INDEX_BUILD, &progressed, error) ||
            !step_tasks(maintenance, CLN_META_PURGE, &progressed, error) ||
            (!progressed && !step_tasks(maintenance, CLN_META_RECLAIM, &progressed, error)))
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

static void compact_suggested(ClnMaintenance *maintenance)
{
    g_auto(ClnBuffer) from = {0};
    g_auto(ClnBuffer) to = {0};
    g_mutex_lock(&maintenance->mutex);
    cln_buffer_set(&from, cln_buffer_bytes(&maintenance->compact_prefix));
    g_mutex_unlock(&maintenance->mutex);
    if (!from.len)
        return;
    cln_buffer_set(&to, cln_buffer_bytes(&from));
    cln_prefix_successor(&to);
    gint64 started = g_get_monotonic_time();
    cln_db_compact(maintenance->store->db, from.data[0],
                   (ClnInterval){cln_bytes_after(cln_buffer_bytes(&from), 1),
                                 cln_bytes_after(cln_buffer_bytes(&to), 1)});
    gint64 now = g_get_monotonic_time();
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&maintenance->mutex);
    maintenance->compact_prefix.len = 0;
    maintenance->compact_after = now + PAUSE_PER_COMPACTION * (now - started);
}

static gpointer run(gpointer data)
{
    ClnMaintenance *maintenance = data;
    gboolean has_failed = FALSE;
    do {
        g_autoptr(GError) error = NULL;
        if (!cln_maintenance_finish_tasks(maintenance, &error) && !has_failed)
            g_warning("background work is held up, and will be tried again: %s", error->message);
        has_failed = error != NULL;
        compact_suggested(maintenance);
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
    maintenance->thread = g_thread_new("maintenance", run, maintenance);
    return maintenance;
}

void cln_maintenance_wake(ClnMaintenance *maintenance)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&maintenance->mutex);
    maintenance->woken = TRUE;
    g_cond_signal(&maintenance->changed);
}

void cln_maintenance_suggest_compaction(ClnMaintenance *maintenance, ClnBytes prefix)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&maintenance->mutex);
    if (maintenance->compact_prefix.len || g_get_monotonic_time() < maintenance->compact_after)
        return;
    cln_buffer_set(&maintenance->compact_prefix, prefix);
    maintenance->woken = TRUE;
    g_cond_signal(&maintenance->changed);
}

void cln_maintenance_stop(ClnMaintenance *maintenance)
{
    g_atomic_int_set(&maintenance->stopping, TRUE);
    cln_maintenance_wake(maintenance);
    cln_db_interrupt(maintenance->store->db);
    g_thread_join(maintenance->thread);
    g_mutex_clear(&maintenance->working);
    g_mutex_clear(&maintenance->mutex);
    g_cond_clear(&maintenance->changed);
    cln_buffer_clear(&maintenance->compact_prefix);
    g_free(maintenance);
}
