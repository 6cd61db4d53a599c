#include "query/exec/editor.h"

#include "base/error.h"
#include "model/composite.h"

enum {
    /* IN repeats a write, which may so grow to this many times the largest request. */
    MOST_GROWTH = 4,
    LARGEST_NONBLOCKING_WRITE = 1 << 20,
};

gboolean cln_cql_cell_name(const ClnCqlEditor *editor, const ClnCqlColumn *column, ClnBytes element,
                           gint8 end, ClnBytes *name)
{
    ClnCqlLayout layout = editor->table->layout;
    if (layout != CLN_LAYOUT_TABLE) {
        *name = column && layout == CLN_LAYOUT_NAMED ? column->cell : editor->row;
        return TRUE;
    }
    const ClnBytes parts[] = {column ? column->cell : CLN_EMPTY, element};
    return cln_cql_join(column && column->kind == CLN_COLUMN_STATIC ? editor->statics : editor->row,
                        parts, element.data ? 2 : 1, end, editor->scope->arena, name,
                        editor->error);
}

gboolean cln_cql_column_range(const ClnCqlEditor *editor, const ClnCqlColumn *column,
                              ClnRange *range)
{
    *range = (ClnRange){0};
    return cln_cql_cell_name(editor, column, CLN_ABSENT, CLN_PART_BEFORE, &range->low) &&
           cln_cql_cell_name(editor, column, CLN_ABSENT, CLN_PART_AFTER, &range->high);
}

gboolean cln_cql_check_growth(const ClnCqlEditor *editor)
{
    const ClnCqlRun *run = editor->scope->run;
    guint most_mb = MOST_GROWTH * run->service->config->max_message_mb;
    gsize size = MAX(run->written, run->arena.size);
    if (size > LARGEST_NONBLOCKING_WRITE && !cln_cql_run_check_may_block(run, editor->error))
        return FALSE;
    return size <= (gsize)most_mb << 20 ||
           cln_invalid(editor->error,
                       "the write would pass %u MB, which is %d times MaxMessageSizeInMB; split it",
                       most_mb, MOST_GROWTH);
}

static gboolean charge(const ClnCqlEditor *editor, gsize size)
{
    editor->scope->run->written +=
        sizeof(ClnMutation) + editor->target.key.len + editor->target.parent.super.len + size;
    return cln_cql_check_growth(editor);
}

gboolean cln_cql_set_cell(const ClnCqlEditor *editor, ClnBytes name, ClnBytes value)
{
    const ClnCqlTable *table = editor->table;
    if (!value.data)
        return cln_cql_delete_cells(editor, (ClnRange){name, name}, editor->timestamp);
    /* A described column of a family may have a stricter type than "value" has. */
    if (!charge(editor, name.len + value.len) ||
        (table->layout >= CLN_LAYOUT_CELLS && table->family->columns->len &&
         !cln_check_value(table->family, name, value, editor->error)))
        return FALSE;
    cln_write_put_checked(editor->scope->run->write, &editor->target,
                          &(ClnColumn){name, value, editor->timestamp, editor->ttl});
    return TRUE;
}

gboolean cln_cql_set_element(const ClnCqlEditor *editor, const ClnCqlColumn *column,
                             ClnBytes element, ClnBytes value)
{
    ClnBytes name;
    return cln_cql_cell_name(editor, column, element, CLN_PART_EXACT, &name) &&
           cln_cql_set_cell(editor, name, value);
}

gboolean cln_cql_add_to_cell(const ClnCqlEditor *editor, ClnBytes name, gint64 amount)
{
    return charge(editor, name.len) &&
           cln_write_add(editor->scope->run->write, &editor->target, name, amount, editor->error);
}

gboolean cln_cql_delete_cells(const ClnCqlEditor *editor, ClnRange names, gint64 timestamp)
{
    cln_write_delete(editor->scope->run->write, &editor->target, names, timestamp);
    return charge(editor, names.low.len + names.high.len);
}
