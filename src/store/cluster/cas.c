/* Compare-and-set, as a lightweight transaction (LWT).
 *
 * A rejected LWT does not return timestamps, which the client needs. So the row is first read at
 * the serial consistency level and compared here, and the LWT then applies only if the compared
 * columns are unchanged. CQL has no condition for "the row has no columns". For that case the table
 * gets a static column, the guard: each such cas sets it to a new UUID, on the condition that it
 * still has the value that was read.
 *
 * The coordinator stamps the updates with its own time, and reports success even if they lose to a
 * later timestamp. So a cas fails if a column that it would replace is stamped ahead of that node's
 * clock. CQL cannot read a tombstone, so the columns that a cas adds are read back afterwards, and
 * it fails with CLN_ERROR_TIMED_OUT if one is missing. */
#include <uuid.h>

#include "base/error.h"
#include "client/cql/clock.h"
#include "store/cluster/catalog.h"
#include "store/cluster/cluster-private.h"
#include "store/cluster/query.h"

enum {
    /* A cas starts again if the row changed between its read and its transaction. */
    MAX_ATTEMPTS = 32,
};

typedef struct {
    ClnColumn column;
    gboolean is_compared; /* if not, it was read only because an update replaces it */
} CurrentColumn;

typedef struct {
    ClnSink sink;
    ClnStore *store;
    const ClnCas *cas;
    ClnTable *table;
    ClnArena arena;
    GArray *columns; /* of CurrentColumn, in comparator order */
    ClnBytes guard;
} Attempt;

