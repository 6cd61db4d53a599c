#include "store/embedded/rows/page-seek.h"

/* Confirms a seek that found no page. The pages at the header's bounds exist, unless compaction has
 * removed them as expired. So this tries a point lookup of the page that the seek was heading for,
 * which takes a different code path through RocksDB. */
static void check_no_page(const ClnRowHeader *header, ClnTxn *txn, const ClnFamily *family,
                          ClnSeek how, ClnBuffer *scratch)
{
    g_auto(ClnBuffer) value = {0};
    ClnBytes bound = how == CLN_BEFORE ? header->first_page : header->last_page;
    if (cln_txn_get(txn, cln_key_of_page(scratch, family, header->page_group, bound), &value))
        cln_txn_report_inconsistency(txn, family, "a seek has missed one of a row's pages");
}

/* @key is the upper bound of @page. @previous is that of the page before, or absent if unknown. */
static void check_page(const ClnRowHeader *header, ClnTxn *txn, const ClnFamily *family,
                       const ClnCellArray *page, ClnBytes key, ClnBytes previous)
{
    if (cln_precedes(key, header->first_page) || cln_precedes(header->last_page, key))
        cln_txn_report_inconsistency(txn, family, "a page lies outside its row header's bounds");
    else if (cln_precedes(key, page->raw[page->count - 1].path) ||
             (previous.data && !cln_precedes(previous, page->raw[0].path)))
        cln_txn_report_inconsistency(txn, family, CLN_PAGES_OUT_OF_ORDER);
}

gboolean cln_page_seek(const ClnRowHeader *header, ClnTxn *txn, const ClnFamily *family,
                       ClnSeek how, ClnBytes path, ClnBuffer *scratch, ClnCellArray *page,
                       ClnBuffer *last)
{
    /* A row that is used as a queue has many deleted pages before its first, and RocksDB would step
     * over each of them. */
    if (how == CLN_AT_OR_AFTER && cln_precedes(path, header->first_page))
        path = header->first_page;
    page->count = 0;
    if ((how == CLN_BEFORE && !cln_precedes(header->first_page, path)) ||
        (how == CLN_AFTER && !cln_precedes(path, header->last_page)))
        return FALSE;

    ClnBytes key = cln_key_of_page(scratch, family, header->page_group, path);
    ClnRecord found;
    if (!cln_txn_seek(txn, how, key, key.len - path.len, &found)) {
        check_no_page(header, txn, family, how, scratch);
        return FALSE;
    }
    if (!cln_cells_load(page, found.value) || !page->count)
        cln_txn_report_damage(txn, family, "page");
    else
        check_page(header, txn, family, page, cln_page_key_path(found.key),
                   how == CLN_AFTER ? path : CLN_ABSENT);
    cln_buffer_set(last, cln_page_key_path(found.key));
    return !txn->error;
}
