#include "query/exec/row-reader.h"

#include "model/composite.h"
#include "model/elements.h"

static gboolean emit_row(ClnCqlRowReader *reader)
{
    reader->flow = cln_cql_push(reader->stage, &reader->row, &reader->error);
    if (reader->flow == CLN_CQL_SKIP_PARTITION && !reader->reads_one_partition) {
        reader->flow = CLN_CQL_CONTINUE;
        reader->sink.skips_row = TRUE;
    }
    return reader->flow == CLN_CQL_CONTINUE;
}

static void set_value(ClnCqlRowReader *reader, guint ordinal, const ClnColumn *cell)
{
    reader->row.values[ordinal] = cell->value;
    reader->row.liveness[ordinal] = (ClnCqlLiveness){cell->timestamp, cell->ttl_left};
}

static void split_name(ClnCqlRowReader *reader)
{
    ClnBytes components = reader->row.name;
    for (guint ordinal = reader->table->n_partition; ordinal < cln_cql_n_key_columns(reader->table);
         ordinal++)
        reader->row.values[ordinal] = cln_composite_take(&components);
}

/* A Thrift family's key may have been written before its type was declared, and lack components. */
static void split_key(ClnCqlRowReader *reader)
{
    ClnComponentReader components = {reader->table->family->key_type, reader->row.key};
    for (guint ordinal = 0; ordinal < reader->table->n_partition; ordinal++) {
        ClnComponent component;
        reader->row.values[ordinal] =
            cln_composite_next(&components, &component) ? component.value : CLN_ABSENT;
    }
}

/* Layouts in which a row is one cell. Its values are pushed without a copy. */

static gboolean on_super(ClnSink *sink, ClnBytes name, guint columns G_GNUC_UNUSED)
{
    ClnCqlRowReader *reader = (ClnCqlRowReader *)sink;
    cln_buffer_set(&reader->name, name);
    reader->row.super = cln_buffer_bytes(&reader->name);
    reader->row.values[reader->table->n_partition] = reader->row.super;
    return TRUE;
}

static gboolean on_dense_cell(ClnSink *sink, const ClnColumn *cell)
{
    ClnCqlRowReader *reader = (ClnCqlRowReader *)sink;
    const ClnCqlTable *table = reader->table;
    guint key_size = cln_cql_n_key_columns(table);
    if (reader->sink.skips_row)
        return TRUE;
    reader->row.name = cell->name;
    if (table->has_composite_names)
        split_name(reader);
    else
        reader->row.values[key_size - 1] = cell->name;
    if (key_size < table->count)
        set_value(reader, key_size, cell);
    return emit_row(reader);
}

/* Copying values. A cell is valid only during its callback, so it is copied until its row ends. */

static ClnBuffer *buffer_of(ClnCqlRowReader *reader, const ClnCqlColumn *column)
{
    return column->kind == CLN_COLUMN_STATIC ? &reader->statics : &reader->regulars;
}

/* Notes that the value of @column starts at the end of its buffer. */
static void begin_value(ClnCqlRowReader *reader, const ClnCqlColumn *column)
{
    if (!reader->offsets[column->ordinal])
        reader->filled[reader->n_filled++] = column->ordinal;
    reader->offsets[column->ordinal] = buffer_of(reader, column)->len + 1;
}

/* Makes the values null again. Only those that were set are visited, since a row may have few of
 * its table's columns. */
static void forget_values(ClnCqlRowReader *reader, gboolean keeps_statics)
{
    guint kept = 0;
    for (guint i = 0; i < reader->n_filled; i++) {
        guint ordinal = reader->filled[i];
        if (keeps_statics && reader->table->columns[ordinal].kind == CLN_COLUMN_STATIC) {
            reader->filled[kept++] = ordinal;
        } else {
            reader->offsets[ordinal] = 0;
            reader->row.values[ordinal] = CLN_ABSENT;
        }
    }
    reader->n_filled = kept;
    reader->regulars.len = 0;
    if (!keeps_statics)
        reader->statics.len = 0;
}

static gboolean reserve(ClnCqlRowReader *reader, ClnBuffer *buffer, gsize size)
{
    if (G_LIKELY(cln_reservation_reserve(reader->exec->memory, buffer, size, &reader->error)))
        return TRUE;
    reader->flow = CLN_CQL_FAILED;
    return FALSE;
}

static gboolean make_room(ClnCqlRowReader *reader, ClnBuffer *buffer, gsize size)
{
    ClnCqlExecution *exec = reader->exec;
    gsize held = reader->statics.len + reader->regulars.len + reader->elements.len;
    if (G_LIKELY(held + size <= reader->max_row_size))
        return reserve(reader, buffer, size);
    reader->flow = CLN_CQL_FAILED;
    return cln_service_refuse(exec->service, exec->login->connection, CLN_LIMIT_REPLY,
                              reader->table->family, &reader->error);
}

static guint count_elements(const ClnCqlRowReader *reader)
{
    return (guint)(reader->element_offsets.len / sizeof(gsize));
}

