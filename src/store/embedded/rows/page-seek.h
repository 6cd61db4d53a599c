/* page-seek.h: loads one of a row's pages, and checks it against the row header.
 * Threads: the transaction's. */
#pragma once

#include "store/embedded/format/row-header.h"
#include "store/embedded/rows/txn.h"

#define CLN_PAGES_OUT_OF_ORDER "a row's pages are out of order"

/* Seeks from @path, loads the page found into @page, and sets @last to the upper bound in that
 * page's key. The cells last until the transaction's next seek of a page. With CLN_AFTER, @path
 * must be the upper bound of a page. A page that contradicts the header, or that previous page,
 * fails the transaction. */
gboolean cln_page_seek(const ClnRowHeader *header, ClnTxn *txn, const ClnFamily *family,
                       ClnSeek how, ClnBytes path, ClnBuffer *scratch, ClnCellArray *page,
                       ClnBuffer *last);
