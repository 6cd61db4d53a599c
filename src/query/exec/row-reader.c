#include "query/exec/row-reader.h"

#include "model/composite.h"
#include "model/elements.h"

static inline gboolean emit_row(ClnCqlRowReader *reader, const ClnCqlRow *row)
{
    reader->flow = cln_cql_push(reader->stage, row, &reader->error);
    if (reader->flow == CLN_CQL_SKIP_PARTITION && !reader->reads_one_partition) {
        reader->flow = CLN_CQL_CONTINUE;
        reader->sink.skips_row = TRUE;
    }
    return reader->flow == CLN_CQL_CONTINUE;
}

static inline ClnCqlLiveness liveness_of(const ClnColumn *cell)
{
    return (ClnCqlLiveness){GINT64_TO_BE(cell->timestamp), GINT32_TO_BE(cell->ttl_left)};
}

static inline void set_value(ClnCqlRowReader *reader, guint ordinal, ClnBytes value,
                             const ClnColumn *cell)
{
    reader->row.values[ordinal] = value;
    reader->row.liveness[ordinal] = liveness_of(cell);
}

static inline void split_name(ClnCqlRowReader *reader)
{
    ClnBytes components = reader->row.name;
    ClnBytes *value = reader->row.values + reader->table->n_partition;
    for (const ClnBytes *end = value + reader->table->n_clustering; value < end; value++)
        *value = cln_composite_take(&components);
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
        set_value(reader, key_size, cell->value, cell);
    return emit_row(reader, &reader->row);
}

/* Copying values. A cell is valid only during its callback, so it is copied until its row ends. */

static ClnCqlValueCopies *copies_of(ClnCqlRowReader *reader, const ClnCqlColumn *column)
{
    return column->kind == CLN_COLUMN_STATIC ? &reader->statics : &reader->regulars;
}

/* Notes that the value of the column @ordinal starts at the end of @copies. */
static inline void begin_value(ClnCqlRowReader *reader, ClnCqlValueCopies *copies, guint ordinal)
{
    if (!reader->row.values[ordinal].data)
        copies->ordinals[copies->count++] = ordinal;
    reader->offsets[ordinal] = copies->bytes.len;
}

/* Points the row's values at their copies again, after the buffer may have moved. */
static void follow_copies(ClnCqlRowReader *reader, const ClnCqlValueCopies *copies)
{
    for (guint i = 0; i < copies->count; i++) {
        guint ordinal = copies->ordinals[i];
        reader->row.values[ordinal].data = copies->bytes.data + reader->offsets[ordinal];
    }
}

/* Makes the values null again. Only those that were set are visited, since a row may have few of
 * its table's columns. */
static inline void forget_values(ClnCqlRowReader *reader, ClnCqlValueCopies *copies)
{
    for (guint i = 0; i < copies->count; i++)
        reader->row.values[copies->ordinals[i]] = CLN_ABSENT;
    copies->count = 0;
    copies->bytes.len = 0;
}

static gboolean reserve(ClnCqlRowReader *reader, ClnBuffer *buffer, gsize size)
{
    if (G_LIKELY(cln_reservation_reserve(reader->exec->memory, buffer, size, &reader->error)))
        return TRUE;
    reader->flow = CLN_CQL_FAILED;
    return FALSE;
}

static gboolean grow_copies(ClnCqlRowReader *reader, ClnCqlValueCopies *copies, gsize size)
{
    if (!reserve(reader, &copies->bytes, size))
        return FALSE;
    follow_copies(reader, copies);
    return TRUE;
}

static inline gboolean reserve_copies(ClnCqlRowReader *reader, ClnCqlValueCopies *copies,
                                      gsize size)
{
    return G_LIKELY(copies->bytes.capacity - copies->bytes.len > size) ||
           grow_copies(reader, copies, size);
}

/* Fails if a cell of @size bytes would make the row too large for a reply. */
static inline gboolean check_row_size(ClnCqlRowReader *reader, gsize size)
{
    ClnCqlExecution *exec = reader->exec;
    gsize held = reader->statics.bytes.len + reader->regulars.bytes.len + reader->elements.len;
    if (G_LIKELY(held + size + 2 * CLN_ELEMENT_LENGTH_SIZE <= reader->max_row_size))
        return TRUE;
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
    ClnCqlValueCopies *copies = copies_of(reader, column);
    ClnBuffer *out = &copies->bytes;
    gsize start = out->len, capacity = out->capacity;
    begin_value(reader, copies, column->ordinal);
    join_elements(reader, column->type, out);
    reader->row.values[column->ordinal] = cln_bytes_after(cln_buffer_bytes(out), start);
    if (out->capacity != capacity)
        follow_copies(reader, copies);
    reader->elements.len = 0;
    reader->element_offsets.len = 0;
}

