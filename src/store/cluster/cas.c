#include "store/cluster/cas.h"

#include <uuid.h>

#include "base/error.h"
#include "client/cql/clock.h"
#include "store/cluster/ask.h"
#include "store/cluster/catalog.h"
#include "store/cluster/fetch.h"
#include "store/cluster/write.h"

enum {
    /* Each but the last has lost to another cas, which has left the row as this one expects it. */
    MOST_ROUNDS = 32,
};

typedef struct {
    ClnColumn column;
    gboolean is_compared; /* the others are only replaced */
} Seen;

typedef struct {
    ClnSink sink;
    ClnStore *store;
    const ClnCas *cas;
    ClnTable *table;
    ClnArena arena;
    GArray *seen; /* of Seen, in order */
    ClnBytes guard;
} Round;

static void round_clear(Round *round)
{
    cln_arena_clear(&round->arena);
    g_array_unref(round->seen);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Round, round_clear)

static ClnBinding start_binding(Round *round)
{
    return cln_binding_start(round->table, round->cas->target.parent, &round->arena);
}

static ClnBytes name_of_update(const ClnCas *cas, guint number)
{
    return g_array_index(cas->write.mutations, ClnMutation, number).put.name;
}

static ClnExchange *ask(const Round *round, ClnRequest request)
{
    request.keyspace = round->table->layout->keyspace;
    request.key = round->cas->target.key;
    return cln_ask(cln_cluster_driver(round->store), &request);
}

/* Looking */

static gboolean see_row(ClnSink *sink G_GNUC_UNUSED, ClnBytes key G_GNUC_UNUSED)
{
    return TRUE;
}

static gboolean see_column(ClnSink *sink, const ClnColumn *column)
{
    Round *round = (Round *)sink;
    Seen kept = {*column, .is_compared = !round->cas->expected->len};
    kept.column.name = cln_arena_keep(&round->arena, column->name);
    kept.column.value = cln_arena_keep(&round->arena, column->value);
    g_array_append_val(round->seen, kept);
    return TRUE;
}

static Round round_start(ClnStore *store, const ClnCas *cas)
{
    return (Round){{see_row, .column = see_column},
                   store,
                   cas,
                   cln_catalog_table(cas->write.schema, cas->target.parent.family),
                   .seen = g_array_new(FALSE, FALSE, sizeof(Seen))};
}

static gboolean see_slice(Round *round, const ClnSlice *slice, GError **error)
{
    const ClnCas *cas = round->cas;
    return cln_cluster_read(round->store,
                            &(ClnRead){cas->write.schema, slice, &cas->target.key, 1, CLN_BLOCKING},
                            &round->sink, error);
}

static gboolean see_guard(Round *round, GError **error)
{
    ClnBinding binding = start_binding(round);
    ClnSpread spread = cln_bind_range(&binding, round->cas->target.key, CLN_ALL_NAMES);
    ClnBoundStatement select = cln_binding_end(&binding, CLN_SELECT_GUARD, spread, FALSE);
    g_autoptr(ClnExchange) exchange =
        ask(round, cln_ask_to_read(&select, round->cas->serial_level, 0));
    ClnRows rows;
    if (!cln_ask_rows(exchange, 0, 1, &rows, error))
        return FALSE;
    if (cln_rows_next(&rows, &round->guard))
        round->guard = cln_arena_keep(&round->arena, round->guard);
    return TRUE;
}

/* The guard is read first, so that a cas which comes between the two reads has changed it. */
static gboolean look(Round *round, GError **error)
{
    const ClnCas *cas = round->cas;
    g_auto(ClnSlice) slice = {0};
    cln_cas_init_slice(cas, &slice);
    for (guint i = 0; cas->expected->len && i < cas->write.mutations->len; i++)
        cln_slice_add_name(&slice, name_of_update(cas, i), NULL);
    return (cas->expected->len || !round->table->layout->has_guard || see_guard(round, error)) &&
           see_slice(round, &slice, error);
}