static void attempt_clear(Attempt *attempt)
{
    cln_arena_clear(&attempt->arena);
    g_array_unref(attempt->columns);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

static ClnBinding start_binding(Attempt *attempt)
{
    return cln_binding_start(attempt->table, attempt->cas->target.parent, &attempt->arena);
}

static ClnBytes name_of_update(const ClnCas *cas, guint number)
{
    return g_array_index(cas->write.mutations, ClnMutation, number).put.name;
}

static ClnRequestGroup *run_request(const Attempt *attempt, ClnRequest request)
{
    request.keyspace = attempt->table->layout->keyspace;
    request.key = attempt->cas->target.key;
    return cln_cluster_query(cln_cluster_of(attempt->store)->driver, &request);
}

/* Reading and comparing */

static gboolean collect_row(ClnSink *sink G_GNUC_UNUSED, ClnBytes key G_GNUC_UNUSED)
{
    return TRUE;
}

static gboolean collect_column(ClnSink *sink, const ClnColumn *column)
{
    Attempt *attempt = (Attempt *)sink;
    CurrentColumn kept = {*column, .is_compared = !attempt->cas->expected->len};
    kept.column.name = cln_arena_copy(&attempt->arena, column->name);
    kept.column.value = cln_arena_copy(&attempt->arena, column->value);
    g_array_append_val(attempt->columns, kept);
    return TRUE;
}

static Attempt attempt_start(ClnStore *store, const ClnCas *cas)
{
    return (Attempt){{collect_row, .column = collect_column},
                     store,
                     cas,
                     cln_catalog_table(cas->write.schema, cas->target.parent.family),
                     {.memory = cas->write.memory},
                     .columns = g_array_new(FALSE, FALSE, sizeof(CurrentColumn))};
}

static gboolean read_slice(Attempt *attempt, const ClnSlice *slice, GError **error)
{
    const ClnCas *cas = attempt->cas;
    return cln_cluster_read(attempt->store,
                            &(ClnRead){cas->write.schema, slice, &cas->target.key, 1, CLN_BLOCKING},
                            &attempt->sink, error);
}

static gboolean read_guard(Attempt *attempt, GError **error)
{
    ClnBinding binding = start_binding(attempt);
    cln_bind_range(&binding, attempt->cas->target.key, CLN_ALL_NAMES);
    ClnBoundStatement select = cln_binding_end(&binding, CLN_SELECT_GUARD, FALSE);
    g_autoptr(ClnRequestGroup) group =
        run_request(attempt, cln_cluster_select_request(&select, attempt->cas->serial_level, 0));
    ClnRows rows;
    if (!cln_request_group_rows(group, 0, 1, &rows, error))
        return FALSE;
    if (cln_rows_next(&rows, &attempt->guard))
        attempt->guard = cln_arena_copy(&attempt->arena, attempt->guard);
    return TRUE;
}

/* The guard is read first, so that a cas between the two reads makes our transaction fail. */
static gboolean read_current(Attempt *attempt, GError **error)
{
    const ClnCas *cas = attempt->cas;
    g_auto(ClnSlice) slice = {0};
    cln_cas_init_slice(cas, &slice);
    for (guint i = 0; cas->expected->len && i < cas->write.mutations->len; i++)
        cln_slice_add_name(&slice, name_of_update(cas, i), NULL);
    return (cas->expected->len || !attempt->table->layout->has_guard ||
            read_guard(attempt, error)) &&
           read_slice(attempt, &slice, error);
}

/* Returns NULL if the row has no live column of that name. */
static CurrentColumn *find_current(const Attempt *attempt, ClnBytes name)
{
    const ClnType *comparator = attempt->cas->target.parent.family->comparator;
    for (guint low = 0, high = attempt->columns->len; low < high;) {
        guint middle = low + (high - low) / 2;
        CurrentColumn *current = &g_array_index(attempt->columns, CurrentColumn, middle);
        if (cln_type_check(comparator, current->column.name))
            return NULL;
        int order = cln_type_compare(comparator, current->column.name, name);
        if (!order)
            return current;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

/* Returns whether the row is as expected, and marks the columns that were compared. */
static gboolean compare(Attempt *attempt)
{
    const GArray *expected = attempt->cas->expected;
    gboolean matches = expected->len || !attempt->columns->len;
    for (guint i = 0; i < expected->len; i++) {
        const ClnColumn *column = &g_array_index(expected, ClnColumn, i);
        CurrentColumn *current = find_current(attempt, column->name);
        if (current)
            current->is_compared = TRUE;
        matches = matches && current && cln_bytes_equal(current->column.value, column->value);
    }
    return matches;
}

static void report_mismatch(const Attempt *attempt, ClnSink *sink)
{
    gboolean wanted = sink->row(sink, attempt->cas->target.key);
    for (guint i = 0; wanted && i < attempt->columns->len; i++) {
        const CurrentColumn *current = &g_array_index(attempt->columns, CurrentColumn, i);
        wanted = !current->is_compared || sink->column(sink, &current->column);
    }
}

/* Timestamps */

/* Returns the newest of the columns that the updates replace, or NULL if they replace none. */
static const ClnColumn *find_newest(const Attempt *attempt)
{
    const ClnColumn *newest = NULL;
    for (guint i = 0; i < attempt->cas->write.mutations->len; i++) {
        const CurrentColumn *current = find_current(attempt, name_of_update(attempt->cas, i));
        if (current && (!newest || current->column.timestamp > newest->timestamp))
            newest = &current->column;
    }
    return newest;
}

/* Makes sure that the updates will get a higher timestamp than the columns that they replace. */
static gboolean await_clock(const Attempt *attempt, GError **error)
{
    const ClnColumn *newest = find_newest(attempt);
    if (!newest)
        return TRUE;
    g_autoptr(ClnStatement) statement = cln_statement_new(
        cln_bytes_of("SELECT " CLN_CLOCK_SELECTOR " FROM system.local WHERE key = 'local'"), NULL);
    /* The serial level sends this to the node that will coordinate the transaction. */
    g_autoptr(ClnRequestGroup) group = run_request(
        attempt, (ClnRequest){CLN_SEND_QUERY, &(ClnBoundStatement){statement}, 1,
                              .options = {CLN_LEVEL_LOCAL_ONE, attempt->cas->serial_level},
                              .is_idempotent = TRUE});
    ClnRows rows;
    ClnBytes time = CLN_ABSENT;
    if (!cln_request_group_rows(group, 0, 1, &rows, error))
        return FALSE;
    cln_rows_next(&rows, &time);
    if (cln_clock_await(time, newest->name, newest->timestamp, error))
        return TRUE;
    g_prefix_error(error,
                   "keyspace \"%s\", column family \"%s\": ", attempt->table->layout->keyspace,
                   attempt->table->layout->name);
    return FALSE;
}

/* Reads back the columns that an applied transaction has added to the row of @before. A guard other
 * than @guard means that a later cas found the row empty, and may have written them itself. */
static gboolean check_added(const Attempt *before, ClnBytes guard, GError **error)
{
    const ClnCas *cas = before->cas;
    g_auto(Attempt) after = attempt_start(before->store, cas);
    g_auto(ClnSlice) slice = {0};
    cln_slice_init(&slice, cas->target.parent, NULL);
    slice.level = cas->serial_level;
    for (guint i = 0; i < cas->write.mutations->len; i++) {
        if (!find_current(before, name_of_update(cas, i)))
            cln_slice_add_name(&slice, name_of_update(cas, i), NULL);
    }
    g_autoptr(GError) cause = NULL;
    if (!read_slice(&after, &slice, &cause) || (guard.data && !read_guard(&after, &cause)))
        return cln_fail(error, CLN_ERROR_TIMED_OUT,
                        "the cluster accepted the cas, but its columns cannot be read back: %s",
                        cause->message);
    for (guint i = 0; i < slice.ranges->len; i++) {
        ClnBytes name = g_array_index(slice.ranges, ClnRange, i).low;
        if (!find_current(&after, name) || !cln_bytes_equal(after.guard, guard))
            return cln_fail(error, CLN_ERROR_TIMED_OUT,
                            "keyspace \"%s\", column family \"%s\": the cluster accepted the cas, "
                            "but does not have its column %s in row %s; a delete stamped ahead of "
                            "the cluster's clock hides it, or it was deleted at once",
                            after.table->layout->keyspace, after.table->layout->name,
                            CLN_QUOTE(name), CLN_QUOTE(cas->target.key));
    }
    return TRUE;
}

/* Writing */

/* A timeuuid must have version 1, so this relabels a random UUID. Its time is never used. */
static ClnBytes new_guard(ClnArena *arena)
{
    guint8 *uuid = cln_arena_alloc(arena, sizeof(uuid_t));
    uuid_generate_random(uuid);
    uuid[6] = (uuid[6] & 0x0f) | 0x10;
    return cln_bytes(uuid, sizeof(uuid_t));
}

static ClnBoundStatement expect_column(Attempt *attempt, const ClnColumn *column)
{
    ClnBinding binding = start_binding(attempt);
    cln_bind(&binding, CLN_UNSET);
    cln_bind_range(&binding, attempt->cas->target.key, (ClnRange){column->name, column->name});
    cln_bind(&binding, column->value);
    return cln_binding_end(&binding, CLN_EXPECT_CELL, FALSE);
}

static ClnBoundStatement renew_guard(Attempt *attempt, ClnBytes guard)
{
    ClnBinding binding = start_binding(attempt);
    cln_bind(&binding, guard);
    cln_bind_range(&binding, attempt->cas->target.key, CLN_ALL_NAMES);
    cln_bind(&binding, attempt->guard);
    return cln_binding_end(&binding, CLN_RENEW_GUARD, FALSE);
}

static gboolean read_applied(const ClnRequestGroup *group, ClnArena *arena, gboolean *applied,
                             GError **error)
{
    ClnBytes result;
    ClnRows rows;
    if (!cln_request_group_result(group, 0, &result, error))
        return FALSE;
    ClnBytes *row = cln_rows_open(&rows, result, NULL) && rows.columns
                        ? cln_arena_new(arena, ClnBytes, rows.columns)
                        : NULL;
    if (!row || !cln_rows_next(&rows, row) || row->len != 1)
        return cln_fail(error, CLN_ERROR_TIMED_OUT,
                        "a node does not say whether the cas was applied");
    *applied = *row->data != 0;
    return TRUE;
}

static gboolean run_transaction(Attempt *attempt, gboolean *applied, GError **error)
{
    const ClnCas *cas = attempt->cas;
    const GArray *updates = cas->write.mutations;
    guint count = 0, max_statements = MAX(cas->expected->len, 1) + updates->len;
    if (!cln_cluster_check_batch_size(cas->target.parent.family, max_statements, error) ||
        !cln_cluster_check_key_bytes(cas->target.parent.family,
                                     max_statements * cas->target.key.len, error))
        return FALSE;
    ClnBoundStatement *statements =
        cln_arena_new(&attempt->arena, ClnBoundStatement, max_statements);
    for (guint i = 0; i < attempt->columns->len; i++) {
        const CurrentColumn *current = &g_array_index(attempt->columns, CurrentColumn, i);
        if (current->is_compared)
            statements[count++] = expect_column(attempt, &current->column);
    }
    ClnBytes guard = count ? CLN_ABSENT : new_guard(&attempt->arena);
    if (!count)
        statements[count++] = renew_guard(attempt, guard);
    for (guint i = 0; i < updates->len; i++)
        statements[count++] = cln_cluster_bind_mutation(
            attempt->table, &g_array_index(updates, ClnMutation, i), FALSE, &attempt->arena);
    g_autoptr(ClnRequestGroup) group =
        run_request(attempt, (ClnRequest){CLN_SEND_BATCH,
                                          statements,
                                          count,
                                          CLN_BATCH_UNLOGGED,
                                          {cas->write.level, cas->serial_level}});
    return read_applied(group, &attempt->arena, applied, error) &&
           (!*applied || check_added(attempt, guard, error));
}

/* The memory for the transaction, and for reading its columns back. That is counted beforehand,
 * since a cas that has been applied cannot wait and run again. */
static gsize size_of_transaction(const ClnCas *cas)
{
    gsize size = 0;
    for (guint i = 0; i < cas->expected->len; i++)
        size += cln_cluster_mutation_size(&(ClnMutation){
            CLN_PUT, cas->target, .put = g_array_index(cas->expected, ClnColumn, i)});
    for (guint i = 0; i < cas->write.mutations->len; i++)
        size += cln_cluster_mutation_size(&g_array_index(cas->write.mutations, ClnMutation, i));
    return size;
}

gboolean cln_cluster_cas(ClnStore *store, ClnCas *cas, gboolean *applied, ClnSink *sink,
                         GError **error)
{
    const ClnFamily *family = cas->target.parent.family;
    if (!cln_reservation_grow(cas->write.memory, size_of_transaction(cas), error))
        return FALSE;
    for (guint attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
        g_auto(Attempt) attempt = attempt_start(store, cas);
        if (!read_current(&attempt, error))
            return FALSE;
        *applied = compare(&attempt);
        if (!*applied)
            report_mismatch(&attempt, sink);
        if (!*applied || !cas->write.mutations->len)
            return TRUE;
        if (!cas->expected->len && !attempt.table->layout->has_guard)
            return cln_cluster_add_guard(store, family, error) &&
                   cln_fail(error, CLN_ERROR_STALE, "the table has a guard now");
        if (!await_clock(&attempt, error) || !run_transaction(&attempt, applied, error))
            return FALSE;
        if (*applied)
            return TRUE;
    }
    return cln_fail(error, CLN_ERROR_TIMED_OUT,
                    "the row keeps changing, and the cas was not applied");
}
