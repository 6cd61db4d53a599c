#include "store/embedded/format/row-header.h"

#include "base/error.h"
#include "base/packed.h"

/* The flags in the first byte, which say what comes before the cells. */
enum {
    HAS_DELETES = 1 << 0,
    HAS_RANGE_TOMBSTONES = 1 << 1,
    HAS_PAGES = 1 << 2,
    HAS_DEFERRED_DELETES = 1 << 3,
    HAS_EXPIRED_RUNS = 1 << 4,
    HAS_HIDING_ALL = 1 << 5, /* a bit for each deferred delete */
    KNOWN_FLAGS = (1 << 6) - 1,
};

static void decode_deferred(ClnRowHeader *header, guint64 flags, ClnUnpacker *in)
{
    guint64 count = cln_unpack_varint(in);
    in->overrun |= count > CLN_MAX_DEFERRED_DELETES;
    for (; header->n_deferred < count && !in->overrun; header->n_deferred++) {
        ClnDeferredDelete *deletion = &header->deferred[header->n_deferred];
        deletion->timestamp = (gint64)cln_unpack_be(in, 8);
        deletion->paths.from = cln_unpack_string(in);
        /* No interval ends at the empty path, so that stands for "no upper bound". */
        ClnBytes to = cln_unpack_string(in);
        deletion->paths.to = to.len ? to : CLN_ABSENT;
    }
    guint64 hiding_all = flags & HAS_HIDING_ALL ? cln_unpack_varint(in) : 0;
    for (guint i = 0; i < header->n_deferred; i++)
        header->deferred[i].hides_all = (hiding_all >> i & 1) != 0;
}

static void make_empty(ClnRowHeader *header)
{
    memset(header, 0, offsetof(ClnRowHeader, deferred));
    header->cells.count = 0;
}

gboolean cln_row_header_decode(ClnRowHeader *header, ClnBytes record)
{
    make_empty(header);
    if (!record.data)
        return TRUE;
    ClnUnpacker in = {record};
    guint64 flags = cln_unpack_be(&in, 1);
    header->has_range_tombstones = (flags & HAS_RANGE_TOMBSTONES) != 0;
    header->has_expired_runs = (flags & HAS_EXPIRED_RUNS) != 0;
    if (flags & HAS_DELETES) {
        header->has_deletes = TRUE;
        header->newest_delete = (gint64)cln_unpack_be(&in, 8);
        header->deleted_at = (gint64)cln_unpack_varint(&in);
    }
    if (flags & HAS_PAGES) {
        header->page_group = cln_unpack_be(&in, 8);
        header->pages_expire = (gint64)cln_unpack_varint(&in);
        header->first_page = cln_unpack_string(&in);
        header->last_page = cln_unpack_string(&in);
    }
    if (flags & HAS_DEFERRED_DELETES)
        decode_deferred(header, flags, &in);
    if (flags <= KNOWN_FLAGS && !in.overrun && cln_cells_load(&header->cells, in.rest))
        return TRUE;
    make_empty(header);
    return FALSE;
}

void cln_row_header_encode_start(const ClnRowHeader *header, ClnBuffer *out)
{
    guint64 hiding_all = 0;
    for (guint i = 0; i < header->n_deferred; i++)
        hiding_all |= (guint64)(header->deferred[i].hides_all != FALSE) << i;
    cln_buffer_append_byte(out, (header->has_deletes ? HAS_DELETES : 0) |
                                    (header->has_range_tombstones ? HAS_RANGE_TOMBSTONES : 0) |
                                    (header->page_group ? HAS_PAGES : 0) |
                                    (header->n_deferred ? HAS_DEFERRED_DELETES : 0) |
                                    (header->has_expired_runs ? HAS_EXPIRED_RUNS : 0) |
                                    (hiding_all ? HAS_HIDING_ALL : 0));
    if (header->has_deletes) {
        cln_buffer_append_be(out, (guint64)header->newest_delete, 8);
        cln_pack_varint(out, (guint64)header->deleted_at);
    }
    if (header->page_group) {
        cln_buffer_append_be(out, header->page_group, 8);
        cln_pack_varint(out, (guint64)header->pages_expire);
        cln_pack_string(out, header->first_page);
        cln_pack_string(out, header->last_page);
    }
    if (header->n_deferred)
        cln_pack_varint(out, header->n_deferred);
    for (guint i = 0; i < header->n_deferred; i++) {
        cln_buffer_append_be(out, (guint64)header->deferred[i].timestamp, 8);
        cln_pack_string(out, header->deferred[i].paths.from);
        cln_pack_string(out, header->deferred[i].paths.to);
    }
    if (hiding_all)
        cln_pack_varint(out, hiding_all);
}

ClnBytes cln_row_header_encode(const ClnRowHeader *header, ClnBuffer *out)
{
    out->len = 0;
    cln_row_header_encode_start(header, out);
    cln_cells_store(&header->cells, 0, header->cells.count, out);
    return cln_buffer_bytes(out);
}

ClnBytes cln_merge_operand_encode(const ClnCellArray *cells, ClnBuffer *out)
{
    out->len = 0;
    cln_buffer_append_byte(out, 0);
    cln_cells_store(cells, 0, cells->count, out);
    return cln_buffer_bytes(out);
}

gboolean cln_row_header_merge(ClnBytes record, const ClnBytes *operands, gsize n_operands,
                              ClnBuffer *out)
{
    ClnRowHeader header, operand;
    header.cells = operand.cells = (ClnCellArray){0};
    gboolean is_valid = cln_row_header_decode(&header, record);
    for (gsize i = 0; is_valid && i < n_operands; i++) {
        is_valid = cln_row_header_decode(&operand, operands[i]);
        for (guint at = 0; at < operand.cells.count; at++)
            cln_cells_set(&header.cells, operand.cells.raw[at]);
    }
    cln_row_header_encode(&header, out);
    cln_cells_clear(&header.cells);
    cln_cells_clear(&operand.cells);
    return is_valid;
}

gboolean cln_row_header_apply(ClnBytes record, ClnBytes operand, ClnBuffer *out, GError **error)
{
    return cln_row_header_merge(record, &operand, 1, out) ||
           cln_fail(error, CLN_ERROR_DAMAGED, "a stored row cannot be read");
}

guint cln_row_header_count_unmerged(const ClnRowHeader *header)
{
    guint count = 0;
    while (count < header->cells.count &&
           !cln_row_header_is_inline(header, header->cells.raw[count].path))
        count++;
    return count;
}

void cln_row_header_take_unmerged(ClnRowHeader *header, ClnCellArray *unmerged)
{
    guint count = cln_row_header_count_unmerged(header);
    unmerged->count = 0;
    for (guint i = 0; i < count; i++)
        cln_cells_set(unmerged, header->cells.raw[i]);
    cln_cells_remove(&header->cells, 0, count);
}

gboolean cln_row_header_is_purgeable(const ClnRowHeader *header, const ClnFamily *family,
                                     gint64 now)
{
    return !header->n_deferred &&
           (!header->has_deletes || cln_is_past_grace(header->deleted_at, family, now)) &&
           (!header->page_group || cln_is_past_grace(header->pages_expire, family, now)) &&
           (!header->cells.count ||
            cln_is_past_grace(cln_cells_latest_expiry(&header->cells, 0, header->cells.count),
                              family, now));
}
