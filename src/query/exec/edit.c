/* Turns an INSERT, an UPDATE or a DELETE into mutations. */
#include "base/error.h"
#include "model/composite.h"
#include "query/exec/list.h"
#include "query/exec/seek.h"

static gboolean add_to_counter(const ClnCqlEditor *editor, const ClnCqlAssignment *assignment,
                               ClnBytes name, ClnBytes value)
{
    if (!value.len)
        return cln_invalid(editor->error, "null cannot be added to the counter %s",
                           CLN_QUOTE_COLUMN(assignment->part.column));
    guint64 amount = cln_load_be(value.data, 8);
    return cln_cql_add_to_cell(editor, name,
                               (gint64)(assignment->op == CLN_CQL_ADD ? amount : -amount));
}

static gboolean assign(const ClnCqlEditor *editor, const ClnCqlAssignment *assignment,
                       ClnBytes value)
{
    const ClnCqlColumn *column = assignment->part.column;
    ClnBytes name;
    if (cln_is_unset(value) || assignment->is_deferred)
        return TRUE;
    if (column->is_multi_cell)
        return cln_cql_edit_collection(editor, assignment, value);
    if (!cln_cql_cell_name(editor, column, CLN_ABSENT, CLN_PART_EXACT, &name))
        return FALSE;
    return column->type->is_counter && assignment->value
               ? add_to_counter(editor, assignment, name, value)
               : cln_cql_set_cell(editor, name, value);
}

static gboolean edit_row(const ClnCqlEditor *editor, const ClnCqlChange *change,
                         const ClnBytes *values, gboolean with_statics)
{
    ClnBytes marker;
    gboolean is_marked = change->tree->kind == CLN_CQL_INSERT && editor->row.data &&
                         (editor->table->layout == CLN_LAYOUT_TABLE || !change->assignments.count);
    if (is_marked && (!cln_cql_cell_name(editor, NULL, CLN_ABSENT, CLN_PART_EXACT, &marker) ||
                      !cln_cql_set_cell(editor, marker, CLN_EMPTY)))
        return FALSE;
    for (guint i = 0; i < change->assignments.count; i++) {
        const ClnCqlAssignment *assignment = change->assignments.items[i];
        if ((with_statics || assignment->part.column->kind != CLN_COLUMN_STATIC) &&
            !assign(editor, assignment, values[i]))
            return FALSE;
    }
    for (guint i = 0; i < change->read_lists.count; i++) {
        const ClnCqlColumn *column = change->read_lists.items[i];
        if ((with_statics || column->kind != CLN_COLUMN_STATIC) &&
            !cln_cql_defer_list_edit(editor, change, values, column))
            return FALSE;
    }
    return TRUE;
}

/* Turns the editor to the row that has @count clustering @values. */
static gboolean turn_to_row(ClnCqlEditor *editor, const ClnBytes *values, guint count)
{
    const ClnCqlTable *table = editor->table;
    ClnParent *parent = &editor->target.parent;
    if (table->has_composite_names || !count)
        return cln_cql_join(CLN_EMPTY, values, count, CLN_PART_EXACT, editor->scope->arena,
                            &editor->row, editor->error);
    if (table->layout == CLN_LAYOUT_SUPER)
        parent->super = values[0];
    editor->row = values[count - 1];
    return cln_check_parent(parent, editor->error) &&
           cln_check_name(parent, editor->row, editor->error);
}