static gboolean is_wanted(const ClnCqlRowReader *reader, const ClnCqlColumn *column)
{
    return column && (!reader->wanted || reader->wanted[column->ordinal]);
}

static gboolean copy_element(ClnCqlRowReader *reader, const ClnCqlColumn *column, ClnBytes element,
                             ClnBytes value)
{
    ClnBuffer *out = &reader->elements;
    gsize offset = out->len, size = element.len + value.len;
    if (!check_row_size(reader, size) || !reserve(reader, out, size + 2 * CLN_ELEMENT_LENGTH_SIZE))
        return FALSE;
    cln_elements_append(out, element);
    cln_elements_append(out, value);
    /* The room for the joined value is made now, so that closing the column cannot fail. */
    gsize joined = out->len + (column->type->count + 1) * CLN_ELEMENT_LENGTH_SIZE;
    if (!reserve(reader, &reader->element_offsets, sizeof offset) ||
        !reserve_copies(reader, copies_of(reader, column), joined))
        return FALSE;
    reader->collection = column;
    cln_buffer_append(&reader->element_offsets, cln_bytes(&offset, sizeof offset));
    return TRUE;
}

G_ALWAYS_INLINE static inline gboolean copy_cell(ClnCqlRowReader *reader,
                                                 const ClnCqlColumn *column, ClnBytes element,
                                                 const ClnColumn *cell)
{
    if (!is_wanted(reader, column))
        return TRUE;
    if (G_UNLIKELY(reader->collection) && reader->collection != column)
        close_column(reader);
    if (column->is_multi_cell)
        return copy_element(reader, column, element, cell->value);
    ClnCqlValueCopies *copies = copies_of(reader, column);
    gsize size = cell->value.len;
    if (!check_row_size(reader, size) || !reserve_copies(reader, copies, size))
        return FALSE;
    guint8 *copy = copies->bytes.data + copies->bytes.len;
    begin_value(reader, copies, column->ordinal);
    copies->bytes.len += size;
    set_value(reader, column->ordinal, cln_bytes(copy, size), cell);
    memcpy(copy, cell->value.data, size);
    return TRUE;
}

/* Layouts in which a row is many cells */

