/* page-seek.h: x */
#pragma once

#include "store/embedded/format/row-header.h"
#include "store/embedded/rows/txn.h"

#define CLN_PAGES_OUT_OF_ORDER "a row's pages are out of order"

/* Loads one of the row's pages, found by @path, and sets @last to the path that is its key.
 * The cells last until the next seek among pages. With CLN_AFTER, @path is the key of a page.
 * A page that contradicts the header or that previous page fails the transaction. */
gboolean cln_page_seek(const ClnRowHeader *header, ClnTxn *txn, const ClnFamily *family,
                       ClnSeek how, ClnBytes path, ClnBuffer *scratch, ClnCellArray *page,
                       ClnBuffer *last);
