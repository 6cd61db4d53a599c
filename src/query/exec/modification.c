#include "query/exec/modification.h"

#include "model/composite.h"
#include "model/elements.h"
#include "query/exec/key-ranges.h"
#include "query/exec/list.h"

static gboolean put_elements(const ClnCqlRowWriter *writer, const ClnCqlColumn *column,
                             ClnBytes whole)
{
    ClnTypeKind kind = column->type->kind;
    ClnElementReader reader = cln_elements_of(column->type, whole);
    guint8 field[2];
    for (ClnElement item; cln_elements_next(&reader, &item);) {
        cln_put_be(field, reader.count - 1, sizeof field);
        ClnBytes element = kind == CLN_TYPE_USER ? cln_bytes(field, sizeof field) : item.value;
        if (kind == CLN_TYPE_MAP)
            cln_elements_next(&reader, &item);
        if (item.value.data && !cln_cql_set_element(writer, column, element,
                                                    kind == CLN_TYPE_SET ? CLN_EMPTY : item.value))
            return FALSE;
    }
    return TRUE;
}

static gboolean remove_elements(const ClnCqlRowWriter *writer, const ClnCqlAssignment *assignment,
                                ClnBytes keys)
{
    ClnElementReader reader = cln_elements_of(assignment->value->type, keys);
    for (ClnElement item; cln_elements_next(&reader, &item);) {
        if (!cln_cql_set_element(writer, assignment->part.column, item.value, CLN_ABSENT))
            return FALSE;
    }
    return TRUE;
}

/* For a multi-cell column, except a list that the statement has to read. */
static gboolean assign_multi_cell(const ClnCqlRowWriter *writer, const ClnCqlAssignment *assignment,
                                  ClnBytes value)
{
    const ClnCqlPart *part = &assignment->part;
    const ClnCqlColumn *column = part->column;
    ClnBytes element;
    if (part->element)
        return cln_cql_evaluate_set(part->element, writer->scope, FALSE, &element, writer->error) &&
               cln_cql_set_element(writer, column, element, value);
    if (assignment->op == CLN_CQL_SUBTRACT)
        return remove_elements(writer, assignment, value);
    /* When the column is replaced, the range tombstone is one microsecond older than the new cells,
     * so that it does not cover them. */
    ClnRange all;
    if ((assignment->op == CLN_CQL_ASSIGN || assignment->op == CLN_CQL_REMOVE) &&
        (!cln_cql_column_range(writer, column, &all) ||
         !cln_cql_delete_cells(writer, all,
                               writer->timestamp - (assignment->op == CLN_CQL_ASSIGN))))
        return FALSE;
    return column->type->kind == CLN_TYPE_LIST ? cln_cql_put_in_list(writer, assignment, value)
                                               : put_elements(writer, column, value);
}

static gboolean add_to_counter(const ClnCqlRowWriter *writer, const ClnCqlAssignment *assignment,
                               ClnBytes name, ClnBytes value)
{
    if (!value.len)
        return cln_invalid(writer->error, "null cannot be added to the counter %s",
                           CLN_QUOTE_COLUMN(assignment->part.column));
    guint64 amount = cln_load_be(value.data, 8);
    return cln_cql_add_to_cell(writer, name,
                               (gint64)(assignment->op == CLN_CQL_ADD ? amount : -amount));
}

static gboolean assign(const ClnCqlRowWriter *writer, const ClnCqlAssignment *assignment,
                       ClnBytes value)
{
    const ClnCqlColumn *column = assignment->part.column;
    ClnBytes name;
    if (cln_is_unset(value) || assignment->is_deferred)
        return TRUE;
    if (column->is_multi_cell)
        return assign_multi_cell(writer, assignment, value);
    if (!cln_cql_cell_name(writer, column, CLN_ABSENT, CLN_EOC_EXACT, &name))
        return FALSE;
    return column->type->is_counter && assignment->value
               ? add_to_counter(writer, assignment, name, value)
               : cln_cql_set_cell(writer, name, value);
}

/* Makes the assignments from @first up to @end of the stored order. */
static inline gboolean assign_each(const ClnCqlRowWriter *writer, const ClnCqlModification *mod,
                                   const ClnBytes *values, guint first, guint end)
{
    for (const guint *i = mod->stored_order + first; i < mod->stored_order + end; i++) {
        if (!assign(writer, mod->assignments.items[*i], values[*i]))
            return FALSE;
    }
    return TRUE;
}

