#include "query/exec/row-writer.h"

#include "base/error.h"
#include "model/composite.h"

enum {
    /* IN repeats a write for each row. It may grow to this many times the largest request. */
    MAX_AMPLIFICATION = 4,
    MAX_NONBLOCKING_WRITE = 1 << 20,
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

gboolean cln_cql_check_write_size(const ClnCqlRowWriter *writer)
{
    const ClnCqlExecution *exec = writer->scope->exec;
    guint max_mb = MAX_AMPLIFICATION * exec->service->config->max_message_mb;
    gsize size = MAX(exec->write_size, exec->arena.size);
    if (size > MAX_NONBLOCKING_WRITE && !cln_cql_require_blocking(exec, writer->error))
        return FALSE;
    if (size > (gsize)max_mb << 20)
        return cln_invalid(
            writer->error,
            "the write would pass %u MB, which is %d times MaxMessageSizeInMB; split it", max_mb,
            MAX_AMPLIFICATION);
    return cln_reservation_ensure(exec->memory, 0, writer->error);
}

static gboolean count_mutation(const ClnCqlRowWriter *writer, gsize size)
{
    ClnCqlExecution *exec = writer->scope->exec;
    exec->write_size +=
        sizeof(ClnMutation) + writer->target.key.len + writer->target.parent.super.len + size;
    return cln_cql_check_write_size(writer) &&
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
