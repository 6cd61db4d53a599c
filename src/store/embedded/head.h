/* head.h: the record that every row has. It holds the row's last cells, which for most rows are
 * all of them, and says where the others are and what has been deleted.
 * A patch is a head that has only cells, each of which replaces whatever is at its path.
 * Ownership: a head borrows the bytes that it was read from, and those that it is given. */
#pragma once

#include "store/embedded/page.h"
#include "store/embedded/txn.h"

#define CLN_PAGES_OUT_OF_ORDER "a row's pages are out of order"

enum {
    CLN_MOST_SWEEPS = 16,
};

/* A delete whose cells are still being removed. Until then, it hides them. */
typedef struct {
    ClnSpan paths;
    gint64 timestamp;
} ClnSweep;

typedef struct {
    gboolean has_deletes;
    gboolean has_spans;   /* some delete covered more than one column */
    gint64 newest_delete; /* a timestamp: no delete suppresses a write above it */
    gint64 deleted_at;    /* Unix seconds, of the last delete */

    guint64 chain;       /* names the row's pages; 0 where it has none */
    ClnBytes first;      /* no page's key is before this path */
    ClnBytes fence;      /* paths up to this one are in pages, and later ones here */
    gint64 pages_expire; /* no cell in a page outlives this */

    guint n_sweeps;
    ClnSweep sweeps[CLN_MOST_SWEEPS];

    ClnPage cells;
} ClnHead;

/* Keeps the memory of @head's cells, so those must be set. An absent @record is an empty row.
 * Returns FALSE, and leaves an empty row, where @record is not a head. */
gboolean cln_head_decode(ClnHead *head, ClnBytes record);

/* Sets @out to the stored form of @header, and returns that. */
ClnBytes cln_head_encode(const ClnHead *head, ClnBuffer *out);

/* Appends all of the record but its cells, which follow. */
void cln_head_encode_start(const ClnHead *head, ClnBuffer *out);

/* Appends the record of a head that has only @cells. */
void cln_head_encode_patch(const ClnPage *cells, ClnBuffer *out);

/* A ClnMergeFunc. */
gboolean cln_head_merge(ClnBytes record, const ClnBytes *patches, gsize n_patches, ClnBuffer *out);

/* A patch that was written unseen can bring cells whose paths belong in pages. These strays are
 * the head's first cells, and stand in for any cells at their paths. */
guint cln_head_count_strays(const ClnHead *head);

/* Moves them to @strays, which is emptied first. */
void cln_head_take_strays(ClnHead *head, ClnPage *strays);

/* Whether the row is as if it had never been. */
gboolean cln_head_is_forgotten(const ClnHead *head, const ClnFamily *family, gint64 now);

/* Whether @cell is deleted and not yet removed. */
static inline gboolean cln_head_hides(const ClnHead *head, const ClnCell *cell)
{
    for (guint i = 0; i < head->n_sweeps; i++) {
        const ClnSweep *sweep = &head->sweeps[i];
        if (cell->timestamp <= sweep->timestamp && cln_span_holds(sweep->paths, cell->path))
            return TRUE;
    }
    return FALSE;
}

/* Whether @path, or the open end of a span, belongs among the head's own cells. */
static inline gboolean cln_head_holds(const ClnHead *head, ClnBytes path)
{
    return !head->chain || cln_precedes(head->fence, path);
}

/* Loads one of the row's pages, found by @path, and sets @last to the path that is its key.
 * The cells last until the next seek among pages. With CLN_AFTER, @path is the key of a page.
 * A page that contradicts the header or that previous page fails the transaction. */
gboolean cln_head_seek_page(const ClnHead *head, ClnTxn *txn, const ClnFamily *family, ClnSeek how,
                            ClnBytes path, ClnBuffer *scratch, ClnPage *page, ClnBuffer *last);