/* An INSERT also writes the row marker, an empty cell that keeps a row without values alive. It is
 * stored after the static cells, and before the row's others. */
static gboolean write_row(const ClnCqlRowWriter *writer, const ClnCqlModification *mod,
                          const ClnBytes *values, gboolean with_statics)
{
    ClnBytes marker;
    gboolean has_marker = mod->ast->kind == CLN_CQL_INSERT && writer->row.data &&
                          (writer->table->layout == CLN_LAYOUT_TABLE || !mod->assignments.count);
    if (with_statics && !assign_each(writer, mod, values, 0, mod->n_static_assignments))
        return FALSE;
    if (has_marker && (!cln_cql_cell_name(writer, NULL, CLN_ABSENT, CLN_EOC_EXACT, &marker) ||
                       !cln_cql_set_cell(writer, marker, CLN_EMPTY)))
        return FALSE;
    if (!assign_each(writer, mod, values, mod->n_static_assignments, mod->assignments.count))
        return FALSE;
    for (guint i = 0; i < mod->lists_to_read.count; i++) {
        const ClnCqlColumn *column = mod->lists_to_read.items[i];
        if ((with_statics || column->kind != CLN_COLUMN_STATIC) &&
            !cln_cql_defer_list_edit(writer, mod, values, column))
            return FALSE;
    }
    return TRUE;
}

/* Points the writer at the row that has @count clustering @values. */
static gboolean select_row(ClnCqlRowWriter *writer, const ClnBytes *values, guint count)
{
    const ClnCqlTable *table = writer->table;
    ClnParent *parent = &writer->target.parent;
    if (table->has_composite_names || !count)
        return cln_cql_join_components(CLN_EMPTY, values, count, CLN_EOC_EXACT,
                                       writer->scope->arena, &writer->row, writer->error);
    if (table->layout == CLN_LAYOUT_SUPER)
        parent->super = values[0];
    writer->row = values[count - 1];
    return cln_check_parent(parent, writer->error) &&
           cln_check_name(parent, writer->row, writer->error);
}