static gboolean edit_rows(ClnCqlEditor *editor, const ClnCqlChange *change, const ClnBytes *keys,
                          guint n_keys)
{
    const ClnCqlScope *scope = editor->scope;
    ClnBytes *values = cln_arena_new(scope->arena, ClnBytes, change->assignments.count);
    for (guint i = 0; i < change->assignments.count; i++) {
        const ClnCqlExpr *expr = ((const ClnCqlAssignment *)change->assignments.items[i])->value;
        if (expr && !cln_cql_evaluate(expr, scope, &values[i], editor->error))
            return FALSE;
    }
    ClnCqlChoices rows;
    if (!cln_cql_choose_prefixes(&change->where, scope, &rows, editor->error))
        return FALSE;
    if ((guint64)n_keys * rows.count > CLN_CQL_MOST_CHOICES)
        return cln_invalid(editor->error, "IN makes the write one of more than %d rows",
                           CLN_CQL_MOST_CHOICES);
    if (editor->table->n_static)
        editor->statics = cln_cql_static_prefix(editor->table, CLN_PART_EXACT, scope->arena);
    for (gsize r = 0; r < rows.count; r++) {
        if (!change->is_static && !turn_to_row(editor, rows.values + r * rows.width, rows.width))
            return FALSE;
        for (guint k = 0; k < n_keys; k++) {
            editor->target.key = keys[k];
            if (!edit_row(editor, change, values, !r))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean delete_rows(ClnCqlEditor *editor, const ClnCqlChange *change, const ClnBytes *keys,
                            guint n_keys)
{
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(ClnInnerRange));
    if (!change->where.restricts[CLN_COLUMN_CLUSTERING])
        g_array_append_vals(ranges, &(ClnInnerRange){.names = CLN_ALL_NAMES}, 1);
    else if (!cln_cql_find_ranges(&change->where, editor->scope, ranges, editor->error))
        return FALSE;
    for (guint k = 0; k < n_keys; k++) {
        for (guint r = 0; r < ranges->len; r++) {
            const ClnInnerRange *range = &g_array_index(ranges, ClnInnerRange, r);
            editor->target = (ClnTarget){{editor->table->family, range->super}, keys[k]};
            if (!cln_cql_delete_cells(editor, range->names, editor->timestamp))
                return FALSE;
        }
    }
    return TRUE;
}

gboolean cln_cql_read_timestamp(const ClnCqlExpr *expr, const ClnCqlScope *scope,
                                ClnCqlTimestamp *timestamp, GError **error)
{
    ClnBytes given = CLN_UNSET;
    if (expr && !cln_cql_evaluate(expr, scope, &given, error))
        return FALSE;
    timestamp->is_given |= expr && !cln_is_unset(given);
    return cln_cql_evaluate_number(expr, scope, &timestamp->value, error);
}

static gboolean read_usage(ClnCqlEditor *editor, const ClnCqlChange *change,
                           ClnCqlTimestamp timestamp)
{
    gint64 ttl = editor->table->family->default_ttl;
    ClnBytes given = CLN_EMPTY;
    if (change->ttl && !cln_cql_evaluate(change->ttl, editor->scope, &given, editor->error))
        return FALSE;
    if (!given.data)
        ttl = 0;
    else if (!cln_cql_evaluate_number(change->ttl, editor->scope, &ttl, editor->error))
        return FALSE;
    editor->ttl = (gint32)ttl;
    if ((ttl && !cln_check_ttl(editor->table->family, editor->ttl, editor->error)) ||
        !cln_cql_read_timestamp(change->timestamp, editor->scope, &timestamp, editor->error))
        return FALSE;
    editor->timestamp = timestamp.value;
    editor->is_timestamp_given = timestamp.is_given;
    return editor->timestamp != G_MININT64 ||
           cln_invalid(editor->error, "a timestamp must be above -2^63");
}

gboolean cln_cql_edit(const ClnCqlStep *step, ClnCqlTimestamp timestamp, GError **error)
{
    const ClnCqlChange *change = step->change;
    const ClnCqlScope *scope = &step->scope;
    ClnCqlEditor editor = {scope, change->table, {{change->table->family}}, .error = error};
    ClnCqlChoices partitions;
    if (!read_usage(&editor, change, timestamp) ||
        !cln_cql_choose_partitions(&change->where, scope, &partitions, error))
        return FALSE;
    const ClnBytes *keys = cln_cql_keys_of(change->table, &partitions, scope->arena, error);
    gboolean deletes_rows = change->tree->kind == CLN_CQL_DELETE && !change->assignments.count;
    return keys &&
           (deletes_rows ? delete_rows : edit_rows)(&editor, change, keys, partitions.count) &&
           cln_cql_check_growth(&editor);
}
