#include "store/embedded/head.h"

#include "base/packed.h"

/* The record's first byte says which parts come before the cells. */
enum {
    HAS_DELETES = 1 << 0,
    HAS_SPANS = 1 << 1,
    HAS_PAGES = 1 << 2,
    HAS_SWEEPS = 1 << 3,
    KNOWN_FLAGS = (1 << 4) - 1,
};

static void decode_sweeps(ClnHead *head, ClnUnpacker *in)
{
    guint64 count = cln_unpack_number(in);
    in->overrun |= count > CLN_MOST_SWEEPS;
    for (; head->n_sweeps < count && !in->overrun; head->n_sweeps++) {
        ClnSweep *sweep = &head->sweeps[head->n_sweeps];
        sweep->timestamp = (gint64)cln_unpack_be(in, 8);
        sweep->paths.from = cln_unpack_string(in);
        /* No span ends at the empty path, which leaves that to mean open. */
        ClnBytes to = cln_unpack_string(in);
        sweep->paths.to = to.len ? to : CLN_ABSENT;
    }
}

static void make_empty(ClnHead *head)
{
    memset(head, 0, offsetof(ClnHead, sweeps));
    head->cells.count = 0;
}

gboolean cln_head_decode(ClnHead *head, ClnBytes record)
{
    make_empty(head);
    if (!record.data)
        return TRUE;
    ClnUnpacker in = {record};
    guint64 flags = cln_unpack_be(&in, 1);
    head->has_spans = (flags & HAS_SPANS) != 0;
    if (flags & HAS_DELETES) {
        head->has_deletes = TRUE;
        head->newest_delete = (gint64)cln_unpack_be(&in, 8);
        head->deleted_at = (gint64)cln_unpack_number(&in);
    }
    if (flags & HAS_PAGES) {
        head->chain = cln_unpack_be(&in, 8);
        head->pages_expire = (gint64)cln_unpack_number(&in);
        head->first = cln_unpack_string(&in);
        head->fence = cln_unpack_string(&in);
    }
    if (flags & HAS_SWEEPS)
        decode_sweeps(head, &in);
    if (flags <= KNOWN_FLAGS && !in.overrun && cln_page_load(&head->cells, in.rest))
        return TRUE;
    make_empty(head);
    return FALSE;
}

void cln_head_encode_start(const ClnHead *head, ClnBuffer *out)
{
    cln_buffer_append_byte(
        out, (head->has_deletes ? HAS_DELETES : 0) | (head->has_spans ? HAS_SPANS : 0) |
                 (head->chain ? HAS_PAGES : 0) | (head->n_sweeps ? HAS_SWEEPS : 0));
    if (head->has_deletes) {
        cln_buffer_append_be(out, (guint64)head->newest_delete, 8);
        cln_pack_number(out, (guint64)head->deleted_at);
    }
    if (head->chain) {
        cln_buffer_append_be(out, head->chain, 8);
        cln_pack_number(out, (guint64)head->pages_expire);
        cln_pack_string(out, head->first);
        cln_pack_string(out, head->fence);
    }
    if (head->n_sweeps)
        cln_pack_number(out, head->n_sweeps);
    for (guint i = 0; i < head->n_sweeps; i++) {
        cln_buffer_append_be(out, (guint64)head->sweeps[i].timestamp, 8);
        cln_pack_string(out, head->sweeps[i].paths.from);
        cln_pack_string(out, head->sweeps[i].paths.to);
    }
}

ClnBytes cln_head_encode(const ClnHead *head, ClnBuffer *out)
{
    out->len = 0;
    cln_head_encode_start(head, out);
    cln_page_store(&head->cells, 0, head->cells.count, out);
    return cln_buffer_bytes(out);
}

void cln_head_encode_patch(const ClnPage *cells, ClnBuffer *out)
{
    cln_buffer_append_byte(out, 0);
    cln_page_store(cells, 0, cells->count, out);
}

