/* Group commit: locks the rows of several writes, applies each write in row and path order, and
 * commits them all as one record of the commit log. */
#include "base/error.h"
#include "store/embedded/core/fence.h"
#include "store/embedded/maintenance/syncer.h"
#include "store/embedded/maintenance/tasks.h"
#include "store/embedded/private.h"
#include "store/embedded/rows/delete.h"
#include "store/embedded/rows/index.h"
#include "store/embedded/rows/mutate.h"
#include "store/embedded/schema/retype.h"
#include "store/embedded/statistics/hot-rows.h"
#include "store/embedded/statistics/large-rows.h"

enum {
    MAX_NONBLOCKING_MUTATIONS = 4096,
    MAX_PREFETCHED_ROWS = 64,
};

/* One step of a write: a mutation, with the row and the paths that it changes. */
typedef struct {
    ClnMutation *mutation;
    ClnRow row;
    guint lock; /* the row's lock */
    ClnInterval paths;
    /* Timestamps let mutations be reordered, but counters have none. So each delete of counters has
     * a phase of its own, and steps are sorted by path only within a phase. */
    guint phase;
    guint write; /* the index of its write in the group */
} WriteStep;

typedef struct {
    ClnTxn txn;
    ClnLockSet locks;
    GArray *steps; /* of WriteStep: sorted by write, then by row, then by path */
    ClnBuffer scratch;
    gboolean has_deferred_deletes;
} WriteGroup;

/* The mutations of a row mostly share one copy of its key, and then of its id. */
static inline gboolean same_bytes(ClnBytes a, ClnBytes b)
{
    return (a.data == b.data && a.len == b.len) || cln_bytes_equal(a, b);
}

static inline gboolean same_row(const ClnRow *a, const ClnRow *b)
{
    return a->family == b->family && same_bytes(a->id, b->id);
}

static inline int compare_steps(const void *left, const void *right)
{
    const WriteStep *a = left, *b = right;
    if (a->row.family != b->row.family)
        return a->row.family->id < b->row.family->id ? -1 : 1;
    if (!same_row(&a->row, &b->row))
        return cln_bytes_compare(a->row.id, b->row.id);
    if (a->phase != b->phase)
        return a->phase < b->phase ? -1 : 1;
    int order = cln_bytes_compare(a->paths.from, b->paths.from);
    return order ? order : (a->mutation > b->mutation) - (a->mutation < b->mutation);
}

static ClnBytes keep_scratch(WriteGroup *group)
{
    ClnBytes kept = cln_txn_copy(&group->txn, cln_buffer_bytes(&group->scratch));
    group->scratch.len = 0;
    return kept;
}

static ClnInterval paths_of(WriteGroup *group, const ClnMutation *mutation)
{
    const ClnParent *parent = &mutation->target.parent;
    if (mutation->kind == CLN_DELETE) {
        ClnInterval paths = cln_interval_of_names(parent, mutation->delete.names, &group->scratch,
                                                  &group->txn.arena);
        cln_txn_hold(&group->txn, paths.from.len + paths.to.len);
        return paths;
    }
    group->scratch.len = 0;
    cln_path_append(parent, mutation->kind == CLN_PUT ? mutation->put.name : mutation->add.name,
                    &group->scratch);
    return (ClnInterval){keep_scratch(group)};
}

/* Appends the steps of @write, which is the group's write @number, and adds their locks. If it
 * lacks the memory, it fails the write instead. */
