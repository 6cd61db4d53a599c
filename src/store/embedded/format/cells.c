#include "store/embedded/format/cells.h"

#include "base/ordered.h"

/* An array starts with room for a page of small cells, so that loading seldom moves it. */
enum {
    SMALL_CELL_SIZE = 32,
    MIN_CAPACITY = 32,
    MAX_FIRST_CAPACITY = 128,
};

/* Names */

static ClnStoredName store_name(const ClnType *type, ClnBytes name, ClnBytes key,
                                ClnBuffer *scratch)
{
    if (cln_bytes_equal(name, key))
        return (ClnStoredName){CLN_NAME_IS_KEY};
    scratch->len = 0;
    if (type->is_exact ||
        (cln_type_restore(type, key, scratch) && cln_bytes_equal(name, cln_buffer_bytes(scratch))))
        return (ClnStoredName){CLN_NAME_RESTORED};
    return (ClnStoredName){CLN_NAME_VERBATIM, name};
}

void cln_cell_set_names(ClnCell *cell, const ClnParent *parent, ClnBytes column, ClnBuffer *scratch)
{
    const ClnFamily *family = parent->family;
    gsize super_size = 0;
    if (parent->super.data) {
        g_auto(ClnBuffer) key = {0};
        super_size = cln_ordered_read(cell->path, &key);
        cell->super =
            store_name(family->comparator, parent->super, cln_buffer_bytes(&key), scratch);
    }
    cell->name = store_name(cln_family_column_type(family), column,
                            cln_bytes_after(cell->path, super_size), scratch);
}

gsize cln_path_super_size(const ClnFamily *family, ClnBytes path)
{
    return cln_family_is_super(family) ? cln_ordered_read(path, NULL) : 0;
}

/* Encoded cells; ../FORMAT.md has the layout. */

static gsize number_size(guint64 number)
{
    return (g_bit_storage(number) + 6) / 7;
}

static gsize name_size(const ClnStoredName *name)
{
    return name->form == CLN_NAME_VERBATIM ? number_size(name->verbatim.len) + name->verbatim.len
                                           : 0;
}

void cln_cell_encode(const ClnCell *cell, ClnBuffer *out)
{
    gsize expiry_size =
        cell->ttl ? number_size((guint64)cell->ttl) + number_size((guint64)cell->expires) : 0;
    gsize value_size = cell->large.id ? 8 + number_size(cell->large.size) : cell->value.len;
    cln_pack_string(out, cell->path);
    cln_pack_varint(out, 1 + 8 + expiry_size + name_size(&cell->name) + name_size(&cell->super) +
                             value_size);
    cln_buffer_append_byte(out, cell->name.form << CLN_CELL_NAME_SHIFT |
                                    cell->super.form << CLN_CELL_SUPER_SHIFT |
                                    (cell->ttl ? CLN_CELL_HAS_TTL : 0) |
                                    (cell->value_dropped ? CLN_CELL_VALUE_DROPPED : 0) |
                                    (cell->large.id ? CLN_CELL_VALUE_IS_LARGE : 0));
    cln_buffer_append_be(out, (guint64)cell->timestamp, 8);
    if (cell->ttl) {
        cln_pack_varint(out, (guint64)cell->ttl);
        cln_pack_varint(out, (guint64)cell->expires);
    }
    if (cell->name.form == CLN_NAME_VERBATIM)
        cln_pack_string(out, cell->name.verbatim);
    if (cell->super.form == CLN_NAME_VERBATIM)
        cln_pack_string(out, cell->super.verbatim);
    if (cell->large.id) {
        cln_buffer_append_be(out, cell->large.id, 8);
        cln_pack_varint(out, cell->large.size);
    } else {
        cln_buffer_append(out, cell->value);
    }
}

static inline ClnRawCell unpack_raw(ClnUnpacker *in)
{
    ClnBytes start = in->rest, path = cln_unpack_string(in);
    cln_unpack_string(in);
    return (ClnRawCell){cln_bytes(start.data, start.len - in->rest.len), path};
}

ClnRawCell cln_raw_cell_of(ClnBytes record)
{
    return unpack_raw(&(ClnUnpacker){record});
}

gboolean cln_raw_cell_has_ttl(const ClnRawCell *raw)
{
    ClnCell cell;
    return (cln_cell_decode_common(raw, &cell) & CLN_CELL_HAS_TTL) != 0;
}

