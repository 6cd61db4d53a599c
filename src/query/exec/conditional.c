/* Writes with IF: the partition is locked, read, and written only where all is as expected. */
#include "base/error.h"
#include "query/exec/list.h"
#include "query/exec/reader.h"
#include "query/exec/seek.h"

typedef struct {
    ClnCqlReader reader;
    const ClnCqlStep *steps;
    guint count;
    gboolean is_batch;
    ClnCqlRun *run;
    const ClnCqlTable *table;
    ClnTarget target;

    /* Of the step at hand. */
    const ClnCqlChange *change;
    ClnCqlCheck *checks;
    gboolean has_row, holds;

    /* Of the result. */
    ClnCqlList shown; /* of ClnCqlColumn */
    guint n_rows;
} Attempt;

static gboolean read_slice(Attempt *attempt, const ClnSlice *slice, const gboolean *wanted,
                           ClnCqlTake take, GError **error)
{
    ClnCqlReader *reader = &attempt->reader;
    cln_cql_reader_init(reader, attempt->run, attempt->table, take);
    reader->takes_static_rows = TRUE;
    reader->wanted = wanted;
    gboolean is_read = cln_store_read(attempt->run->service->store,
                                      &(ClnRead){attempt->steps->scope.schema, slice,
                                                 &attempt->target.key, 1, CLN_BLOCKING},
                                      &reader->sink, error) &&
                       cln_cql_reader_finish(reader, error);
    cln_cql_reader_clear(reader);
    return is_read;
}

/* Reads what the conditions of @steps are about. */
static gboolean read_rows(Attempt *attempt, const ClnCqlStep *steps, guint count, ClnCqlTake take,
                          GError **error)
{
    g_auto(ClnSlice) slice = {0};
    cln_cql_slice_init(&slice, attempt->table);
    for (const ClnCqlStep *step = steps; step < steps + count; step++) {
        if (!cln_cql_is_conditional(step->change))
            continue;
        slice.with_statics |= step->change->has_statics;
        if (!step->change->is_static &&
            !cln_cql_slice_add(&slice, &step->change->where, &step->scope, error))
            return FALSE;
    }
    return read_slice(attempt, &slice, NULL, take, error);
}

/* Deciding */

/* @row is NULL where there is none. */
static gboolean judge(ClnCqlReader *reader, const ClnCqlRow *row)
{
    Attempt *attempt = (Attempt *)reader;
    const ClnCqlChange *change = attempt->change;
    gboolean exists = row && row->is_static == change->is_static;
    attempt->has_row = TRUE;
    attempt->holds = exists ? !change->tree->if_not_exists : !change->tree->if_exists;
    for (guint i = 0; i < change->conditions.count; i++)
        attempt->holds = attempt->holds && cln_cql_check_holds(&attempt->checks[i], row);
    return FALSE;
}

static gboolean check_step(Attempt *attempt, const ClnCqlStep *step, GError **error)
{
    const ClnCqlList *conditions = &step->change->conditions;
    attempt->change = step->change;
    attempt->checks = cln_arena_new(step->scope.arena, ClnCqlCheck, conditions->count);
    attempt->has_row = FALSE;
    for (guint i = 0; i < conditions->count; i++) {
        if (!cln_cql_bind_test(conditions->items[i], &step->scope, TRUE, &attempt->checks[i],
                               error))
            return FALSE;
    }
    if (!read_rows(attempt, step, 1, judge, error))
        return FALSE;
    if (!attempt->has_row)
        judge(&attempt->reader, NULL);
    return TRUE;
}

/* The result: whether it was applied and, where not, what the conditions have met */

static gboolean begin_result(Attempt *attempt, GError **error)
{
    const ClnFamily *family = attempt->table->family;
    guint count = attempt->shown.count + 1;
    ClnColumnSpec *specs = cln_arena_new(&attempt->run->arena, ClnColumnSpec, count);
    for (guint i = 0; i < count; i++) {
        const ClnCqlColumn *column = i ? attempt->shown.items[i - 1] : NULL;
        specs[i] =
            (ClnColumnSpec){family->keyspace, family->name, column ? column->name : "[applied]",
                            column ? column->type : cln_native_type(CLN_NATIVE_BOOLEAN)};
    }
    return cln_cql_begin_rows(attempt->run, (ClnColumnSpecs){specs, count}, TRUE, error);
}

static gboolean write_verdict(Attempt *attempt, gboolean is_applied, GError **error)
{
    attempt->shown.count = 0;
    attempt->n_rows = 1;
    return begin_result(attempt, error) &&
           cln_cql_write_value(attempt->run, cln_bytes(&(guint8){is_applied != 0}, 1), error);
}

static gboolean show_row(ClnCqlReader *reader, const ClnCqlRow *row)
{
    Attempt *attempt = (Attempt *)reader;
    gboolean fits =
        cln_cql_write_value(attempt->run, cln_bytes(&(guint8){FALSE}, 1), &reader->error);
    for (guint i = 0; fits && i < attempt->shown.count; i++) {
        const ClnCqlColumn *column = attempt->shown.items[i];
        fits = cln_cql_write_value(attempt->run, row->values[column->place].value, &reader->error);
    }
    attempt->n_rows++;
    return fits;
}

