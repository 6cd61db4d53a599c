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
} Transaction;

static gboolean read_slice(const Transaction *txn, const ClnSlice *slice, const gboolean *wanted,
                           ClnCqlStage *stage, GError **error)
{
    g_auto(ClnCqlRowReader) reader = {0};
    cln_cql_reader_init(&reader, txn->exec, txn->table, stage);
    reader.emits_static_rows = TRUE;
    reader.wanted = wanted;
    ClnRead read = {txn->exec->schema, slice, &txn->target.key, 1, CLN_BLOCKING};
    return cln_store_read(txn->exec->service->store, &read, &reader.sink, error) &&
           cln_cql_reader_finish(&reader, error);
}

/* Reads the rows that the conditions of @entries refer to. */
static gboolean read_rows(const Transaction *txn, const ClnCqlBatchEntry *entries, guint count,
                          ClnCqlStage *stage, GError **error)
{
    g_auto(ClnSlice) slice = {0};
    cln_cql_slice_init(&slice, txn->table);
    for (const ClnCqlBatchEntry *entry = entries; entry < entries + count; entry++) {
        if (!cln_cql_has_if(entry->mod->ast))
            continue;
        slice.with_statics |= entry->mod->has_statics;
        if (!entry->mod->is_static &&
            !cln_cql_slice_add(&slice, &entry->mod->where, &entry->scope, error))
            return FALSE;
    }
    return read_slice(txn, &slice, NULL, stage, error);
}

/* Checking the conditions */

/* A stage that tests the first row that it gets against the conditions of @mod. */
typedef struct {
    ClnCqlStage stage;
    const ClnCqlModification *mod;
    ClnCqlBoundPredicate *conditions;
    gboolean has_row, holds;
} Check;

/* @row is NULL if there is none. */
static ClnCqlFlow check_push(ClnCqlStage *stage, const ClnCqlRow *row, GError **error G_GNUC_UNUSED)
{
    Check *check = (Check *)stage;
    const ClnCqlModification *mod = check->mod;
    gboolean exists = row && row->is_static == mod->is_static;
    check->has_row = TRUE;
    check->holds = exists ? !mod->ast->if_not_exists : !mod->ast->if_exists;
    for (guint i = 0; i < mod->conditions.count; i++)
        check->holds = check->holds && cln_cql_predicate_holds(&check->conditions[i], row);
    return CLN_CQL_STOP;
}

static gboolean check_conditions(const Transaction *txn, const ClnCqlBatchEntry *entry,
                                 gboolean *holds, GError **error)
{
    const ClnCqlList *conditions = &entry->mod->conditions;
    Check check = {{check_push},
                   entry->mod,
                   cln_arena_new(entry->scope.arena, ClnCqlBoundPredicate, conditions->count)};
    for (guint i = 0; i < conditions->count; i++) {
        if (!cln_cql_bind_predicate(conditions->items[i], &entry->scope, TRUE, &check.conditions[i],
                                    error))
            return FALSE;
    }
    if (!read_rows(txn, entry, 1, &check.stage, error))
        return FALSE;
    if (!check.has_row)
        check_push(&check.stage, NULL, NULL);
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
static ClnCqlList choose_shown(const Transaction *txn)
{
    const ClnCqlTable *table = txn->table;
    guint leading = txn->is_batch ? cln_cql_n_key_columns(table) : 0;
    for (guint e = 0; e < txn->count; e++) {
        const ClnCqlAst *ast = txn->entries[e].mod->ast;
        leading = ast->if_exists || ast->if_not_exists ? table->count : leading;
    }
    ClnCqlList shown = {0};
    gboolean *is_shown = cln_arena_new(&txn->exec->arena, gboolean, table->count);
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
    cln_cql_slice_init(&slice, txn->table);
    cln_slice_add_all(&slice);
    slice.count = 1;
    const gboolean *no_columns = cln_arena_new(&txn->exec->arena, gboolean, txn->table->count);
    return read_slice(txn, &slice, no_columns, &report->stage, error);
}

static gboolean report_not_applied(const Transaction *txn, GError **error)
{
    Report report = {{report_push}, txn, choose_shown(txn)};
    return read_rows(txn, txn->entries, txn->count, &report.stage, error) &&
           (report.values || report_any_row(txn, &report, error)) &&
           (report.values || report_applied_only(txn, FALSE, error));
}

/* Committing */

static gboolean add_all_mutations(Transaction *txn, GError **error)
{
    ClnCqlTimestamp timestamp = {cln_store_timestamp(txn->exec->service->store)};
    for (guint i = 0; i < txn->count; i++) {
        if (!cln_cql_add_mutations(&txn->entries[i], timestamp, error))
            return FALSE;
    }
    if (!cln_cql_finish_list_edits(txn->exec, error))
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
    for (const ClnCqlBatchEntry *entry = txn->entries; entry < txn->entries + txn->count; entry++) {
        if (!cln_cql_has_if(entry->mod->ast))
            continue;
        gboolean holds;
        if (!check_conditions(txn, entry, &holds, error))
            return FALSE;
        if (!holds)
            return report_not_applied(txn, error);
    }
    return add_all_mutations(txn, error) && report_applied_only(txn, TRUE, error);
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
    gboolean is_done = find_target(&txn, error) &&
                       cln_store_read_modify_write(exec->service->store, exec->write, &txn.target,
                                                   1, modify_locked, &txn, error);
    cln_write_clear(exec->write);
    if (is_done)
        exec->sink->end_rows(exec->sink, CLN_ABSENT);
    return is_done;
}