/* Returns NULL where the row has no live column of that name. */
static Seen *find_seen(const Round *round, ClnBytes name)
{
    const ClnType *comparator = round->cas->target.parent.family->comparator;
    for (guint low = 0, high = round->seen->len; low < high;) {
        guint middle = low + (high - low) / 2;
        Seen *seen = &g_array_index(round->seen, Seen, middle);
        if (cln_type_check(comparator, seen->column.name))
            return NULL;
        int order = cln_type_compare(comparator, seen->column.name, name);
        if (!order)
            return seen;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

/* Returns whether the row is as expected, and marks the columns that were compared. */
static gboolean compare(Round *round)
{
    const GArray *expected = round->cas->expected;
    gboolean holds = expected->len || !round->seen->len;
    for (guint i = 0; i < expected->len; i++) {
        const ClnColumn *column = &g_array_index(expected, ClnColumn, i);
        Seen *seen = find_seen(round, column->name);
        if (seen)
            seen->is_compared = TRUE;
        holds = holds && seen && cln_bytes_equal(seen->column.value, column->value);
    }
    return holds;
}

static void report(const Round *round, ClnSink *sink)
{
    gboolean wanted = sink->row(sink, round->cas->target.key);
    for (guint i = 0; wanted && i < round->seen->len; i++) {
        const Seen *seen = &g_array_index(round->seen, Seen, i);
        wanted = !seen->is_compared || sink->column(sink, &seen->column);
    }
}

/* Timestamps */

/* Of the columns that the updates replace. Returns NULL where they replace none. */
static const ClnColumn *find_newest(const Round *round)
{
    const ClnColumn *newest = NULL;
    for (guint i = 0; i < round->cas->write.mutations->len; i++) {
        const Seen *seen = find_seen(round, name_of_update(round->cas, i));
        if (seen && (!newest || seen->column.timestamp > newest->timestamp))
            newest = &seen->column;
    }
    return newest;
}

/* Makes sure that the updates will get a higher timestamp than the columns that they replace. */
static gboolean await_clock(const Round *round, GError **error)
{
    const ClnColumn *newest = find_newest(round);
    if (!newest)
        return TRUE;
    g_autoptr(ClnStatement) statement = cln_statement_new(
        cln_bytes_of("SELECT " CLN_CLOCK_SELECTOR " FROM system.local WHERE key = 'local'"), NULL);
    /* The serial level sends this to the node that will coordinate the transaction. */
    g_autoptr(ClnExchange) exchange =
        ask(round, (ClnRequest){CLN_SEND_QUERY, &(ClnBoundStatement){statement}, 1,
                                .options = {CLN_LEVEL_LOCAL_ONE, round->cas->serial_level},
                                .is_idempotent = TRUE});
    ClnRows rows;
    ClnBytes time = CLN_ABSENT;
    if (!cln_ask_rows(exchange, 0, 1, &rows, error))
        return FALSE;
    cln_rows_next(&rows, &time);
    if (cln_clock_await(time, newest->name, newest->timestamp, error))
        return TRUE;
    g_prefix_error(error, "keyspace \"%s\", column family \"%s\": ", round->table->layout->keyspace,
                   round->table->layout->name);
    return FALSE;
}

/* Reads back the columns that an applied transaction has added to the row of @before. A guard other
 * than @guard means that another cas has found the row empty since, and the columns may be its. */
static gboolean check_added(const Round *before, ClnBytes guard, GError **error)
{
    const ClnCas *cas = before->cas;
    g_auto(Round) after = round_start(before->store, cas);
    g_auto(ClnSlice) slice = {0};
    cln_slice_init(&slice, cas->target.parent, NULL);
    slice.level = cas->serial_level;
    for (guint i = 0; i < cas->write.mutations->len; i++) {
        if (!find_seen(before, name_of_update(cas, i)))
            cln_slice_add_name(&slice, name_of_update(cas, i), NULL);
    }
    g_autoptr(GError) cause = NULL;
    if (!see_slice(&after, &slice, &cause) || (guard.data && !see_guard(&after, &cause)))
        return cln_fail(error, CLN_ERROR_TIMED_OUT,
                        "the cluster accepted the cas, but its columns cannot be read back: %s",
                        cause->message);
    for (guint i = 0; i < slice.ranges->len; i++) {
        ClnBytes name = g_array_index(slice.ranges, ClnRange, i).low;
        if (!find_seen(&after, name) || !cln_bytes_equal(after.guard, guard))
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

/* The guard's type takes only UUIDs of version 1, but its time means nothing. */
static ClnBytes new_guard(ClnArena *arena)
{
    guint8 *uuid = cln_arena_alloc(arena, sizeof(uuid_t));
    uuid_generate_random(uuid);
    uuid[6] = (uuid[6] & 0x0f) | 0x10;
    return cln_bytes(uuid, sizeof(uuid_t));
}

static ClnBoundStatement expect_column(Round *round, const ClnColumn *column)
{
    ClnBinding binding = start_binding(round);
    cln_bind(&binding, CLN_UNSET);
    ClnSpread spread =
        cln_bind_range(&binding, round->cas->target.key, (ClnRange){column->name, column->name});
    cln_bind(&binding, column->value);
    return cln_binding_end(&binding, CLN_EXPECT_CELL, spread, FALSE);
}

static ClnBoundStatement renew_guard(Round *round, ClnBytes guard)
{
    ClnBinding binding = start_binding(round);
    cln_bind(&binding, guard);
    ClnSpread spread = cln_bind_range(&binding, round->cas->target.key, CLN_ALL_NAMES);
    cln_bind(&binding, round->guard);
    return cln_binding_end(&binding, CLN_RENEW_GUARD, spread, FALSE);
}

static gboolean read_verdict(const ClnExchange *exchange, ClnArena *arena, gboolean *applied,
                             GError **error)
{
    ClnBytes result;
    ClnRows rows;
    if (!cln_exchange_answer(exchange, 0, &result, error))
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

static gboolean transact(Round *round, gboolean *applied, GError **error)
{
    const ClnCas *cas = round->cas;
    const GArray *updates = cas->write.mutations;
    guint count = 0, most = MAX(cas->expected->len, 1) + updates->len;
    if (!cln_check_batch_size(cas->target.parent.family, most, error) ||
        !cln_check_repetition(cas->target.parent.family, most * cas->target.key.len, error))
        return FALSE;
    ClnBoundStatement *statements = cln_arena_new(&round->arena, ClnBoundStatement, most);
    for (guint i = 0; i < round->seen->len; i++) {
        const Seen *seen = &g_array_index(round->seen, Seen, i);
        if (seen->is_compared)
            statements[count++] = expect_column(round, &seen->column);
    }
    ClnBytes guard = count ? CLN_ABSENT : new_guard(&round->arena);
    if (!count)
        statements[count++] = renew_guard(round, guard);
    for (guint i = 0; i < updates->len; i++)
        statements[count++] = cln_statement_of_mutation(
            round->table, &g_array_index(updates, ClnMutation, i), FALSE, &round->arena);
    g_autoptr(ClnExchange) exchange =
        ask(round, (ClnRequest){CLN_SEND_BATCH,
                                statements,
                                count,
                                CLN_BATCH_UNLOGGED,
                                {cas->write.level, cas->serial_level}});
    return read_verdict(exchange, &round->arena, applied, error) &&
           (!*applied || check_added(round, guard, error));
}

gboolean cln_cluster_cas(ClnStore *store, ClnCas *cas, gboolean *applied, ClnSink *sink,
                         GError **error)
{
    const ClnFamily *family = cas->target.parent.family;
    for (guint rounds = 0; rounds < MOST_ROUNDS; rounds++) {
        g_auto(Round) round = round_start(store, cas);
        if (!look(&round, error))
            return FALSE;
        *applied = compare(&round);
        if (!*applied)
            report(&round, sink);
        if (!*applied || !cas->write.mutations->len)
            return TRUE;
        if (!cas->expected->len && !round.table->layout->has_guard)
            return cln_cluster_add_guard(store, cas->write.schema, family, error) &&
                   cln_fail(error, CLN_ERROR_STALE, "the table has a guard now");
        if (!await_clock(&round, error) || !transact(&round, applied, error))
            return FALSE;
        if (*applied)
            return TRUE;
    }
    return cln_fail(error, CLN_ERROR_TIMED_OUT,
                    "the row keeps changing, and the cas was not applied");
}