static void plan(WriteGroup *group, ClnWrite *write, guint number)
{
    guint start = group->steps->len, count = write->mutations->len, phase = 0;
    gboolean sorted = TRUE;
    group->txn.reservation = write->memory;
    if (cln_txn_hold(&group->txn, count * sizeof(WriteStep)))
        g_array_set_size(group->steps, start + count);
    for (guint i = 0; i < count && !group->txn.error; i++) {
        ClnMutation *mutation = &g_array_index(write->mutations, ClnMutation, i);
        WriteStep *step = &g_array_index(group->steps, WriteStep, start + i);
        *step = (WriteStep){mutation, {mutation->target.parent.family}, .write = number};
        if (i && same_bytes(mutation[-1].target.key, mutation->target.key)) {
            step->row.id = step[-1].row.id;
        } else {
            cln_row_id_of_key(write->schema->partitioner, mutation->target.key, &group->scratch);
            step->row.id = keep_scratch(group);
        }
        if (i && same_row(&step[-1].row, &step->row)) {
            step->lock = step[-1].lock;
        } else {
            step->lock = cln_lock_of(&step->row);
            cln_lock_set_add(&group->locks, step->lock);
        }
        step->paths = paths_of(group, mutation);
        gboolean is_barrier =
            mutation->kind == CLN_DELETE && cln_family_is_counter(step->row.family);
        step->phase = phase + is_barrier;
        phase += 2 * is_barrier;
        sorted = sorted && (!i || compare_steps(step - 1, step) < 0);
    }
    /* Sorting takes two pointers for each step. */
    if (!sorted && !group->txn.error)
        cln_reservation_ensure(write->memory, 2 * sizeof(gpointer) * count, &group->txn.error);
    group->txn.reservation = NULL;
    if (!cln_txn_check(&group->txn, &write->error))
        g_array_set_size(group->steps, start);
    else if (!sorted)
        qsort(&g_array_index(group->steps, WriteStep, start), count, sizeof(WriteStep),
              compare_steps);
}

static gint64 *timestamp_of(const WriteStep *step)
{
    ClnMutation *mutation = step->mutation;
    return mutation->kind == CLN_PUT ? &mutation->put.timestamp : &mutation->delete.timestamp;
}

/* Mutations that must win, such as those of a compare-and-set */

/* The steps from @first up to @end start at one path. Raises the timestamps of their puts just
 * enough to take effect, since a timestamp in the future makes later ordinary writes lose. */
static void raise_puts(ClnRowEditor *editor, const WriteStep *first, const WriteStep *end)
{
    for (const WriteStep *step = first; step < end && !editor->txn->error; step++) {
        if (!step->mutation->must_supersede || step->mutation->kind != CLN_PUT)
            continue;
        gint64 highest = cln_mutate_timestamp_to_beat(editor, step->paths.from);
        if (highest < G_MAXINT64)
            *timestamp_of(step) = MAX(*timestamp_of(step), highest + 1);
        else if (!editor->txn->error)
            cln_family_set_error(editor->row.family, &editor->txn->error,
                                 "the write cannot take effect, because row %s has a column or a "
                                 "delete in its way with the highest possible timestamp, 2^63 - 1",
                                 CLN_QUOTE(step->mutation->target.key));
    }
}

/* Makes a row's steps with @must_supersede win against everything that is stored. */
static void ensure_winning(ClnRowEditor *editor, const WriteStep *first, const WriteStep *end,
                           ClnBuffer *scratch)
{
    gint64 timestamp = G_MININT64; /* the highest among those steps */
    for (const WriteStep *step = first; step < end; step++) {
        if (!step->mutation->must_supersede)
            continue;
        timestamp = MAX(timestamp, *timestamp_of(step));
        if (step->mutation->kind == CLN_DELETE)
            cln_delete_newer(editor, step->paths, *timestamp_of(step), scratch);
    }
    /* A put that the same write deletes is not raised, so that the delete still wins. */
    ClnBytes deleted_to = CLN_EMPTY;
    for (const WriteStep *next = first; first < end; first = next) {
        for (; next < end && cln_bytes_equal(next->paths.from, first->paths.from); next++) {
            const ClnMutation *mutation = next->mutation;
            if (mutation->must_supersede && mutation->kind == CLN_DELETE &&
                *timestamp_of(next) == timestamp && cln_ends_before(deleted_to, next->paths.to))
                deleted_to = next->paths.to;
        }
        if (!cln_precedes(first->paths.from, deleted_to))
            raise_puts(editor, first, next);
    }
}

/* Applying */

/* Opens the row that the steps from @first up to @end change, for a blind write if possible. Then
 * applies ensure_winning if needed, and raises the row's timestamp bound. */
