#include "store/embedded/format/cells.h"

#include "base/ordered.h"

/* An array starts with room for a page of small cells, so that loading seldom moves it. */
enum {
    SMALL_CELL_SIZE = 32,
    MIN_CAPACITY = 32,
    MAX_FIRST_CAPACITY = 128,
};

/* Names */

static inline ClnStoredName store_name(const ClnType *type, ClnBytes name, ClnBytes key,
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

/* Returns the size of the super column's part of the path. */
G_NO_INLINE static gsize set_super_name(ClnCell *cell, const ClnParent *parent, ClnBuffer *scratch)
{
    g_auto(ClnBuffer) key = {0};
    gsize size = cln_ordered_read(cell->path, &key);
    cell->super =
        store_name(parent->family->comparator, parent->super, cln_buffer_bytes(&key), scratch);
    return size;
}

void cln_cell_set_names(ClnCell *cell, const ClnParent *parent, ClnBytes column, ClnBuffer *scratch)
{
    gsize super_size = parent->super.data ? set_super_name(cell, parent, scratch) : 0;
    cell->name = store_name(cln_family_column_type(parent->family), column,
                            cln_bytes_after(cell->path, super_size), scratch);
}

gsize cln_path_super_size(const ClnFamily *family, ClnBytes path)
{
    return cln_family_is_super(family) ? cln_ordered_read(path, NULL) : 0;
}

/* Encoded cells; ../FORMAT.md has the layout. */

static inline gsize name_size(const ClnStoredName *name)
{
    return name->form == CLN_NAME_VERBATIM ? cln_string_size(name->verbatim.len) : 0;
}

/* The size of the string that follows the path. */
G_ALWAYS_INLINE static inline gsize body_size(const ClnCell *cell)
{
    gsize expiry_size =
        cell->ttl ? cln_varint_size((guint64)cell->ttl) + cln_varint_size((guint64)cell->expires)
                  : 0;
    gsize value_size = cell->large.id ? 8 + cln_varint_size(cell->large.size) : cell->value.len;
    return 1 + 8 + expiry_size + name_size(&cell->name) + name_size(&cell->super) + value_size;
}

G_ALWAYS_INLINE static inline void put_body(guint8 *at, const ClnCell *cell, gsize size)
{
    at = cln_put_varint(at, size);
    at[0] = (guint8)(cell->name.form << CLN_CELL_NAME_SHIFT |
                     cell->super.form << CLN_CELL_SUPER_SHIFT | (cell->ttl ? CLN_CELL_HAS_TTL : 0) |
                     (cell->value_dropped ? CLN_CELL_VALUE_DROPPED : 0) |
                     (cell->large.id ? CLN_CELL_VALUE_IS_LARGE : 0));
    cln_put_be(at + 1, (guint64)cell->timestamp, 8);
    at += 1 + 8;
    if (cell->ttl) {
        at = cln_put_varint(at, (guint64)cell->ttl);
        at = cln_put_varint(at, (guint64)cell->expires);
    }
    if (cell->name.form == CLN_NAME_VERBATIM)
        at = cln_put_string(at, cell->name.verbatim);
    if (cell->super.form == CLN_NAME_VERBATIM)
        at = cln_put_string(at, cell->super.verbatim);
    if (cell->large.id) {
        cln_put_be(at, cell->large.id, 8);
        cln_put_varint(at + 8, cell->large.size);
    } else if (cell->value.len) {
        memcpy(at, cell->value.data, cell->value.len);
    }
}

void cln_cell_encode(const ClnCell *cell, ClnBuffer *out)
{
    gsize size = body_size(cell);
    cln_pack_string(out, cell->path);
    put_body(cln_buffer_extend(out, cln_string_size(size)), cell, size);
}

ClnRawCell cln_raw_cell_new(const ClnCell *cell, ClnArena *arena)
{
    gsize size = body_size(cell), len = cln_string_size(cell->path.len) + cln_string_size(size);
    guint8 *record = cln_arena_take(arena, len), *path_end = cln_put_string(record, cell->path);
    put_body(path_end, cell, size);
    return (ClnRawCell){cln_bytes(record, len),
                        cln_bytes(path_end - cell->path.len, cell->path.len)};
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

gboolean cln_cells_find(const ClnCellArray *cells, ClnBytes path, guint *index)
{
    guint low = 0, high = cells->count;
    for (guint at = MIN(*index, high - 1); low < high; at = low + (high - low) / 2) {
        int order = cln_bytes_compare(cells->raw[at].path, path);
        if (!order) {
            *index = at;
            return TRUE;
        }
        if (order < 0)
            low = at + 1;
        else
            high = at;
    }
    *index = low;
    return FALSE;
}

const ClnRawCell *cln_cells_get(const ClnCellArray *cells, ClnBytes path)
{
    guint index = cells->count / 2;
    return cln_cells_find(cells, path, &index) ? &cells->raw[index] : NULL;
}

void cln_cells_insert(ClnCellArray *cells, guint index, ClnRawCell raw)
{
    if (G_UNLIKELY(cells->count == cells->capacity))
        grow(cells, 0);
    if (index < cells->count)
        memmove(cells->raw + index + 1, cells->raw + index, (cells->count - index) * sizeof raw);
    cells->raw[index] = raw;
    cells->count++;
}

void cln_cells_set(ClnCellArray *cells, ClnRawCell raw)
{
    guint index = cells->count;
    if (cln_cells_find(cells, raw.path, &index))
        cells->raw[index] = raw;
    else
        cln_cells_insert(cells, index, raw);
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
