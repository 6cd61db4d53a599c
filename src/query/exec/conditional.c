#include "query/exec/conditional.h"

#include "query/exec/key-ranges.h"
#include "query/exec/list.h"
#include "query/exec/predicate.h"
#include "query/exec/row-reader.h"

typedef struct {
    const ClnCqlBatchEntry *entries;
    guint count;
    gboolean is_batch;
    ClnCqlExecution *exec;
    const ClnCqlTable *table;
    ClnTarget target; /* the one partition */
    ClnSlice slice;   /* the rows that the conditions refer to */
} Transaction;

/* Reads into @reader, which the caller clears. */
static gboolean read_slice(const Transaction *txn, const ClnSlice *slice, const gboolean *wanted,
                           ClnCqlStage *stage, ClnCqlRowReader *reader, GError **error)
{
    cln_cql_reader_init(reader, txn->exec, txn->table, stage);
    reader->emits_static_rows = TRUE;
    reader->wanted = wanted;
    ClnRead read = {txn->exec->schema, slice, &txn->target.key, 1, CLN_BLOCKING};
    return cln_store_read(txn->exec->service->store, &read, &reader->sink, error) &&
           cln_cql_reader_finish(reader, error);
}

/* Checking the conditions. They are gathered by row, so that one read serves a whole batch. */

/* What the statements require of one row, or of the partition's static columns. */
typedef struct {
    GArray *predicates; /* of ClnCqlBoundPredicate */
    gboolean must_exist, must_not_exist;
} Conditions;

enum {
    CONDITIONS_SIZE = 128, /* outside the arena: the array, and the place in a hash table */
};

static Conditions *conditions_new(const Transaction *txn)
{
    Conditions *conditions = cln_arena_new(&txn->exec->arena, Conditions, 1);
    conditions->predicates = g_array_new(FALSE, FALSE, sizeof(ClnCqlBoundPredicate));
    return conditions;
}

static void conditions_clear(gpointer conditions)
{
    g_array_unref(((Conditions *)conditions)->predicates);
}

/* A stage that tests each row against its conditions, which it then discards. */
typedef struct {
    ClnCqlStage stage;
    Transaction *txn;
    Conditions *of_statics; /* may be NULL */
    GHashTable *of_rows;    /* of Conditions, by clustering_key */
    gboolean *wanted;       /* by ordinal: the columns that are tested */
    ClnBuffer key;
    ClnCqlRowReader reader;
    gboolean holds; /* so far */
} Check;

static void check_clear(Check *check)
{
    g_clear_pointer(&check->of_statics, conditions_clear);
    GHashTableIter rows;
    g_hash_table_iter_init(&rows, check->of_rows);
    for (gpointer conditions; g_hash_table_iter_next(&rows, NULL, &conditions);)
        conditions_clear(conditions);
    g_hash_table_unref(check->of_rows);
    cln_buffer_clear(&check->key);
    cln_cql_reader_clear(&check->reader);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)

/* Returns bytes that are the same for all clustering @values that name one row. They last until the
 * next call. */
static ClnBytes clustering_key(Check *check, const ClnBytes *values)
{
    const ClnCqlTable *table = check->txn->table;
    check->key.len = 0;
    for (guint i = 0; i < table->n_clustering; i++)
        cln_type_append_prefix_free(cln_cql_clustering(table, i)->type, values[i], &check->key);
    return cln_buffer_bytes(&check->key);
}

static Conditions *conditions_of_statics(Check *check)
{
    check->txn->slice.with_statics = TRUE;
    if (!check->of_statics)
        check->of_statics = conditions_new(check->txn);
    return check->of_statics;
}

static Conditions *conditions_of_row(Check *check, const ClnCqlBatchEntry *entry, GError **error)
{
    const ClnCqlWhere *where = &entry->mod->where;
    ClnCqlCombinations row;
    if (!cln_cql_expand_prefixes(where, &entry->scope, &row, error))
        return NULL;
    ClnBytes key = clustering_key(check, row.values);
    Conditions *conditions = g_hash_table_lookup(check->of_rows, &key);
    if (conditions)
        return conditions;
    if (!cln_reservation_grow(entry->scope.exec->memory, CONDITIONS_SIZE, error) ||
        !cln_cql_slice_add(&check->txn->slice, where, &entry->scope, error))
        return NULL;
    ClnBytes *kept = cln_arena_new(entry->scope.arena, ClnBytes, 1);
    *kept = cln_arena_copy(entry->scope.arena, key);
    conditions = conditions_new(check->txn);
    g_hash_table_insert(check->of_rows, kept, conditions);
    return conditions;
}