static void show_tested(Attempt *attempt, ClnColumnKind kind, gboolean *is_shown)
{
    for (guint s = 0; s < attempt->count; s++) {
        const ClnCqlList *conditions = &attempt->steps[s].change->conditions;
        for (guint i = 0; i < conditions->count; i++) {
            const ClnCqlColumn *column = ((const ClnCqlTest *)conditions->items[i])->column;
            if (column->kind != kind || is_shown[column->place])
                continue;
            cln_cql_list_add(&attempt->shown, column, &attempt->run->arena);
            is_shown[column->place] = TRUE;
        }
    }
}

static void choose_shown(Attempt *attempt)
{
    const ClnCqlTable *table = attempt->table;
    guint leading = attempt->is_batch ? cln_cql_key_size(table) : 0;
    for (guint s = 0; s < attempt->count; s++) {
        const ClnCqlTree *tree = attempt->steps[s].change->tree;
        leading = tree->if_exists || tree->if_not_exists ? table->count : leading;
    }
    gboolean *is_shown = cln_arena_new(&attempt->run->arena, gboolean, table->count);
    for (guint i = 0; i < leading; i++) {
        cln_cql_list_add(&attempt->shown, &table->columns[i], &attempt->run->arena);
        is_shown[i] = TRUE;
    }
    show_tested(attempt, CLN_COLUMN_REGULAR, is_shown);
    show_tested(attempt, CLN_COLUMN_STATIC, is_shown);
}

/* Where only static columns were asked about and there are none, a row tells that the partition is
 * there all the same. */
static gboolean show_any_row(Attempt *attempt, GError **error)
{
    for (const ClnCqlStep *step = attempt->steps; step < attempt->steps + attempt->count; step++) {
        if (cln_cql_is_conditional(step->change) && !step->change->is_static)
            return TRUE;
    }
    g_auto(ClnSlice) slice = {0};
    cln_cql_slice_init(&slice, attempt->table);
    cln_slice_add_all(&slice);
    slice.count = 1;
    return read_slice(attempt, &slice,
                      cln_arena_new(&attempt->run->arena, gboolean, attempt->table->count),
                      show_row, error);
}

static gboolean write_refusal(Attempt *attempt, GError **error)
{
    choose_shown(attempt);
    return begin_result(attempt, error) &&
           read_rows(attempt, attempt->steps, attempt->count, show_row, error) &&
           (attempt->n_rows || show_any_row(attempt, error)) &&
           (attempt->n_rows || write_verdict(attempt, FALSE, error));
}

static gboolean edit_all(Attempt *attempt, GError **error)
{
    ClnCqlTimestamp timestamp = {cln_store_timestamp(attempt->run->service->store)};
    for (guint i = 0; i < attempt->count; i++) {
        if (!cln_cql_edit(&attempt->steps[i], timestamp, error))
            return FALSE;
    }
    if (!cln_cql_finish_list_edits(attempt->run, error))
        return FALSE;
    /* A key that a function makes, such as uuid(), is another each time. */
    GArray *mutations = attempt->run->write->mutations;
    for (guint i = 0; i < mutations->len; i++)
        g_array_index(mutations, ClnMutation, i).target.key = attempt->target.key;
    cln_write_make_win(attempt->run->write, 0);
    return TRUE;
}

static gboolean decide(gpointer data, GError **error)
{
    Attempt *attempt = data;
    for (const ClnCqlStep *step = attempt->steps; step < attempt->steps + attempt->count; step++) {
        if (!cln_cql_is_conditional(step->change))
            continue;
        if (!check_step(attempt, step, error))
            return FALSE;
        if (!attempt->holds)
            return write_refusal(attempt, error);
    }
    return edit_all(attempt, error) && write_verdict(attempt, TRUE, error);
}

static gboolean find_target(Attempt *attempt, GError **error)
{
    for (const ClnCqlStep *step = attempt->steps; step < attempt->steps + attempt->count; step++) {
        const ClnCqlTable *table = step->change->table;
        ClnCqlChoices partitions;
        if (step->change->timestamp)
            return cln_invalid(error, "a batch with IF gets the server's timestamp");
        if (!cln_cql_choose_partitions(&step->change->where, &step->scope, &partitions, error))
            return FALSE;
        const ClnBytes *keys = cln_cql_keys_of(table, &partitions, step->scope.arena, error);
        if (!keys)
            return FALSE;
        if (step == attempt->steps && partitions.count)
            attempt->target = (ClnTarget){{table->family}, *keys};
        if (partitions.count != 1 || table->family != attempt->table->family ||
            table->layout != attempt->table->layout || !cln_bytes_equal(*keys, attempt->target.key))
            return cln_invalid(error, "a batch with IF has to keep to one partition of one table");
    }
    return TRUE;
}

gboolean cln_cql_run_conditional(const ClnCqlStep *steps, guint count, gboolean is_batch,
                                 GError **error)
{
    ClnCqlRun *run = steps->scope.run;
    Attempt attempt = {.steps = steps, count, is_batch, run, steps->change->table};
    gboolean is_done = find_target(&attempt, error) &&
                       cln_store_read_modify_write(run->service->store, run->write, &attempt.target,
                                                   1, decide, &attempt, error);
    cln_write_clear(run->write);
    if (is_done)
        cln_cql_end_rows(run, attempt.n_rows, CLN_ABSENT);
    return is_done;
}