static void open_row(ClnEmbedded *store, ClnRowEditor *editor, const WriteStep *first,
                     const WriteStep *end, ClnBuffer *scratch)
{
    const ClnFamily *family = first->row.family;
    if (cln_family_is_counter(family)) {
        cln_row_editor_open(editor, first->row);
        editor->newest = G_MININT64; /* a delete of counters covers every earlier add */
        return;
    }
    gint64 lowest = G_MAXINT64, highest = G_MININT64;
    gboolean only_overwrites = TRUE, must_supersede = FALSE;
    gsize bytes = 0;
    for (const WriteStep *step = first; step < end; step++) {
        const ClnMutation *mutation = step->mutation;
        gboolean is_put = mutation->kind == CLN_PUT;
        lowest = MIN(lowest, *timestamp_of(step));
        must_supersede |= mutation->must_supersede;
        only_overwrites = only_overwrites && is_put && !cln_index_covers(family, step->paths.from);
        bytes += is_put ? step->paths.from.len + sizeof lowest + mutation->put.value.len : 0;
        if (is_put && cln_value_is_large(mutation->put.value))
            cln_large_value_families_add(&store->large_value_families, family->id);
    }
    gint64 bound = cln_timestamp_bound(store->timestamp_bounds, family, first->lock);
    gboolean are_newest = bound < lowest;
    if (only_overwrites && are_newest &&
        !cln_large_value_families_have(&store->large_value_families, family->id))
        cln_row_editor_open_to_overwrite(editor, first->row, bytes);
    else
        cln_row_editor_open(editor, first->row);
    editor->newest = bound;
    if (must_supersede && !are_newest)
        ensure_winning(editor, first, end, scratch);
    for (const WriteStep *step = first; step < end; step++)
        highest = MAX(highest, *timestamp_of(step));
    if (!editor->txn->error)
        cln_timestamp_bounds_raise(store->timestamp_bounds, editor->txn, family, first->lock,
                                   highest);
}

static void count_ignored(ClnEmbedded *store, const ClnFamily *family, guint count)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->ignored_mutex);
    gpointer id = GUINT_TO_POINTER(family->id);
    gsize total = GPOINTER_TO_SIZE(g_hash_table_lookup(store->ignored, id)) + count;
    g_hash_table_insert(store->ignored, id, GSIZE_TO_POINTER(total));
}

/* Updates the statistics, for the steps from @first up to @end. */
static void count_row(ClnEmbedded *store, const ClnRowEditor *editor, const WriteStep *first,
                      const WriteStep *end)
{
    const ClnFamily *family = first->row.family;
    cln_hot_rows_count(store->hot_rows, family, first->mutation->target.key, TRUE);
    if (editor->n_ignored)
        count_ignored(store, family, editor->n_ignored);
    if (!editor->header.page_group &&
        !cln_large_value_families_have(&store->large_value_families, family->id))
        return;
    gsize bytes = 0;
    for (const WriteStep *step = first; step < end; step++)
        bytes += step->paths.from.len +
                 (step->mutation->kind == CLN_PUT ? step->mutation->put.value.len : 0);
    cln_large_rows_count_write(store->large_rows, &first->row, bytes);
}

/* Whether @step is a delete that @other, which may be NULL, makes unnecessary. */
static gboolean is_included(const WriteStep *step, const WriteStep *other)
{
    return other && other->mutation->kind == CLN_DELETE && step->phase == other->phase &&
           *timestamp_of(step) <= *timestamp_of(other) &&
           cln_interval_includes(other->paths, step->paths);
}

typedef enum {
    PUTS = 1, /* and adds */
    DELETES = 2,
} StepKinds;

/* A batch that trims a row many times has deletes that include one another. It skips those, since
 * each would step over all the pages that the others have emptied. */
static void apply_steps(ClnRowEditor *editor, const WriteStep *first, const WriteStep *end,
                        StepKinds kinds, ClnBuffer *scratch)
{
    const WriteStep *last_delete = NULL;
    for (const WriteStep *step = first; step < end && !editor->txn->error; step++) {
        gboolean is_delete = step->mutation->kind == CLN_DELETE;
        if (!(kinds & (is_delete ? DELETES : PUTS)) ||
            (is_delete && (is_included(step, last_delete) ||
                           is_included(step, step + 1 < end ? step + 1 : NULL))))
            continue;
        last_delete = is_delete ? step : last_delete;
        cln_mutate_row(editor, step->mutation, step->paths, scratch);
    }
}

/* Without a grace period a delete leaves no tombstone, so it has to follow the puts it covers. */
static void apply_to_row(ClnRowEditor *editor, const WriteStep *first, const WriteStep *end,
                         ClnBuffer *scratch)
{
    const ClnFamily *family = first->row.family;
    gboolean deletes_last = !family->gc_grace && !cln_family_is_counter(family);
    apply_steps(editor, first, end, deletes_last ? PUTS : PUTS | DELETES, scratch);
    if (deletes_last)
        apply_steps(editor, first, end, DELETES, scratch);
}