static gboolean write_rows(ClnCqlRowWriter *writer, const ClnCqlModification *mod,
                           const ClnBytes *keys, guint n_keys)
{
    const ClnCqlScope *scope = writer->scope;
    ClnBytes *values = cln_arena_new(scope->arena, ClnBytes, mod->assignments.count);
    for (guint i = 0; i < mod->assignments.count; i++) {
        const ClnCqlExpr *expr = ((const ClnCqlAssignment *)mod->assignments.items[i])->value;
        if (expr && !cln_cql_evaluate(expr, scope, &values[i], writer->error))
            return FALSE;
    }
    ClnCqlCombinations rows;
    if (!cln_cql_expand_prefixes(&mod->where, scope, &rows, writer->error))
        return FALSE;
    if ((guint64)n_keys * rows.count > CLN_CQL_MAX_COMBINATIONS)
        return cln_invalid(writer->error, "IN makes the write one of more than %d rows",
                           CLN_CQL_MAX_COMBINATIONS);
    if (mod->n_static_assignments)
        writer->statics = cln_cql_static_prefix(writer->table, CLN_EOC_EXACT, scope->arena);
    for (gsize r = 0; r < rows.count; r++) {
        if (!mod->is_static && !select_row(writer, rows.values + r * rows.width, rows.width))
            return FALSE;
        for (guint k = 0; k < n_keys; k++) {
            writer->target.key = keys[k];
            if (!write_row(writer, mod, values, !r))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean write_plain_row(ClnCqlRowWriter *writer, const ClnCqlModification *mod,
                                const ClnBytes *key)
{
    ClnCqlCombinations row;
    if (!cln_cql_expand_prefixes(&mod->where, writer->scope, &row, writer->error) ||
        !select_row(writer, row.values, row.width))
        return FALSE;
    writer->target.key = *key;
    /* Long names have to be checked one by one. */
    return cln_cql_plain_names_size(writer, mod) <= CLN_MAX_NAME_LEN
               ? cln_cql_write_plain_row(writer, mod)
               : write_rows(writer, mod, key, 1);
}

/* *@scratch starts as NULL, and is an array that the deletes of a batch reuse. */
static gboolean delete_rows(ClnCqlRowWriter *writer, const ClnCqlModification *mod,
                            const ClnBytes *keys, guint n_keys, GArray **scratch)
{
    if (!*scratch)
        *scratch = g_array_new(FALSE, FALSE, sizeof(ClnInnerRange));
    GArray *ranges = g_array_set_size(*scratch, 0);
    if (!mod->where.restricts[CLN_COLUMN_CLUSTERING])
        g_array_append_vals(ranges, &(ClnInnerRange){.names = CLN_ALL_NAMES}, 1);
    else if (!cln_cql_find_ranges(&mod->where, writer->scope, ranges, writer->error))
        return FALSE;
    for (guint k = 0; k < n_keys; k++) {
        for (guint r = 0; r < ranges->len; r++) {
            const ClnInnerRange *range = &g_array_index(ranges, ClnInnerRange, r);
            writer->target = (ClnTarget){{writer->table->family, range->super}, keys[k]};
            if (!cln_cql_delete_cells(writer, range->names, writer->timestamp))
                return FALSE;
        }
    }
    return TRUE;
}

gboolean cln_cql_read_timestamp(const ClnCqlExpr *expr, const ClnCqlScope *scope,
                                ClnCqlTimestamp *timestamp, GError **error)
{
    ClnBytes given;
    if (!expr)
        return TRUE;
    if (!cln_cql_evaluate(expr, scope, &given, error))
        return FALSE;
    timestamp->is_given |= !cln_is_unset(given);
    return cln_cql_evaluate_number(expr, scope, &timestamp->value, error);
}

/* Sets the writer's TTL and timestamp from USING. A null TTL means none, and an unset one means the
 * table's default. */
static gboolean read_using(ClnCqlRowWriter *writer, const ClnCqlModification *mod,
                           ClnCqlTimestamp timestamp)
{
    gint64 ttl = writer->table->family->default_ttl;
    ClnBytes given = CLN_EMPTY;
    if (mod->ttl && !cln_cql_evaluate(mod->ttl, writer->scope, &given, writer->error))
        return FALSE;
    if (!given.data)
        ttl = 0;
    else if (mod->ttl && !cln_cql_evaluate_number(mod->ttl, writer->scope, &ttl, writer->error))
        return FALSE;
    writer->ttl = (gint32)ttl;
    if ((ttl && !cln_check_ttl(writer->table->family, writer->ttl, writer->error)) ||
        !cln_cql_read_timestamp(mod->timestamp, writer->scope, &timestamp, writer->error))
        return FALSE;
    writer->timestamp = timestamp.value;
    writer->is_timestamp_given = timestamp.is_given;
    return writer->timestamp != G_MININT64 ||
           cln_invalid(writer->error, "a timestamp must be above -2^63");
}

gboolean cln_cql_add_mutations(const ClnCqlBatchEntry *entries, guint count,
                               ClnCqlTimestamp timestamp, GError **error)
{
    g_autoptr(GArray) ranges = NULL;
    const ClnBytes *keys = NULL;
    guint n_keys = 0;
    gsize expected = (gsize)count * (entries->mod->assignments.count + 1);
    if (count > 1 && !cln_cql_expect_mutations(entries->scope.exec, expected, error))
        return FALSE;
    for (const ClnCqlBatchEntry *entry = entries; entry < entries + count; entry++) {
        const ClnCqlModification *mod = entry->mod;
        const ClnCqlScope *scope = &entry->scope;
        ClnCqlRowWriter writer = {scope, mod->table, {{mod->table->family}}, .error = error};
        if (!read_using(&writer, mod, timestamp))
            return FALSE;
        /* A batch is usually for one partition, whose key is then encoded and checked once. */
        if (!keys ||
            !cln_cql_has_same_key(&mod->where, scope, &entry[-1].mod->where, &entry[-1].scope))
            keys = cln_cql_find_keys(&mod->where, scope, &n_keys, error);
        if (!keys)
            return FALSE;
        gboolean is_added = mod->is_plain ? write_plain_row(&writer, mod, keys)
                            : cln_cql_deletes_rows(mod->ast)
                                ? delete_rows(&writer, mod, keys, n_keys, &ranges)
                                : write_rows(&writer, mod, keys, n_keys);
        if (!is_added || !cln_cql_check_write_size(&writer))
            return FALSE;
    }
    return TRUE;
}