static gboolean add_conditions(Check *check, const ClnCqlBatchEntry *entry, GError **error)
{
    const ClnCqlModification *mod = entry->mod;
    Conditions *of_statics = mod->has_statics ? conditions_of_statics(check) : NULL;
    Conditions *of_row = mod->is_static ? of_statics : conditions_of_row(check, entry, error);
    if (!of_row)
        return FALSE;
    of_row->must_exist |= mod->ast->if_exists;
    of_row->must_not_exist |= mod->ast->if_not_exists;
    for (guint i = 0; i < mod->conditions.count; i++) {
        ClnCqlBoundPredicate bound;
        if (!cln_cql_bind_predicate(mod->conditions.items[i], &entry->scope, TRUE, &bound, error))
            return FALSE;
        const ClnCqlColumn *column = bound.predicate->column;
        Conditions *conditions =
            column->kind == CLN_COLUMN_STATIC ? conditions_of_statics(check) : of_row;
        if (!cln_reservation_grow_array(entry->scope.exec->memory, conditions->predicates, 1,
                                        error))
            return FALSE;
        g_array_append_val(conditions->predicates, bound);
        check->wanted[column->ordinal] = TRUE;
    }
    return TRUE;
}

/* Clears the check's @holds if @conditions do not hold. @row is NULL if there is none. */
static gboolean check_row(Check *check, Conditions *conditions, const ClnCqlRow *row,
                          gboolean exists, GError **error)
{
    if (exists ? conditions->must_not_exist : conditions->must_exist)
        check->holds = FALSE;
    if (!check->holds)
        return TRUE;
    ClnCqlBoundPredicate *predicates = (gpointer)conditions->predicates->data;
    cln_cql_group_predicates(predicates, conditions->predicates->len);
    return cln_cql_test_predicates(predicates, conditions->predicates->len, row,
                                   check->txn->exec->memory, &check->holds, error);
}

static gboolean check_statics(Check *check, const ClnCqlRow *row, GError **error)
{
    gboolean is_done = !check->of_statics || check_row(check, check->of_statics, row,
                                                       row && check->reader.has_statics, error);
    g_clear_pointer(&check->of_statics, conditions_clear);
    return is_done;
}

static ClnCqlFlow check_push(ClnCqlStage *stage, const ClnCqlRow *row, GError **error)
{
    Check *check = (Check *)stage;
    if (!check_statics(check, row, error))
        return CLN_CQL_FAILED;
    if (!row->is_static) {
        ClnBytes key = clustering_key(check, row->values + check->txn->table->n_partition);
        gpointer conditions;
        if (g_hash_table_steal_extended(check->of_rows, &key, NULL, &conditions)) {
            gboolean is_done = check_row(check, conditions, row, TRUE, error);
            conditions_clear(conditions);
            if (!is_done)
                return CLN_CQL_FAILED;
        }
    }
    return check->holds ? CLN_CQL_CONTINUE : CLN_CQL_STOP;
}

/* Tests the conditions whose rows the read did not find. */
static gboolean check_missing_rows(Check *check, GError **error)
{
    GHashTableIter rows;
    g_hash_table_iter_init(&rows, check->of_rows);
    for (gpointer conditions; check->holds && g_hash_table_iter_next(&rows, NULL, &conditions);) {
        if (!check_row(check, conditions, NULL, FALSE, error))
            return FALSE;
    }
    return check_statics(check, NULL, error);
}

/* Also sets the slice of @txn. */
static gboolean check_conditions(Transaction *txn, gboolean *holds, GError **error)
{
    g_auto(Check) check = {{check_push},
                           txn,
                           .of_rows = cln_bytes_table_new(),
                           .wanted = cln_arena_new(&txn->exec->arena, gboolean, txn->table->count),
                           .holds = TRUE};
    for (const ClnCqlBatchEntry *entry = txn->entries; entry < txn->entries + txn->count; entry++) {
        if (cln_cql_has_if(entry->mod->ast) && !add_conditions(&check, entry, error))
            return FALSE;
    }
    if (!read_slice(txn, &txn->slice, check.wanted, &check.stage, &check.reader, error) ||
        !check_missing_rows(&check, error))
        return FALSE;
    *holds = check.holds;
    return TRUE;
}