/* Most of the time for a small write would otherwise go to waiting for its row's cache entry. */
static void prefetch_rows(WriteGroup *group, ClnEmbedded *store)
{
    const WriteStep *steps = (const WriteStep *)(void *)group->steps->data;
    guint32 hashes[MAX_PREFETCHED_ROWS];
    gsize count = 0;
    for (guint i = 0; i < group->steps->len && count < G_N_ELEMENTS(hashes); i++) {
        if (i && steps[i].row.id.data == steps[i - 1].row.id.data)
            continue;
        cln_timestamp_bound_prefetch(store->timestamp_bounds, steps[i].lock);
        hashes[count++] =
            cln_bytes_hash(cln_key_of_row(&group->scratch, CLN_CF_HEADERS, &steps[i].row));
    }
    if (count > 1)
        cln_db_reader_prefetch(&group->txn.reader, hashes, count);
}

static void apply(WriteGroup *group, ClnEmbedded *store, ClnWrite *const *writes)
{
    g_auto(ClnRowEditor) editor = {&group->txn, &store->next_serial};
    const WriteStep *steps = (const WriteStep *)(void *)group->steps->data;
    ClnRetyping *retyping = store->retyping;
    for (guint first = 0, end = 0, count = group->steps->len; first < count; first = end) {
        guint number = steps[first].write;
        while (end < count && steps[end].write == number &&
               same_row(&steps[end].row, &steps[first].row))
            end++;
        if (writes[number]->error)
            continue;
        group->txn.reservation = writes[number]->memory;
        group->txn.partitioner = writes[number]->schema->partitioner;
        open_row(store, &editor, &steps[first], &steps[end], &group->scratch);
        for (guint i = first; retyping && i < end; i++)
            cln_retyping_observe(retyping, steps[i].mutation);
        apply_to_row(&editor, &steps[first], &steps[end], &group->scratch);
        cln_row_editor_close(&editor);
        group->has_deferred_deletes |= editor.header.n_deferred > 0;
        if (!group->txn.error)
            count_row(store, &editor, &steps[first], &steps[end]);
        if (end == count || steps[end].write != number)
            cln_txn_savepoint(&group->txn, &writes[number]->error);
    }
    /* Each write's share stays counted for as long as its request lasts. */
    group->txn.reservation = NULL;
}

