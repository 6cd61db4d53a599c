#include "store/cluster/row-decoder.h"

#include <stdatomic.h>

enum {
    MAX_FIELDS = 6,
    MAX_SUPER_WIDTH = 1000,
};

/* Records the average width of the super columns, to size the next slice's first page. */
void cln_row_decoder_clear(ClnRowDecoder *decoder)
{
    if (decoder->supers)
        atomic_store_explicit(
            &decoder->table->super_width,
            (gint32)MIN((decoder->cells + decoder->supers - 1) / decoder->supers, MAX_SUPER_WIDTH),
            memory_order_relaxed);
    g_clear_error(&decoder->error);
    cln_buffer_clear(&decoder->super_key);
    cln_buffer_clear(&decoder->super_name);
    cln_subcolumns_clear(&decoder->subcolumns);
}

static guint fields_before_name(const ClnRowDecoder *decoder)
{
    if (!cln_parent_holds_supers(&decoder->slice->parent))
        return 0;
    return decoder->table->layout->names[0].holds_sort_keys ? 2 : 1;
}

guint cln_row_decoder_width(const ClnRowDecoder *decoder)
{
    return fields_before_name(decoder) + (decoder->sink->count ? 2 : 4);
}

/* Super columns */

static gboolean is_same_super(const ClnRowDecoder *decoder, ClnBytes key)
{
    const ClnType *type = decoder->table->layout->names[0].type;
    ClnBytes current = cln_buffer_bytes(&decoder->super_key);
    return cln_bytes_equal(key, current) ||
           (!type->is_exact && !cln_type_check(type, key) && !cln_type_check(type, current) &&
            !cln_type_compare(type, key, current));
}

static gboolean finish_super(ClnRowDecoder *decoder)
{
    if (!decoder->is_in_super)
        return TRUE;
    decoder->is_in_super = FALSE;
    decoder->left--;
    return decoder->sink->count ||
           cln_subcolumns_emit(&decoder->subcolumns, cln_buffer_bytes(&decoder->super_name),
                               decoder->slice->reversed, decoder->sink);
}

static gboolean add_subcolumn(ClnRowDecoder *decoder, ClnBytes key, ClnBytes super_name,
                              const ClnColumn *column)
{
    if (decoder->is_in_super && !is_same_super(decoder, key) && !finish_super(decoder))
        return FALSE;
    if (!decoder->left)
        return TRUE;
    gboolean is_first = !decoder->is_in_super;
    if (is_first) {
        decoder->is_in_super = TRUE;
        decoder->supers++;
        cln_subcolumns_restart(&decoder->subcolumns);
        cln_buffer_set(&decoder->super_key, key);
    }
    decoder->cells++;
    if (decoder->sink->count)
        return TRUE;
    /* Equal names may differ in their bytes. The newest write decides which are returned. */
    if (is_first || column->timestamp > decoder->newest_timestamp ||
        (column->timestamp == decoder->newest_timestamp &&
         cln_bytes_compare(super_name, cln_buffer_bytes(&decoder->super_name)) > 0)) {
        cln_buffer_set(&decoder->super_name, super_name);
        decoder->newest_timestamp = column->timestamp;
    }
    decoder->subcolumns.memory = decoder->slice->memory;
    return cln_subcolumns_add(&decoder->subcolumns, column, &decoder->error);
}

/* Rows */

static gint64 number_of(ClnBytes value, gsize width)
{
    return value.data && value.len == width ? (gint64)cln_load_be(value.data, width) : 0;
}

/* Returns FALSE if the value or the original name is null, as a CQL client may leave them. */
static gboolean read_column(const ClnRowDecoder *decoder, const ClnBytes *fields, ClnColumn *column)
{
    *column = (ClnColumn){fields[0], CLN_EMPTY, number_of(fields[1], sizeof(gint64))};
    if (decoder->sink->count)
        return fields[0].data && fields[1].data;
    column->value = fields[2];
    /* CQL gives only the remaining TTL, and not the one that was written. */
    column->ttl = column->ttl_left = (gint32)number_of(fields[3], sizeof(gint32));
    return fields[0].data && fields[2].data &&
           (!decoder->table->layout->value.type->is_counter || fields[2].len == sizeof(gint64));
}

/* A value with a null clustering column occurs only in a table that was once COMPACT STORAGE. */
static gboolean has_null_clustering(const ClnRowDecoder *decoder, const ClnBytes *fields)
{
    const ClnLayout *layout = decoder->table->layout;
    return !fields[0].data && !layout->names[layout->depth - 1].holds_sort_keys &&
           fields[decoder->sink->count ? 1 : 2].data;
}

gboolean cln_row_decoder_begin(ClnRowDecoder *decoder, ClnBytes key)
{
    decoder->left = decoder->slice->count;
    return decoder->sink->row(decoder->sink, key);
}

gboolean cln_row_decoder_add_page(ClnRowDecoder *decoder, ClnRows *page)
{
    ClnSink *sink = decoder->sink;
    guint n_super_fields = fields_before_name(decoder);
    ClnColumn column;
    for (ClnBytes row[MAX_FIELDS]; decoder->left && cln_rows_next(page, row);) {
        decoder->has_met_null_clustering = has_null_clustering(decoder, row + n_super_fields);
        if (decoder->has_met_null_clustering)
            return FALSE;
        if (!read_column(decoder, row + n_super_fields, &column) ||
            (n_super_fields && !row[n_super_fields - 1].data))
            continue;
        if (!n_super_fields)
            decoder->left--;
        if (!(n_super_fields ? add_subcolumn(decoder, row[0], row[n_super_fields - 1], &column)
                             : sink->count || sink->column(sink, &column)))
            return FALSE;
    }
    return !decoder->is_in_super || !sink->fits ||
           sink->fits(sink, cln_subcolumns_size(&decoder->subcolumns));
}

gboolean cln_row_decoder_end(ClnRowDecoder *decoder)
{
    ClnSink *sink = decoder->sink;
    return finish_super(decoder) &&
           (!sink->count || sink->count(sink, decoder->slice->count - decoder->left));
}