/* The result */

/* Begins a result whose columns are [applied] and then @shown. */
static gboolean begin_result(const Transaction *txn, const ClnCqlList *shown, GError **error)
{
    const ClnFamily *family = txn->table->family;
    ClnColumnSpec *specs = cln_arena_new(&txn->exec->arena, ClnColumnSpec, 1 + shown->count);
    specs[0] = (ClnColumnSpec){family->keyspace, family->name, "[applied]",
                               cln_native_type(CLN_NATIVE_BOOLEAN)};
    for (guint i = 0; i < shown->count; i++) {
        const ClnCqlColumn *column = shown->items[i];
        specs[1 + i] = (ClnColumnSpec){family->keyspace, family->name, column->name, column->type};
    }
    return txn->exec->sink->begin_rows(txn->exec->sink, (ClnColumnSpecs){specs, 1 + shown->count},
                                       error);
}

static gboolean report_applied_only(const Transaction *txn, guint8 is_applied, GError **error)
{
    ClnBytes value = cln_bytes(&is_applied, 1);
    return begin_result(txn, &(ClnCqlList){0}, error) &&
           txn->exec->sink->row(txn->exec->sink, &value, error);
}

/* A stage that reports the current rows, for a write that was not applied. */
typedef struct {
    ClnCqlStage stage;
    const Transaction *txn;
    ClnCqlList shown; /* of ClnCqlColumn */
    ClnBytes *values; /* NULL until the first row */
} Report;

static ClnCqlFlow report_push(ClnCqlStage *stage, const ClnCqlRow *row, GError **error)
{
    Report *report = (Report *)stage;
    ClnCqlExecution *exec = report->txn->exec;
    if (!report->values) {
        if (!begin_result(report->txn, &report->shown, error))
            return CLN_CQL_FAILED;
        report->values = cln_arena_new(&exec->arena, ClnBytes, 1 + report->shown.count);
        report->values[0] = cln_bytes("\0", 1); /* false */
    }
    for (guint i = 0; i < report->shown.count; i++) {
        const ClnCqlColumn *column = report->shown.items[i];
        report->values[1 + i] = row->values[column->ordinal];
    }
    return exec->sink->row(exec->sink, report->values, error) ? CLN_CQL_CONTINUE : CLN_CQL_FAILED;
}

static void show_condition_columns(const Transaction *txn, ClnColumnKind kind, gboolean *is_shown,
                                   ClnCqlList *shown)
{
    for (guint e = 0; e < txn->count; e++) {
        const ClnCqlList *conditions = &txn->entries[e].mod->conditions;
        for (guint i = 0; i < conditions->count; i++) {
            const ClnCqlColumn *column = ((const ClnCqlPredicate *)conditions->items[i])->column;
            if (column->kind != kind || is_shown[column->ordinal])
                continue;
            cln_cql_list_add(shown, column, &txn->exec->arena);
            is_shown[column->ordinal] = TRUE;
        }
    }
}

/* IF EXISTS and IF NOT EXISTS show every column. Other conditions show the columns that they test,
 * after the primary key in the case of a batch. */
static ClnCqlList choose_shown(const Transaction *txn, gboolean *is_shown)
{
    const ClnCqlTable *table = txn->table;
    guint leading = txn->is_batch ? cln_cql_n_key_columns(table) : 0;
    for (guint e = 0; e < txn->count; e++) {
        const ClnCqlAst *ast = txn->entries[e].mod->ast;
        leading = ast->if_exists || ast->if_not_exists ? table->count : leading;
    }
    ClnCqlList shown = {0};
    for (guint i = 0; i < leading; i++) {
        cln_cql_list_add(&shown, &table->columns[i], &txn->exec->arena);
        is_shown[i] = TRUE;
    }
    show_condition_columns(txn, CLN_COLUMN_REGULAR, is_shown, &shown);
    show_condition_columns(txn, CLN_COLUMN_STATIC, is_shown, &shown);
    return shown;
}

