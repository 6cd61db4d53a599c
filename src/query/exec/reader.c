#include "query/exec/reader.h"

#include "model/composite.h"
#include "model/members.h"

static gboolean hand_over(ClnCqlReader *reader)
{
    reader->has_stopped = !reader->take(reader, &reader->row);
    return !reader->has_stopped;
}

static void split_name(ClnCqlReader *reader)
{
    ClnBytes parts = reader->row.name;
    for (guint place = reader->table->n_partition; place < cln_cql_key_size(reader->table); place++)
        reader->row.values[place].value = cln_composite_take(&parts);
}

/* A family's key can be older than its type. */
static void split_key(ClnCqlReader *reader)
{
    ClnPartReader parts = {reader->table->family->key_type, reader->row.key};
    for (guint place = 0; place < reader->table->n_partition; place++) {
        ClnPart part;
        reader->row.values[place].value =
            cln_composite_next(&parts, &part) ? part.value : CLN_ABSENT;
    }
}

/* Layouts whose rows are cells */

static gboolean take_super(ClnSink *sink, ClnBytes name, guint columns G_GNUC_UNUSED)
{
    ClnCqlReader *reader = (ClnCqlReader *)sink;
    cln_buffer_set(&reader->name, name);
    reader->row.super = cln_buffer_bytes(&reader->name);
    reader->row.values[reader->table->n_partition].value = reader->row.super;
    return TRUE;
}

static gboolean take_whole_row(ClnSink *sink, const ClnColumn *cell)
{
    ClnCqlReader *reader = (ClnCqlReader *)sink;
    const ClnCqlTable *table = reader->table;
    guint key_size = cln_cql_key_size(table);
    if (reader->skips)
        return TRUE;
    reader->row.name = cell->name;
    if (table->has_composite_names)
        split_name(reader);
    else
        reader->row.values[key_size - 1].value = cell->name;
    if (key_size < table->count)
        reader->row.values[key_size] = (ClnCqlValue){cell->value, cell->timestamp, cell->ttl_left};
    return hand_over(reader);
}

/* Values, which are copied until their row is whole */

static ClnBuffer *buffer_of(ClnCqlReader *reader, const ClnCqlColumn *column)
{
    return column->kind == CLN_COLUMN_STATIC ? &reader->statics : &reader->regulars;
}

static gboolean make_room(ClnCqlReader *reader, ClnBuffer *buffer, gsize size)
{
    ClnCqlRun *run = reader->run;
    gsize held = reader->statics.len + reader->regulars.len + reader->elements.len;
    if (G_LIKELY(held + size <= run->end - run->start && cln_buffer_try_reserve(buffer, size)))
        return TRUE;
    reader->has_stopped = TRUE;
    return cln_service_refuse_reply(run->service, run->login->connection, CLN_LIMIT_REPLY,
                                    reader->table->family, &reader->error);
}

static ClnUnpacker element_at(const ClnCqlReader *reader, guint place)
{
    guint index = reader->is_reversed ? reader->places->len - 1 - place : place;
    return (ClnUnpacker){cln_bytes_after(cln_buffer_bytes(&reader->elements),
                                         g_array_index(reader->places, gsize, index))};
}

static void join_elements(ClnCqlReader *reader, const ClnType *type, ClnBuffer *out)
{
    guint fields = 0;
    if (type->kind != CLN_TYPE_USER)
        cln_buffer_append_be(out, reader->places->len, CLN_MEMBER_LENGTH_SIZE);
    for (guint i = 0; i < reader->places->len; i++) {
        ClnUnpacker in = element_at(reader, i);
        ClnBytes element = cln_native_take_bytes(&in), value = cln_native_take_bytes(&in);
        for (; type->kind == CLN_TYPE_USER && fields++ < cln_load_be(element.data, element.len);)
            cln_members_append(out, CLN_ABSENT);
        if (type->kind == CLN_TYPE_SET || type->kind == CLN_TYPE_MAP)
            cln_members_append(out, element);
        if (type->kind != CLN_TYPE_SET)
            cln_members_append(out, value);
    }
    for (; type->kind == CLN_TYPE_USER && fields < type->count; fields++)
        cln_members_append(out, CLN_ABSENT);
}

static void close_column(ClnCqlReader *reader)
{
    const ClnCqlColumn *column = g_steal_pointer(&reader->gathered);
    ClnBuffer *out = buffer_of(reader, column);
    gsize start = out->len;
    join_elements(reader, column->type, out);
    reader->offsets[column->place] = start + 1;
    reader->row.values[column->place].value.len = out->len - start;
    reader->elements.len = 0;
    g_array_set_size(reader->places, 0);
}

static gboolean keep(ClnCqlReader *reader, const ClnCqlColumn *column, ClnBytes element,
                     const ClnColumn *cell)
{
    if (!column || (reader->wanted && !reader->wanted[column->place]))
        return TRUE;
    if (reader->gathered && reader->gathered != column)
        close_column(reader);
    ClnBuffer *out = column->is_multi_cell ? &reader->elements : buffer_of(reader, column);
    if (!make_room(reader, out, element.len + cell->value.len + 2 * CLN_MEMBER_LENGTH_SIZE))
        return FALSE;
    if (column->is_multi_cell) {
        if (!reader->places)
            reader->places = g_array_new(FALSE, FALSE, sizeof(gsize));
        reader->gathered = column;
        g_array_append_val(reader->places, out->len);
        cln_members_append(out, element);
        cln_members_append(out, cell->value);
    } else {
        reader->offsets[column->place] = out->len + 1;
        reader->row.values[column->place] =
            (ClnCqlValue){cell->value, cell->timestamp, cell->ttl_left};
        cln_buffer_append(out, cell->value);
    }
    return TRUE;
}