gboolean cln_head_merge(ClnBytes record, const ClnBytes *patches, gsize n_patches, ClnBuffer *out)
{
    ClnHead head, patch;
    head.cells = patch.cells = (ClnPage){0};
    gboolean is_sound = cln_head_decode(&head, record);
    for (gsize i = 0; is_sound && i < n_patches; i++) {
        is_sound = cln_head_decode(&patch, patches[i]);
        for (guint at = 0; at < patch.cells.count; at++)
            cln_page_set(&head.cells, patch.cells.slots[at]);
    }
    cln_head_encode(&head, out);
    cln_page_clear(&head.cells);
    cln_page_clear(&patch.cells);
    return is_sound;
}

guint cln_head_count_strays(const ClnHead *head)
{
    guint count = 0;
    while (count < head->cells.count && !cln_head_holds(head, head->cells.slots[count].path))
        count++;
    return count;
}

void cln_head_take_strays(ClnHead *head, ClnPage *strays)
{
    guint count = cln_head_count_strays(head);
    strays->count = 0;
    for (guint i = 0; i < count; i++)
        cln_page_set(strays, head->cells.slots[i]);
    cln_page_remove(&head->cells, 0, count);
}

gboolean cln_head_is_forgotten(const ClnHead *head, const ClnFamily *family, gint64 now)
{
    return !head->n_sweeps &&
           (!head->has_deletes || cln_is_forgotten(head->deleted_at, family, now)) &&
           (!head->chain || cln_is_forgotten(head->pages_expire, family, now)) &&
           (!head->cells.count ||
            cln_is_forgotten(cln_page_expires(&head->cells, 0, head->cells.count), family, now));
}

/* The pages at the header's bounds exist, unless compaction has removed them as expired. A seek
 * towards one of them that finds nothing is confirmed by a point lookup, which takes another way
 * through RocksDB. */
static void check_no_page(const ClnHead *head, ClnTxn *txn, const ClnFamily *family, ClnSeek how,
                          ClnBuffer *scratch)
{
    g_auto(ClnBuffer) value = {0};
    ClnBytes bound = how == CLN_BEFORE ? head->first : head->fence;
    if (cln_txn_get(txn, cln_key_of_page(scratch, family, head->chain, bound), &value))
        cln_txn_report_inconsistency(txn, family, "a seek has missed one of a row's pages");
}

/* @previous is the key of the page before @page, or absent where that is not known. */
static void check_page(const ClnHead *head, ClnTxn *txn, const ClnFamily *family,
                       const ClnPage *page, ClnBytes key, ClnBytes previous)
{
    if (cln_precedes(key, head->first) || cln_precedes(head->fence, key))
        cln_txn_report_inconsistency(txn, family, "a page lies outside its row header's bounds");
    else if (cln_precedes(key, page->slots[page->count - 1].path) ||
             (previous.data && !cln_precedes(previous, page->slots[0].path)))
        cln_txn_report_inconsistency(txn, family, CLN_PAGES_OUT_OF_ORDER);
}

gboolean cln_head_seek_page(const ClnHead *head, ClnTxn *txn, const ClnFamily *family, ClnSeek how,
                            ClnBytes path, ClnBuffer *scratch, ClnPage *page, ClnBuffer *last)
{
    /* A queue leaves a trail of deleted pages before its first, which RocksDB would step over. */
    if (how == CLN_AT_OR_AFTER && cln_precedes(path, head->first))
        path = head->first;
    page->count = 0;
    if ((how == CLN_BEFORE && !cln_precedes(head->first, path)) ||
        (how == CLN_AFTER && !cln_precedes(path, head->fence)))
        return FALSE;

    ClnBytes key = cln_key_of_page(scratch, family, head->chain, path);
    ClnRecord found;
    if (!cln_txn_seek(txn, how, key, key.len - path.len, &found)) {
        check_no_page(head, txn, family, how, scratch);
        return FALSE;
    }
    if (!cln_page_load(page, found.value) || !page->count)
        cln_txn_report_damage(txn, family, "page");
    else
        check_page(head, txn, family, page, cln_page_key_path(found.key),
                   how == CLN_AFTER ? path : CLN_ABSENT);
    cln_buffer_set(last, cln_page_key_path(found.key));
    return !txn->error;
}