static ClnUnpacker element_at(const ClnCqlRowReader *reader, guint position)
{
    guint index = reader->is_reversed ? count_elements(reader) - 1 - position : position;
    const gsize *offsets = (const void *)reader->element_offsets.data;
    return (ClnUnpacker){cln_bytes_after(cln_buffer_bytes(&reader->elements), offsets[index])};
}

/* Appends the value of a multi-cell column, which is built from its cells. */
static void join_elements(ClnCqlRowReader *reader, const ClnType *type, ClnBuffer *out)
{
    guint fields = 0;
    if (type->kind != CLN_TYPE_USER)
        cln_buffer_append_be(out, count_elements(reader), CLN_ELEMENT_LENGTH_SIZE);
    for (guint i = 0; i < count_elements(reader); i++) {
        ClnUnpacker in = element_at(reader, i);
        ClnBytes element = cln_native_take_bytes(&in), value = cln_native_take_bytes(&in);
        for (; type->kind == CLN_TYPE_USER && fields++ < cln_load_be(element.data, element.len);)
            cln_elements_append(out, CLN_ABSENT);
        if (type->kind == CLN_TYPE_SET || type->kind == CLN_TYPE_MAP)
            cln_elements_append(out, element);
        if (type->kind != CLN_TYPE_SET)
            cln_elements_append(out, value);
    }
    for (; type->kind == CLN_TYPE_USER && fields < type->count; fields++)
        cln_elements_append(out, CLN_ABSENT);
}

static void close_column(ClnCqlRowReader *reader)
{
    const ClnCqlColumn *column = g_steal_pointer(&reader->collection);
    ClnBuffer *out = buffer_of(reader, column);
    gsize start = out->len;
    begin_value(reader, column);
    join_elements(reader, column->type, out);
    reader->row.values[column->ordinal].len = out->len - start;
    reader->elements.len = 0;
    reader->element_offsets.len = 0;
}

static gboolean is_wanted(const ClnCqlRowReader *reader, const ClnCqlColumn *column)
{
    return column && (!reader->wanted || reader->wanted[column->ordinal]);
}

static gboolean copy_cell(ClnCqlRowReader *reader, const ClnCqlColumn *column, ClnBytes element,
                          const ClnColumn *cell)
{
    if (!is_wanted(reader, column))
        return TRUE;
    if (reader->collection && reader->collection != column)
        close_column(reader);
    ClnBuffer *out = column->is_multi_cell ? &reader->elements : buffer_of(reader, column);
    if (!make_room(reader, out, element.len + cell->value.len + 2 * CLN_ELEMENT_LENGTH_SIZE))
        return FALSE;
    if (column->is_multi_cell) {
        gsize offset = out->len;
        cln_elements_append(out, element);
        cln_elements_append(out, cell->value);
        /* The room for the joined value is made now, so that closing the column cannot fail. */
        gsize joined = out->len + (column->type->count + 1) * CLN_ELEMENT_LENGTH_SIZE;
        if (!reserve(reader, &reader->element_offsets, sizeof offset) ||
            !reserve(reader, buffer_of(reader, column), joined))
            return FALSE;
        reader->collection = column;
        cln_buffer_append(&reader->element_offsets, cln_bytes(&offset, sizeof offset));
    } else {
        begin_value(reader, column);
        set_value(reader, column->ordinal, cell);
        cln_buffer_append(out, cell->value);
    }
    return TRUE;
}

/* Layouts in which a row is many cells */

/* Pushes the open row or, if there is none, the row of a partition that has only static values. */
static gboolean close_row(ClnCqlRowReader *reader)
{
    const ClnCqlTable *table = reader->table;
    if (reader->collection)
        close_column(reader);
    reader->row.is_static = !reader->is_open;
    reader->row.name = reader->is_open ? cln_buffer_bytes(&reader->name) : CLN_EMPTY;
    split_name(reader);
    for (guint i = 0; i < reader->n_filled; i++) {
        guint ordinal = reader->filled[i];
        reader->row.values[ordinal].data =
            buffer_of(reader, &table->columns[ordinal])->data + reader->offsets[ordinal] - 1;
    }
    reader->is_open = FALSE;
    reader->has_rows = TRUE;
    gboolean goes_on = emit_row(reader);
    forget_values(reader, TRUE);
    return goes_on;
}

static gboolean on_table_row(ClnSink *sink, ClnBytes prefix)
{
    ClnCqlRowReader *reader = (ClnCqlRowReader *)sink;
    if (reader->is_open && !close_row(reader))
        return FALSE;
    if (reader->sink.skips_row)
        return TRUE;
    cln_buffer_set(&reader->name, prefix);
    reader->has_statics |= !prefix.data;
    reader->is_open = prefix.data != NULL;
    return TRUE;
}

