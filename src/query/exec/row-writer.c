#include "query/exec/row-writer.h"

#include "base/error.h"
#include "model/composite.h"

enum {
    /* IN repeats a write for each row. It may grow to this many times the largest request. */
    MAX_AMPLIFICATION = 4,
    MAX_NONBLOCKING_WRITE = 1 << 20,
    MAX_EXPECTED_MUTATIONS = 512,
};

gboolean cln_cql_cell_name(const ClnCqlRowWriter *writer, const ClnCqlColumn *column,
                           ClnBytes element, gint8 end, ClnBytes *name)
{
    ClnCqlLayout layout = writer->table->layout;
    if (layout != CLN_LAYOUT_TABLE) {
        *name = column && layout == CLN_LAYOUT_NAMED ? column->cell : writer->row;
        return TRUE;
    }
    const ClnBytes parts[] = {column ? column->cell : CLN_EMPTY, element};
    return cln_cql_join_components(
        column && column->kind == CLN_COLUMN_STATIC ? writer->statics : writer->row, parts,
        element.data ? 2 : 1, end, writer->scope->arena, name, writer->error);
}

gboolean cln_cql_column_range(const ClnCqlRowWriter *writer, const ClnCqlColumn *column,
                              ClnRange *range)
{
    *range = (ClnRange){0};
    return cln_cql_cell_name(writer, column, CLN_ABSENT, CLN_EOC_BEFORE, &range->low) &&
           cln_cql_cell_name(writer, column, CLN_ABSENT, CLN_EOC_AFTER, &range->high);
}

static gboolean check_large_write(const ClnCqlExecution *exec, gsize size, GError **error)
{
    guint max_mb = MAX_AMPLIFICATION * exec->service->config->max_message_mb;
    return cln_cql_require_blocking(exec, error) &&
           (size <= (gsize)max_mb << 20 ||
            cln_invalid(
                error, "the write would pass %u MB, which is %d times MaxMessageSizeInMB; split it",
                max_mb, MAX_AMPLIFICATION));
}

static inline gboolean check_size(const ClnCqlExecution *exec, GError **error)
{
    gsize size = MAX(exec->write_size, exec->arena.size);
    return G_LIKELY(size <= MAX_NONBLOCKING_WRITE) || check_large_write(exec, size, error);
}

gboolean cln_cql_check_write_size(const ClnCqlRowWriter *writer)
{
    const ClnCqlExecution *exec = writer->scope->exec;
    return check_size(exec, writer->error) &&
           cln_reservation_ensure(exec->memory, 0, writer->error);
}

gboolean cln_cql_expect_mutations(ClnCqlExecution *exec, gsize count, GError **error)
{
    GArray *mutations = exec->write->mutations;
    guint len = mutations->len;
    count = MIN(count, MAX_EXPECTED_MUTATIONS);
    if (!cln_reservation_ensure(exec->memory, count * sizeof(ClnMutation), error))
        return FALSE;
    /* An array keeps its capacity when it shrinks. */
    g_array_set_size(g_array_set_size(mutations, len + (guint)count), len);
    return TRUE;
}

static inline gsize mutation_size(const ClnCqlRowWriter *writer, gsize size)
{
    return sizeof(ClnMutation) + writer->target.key.len + writer->target.parent.super.len + size;
}

static inline gboolean count_mutation(const ClnCqlRowWriter *writer, gsize size)
{
    ClnCqlExecution *exec = writer->scope->exec;
    exec->write_size += mutation_size(writer, size);
    return check_size(exec, writer->error) &&
           cln_reservation_grow_array(exec->memory, exec->write->mutations, 1, writer->error);
}