/* Pushes the open row or, if there is none, the row of a partition that has only static values. */
static inline gboolean close_row(ClnCqlRowReader *reader)
{
    if (reader->collection)
        close_column(reader);
    reader->row.is_static = !reader->is_open;
    reader->row.name = reader->is_open ? cln_buffer_bytes(&reader->name) : CLN_EMPTY;
    split_name(reader);
    reader->is_open = FALSE;
    reader->has_rows = TRUE;
    gboolean goes_on = emit_row(reader, &reader->row);
    forget_values(reader, &reader->regulars);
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
static inline const ClnCqlColumn *find_column(ClnCqlRowReader *reader, ClnBytes name)
{
    const ClnCqlColumn *column = reader->previous->successors[reader->is_reversed != FALSE];
    if (G_UNLIKELY(!cln_bytes_equal(column->cell, name)))
        column = cln_cql_column_of_cell(reader->table, name);
    if (column)
        reader->previous = column;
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

/* Rows of a table that are projected as they are read. Outputs are numbered from 1. */

static inline void set_output(ClnCqlRowReader *reader, guint number, ClnBytes value)
{
    if (number)
        reader->projected.values[number - 1] = value;
}

static inline gboolean close_projected_row(ClnCqlRowReader *reader)
{
    reader->is_open = FALSE;
    reader->has_rows = TRUE;
    return emit_row(reader, &reader->projected);
}

static gboolean on_projected_row(ClnSink *sink, ClnBytes prefix)
{
    ClnCqlRowReader *reader = (ClnCqlRowReader *)sink;
    if (reader->is_open && !close_projected_row(reader))
        return FALSE;
    if (reader->sink.skips_row || !prefix.data)
        return TRUE;
    reader->is_open = TRUE;
    reader->regulars.bytes.len = 0;
    memset(reader->projected.values, 0, reader->n_outputs * sizeof(ClnBytes));
    cln_buffer_set(&reader->name, prefix);
    ClnBytes components = reader->projected.name = cln_buffer_bytes(&reader->name);
    const ClnCqlColumnOutputs *outputs = reader->outputs_of_columns;
    for (guint i = 0; i < reader->table->n_partition; i++)
        set_output(reader, outputs++->value, reader->row.values[i]);
    for (guint left = reader->table->n_clustering; left; left--)
        set_output(reader, outputs++->value, cln_composite_take(&components));
    return TRUE;
}

/* Makes room for a value of @size bytes, and points the outputs at their copies again. The sink
 * refuses a row that is too large, so the size is checked only here, before it takes memory. */
G_NO_INLINE static gboolean grow_outputs(ClnCqlRowReader *reader, gsize size)
{
    const ClnCqlTable *table = reader->table;
    ClnBuffer *bytes = &reader->regulars.bytes;
    if (!check_row_size(reader, size) || !reserve(reader, bytes, size))
        return FALSE;
    for (guint ordinal = cln_cql_n_key_columns(table); ordinal < table->count; ordinal++) {
        guint number = reader->outputs_of_columns[ordinal].value;
        if (number && reader->projected.values[number - 1].data)
            reader->projected.values[number - 1].data = bytes->data + reader->offsets[ordinal];
    }
    return TRUE;
}

static gboolean on_projected_cell(ClnSink *sink, const ClnColumn *cell,
                                  ClnBytes element G_GNUC_UNUSED)
{
    ClnCqlRowReader *reader = (ClnCqlRowReader *)sink;
    const ClnCqlColumn *column = reader->is_open ? find_column(reader, cell->name) : NULL;
    if (!column)
        return TRUE;
    const ClnCqlColumnOutputs *outputs = &reader->outputs_of_columns[column->ordinal];
    if (outputs->writetime || outputs->ttl) {
        ClnCqlLiveness *liveness = &reader->row.liveness[column->ordinal];
        *liveness = liveness_of(cell);
        set_output(reader, outputs->writetime, cln_cql_writetime_of(liveness));
        set_output(reader, outputs->ttl, cln_cql_ttl_of(liveness));
    }
    if (!outputs->value)
        return TRUE;
    ClnBuffer *bytes = &reader->regulars.bytes;
    gsize size = cell->value.len;
    if (G_UNLIKELY(bytes->capacity - bytes->len <= size) && !grow_outputs(reader, size))
        return FALSE;
    guint8 *copy = bytes->data + bytes->len;
    reader->offsets[column->ordinal] = bytes->len;
    bytes->len += size;
    set_output(reader, outputs->value, cln_bytes(copy, size));
    memcpy(copy, cell->value.data, size);
    return TRUE;
}

/* Partitions */

static gboolean close_partition(ClnCqlRowReader *reader)
{
    gboolean has_last_row =
        reader->is_open || (reader->has_statics && !reader->has_rows && reader->emits_static_rows);
    if (has_last_row && reader->flow == CLN_CQL_CONTINUE)
        (reader->outputs_of_columns ? close_projected_row : close_row)(reader);
    if (reader->collection)
        close_column(reader);
    forget_values(reader, &reader->regulars);
    forget_values(reader, &reader->statics);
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
    reader->projected.key = reader->row.key = reader->row.values[0] =
        cln_buffer_bytes(&reader->key);
    if (table->has_composite_key)
        split_key(reader);
    return TRUE;
}

void cln_cql_reader_init(ClnCqlRowReader *reader, ClnCqlExecution *exec, const ClnCqlTable *table,
                         ClnCqlStage *stage)
{
    *reader = (ClnCqlRowReader){
        {on_partition, on_super, on_dense_cell},
        .exec = exec,
        .table = table,
        .stage = stage,
        .max_row_size = cln_service_reply_limit(exec->service),
        .row.values = cln_arena_new(&exec->arena, ClnBytes, table->count),
        .row.liveness = cln_arena_take_array(&exec->arena, ClnCqlLiveness, table->count),
        .statics.ordinals = cln_arena_take_array(&exec->arena, guint, table->n_static),
        .regulars.ordinals = cln_arena_take_array(&exec->arena, guint, table->count),
        .offsets = cln_arena_take_array(&exec->arena, gsize, table->count),
        .previous = table->columns};
    if (table->layout == CLN_LAYOUT_NAMED)
        reader->sink.column = on_named_cell;
    if (table->layout == CLN_LAYOUT_TABLE) {
        reader->sink.table_row = on_table_row;
        reader->sink.table_cell = on_table_cell;
        reader->sink.needs_value = needs_value;
    }
}

void cln_cql_reader_project(ClnCqlRowReader *reader, const ClnCqlSelect *select)
{
    reader->sink.table_row = on_projected_row;
    reader->sink.table_cell = on_projected_cell;
    reader->outputs_of_columns = select->outputs_of_columns;
    reader->n_outputs = select->n_outputs;
    reader->projected.values =
        cln_arena_take_array(&reader->exec->arena, ClnBytes, select->n_outputs);
}

void cln_cql_reader_clear(ClnCqlRowReader *reader)
{
    ClnReservation *memory = reader->exec ? reader->exec->memory : NULL;
    cln_buffer_clear(&reader->key);
    cln_buffer_clear(&reader->name);
    cln_reservation_clear_buffer(memory, &reader->statics.bytes);
    cln_reservation_clear_buffer(memory, &reader->regulars.bytes);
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
