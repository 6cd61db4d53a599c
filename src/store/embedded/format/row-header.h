/* row-header.h: the one record that every row has. It holds the row's last cells inline, and for
 * most rows those are all of its cells. It also says where the row's pages are, and summarizes its
 * deletes. A merge operand has the same encoding, with cells only. Each of its cells replaces the
 * cell with the same path.
 * Ownership: a header borrows the bytes that it was read from or is given. Threads: one. */
#pragma once

#include "store/embedded/format/cells.h"

enum {
    CLN_MAX_DEFERRED_DELETES = 16,
};

/* The part of a large delete that the maintenance thread has yet to apply. Meanwhile it hides the
 * cells that it covers, and suppresses writes as its tombstone will. */
typedef struct {
    ClnInterval paths;
    gint64 timestamp;
    gboolean hides_all; /* no page has a newer cell in @paths, so reads can jump over them */
} ClnDeferredDelete;

typedef struct {
    gboolean has_deletes;
    gboolean has_range_tombstones; /* some delete covered more than one column */
    gint64 newest_delete;          /* the highest timestamp of any delete */
    gint64 deleted_at;             /* when the last delete arrived, in Unix seconds */

    guint64 page_group;        /* the id in the keys of the row's pages; 0 if it has none */
    ClnBytes first_page;       /* a path: no page's key is before it */
    ClnBytes last_page;        /* paths up to this one belong in pages, and later ones inline */
    gint64 pages_expire;       /* no cell in a page expires later than this */
    gboolean has_expired_runs; /* see rows/expired-runs.h */

    guint n_deferred;
    ClnDeferredDelete deferred[CLN_MAX_DEFERRED_DELETES];

    ClnCellArray cells;
} ClnRowHeader;

/* Reuses the array @header->cells, which must be initialized. An absent @record is an empty row.
 * Returns FALSE, and leaves an empty row, if @record is malformed. */
gboolean cln_row_header_decode(ClnRowHeader *header, ClnBytes record);

/* Sets @out to the stored form of @header, and returns that. */
ClnBytes cln_row_header_encode(const ClnRowHeader *header, ClnBuffer *out);

/* Appends all of the record but its cells, which the caller appends next. */
void cln_row_header_encode_start(const ClnRowHeader *header, ClnBuffer *out);

/* Sets @out to a merge operand that puts @cells, and returns its bytes. */
ClnBytes cln_merge_operand_encode(const ClnCellArray *cells, ClnBuffer *out);

/* The merge operator. Applies @operands, oldest first, to the row header @record, and puts the
 * result in @out. If @record is absent, the result also serves as one operand that combines them
 * all. Returns FALSE for malformed input. */
gboolean cln_row_header_merge(ClnBytes record, const ClnBytes *operands, gsize n_operands,
                              ClnBuffer *out);

/* The same for one operand, with an error for malformed input. @out must not hold the inputs. */
gboolean cln_row_header_apply(ClnBytes record, ClnBytes operand, ClnBuffer *out, GError **error);

/* A blind write does not know the row's pages, so its merge operand can add cells to the header
 * whose paths belong in pages. These "unmerged cells" sort first in the header, and override any
 * cells with the same paths in the pages. The next write that reads the row moves them there. */
guint cln_row_header_count_unmerged(const ClnRowHeader *header);

/* Moves the unmerged cells to @unmerged, replacing its contents. */
void cln_row_header_take_unmerged(ClnRowHeader *header, ClnCellArray *unmerged);

/* Whether the row can be removed: all its cells have expired, and the grace period of those and of
 * its deletes is over. */
gboolean cln_row_header_is_purgeable(const ClnRowHeader *header, const ClnFamily *family,
                                     gint64 now);

/* Whether a deferred delete covers @cell. */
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

/* Whether @path belongs in the header rather than in a page. An absent @path does. */
static inline gboolean cln_row_header_is_inline(const ClnRowHeader *header, ClnBytes path)
{
    return !header->page_group || cln_precedes(header->last_page, path);
}