gboolean cln_cql_set_cell(const ClnCqlRowWriter *writer, ClnBytes name, ClnBytes value)
{
    const ClnCqlTable *table = writer->table;
    if (!value.data)
        return cln_cql_delete_cells(writer, (ClnRange){name, name}, writer->timestamp);
    /* The column metadata may give this cell a stricter type than the CQL column "value" has. */
    if (!count_mutation(writer, name.len + value.len) ||
        (table->layout >= CLN_LAYOUT_CELLS && table->family->columns->len &&
         !cln_check_value(table->family, name, value, writer->error)))
        return FALSE;
    cln_write_put_unchecked(writer->scope->exec->write, &writer->target,
                            &(ClnColumn){name, value, writer->timestamp, writer->ttl});
    return TRUE;
}

gboolean cln_cql_set_element(const ClnCqlRowWriter *writer, const ClnCqlColumn *column,
                             ClnBytes element, ClnBytes value)
{
    ClnBytes name;
    return cln_cql_cell_name(writer, column, element, CLN_EOC_EXACT, &name) &&
           cln_cql_set_cell(writer, name, value);
}

gboolean cln_cql_add_to_cell(const ClnCqlRowWriter *writer, ClnBytes name, gint64 amount)
{
    return count_mutation(writer, name.len) &&
           cln_write_increment(writer->scope->exec->write, &writer->target, name, amount,
                               writer->error);
}

gboolean cln_cql_delete_cells(const ClnCqlRowWriter *writer, ClnRange names, gint64 timestamp)
{
    if (!count_mutation(writer, names.low.len + names.high.len))
        return FALSE;
    cln_write_delete(writer->scope->exec->write, &writer->target, names, timestamp);
    return TRUE;
}

/* Plain rows */

/* Fills in @mutation for the cell of @column in the writer's row. The cell's name is built at
 * *@names, which is advanced. */
static inline void set_plain_cell(const ClnCqlRowWriter *writer, ClnBytes column, ClnBytes value,
                                  guint8 **names, ClnMutation *mutation)
{
    guint8 *start = *names;
    *names = cln_cql_put_component(mempcpy(start, writer->row.data, writer->row.len), column);
    ClnBytes name = cln_bytes(start, (gsize)(*names - start));
    writer->scope->exec->write_size +=
        mutation_size(writer, name.len + (value.data ? value.len : name.len));
    /* A compound literal would zero the mutation first, which takes longer than filling it. */
    mutation->kind = value.data ? CLN_PUT : CLN_DELETE;
    mutation->target = writer->target;
    mutation->must_supersede = FALSE;
    if (value.data) {
        mutation->put = (ClnColumn){name, value, writer->timestamp, writer->ttl};
    } else {
        mutation->delete.names = (ClnRange){name, name};
        mutation->delete.timestamp = writer->timestamp;
    }
}

gboolean cln_cql_write_plain_row(const ClnCqlRowWriter *writer, const ClnCqlModification *mod)
{
    const ClnCqlScope *scope = writer->scope;
    GArray *mutations = scope->exec->write->mutations;
    gboolean has_marker = mod->ast->kind == CLN_CQL_INSERT;
    guint end = mutations->len, count = mod->assignments.count + has_marker;
    if (!cln_reservation_grow_array(scope->exec->memory, mutations, count, writer->error))
        return FALSE;
    ClnMutation *all = (gpointer)g_array_set_size(mutations, end + count)->data;
    guint8 *names = cln_arena_take(scope->arena, cln_cql_plain_names_size(writer, mod));
    if (has_marker)
        set_plain_cell(writer, CLN_EMPTY, CLN_EMPTY, &names, &all[end++]);
    for (guint i = 0; i < mod->assignments.count; i++) {
        const ClnCqlAssignment *assignment = mod->assignments.items[mod->stored_order[i]];
        const ClnCqlExpr *expr = assignment->value;
        ClnBytes value = !expr                           ? CLN_ABSENT
                         : expr->kind == CLN_EXPR_MARKER ? scope->bound[expr->ordinal]
                                                         : expr->constant;
        if (!cln_is_unset(value))
            set_plain_cell(writer, assignment->part.column->cell, value, &names, &all[end++]);
    }
    if (end < mutations->len)
        g_array_set_size(mutations, end);
    return TRUE;
}
