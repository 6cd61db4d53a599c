#include "store/embedded/chain.h"

/* A write rewrites one page, and a slice reads several: these balance the two. A page may pass
 * PAGE_BYTES to hold FEW_CELLS, so that a row of a few large columns is still one record. They
 * are no part of the format. */
enum {
    PAGE_BYTES = 2048,
    FEW_CELLS = 16,
    MOST_PAGE_BYTES = 32 * 1024,
    MOST_OPEN_CELLS = 1024, /* a large batch is stored as it goes */
};

/* A read of a head has to apply all patches since it was last written whole. So it is written
 * whole once in about this many changes, or bytes of them. */
enum {
    PATCHES_IN_A_ROW = 32,
    PATCH_BYTES_IN_A_ROW = 8192,
};

void cln_chain_init(ClnChain *chain, ClnTxn *txn, atomic_uint_fast64_t *next_chain)
{
    *chain = (ClnChain){txn, .next_chain = next_chain};
}

void cln_chain_clear(ClnChain *chain)
{
    cln_page_clear(&chain->head.cells);
    cln_page_clear(&chain->page.cells);
    cln_page_clear(&chain->patch);
    cln_buffer_clear(&chain->patch_record);
    cln_buffer_clear(&chain->record);
    cln_buffer_clear(&chain->key);
    cln_buffer_clear(&chain->value);
    cln_buffer_clear(&chain->page.from);
    cln_buffer_clear(&chain->page.last);
}

/* Opening */

/* Chance stands in for a count, which a row that is not read has no place for. */
static gboolean may_patch(gsize bytes)
{
    static _Thread_local guint32 dice;
    dice = dice * 1664525 + 1013904223;
    return (dice >> 16) % PATCH_BYTES_IN_A_ROW >=
           MAX(bytes, PATCH_BYTES_IN_A_ROW / PATCHES_IN_A_ROW);
}

static void start(ClnChain *chain, ClnRow row, ClnBytes record, gboolean is_unseen)
{
    chain->row = row;
    chain->existed = record.data != NULL;
    if (!cln_head_decode(&chain->head, record))
        cln_txn_report_damage(chain->txn, row.family, "row");
    chain->is_unseen = is_unseen;
    chain->had_sweeps = chain->head.n_sweeps > 0;
    chain->head_changed = chain->lost_a_page = FALSE;
    chain->patch.count = chain->n_ignored = 0;
}

void cln_chain_open(ClnChain *chain, ClnRow row)
{
    gboolean found =
        cln_txn_get(chain->txn, cln_key_of_row(&chain->key, CLN_SPACE_HEADS, &row), &chain->record);
    start(chain, row, found ? cln_buffer_bytes(&chain->record) : CLN_ABSENT, FALSE);
    g_auto(ClnPage) strays = {0};
    cln_head_take_strays(&chain->head, &strays);
    for (guint i = 0; i < strays.count; i++) {
        cln_chain_put(chain, cln_chain_locate(chain, strays.slots[i].path, &(ClnBytes){0}),
                      strays.slots[i]);
        chain->head_changed = TRUE;
    }
}

void cln_chain_open_to_overwrite(ClnChain *chain, ClnRow row, gsize bytes)
{
    if (!cln_txn_is_near(chain->txn, cln_key_of_row(&chain->key, CLN_SPACE_HEADS, &row)) &&
        may_patch(bytes))
        start(chain, row, CLN_ABSENT, TRUE);
    else
        cln_chain_open(chain, row);
}

/* Storing pages */

static gboolean too_large(gsize bytes, gsize cells)
{
    return bytes > MOST_PAGE_BYTES || (bytes > PAGE_BYTES && cells > FEW_CELLS);
}

static ClnBytes page_key(ClnChain *chain, ClnBytes last)
{
    return cln_key_of_page(&chain->key, chain->row.family, chain->head.chain, last);
}

/* Sets one of the head's paths. */
static void set_bound(ClnChain *chain, ClnBytes *bound, ClnBytes path)
{
    *bound = cln_bytes_keep(chain->txn->arena, path);
    chain->head_changed = TRUE;
}

static void put_page(ClnChain *chain, const ClnPage *cells, guint from, guint to, ClnBytes last)
{
    ClnHead *head = &chain->head;
    gboolean is_first = !head->chain;
    if (is_first) {
        head->chain = atomic_fetch_add(chain->next_chain, 1);
        head->pages_expire = 0;
    }
    if (is_first || cln_precedes(last, head->first))
        set_bound(chain, &head->first, last);
    if (is_first || cln_precedes(head->fence, last))
        set_bound(chain, &head->fence, last);
    gint64 expires = head->pages_expire == CLN_NEVER ? 0 : cln_page_expires(cells, from, to);
    if (expires > head->pages_expire) {
        head->pages_expire = expires;
        chain->head_changed = TRUE;
    }
    chain->value.len = 0;
    cln_page_store(cells, from, to, &chain->value);
    cln_txn_put(chain->txn, page_key(chain, last), cln_buffer_bytes(&chain->value));
}

/* Cuts pages off the front of @cells while more than @least remain and are too large. Each is
 * filled to 1 / @slack of the limit. */
static void cut_pages(ClnChain *chain, ClnPage *cells, guint least, gsize slack)
{
    gsize rest = 0;
    for (guint i = 0; i < cells->count; i++)
        rest += cells->slots[i].record.len;
    guint from = 0;
    while (cells->count - from > least && too_large(rest, cells->count - from)) {
        guint to = from + 1;
        gsize bytes = cells->slots[from].record.len;
        while (to + least < cells->count &&
               !too_large((bytes + cells->slots[to].record.len) * slack, (to + 1 - from) * slack))
            bytes += cells->slots[to++].record.len;
        put_page(chain, cells, from, to, cells->slots[to - 1].path);
        rest -= bytes;
        from = to;
    }
    cln_page_remove(cells, 0, from);
}