/* Rows of many cells */

static gboolean close_row(ClnCqlReader *reader)
{
    const ClnCqlTable *table = reader->table;
    if (reader->gathered)
        close_column(reader);
    reader->row.is_static = !reader->is_open;
    reader->row.name = reader->is_open ? cln_buffer_bytes(&reader->name) : CLN_EMPTY;
    split_name(reader);
    for (guint place = cln_cql_key_size(table); place < table->count; place++) {
        const ClnCqlColumn *column = &table->columns[place];
        ClnBytes *value = &reader->row.values[place].value;
        gsize offset = reader->offsets[place];
        *value = offset ? cln_bytes(buffer_of(reader, column)->data + offset - 1, value->len)
                        : CLN_ABSENT;
        if (column->kind != CLN_COLUMN_STATIC)
            reader->offsets[place] = 0;
    }
    reader->is_open = FALSE;
    reader->has_rows = TRUE;
    reader->regulars.len = 0;
    return hand_over(reader);
}

static gboolean take_table_row(ClnSink *sink, ClnBytes prefix)
{
    ClnCqlReader *reader = (ClnCqlReader *)sink;
    if (reader->skips)
        return TRUE;
    if (reader->is_open && !close_row(reader))
        return FALSE;
    cln_buffer_set(&reader->name, prefix);
    reader->has_statics |= !prefix.data;
    reader->is_open = prefix.data != NULL;
    return TRUE;
}

/* Cells come in the order of their columns, so the search begins after the last. */
static const ClnCqlColumn *find_column(ClnCqlReader *reader, ClnBytes name)
{
    const ClnCqlTable *table = reader->table;
    guint first = cln_cql_key_size(table) + table->n_static, place = reader->last_place;
    if (reader->is_reversed)
        place = place > first ? place - 1 : table->count - 1;
    else
        place =
            place >= first && place + 1 < table->count ? place + 1 : MIN(first, table->count - 1);
    const ClnCqlColumn *column = &table->columns[place];
    if (!cln_bytes_equal(column->cell, name))
        column = cln_cql_column_of_cell(table, name);
    reader->last_place = column ? column->place : 0;
    return column;
}

static gboolean take_table_cell(ClnSink *sink, const ClnColumn *cell, ClnBytes element)
{
    ClnCqlReader *reader = (ClnCqlReader *)sink;
    return reader->skips || keep(reader, find_column(reader, cell->name), element, cell);
}

static gboolean take_named_cell(ClnSink *sink, const ClnColumn *cell)
{
    ClnCqlReader *reader = (ClnCqlReader *)sink;
    if (reader->skips)
        return TRUE;
    const ClnCqlColumn *column = find_column(reader, cell->name);
    if (!column) {
        const ClnColumnDef *def = cln_family_column(reader->table->family, cell->name);
        column = def ? cln_cql_column_of_cell(reader->table, cln_buffer_bytes(&def->name)) : NULL;
    }
    reader->is_open = TRUE;
    return keep(reader, column, CLN_ABSENT, cell);
}

/* Partitions */

static gboolean close_partition(ClnCqlReader *reader)
{
    gboolean is_due =
        reader->is_open || (reader->has_statics && !reader->has_rows && reader->takes_static_rows);
    if (is_due && !close_row(reader))
        return FALSE;
    if (reader->gathered)
        close_column(reader);
    memset(reader->offsets, 0, reader->table->count * sizeof(gsize));
    reader->statics.len = 0;
    reader->has_statics = FALSE;
    return TRUE;
}

static gboolean take_partition(ClnSink *sink, ClnBytes key)
{
    ClnCqlReader *reader = (ClnCqlReader *)sink;
    const ClnCqlTable *table = reader->table;
    if (reader->row.key.data && !close_partition(reader))
        return FALSE;
    reader->has_rows = reader->resumed.data && cln_bytes_equal(key, reader->resumed);
    reader->skips = reader->has_rows && reader->is_resumed_over;
    cln_buffer_set(&reader->key, key);
    reader->row.key = reader->row.values[0].value = cln_buffer_bytes(&reader->key);
    if (table->has_composite_key)
        split_key(reader);
    return TRUE;
}

void cln_cql_reader_init(ClnCqlReader *reader, ClnCqlRun *run, const ClnCqlTable *table,
                         ClnCqlTake take)
{
    *reader = (ClnCqlReader){{take_partition, take_super, take_whole_row},
                             run,
                             table,
                             take,
                             .row.values = cln_arena_new(&run->arena, ClnCqlValue, table->count),
                             .offsets = cln_arena_new(&run->arena, gsize, table->count)};
    if (table->layout == CLN_LAYOUT_NAMED)
        reader->sink.column = take_named_cell;
    if (table->layout == CLN_LAYOUT_TABLE) {
        reader->sink.table_row = take_table_row;
        reader->sink.table_cell = take_table_cell;
    }
}

void cln_cql_reader_clear(ClnCqlReader *reader)
{
    cln_buffer_clear(&reader->key);
    cln_buffer_clear(&reader->statics);
    cln_buffer_clear(&reader->regulars);
    cln_buffer_clear(&reader->name);
    cln_buffer_clear(&reader->elements);
    g_clear_pointer(&reader->places, g_array_unref);
    g_clear_error(&reader->error);
}

gboolean cln_cql_reader_finish(ClnCqlReader *reader, GError **error)
{
    if (!reader->has_stopped && reader->row.key.data)
        close_partition(reader);
    reader->row.key = CLN_ABSENT;
    if (!reader->error)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&reader->error));
    return FALSE;
}