static void group_clear(WriteGroup *group)
{
    cln_lock_set_release(&group->locks);
    cln_txn_end(&group->txn);
    g_clear_pointer(&group->steps, g_array_unref);
    cln_buffer_clear(&group->scratch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WriteGroup, group_clear)

static void group_init(WriteGroup *group, ClnEmbedded *store, gsize n_writes, ClnWaitMode mode)
{
    group->txn = cln_embedded_begin(store, mode);
    group->steps = g_array_sized_new(FALSE, FALSE, sizeof(WriteStep), 8 * (guint)n_writes);
}

/* Returns a family of @write that a schema change has fenced, or NULL. */
static const ClnFamily *find_fenced(const ClnWrite *write)
{
    for (guint i = 0; i < write->mutations->len; i++) {
        const ClnTarget *target = &g_array_index(write->mutations, ClnMutation, i).target;
        if (target->parent.family->is_fenced)
            return target->parent.family;
    }
    return NULL;
}

static gboolean plan_and_lock(WriteGroup *group, ClnEmbedded *store, ClnWrite *const *writes,
                              gsize count, ClnWaitMode mode, GError **error)
{
    group_init(group, store, count, mode);
    for (guint i = 0; i < count; i++) {
        if (mode == CLN_NONBLOCKING && writes[i]->mutations->len > MAX_NONBLOCKING_MUTATIONS)
            g_set_error_literal(&writes[i]->error, CLN_ERROR, CLN_ERROR_WOULD_BLOCK,
                                "a large batch");
        else
            plan(group, writes[i], i);
    }
    prefetch_rows(group, store);
    if (!cln_embedded_lock(store, &group->txn, &group->locks))
        return cln_fail(error, CLN_ERROR_WOULD_BLOCK, "a row is locked");
    for (guint i = 0; i < count; i++) {
        if (!writes[i]->error && find_fenced(writes[i]))
            g_set_error_literal(&writes[i]->error, CLN_ERROR, CLN_ERROR_STALE,
                                "the schema has changed");
    }
    return TRUE;
}

static gboolean apply_and_commit(WriteGroup *group, ClnEmbedded *store, ClnWrite *const *writes,
                                 GError **error)
{
    apply(group, store, writes);
    if (!cln_txn_commit(&group->txn, error))
        return FALSE;
    if (group->has_deferred_deletes)
        cln_maintenance_wake(store->maintenance);
    return TRUE;
}

static void commit_group(ClnEmbedded *store, ClnWrite *const *writes, gsize count, ClnWaitMode mode)
{
    g_auto(WriteGroup) group = {0};
    g_autoptr(GError) error = NULL;
    if (plan_and_lock(&group, store, writes, count, mode, &error) &&
        apply_and_commit(&group, store, writes, &error))
        return;
    for (gsize i = 0; i < count; i++) {
        if (!writes[i]->error)
            writes[i]->error = g_error_copy(error);
    }
}

void cln_embedded_write(ClnStore *base, ClnWrite *const *writes, gsize n_writes, ClnWaitMode mode,
                        ClnWriteDoneFunc done, gpointer data)
{
    ClnEmbedded *store = cln_embedded_of(base);
    commit_group(store, writes, n_writes, mode);
    for (gsize i = 0; i < n_writes; i++) {
        /* A fenced write waits only now, when the group holds no row lock. */
        const ClnFamily *fenced =
            cln_error_is(writes[i]->error, CLN_ERROR_STALE) ? find_fenced(writes[i]) : NULL;
        if (fenced) {
            g_clear_error(&writes[i]->error);
            cln_fence_refuse(store, fenced, mode, &writes[i]->error);
        }
        if (store->waits_for_sync && !writes[i]->error)
            cln_syncer_request(store->syncer, writes[i], done, data);
        else
            done(writes[i], data);
    }
}

static void add_lock(WriteGroup *group, const ClnSchema *schema, const ClnTarget *target)
{
    ClnBytes id = cln_row_id_of_key(schema->partitioner, target->key, &group->scratch);
    cln_lock_set_add(&group->locks, cln_lock_of(&(ClnRow){target->parent.family, id}));
}

gboolean cln_embedded_read_modify_write(ClnStore *base, ClnWrite *write, const ClnTarget *rows,
                                        gsize n_rows, ClnModifyFunc modify, gpointer data,
                                        GError **error)
{
    ClnEmbedded *store = cln_embedded_of(base);
    g_auto(WriteGroup) group = {0};
    group_init(&group, store, 1, CLN_BLOCKING);
    for (gsize i = 0; i < n_rows; i++)
        add_lock(&group, write->schema, &rows[i]);
    for (guint i = 0; i < write->mutations->len; i++)
        add_lock(&group, write->schema, &g_array_index(write->mutations, ClnMutation, i).target);
    cln_embedded_lock(store, &group.txn, &group.locks);
    const ClnFamily *fenced = find_fenced(write);
    for (gsize i = 0; i < n_rows && !fenced; i++)
        fenced = rows[i].parent.family->is_fenced ? rows[i].parent.family : NULL;
    if (fenced) {
        cln_lock_set_release(&group.locks);
        return cln_fence_refuse(store, fenced, CLN_BLOCKING, error);
    }
    if (!modify(data, error))
        return FALSE;
    if (write->mutations->len) {
        plan(&group, write, 0);
        if (!apply_and_commit(&group, store, &write, error))
            return FALSE;
        if (write->error) {
            g_propagate_error(error, g_steal_pointer(&write->error));
            return FALSE;
        }
    }
    group_clear(&group); /* unlocks the rows */
    /* This waits for a sync even if it wrote nothing: the answer "not applied" must not depend on
     * another client's write that a loss of power could still undo. */
    return !store->waits_for_sync || cln_syncer_wait(store->syncer, error);
}

gint64 cln_embedded_timestamp(ClnStore *base)
{
    ClnEmbedded *store = cln_embedded_of(base);
    gint64 now = store->clock(), last = atomic_load(&store->last_timestamp);
    while (!atomic_compare_exchange_weak(&store->last_timestamp, &last, MAX(now, last + 1)))
        continue;
    return MAX(now, last + 1);
}