/* If the conditions are all on static columns, and the partition has no static values, the key of
 * its first row is reported to show that the partition exists. */
static gboolean report_any_row(const Transaction *txn, Report *report, GError **error)
{
    for (const ClnCqlBatchEntry *entry = txn->entries; entry < txn->entries + txn->count; entry++) {
        if (cln_cql_has_if(entry->mod->ast) && !entry->mod->is_static)
            return TRUE;
    }
    g_auto(ClnSlice) slice = {0};
    cln_cql_slice_init(&slice, txn->table, txn->exec->memory);
    cln_slice_add_all(&slice);
    slice.count = 1;
    const gboolean *no_columns = cln_arena_new(&txn->exec->arena, gboolean, txn->table->count);
    g_auto(ClnCqlRowReader) reader = {0};
    return read_slice(txn, &slice, no_columns, &report->stage, &reader, error);
}

static gboolean report_not_applied(const Transaction *txn, GError **error)
{
    gboolean *is_shown = cln_arena_new(&txn->exec->arena, gboolean, txn->table->count);
    Report report = {{report_push}, txn, choose_shown(txn, is_shown)};
    g_auto(ClnCqlRowReader) reader = {0};
    return read_slice(txn, &txn->slice, is_shown, &report.stage, &reader, error) &&
           (report.values || report_any_row(txn, &report, error)) &&
           (report.values || report_applied_only(txn, FALSE, error));
}

/* Committing */

static gboolean add_all_mutations(Transaction *txn, GError **error)
{
    ClnCqlTimestamp timestamp = {cln_store_timestamp(txn->exec->service->store)};
    if (!cln_cql_add_mutations(txn->entries, txn->count, timestamp, error) ||
        !cln_cql_finish_list_edits(txn->exec, error))
        return FALSE;
    /* A key from a function such as uuid() is different each time that it is evaluated, so use the
     * one that was locked and checked. */
    GArray *mutations = txn->exec->write->mutations;
    for (guint i = 0; i < mutations->len; i++)
        g_array_index(mutations, ClnMutation, i).target.key = txn->target.key;
    cln_write_supersede(txn->exec->write, 0);
    return TRUE;
}

static gboolean modify_locked(gpointer data, GError **error)
{
    Transaction *txn = data;
    gboolean holds;
    if (!check_conditions(txn, &holds, error))
        return FALSE;
    return holds ? add_all_mutations(txn, error) && report_applied_only(txn, TRUE, error)
                 : report_not_applied(txn, error);
}

static gboolean find_target(Transaction *txn, GError **error)
{
    for (const ClnCqlBatchEntry *entry = txn->entries; entry < txn->entries + txn->count; entry++) {
        const ClnCqlTable *table = entry->mod->table;
        if (entry->mod->timestamp)
            return cln_invalid(error, "a batch with IF gets the server's timestamp");
        guint count;
        const ClnBytes *keys = cln_cql_find_keys(&entry->mod->where, &entry->scope, &count, error);
        if (!keys)
            return FALSE;
        if (entry == txn->entries && count)
            txn->target = (ClnTarget){{table->family}, *keys};
        if (count != 1 || table->family != txn->table->family ||
            table->layout != txn->table->layout || !cln_bytes_equal(*keys, txn->target.key))
            return cln_invalid(error, "a batch with IF has to keep to one partition of one table");
    }
    return TRUE;
}

gboolean cln_cql_execute_conditional(ClnCqlExecution *exec, const ClnCqlBatch *batch,
                                     GError **error)
{
    Transaction txn = {batch->entries, batch->count, batch->is_batch, exec,
                       batch->entries->mod->table};
    cln_cql_slice_init(&txn.slice, txn.table, exec->memory);
    gboolean is_done = find_target(&txn, error) &&
                       cln_store_read_modify_write(exec->service->store, exec->write, &txn.target,
                                                   1, modify_locked, &txn, error);
    cln_slice_clear(&txn.slice);
    cln_write_clear(exec->write);
    if (is_done)
        exec->sink->end_rows(exec->sink, CLN_ABSENT);
    return is_done;
}
