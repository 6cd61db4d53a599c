/* row-header.h: the record that every row has. It holds the row's last cells, which for most rows
 * are all of them, and says where the others are and what has been deleted. A patch is a head that
 * has only cells, each of which replaces whatever is at its path. Ownership: a head borrows the
 * bytes that it was read from, and those that it is given. */
#pragma once

#include "store/embedded/format/cells.h"

enum {
    CLN_MAX_DEFERRED_DELETES = 16,
};

/* A delete whose cells are still being removed. Until then, it hides them. */
typedef struct {
    ClnInterval paths;
    gint64 timestamp;
} ClnDeferredDelete;

typedef struct {
    gboolean has_deletes;
    gboolean has_range_tombstones; /* some delete covered more than one column */
    gint64 newest_delete;          /* a timestamp: no delete suppresses a write above it */
    gint64 deleted_at;             /* Unix seconds, of the last delete */

    guint64 page_group;  /* names the row's pages; 0 where it has none */
    ClnBytes first_page; /* no page's key is before this path */
    ClnBytes last_page;  /* paths up to this one are in pages, and later ones here */
    gint64 pages_expire; /* no cell in a page outlives this */

    guint n_deferred;
    ClnDeferredDelete deferred[CLN_MAX_DEFERRED_DELETES];

    ClnCellArray cells;
} ClnRowHeader;

/* Keeps the memory of @header's cells, so those must be set. An absent @record is an empty row.
 * Returns FALSE, and leaves an empty row, where @record is not a head. */
gboolean cln_row_header_decode(ClnRowHeader *header, ClnBytes record);

/* Sets @out to the stored form of @header, and returns that. */
ClnBytes cln_row_header_encode(const ClnRowHeader *header, ClnBuffer *out);

/* Appends all of the record but its cells, which follow. */
void cln_row_header_encode_start(const ClnRowHeader *header, ClnBuffer *out);

/* Appends the record of a head that has only @cells. */
void cln_merge_operand_encode(const ClnCellArray *cells, ClnBuffer *out);

/* A ClnMergeFunc. */
gboolean cln_row_header_merge(ClnBytes record, const ClnBytes *operands, gsize n_operands,
                              ClnBuffer *out);

/* A patch that was written unseen can bring cells whose paths belong in pages. These strays are
 * the head's first cells, and stand in for any cells at their paths. */
guint cln_row_header_count_unmerged(const ClnRowHeader *header);

/* Moves them to @unmerged, which is emptied first. */
void cln_row_header_take_unmerged(ClnRowHeader *header, ClnCellArray *unmerged);

/* Whether the row is as if it had never been. */
gboolean cln_row_header_is_purgeable(const ClnRowHeader *header, const ClnFamily *family,
                                     gint64 now);

/* Whether @cell is deleted and not yet removed. */
static inline gboolean cln_row_header_hides(const ClnRowHeader *header, const ClnCell *cell)
{
    for (guint i = 0; i < header->n_deferred; i++) {
        const ClnDeferredDelete *deletion = &header->deferred[i];
        if (cell->timestamp <= deletion->timestamp &&
            cln_interval_contains(deletion->paths, cell->path))
            return TRUE;
    }
    return FALSE;
}

/* Whether @path, or the open end of a span, belongs among the head's own cells. */
static inline gboolean cln_row_header_is_inline(const ClnRowHeader *header, ClnBytes path)
{
    return !header->page_group || cln_precedes(header->last_page, path);
}