/* Cells come in the order of their columns, so the column after the previous one is tried first. */
static const ClnCqlColumn *find_column(ClnCqlRowReader *reader, ClnBytes name)
{
    const ClnCqlTable *table = reader->table;
    guint first = cln_cql_n_key_columns(table) + table->n_static, ordinal = reader->last_ordinal;
    if (reader->is_reversed)
        ordinal = ordinal > first ? ordinal - 1 : table->count - 1;
    else
        ordinal = ordinal >= first && ordinal + 1 < table->count ? ordinal + 1
                                                                 : MIN(first, table->count - 1);
    const ClnCqlColumn *column = &table->columns[ordinal];
    if (!cln_bytes_equal(column->cell, name))
        column = cln_cql_column_of_cell(table, name);
    reader->last_ordinal = column ? column->ordinal : 0;
    return column;
}

static gboolean on_table_cell(ClnSink *sink, const ClnColumn *cell, ClnBytes element)
{
    ClnCqlRowReader *reader = (ClnCqlRowReader *)sink;
    return reader->sink.skips_row ||
           copy_cell(reader, find_column(reader, cell->name), element, cell);
}

static gboolean needs_value(ClnSink *sink, ClnBytes name)
{
    ClnCqlRowReader *reader = (ClnCqlRowReader *)sink;
    const ClnCqlColumn *column = cln_cql_column_of_cell(reader->table, name);
    return is_wanted(reader, column) &&
           (!reader->needs_value || reader->needs_value[column->ordinal]);
}

static gboolean on_named_cell(ClnSink *sink, const ClnColumn *cell)
{
    ClnCqlRowReader *reader = (ClnCqlRowReader *)sink;
    if (reader->sink.skips_row)
        return TRUE;
    const ClnCqlColumn *column = find_column(reader, cell->name);
    if (!column) {
        const ClnColumnDef *def = cln_family_column(reader->table->family, cell->name);
        column = def ? cln_cql_column_of_cell(reader->table, cln_buffer_bytes(&def->name)) : NULL;
    }
    reader->is_open = TRUE;
    return copy_cell(reader, column, CLN_ABSENT, cell);
}

/* Partitions */

static gboolean close_partition(ClnCqlRowReader *reader)
{
    gboolean has_last_row =
        reader->is_open || (reader->has_statics && !reader->has_rows && reader->emits_static_rows);
    if (has_last_row && reader->flow == CLN_CQL_CONTINUE)
        close_row(reader);
    if (reader->collection)
        close_column(reader);
    forget_values(reader, FALSE);
    reader->has_statics = FALSE;
    return reader->flow == CLN_CQL_CONTINUE;
}

static gboolean on_partition(ClnSink *sink, ClnBytes key)
{
    ClnCqlRowReader *reader = (ClnCqlRowReader *)sink;
    const ClnCqlTable *table = reader->table;
    if (reader->row.key.data && !close_partition(reader))
        return FALSE;
    reader->flow = CLN_CQL_CONTINUE;
    reader->row.partition++;
    reader->has_rows = reader->resumed.data && cln_bytes_equal(key, reader->resumed);
    reader->sink.skips_row = reader->has_rows && reader->is_resumed_exhausted;
    cln_buffer_set(&reader->key, key);
    reader->row.key = reader->row.values[0] = cln_buffer_bytes(&reader->key);
    if (table->has_composite_key)
        split_key(reader);
    return TRUE;
}

void cln_cql_reader_init(ClnCqlRowReader *reader, ClnCqlExecution *exec, const ClnCqlTable *table,
                         ClnCqlStage *stage)
{
    *reader =
        (ClnCqlRowReader){{on_partition, on_super, on_dense_cell},
                          .exec = exec,
                          .table = table,
                          .stage = stage,
                          .max_row_size = cln_service_reply_limit(exec->service),
                          .row.values = cln_arena_new(&exec->arena, ClnBytes, table->count),
                          .row.liveness = cln_arena_new(&exec->arena, ClnCqlLiveness, table->count),
                          .offsets = cln_arena_new(&exec->arena, gsize, table->count),
                          .filled = cln_arena_new(&exec->arena, guint, table->count)};
    if (table->layout == CLN_LAYOUT_NAMED)
        reader->sink.column = on_named_cell;
    if (table->layout == CLN_LAYOUT_TABLE) {
        reader->sink.table_row = on_table_row;
        reader->sink.table_cell = on_table_cell;
        reader->sink.needs_value = needs_value;
    }
}

void cln_cql_reader_clear(ClnCqlRowReader *reader)
{
    ClnReservation *memory = reader->exec ? reader->exec->memory : NULL;
    cln_buffer_clear(&reader->key);
    cln_buffer_clear(&reader->name);
    cln_reservation_clear_buffer(memory, &reader->statics);
    cln_reservation_clear_buffer(memory, &reader->regulars);
    cln_reservation_clear_buffer(memory, &reader->elements);
    cln_reservation_clear_buffer(memory, &reader->element_offsets);
    g_clear_error(&reader->error);
}

gboolean cln_cql_reader_finish(ClnCqlRowReader *reader, GError **error)
{
    if (!reader->error && reader->row.key.data)
        close_partition(reader);
    reader->row.key = CLN_ABSENT;
    if (!reader->error)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&reader->error));
    return FALSE;
}
