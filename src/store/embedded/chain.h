/* chain.h: a row that is open for changes, as a chain of pages that ends in its head. It finds the
 * cells around a path, and keeps every page small and none empty. What the cells mean is edit.h's.
 * Threads: its transaction's, which holds the row's lock. */
#pragma once

#include <stdatomic.h>

#include "store/embedded/head.h"

typedef struct {
    ClnTxn *txn;
    ClnRow row;
    ClnHead head;
    gboolean head_changed; /* by more than cln_chain_put */
    guint n_ignored; /* for the user: puts that lost, and cells that a delete was too old for */

    /* Private. */
    atomic_uint_fast64_t *next_chain;
    ClnBuffer record, key, value;
    gboolean is_unseen, existed, had_sweeps, lost_a_page;
    ClnPage patch; /* the cells that were put in the head */
    ClnBuffer patch_record;
    struct {
        gboolean is_open, changed;
        ClnPage cells;
        ClnBuffer from, last; /* it is the place of the paths between these */
    } page;
} ClnChain;

/* One chain can open many rows in turn. @next_chain gives out names that were never used. */
void cln_chain_init(ClnChain *chain, ClnTxn *txn, atomic_uint_fast64_t *next_chain);
void cln_chain_clear(ClnChain *chain);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnChain, cln_chain_clear)

void cln_chain_open(ClnChain *chain, ClnRow row);

/* For puts, about @bytes in all, that win whatever the row holds and that no index cares about.
 * Where reading the row would be costly, it seems empty. */
void cln_chain_open_to_overwrite(ClnChain *chain, ClnRow row, gsize bytes);

/* Returns the cells among which @path belongs, which last until the next call. *@last is the last
 * path that belongs there, or absent for the head's cells. */
ClnPage *cln_chain_locate(ClnChain *chain, ClnBytes path, ClnBytes *last);

/* Each changes @cells, which were just located. @slot must last until the row is closed. */
void cln_chain_put(ClnChain *chain, ClnPage *cells, ClnSlot slot);
void cln_chain_remove(ClnChain *chain, ClnPage *cells, guint from, guint to);

/* Puts the changes in the transaction. */
void cln_chain_close(ClnChain *chain);
