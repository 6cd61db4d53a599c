#include "model.h"

#include "fixture.h"

static gsize row_size(const Table *table)
{
    return (gsize)table->supers.count * (gsize)table->names.count;
}

static Cell *cells_of(const Table *table, gint key, gint super)
{
    return table->cells + (gsize)key * row_size(table) +
           (gsize)MAX(super, 0) * (gsize)table->names.count;
}

void table_empty(Table *table)
{
    g_free(table->cells);
    g_free(table->was_touched);
    table->cells = g_new0(Cell, (gsize)table->keys->count * row_size(table));
    table->was_touched = g_new0(gboolean, table->keys->count);
}

void table_clear(Table *table)
{
    g_clear_pointer(&table->cells, g_free);
    g_clear_pointer(&table->was_touched, g_free);
    pool_clear(&table->supers);
    pool_clear(&table->names);
}

const Pool *table_pool(const Table *table, gint super)
{
    return table->is_super && super == NONE ? &table->supers : &table->names;
}

static gboolean is_live(const Cell *cell)
{
    return cell->is_written && (!cell->ttl || clock_now() < cell->expires);
}

static gboolean is_remembered(const Cell *cell)
{
    return cell->is_written && (!cell->ttl || clock_now() < cell->expires + GRACE);
}

static gboolean is_deleted(const Cell *cell)
{
    return clock_now() < cell->deleted_until;
}

/* Writes */

static int compare_signed(ClnBytes a, ClnBytes b)
{
    for (gsize i = 0; i < MIN(a.len, b.len); i++) {
        if (a.data[i] != b.data[i])
            return (a.data[i] ^ 0x80) - (b.data[i] ^ 0x80);
    }
    return (a.len > b.len) - (a.len < b.len);
}

static gboolean wins(const Cell *new, const Cell *old)
{
    if (is_deleted(old) && new->timestamp <= old->deleted_up_to)
        return FALSE;
    if (!is_remembered(old))
        return TRUE;
    if (new->timestamp != old->timestamp)
        return new->timestamp > old->timestamp;
    if (!is_live(old))
        return FALSE;
    int order = compare_signed(new->value, old->value);
    if (order)
        return order > 0;
    if (!new->ttl || !old->ttl)
        return new->ttl != 0;
    return new->expires != old->expires ? new->expires > old->expires : new->ttl > old->ttl;
}

static void put(Cell *cell, const Change *change)
{
    Cell new = *cell;
    new.is_written = TRUE;
    new.value = change->value;
    new.timestamp = change->timestamp;
    new.ttl = change->ttl ? change->ttl : change->table->default_ttl;
    new.expires = clock_now() + new.ttl;
    if (wins(&new, cell))
        *cell = new;
}

static void add(Cell *cell, const Change *change)
{
    guint64 sum = cell->is_written ? (guint64)cell->timestamp : 0;
    cell->timestamp = (gint64)(sum + (guint64)change->timestamp);
    cell->is_written = TRUE;
}

static void erase(Cell *cell, const Change *change)
{
    if (change->table->is_counter || cell->timestamp <= change->timestamp)
        cell->is_written = FALSE;
    if (!is_deleted(cell) || cell->deleted_up_to < change->timestamp)
        cell->deleted_up_to = change->timestamp;
    cell->deleted_until = clock_now() + GRACE;
}

void model_apply(const Change *change)
{
    static void (*const effects[])(Cell *, const Change *) = {
        [CLN_PUT] = put, [CLN_ADD] = add, [CLN_DELETE] = erase};
    const Table *table = change->table;
    const Pool *pool = table_pool(table, change->super);
    gint each = pool == &table->supers ? table->names.count : 1;
    gint end = change->names.high == NONE ? pool->count : change->names.high + 1;
    Cell *cells = cells_of(table, change->key, change->super);
    for (gint i = MAX(change->names.low, 0) * each; i < end * each; i++)
        effects[change->kind](&cells[i], change);
    table->was_touched[change->key] = TRUE;
}

/* Reads */

static guint count_cells(const Cell *cells, gsize count, gboolean (*holds)(const Cell *))
{
    guint found = 0;
    for (gsize i = 0; i < count; i++)
        found += holds(&cells[i]) != FALSE;
    return found;
}

const Cell *model_find(const Table *table, gint key, gint name)
{
    const Cell *cell = &cells_of(table, key, NONE)[name];
    return is_live(cell) ? cell : NULL;
}

gint64 model_highest_timestamp(const Table *table, gint key, gint name)
{
    const Cell *cell = &cells_of(table, key, NONE)[name];
    return MAX(is_remembered(cell) ? cell->timestamp : G_MININT64,
               is_deleted(cell) ? cell->deleted_up_to : G_MININT64);
}

gboolean model_is_live(const Table *table, gint key)
{
    return count_cells(cells_of(table, key, NONE), row_size(table), is_live) > 0;
}

gboolean model_is_remembered(const Table *table, gint key)
{
    const Cell *cells = cells_of(table, key, NONE);
    return count_cells(cells, row_size(table), is_remembered) ||
           count_cells(cells, row_size(table), is_deleted);
}

static gboolean is_selected(const Selection *selection, gint name)
{
    for (gint i = 0; i < selection->n_ranges; i++) {
        NameRange range = selection->ranges[i];
        if (range.low <= name && (range.high == NONE || name <= range.high))
            return TRUE;
    }
    return FALSE;
}

static void add_column(const Table *table, const Cell *cell, gint name, Result *out)
{
    if (!is_live(cell))
        return;
    ClnColumn column = {table->names.at[name], cell->value, cell->timestamp, cell->ttl};
    guint64 sum = GUINT64_TO_BE((guint64)cell->timestamp);
    if (table->is_counter)
        column.value = cln_bytes_copy(out->arena, cln_bytes(&sum, sizeof sum));
    result_add(out, (Entry){ENTRY_COLUMN, column});
}

void model_slice(const Selection *selection, gint key, Result *out)
{
    const Table *table = selection->table;
    const Pool *pool = table_pool(table, selection->super);
    gboolean of_supers = pool == &table->supers;
    gint each = of_supers ? table->names.count : 1, taken = 0;
    result_add(out, (Entry){ENTRY_ROW, {table->keys->at[key]}});
    for (gint step = 0; step < pool->count && taken < selection->count; step++) {
        gint name = selection->reversed ? pool->count - 1 - step : step;
        const Cell *cells = cells_of(table, key, selection->super) + (gsize)name * (gsize)each;
        guint live = is_selected(selection, name) ? count_cells(cells, (gsize)each, is_live) : 0;
        taken += live > 0;
        if (!live || out->sink.count)
            continue;
        if (of_supers)
            result_add(out, (Entry){ENTRY_SUPER, {pool->at[name]}, live});
        for (gint i = 0; i < each; i++)
            add_column(table, &cells[i], of_supers ? i : name, out);
    }
    if (out->sink.count)
        result_add(out, (Entry){ENTRY_COUNT, .number = taken});
}