void cln_cell_decode(const ClnRawCell *raw, ClnCell *cell)
{
    guint flags = cln_cell_decode_common(raw, cell);
    if (G_LIKELY(!(flags & ~CLN_CELL_COMMON_FLAGS)))
        return;
    ClnUnpacker in = {cell->value};
    if (cell->name.form == CLN_NAME_VERBATIM)
        cell->name.verbatim = cln_unpack_string(&in);
    if (cell->super.form == CLN_NAME_VERBATIM)
        cell->super.verbatim = cln_unpack_string(&in);
    cell->value = in.rest;
    if (flags & CLN_CELL_VALUE_IS_LARGE) {
        cell->value = CLN_ABSENT;
        cell->large.id = cln_unpack_be(&in, 8);
        cell->large.size = cln_unpack_varint(&in);
    }
}

gboolean cln_raw_cell_is_live(const ClnRawCell *raw, gint64 now)
{
    ClnCell cell;
    cln_cell_decode(raw, &cell);
    return cln_cell_is_live(&cell, now);
}

/* Arrays of cells */

void cln_cells_clear(ClnCellArray *cells)
{
    if (cells->raw)
        g_free(cells->raw);
    *cells = (ClnCellArray){0};
}

static void grow(ClnCellArray *cells, guint wanted)
{
    cells->capacity = MAX(MAX(MIN_CAPACITY, wanted), 2 * cells->capacity);
    cells->raw = g_renew(ClnRawCell, cells->raw, cells->capacity);
}

gboolean cln_cells_load(ClnCellArray *cells, ClnBytes records)
{
    ClnUnpacker in = {records};
    guint count = 0;
    for (; in.rest.len; count++) {
        if (G_UNLIKELY(count == cells->capacity))
            grow(cells, (guint)MIN(records.len / SMALL_CELL_SIZE, MAX_FIRST_CAPACITY));
        cells->raw[count] = unpack_raw(&in);
    }
    cells->count = in.overrun ? 0 : count;
    return !in.overrun;
}

void cln_cells_store(const ClnCellArray *cells, guint from, guint to, ClnBuffer *out)
{
    while (from < to) {
        /* Most cells are still adjacent in the buffer that they were loaded from. */
        ClnBytes run = cells->raw[from++].record;
        while (from < to && cells->raw[from].record.data == run.data + run.len)
            run.len += cells->raw[from++].record.len;
        cln_buffer_append(out, run);
    }
}

guint cln_cells_lower_bound(const ClnCellArray *cells, ClnBytes path)
{
    guint low = 0;
    for (guint high = cells->count; low < high;) {
        guint middle = low + (high - low) / 2;
        if (cln_precedes(cells->raw[middle].path, path))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const ClnRawCell *cln_cells_get(const ClnCellArray *cells, ClnBytes path)
{
    guint at = cln_cells_lower_bound(cells, path);
    return at < cells->count && cln_bytes_equal(cells->raw[at].path, path) ? &cells->raw[at] : NULL;
}

void cln_cells_set(ClnCellArray *cells, ClnRawCell raw)
{
    gboolean is_last = !cells->count || cln_precedes(cells->raw[cells->count - 1].path, raw.path);
    guint at = is_last ? cells->count : cln_cells_lower_bound(cells, raw.path);
    if (is_last || !cln_bytes_equal(cells->raw[at].path, raw.path)) {
        if (cells->count == cells->capacity)
            grow(cells, 0);
        memmove(cells->raw + at + 1, cells->raw + at, (cells->count++ - at) * sizeof raw);
    }
    cells->raw[at] = raw;
}

void cln_cells_remove(ClnCellArray *cells, guint from, guint to)
{
    if (from == to)
        return;
    memmove(cells->raw + from, cells->raw + to, (cells->count - to) * sizeof *cells->raw);
    cells->count -= to - from;
}

gint64 cln_cells_latest_expiry(const ClnCellArray *cells, guint from, guint to)
{
    gint64 latest = 0;
    for (guint i = from; i < to && latest != CLN_NEVER; i++) {
        ClnCell cell;
        cln_cell_decode(&cells->raw[i], &cell);
        latest = MAX(latest, cell.expires);
    }
    return latest;
}