/* Rows mostly grow at their end, so pages that leave the head are full. */
static void cut_head(ClnChain *chain)
{
    if (!chain->is_unseen)
        cut_pages(chain, &chain->head.cells, 0, 1);
}

static void close_page(ClnChain *chain)
{
    ClnPage *cells = &chain->page.cells;
    ClnBytes last = cln_buffer_bytes(&chain->page.last);
    if (chain->page.changed && cells->count) {
        cut_pages(chain, cells, 1, 2);
        put_page(chain, cells, 0, cells->count, last);
    } else if (chain->page.changed) {
        cln_txn_delete(chain->txn, page_key(chain, last));
        chain->lost_a_page = TRUE;
    }
    chain->page.is_open = chain->page.changed = FALSE;
}

/* Finding pages */

static gboolean seek_page(ClnChain *chain, ClnSeek how, ClnBytes path)
{
    return cln_head_seek_page(&chain->head, chain->txn, chain->row.family, how, path, &chain->key,
                              &chain->page.cells, &chain->page.last);
}

static gboolean open_page_holds(const ClnChain *chain, ClnBytes path)
{
    return chain->page.is_open && chain->page.cells.count <= MOST_OPEN_CELLS &&
           !cln_precedes(path, cln_buffer_bytes(&chain->page.from)) &&
           !cln_precedes(cln_buffer_bytes(&chain->page.last), path);
}

ClnPage *cln_chain_locate(ClnChain *chain, ClnBytes path, ClnBytes *last)
{
    if (chain->head.cells.count > MOST_OPEN_CELLS)
        cut_head(chain);
    *last = CLN_ABSENT;
    if (cln_head_holds(&chain->head, path))
        return &chain->head.cells;
    if (!open_page_holds(chain, path)) {
        close_page(chain);
        /* Where the pages up to the fence are gone, a new one takes their place. */
        if (!seek_page(chain, CLN_AT_OR_AFTER, path))
            cln_buffer_set(&chain->page.last, chain->head.fence);
        cln_buffer_set(&chain->page.from, path);
        chain->page.is_open = TRUE;
    }
    *last = cln_buffer_bytes(&chain->page.last);
    return &chain->page.cells;
}

void cln_chain_put(ClnChain *chain, ClnPage *cells, ClnSlot slot)
{
    cln_page_set(cells, slot);
    if (cells != &chain->head.cells)
        chain->page.changed = TRUE;
    else if (!chain->head_changed)
        cln_page_set(&chain->patch, slot);
}

void cln_chain_remove(ClnChain *chain, ClnPage *cells, guint from, guint to)
{
    cln_page_remove(cells, from, to);
    *(cells == &chain->head.cells ? &chain->head_changed : &chain->page.changed) = TRUE;
}

/* Closing */

/* Draws the head's bounds in to the pages that are left. */
static void find_ends(ClnChain *chain)
{
    ClnHead *head = &chain->head;
    chain->head_changed = TRUE;
    if (!seek_page(chain, CLN_AT_OR_AFTER, head->first)) {
        head->chain = 0;
        return;
    }
    set_bound(chain, &head->first, cln_buffer_bytes(&chain->page.last));
    if (seek_page(chain, CLN_BEFORE, cln_successor(&chain->page.from, head->fence)))
        set_bound(chain, &head->fence, cln_buffer_bytes(&chain->page.last));
}

static ClnBytes encode_patch(ClnChain *chain)
{
    chain->patch_record.len = 0;
    cln_head_encode_patch(&chain->patch, &chain->patch_record);
    return cln_buffer_bytes(&chain->patch_record);
}

/* A counter's timestamp has a meaning only beside its head, which compaction may drop from under a
 * patch. */
static gboolean is_worth_patching(const ClnChain *chain)
{
    return !chain->head_changed && chain->patch.count * 2 < chain->head.cells.count &&
           !cln_family_is_counter(chain->row.family) && may_patch(0);
}

static void put_head(ClnChain *chain, ClnBytes key)
{
    ClnBytes value = cln_head_encode(&chain->head, &chain->value);
    if (is_worth_patching(chain))
        cln_txn_patch(chain->txn, key, encode_patch(chain), value);
    else
        cln_txn_put(chain->txn, key, value);
}

void cln_chain_close(ClnChain *chain)
{
    const ClnHead *head = &chain->head;
    ClnTxn *txn = chain->txn;
    close_page(chain);
    if (chain->lost_a_page)
        find_ends(chain);
    if (!chain->head_changed && !chain->patch.count)
        return;
    cut_head(chain);

    if (chain->had_sweeps != (head->n_sweeps > 0))
        cln_txn_put(txn, cln_key_of_sweep(&chain->key, &chain->row),
                    head->n_sweeps ? CLN_EMPTY : CLN_ABSENT);
    ClnBytes key = cln_key_of_row(&chain->key, CLN_SPACE_HEADS, &chain->row);
    if (chain->is_unseen)
        cln_txn_patch(txn, key, encode_patch(chain), CLN_ABSENT);
    else if (!cln_head_is_forgotten(head, chain->row.family, txn->now))
        put_head(chain, key);
    else if (chain->existed)
        cln_txn_delete(txn, key);
}
