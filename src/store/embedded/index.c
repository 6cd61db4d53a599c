#include "store/embedded/index.h"

#include "base/ordered.h"
#include "base/packed.h"

enum {
    LONGEST_VERBATIM = 64,
    SHA256_SIZE = 32,
};

void cln_index_key_start(ClnBuffer *key, const ClnColumnDef *column, ClnBytes value)
{
    gsize start = cln_key_start(key, CLN_SPACE_INDEX, column->index_id).len;
    cln_type_append_key(column->type, value, key);
    /* Only equal values are looked up, so a digest does for a long one. */
    if (key->len - start > LONGEST_VERBATIM) {
        g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
        g_checksum_update(checksum, key->data + start, (gssize)(key->len - start));
        g_checksum_get_digest(checksum, key->data + start, &(gsize){SHA256_SIZE});
        key->len = start + SHA256_SIZE;
    }
    cln_ordered_close(key, start);
}

/* Returns FALSE where @cell has no entry. An expired cell's entry has expired with it. */
static gboolean key_of(ClnBuffer *key, const ClnColumnDef *column, const ClnRow *row,
                       const ClnCell *cell, gint64 now)
{
    if (!cell || !cln_cell_is_live(cell, now) || cln_type_check(column->type, cell->value))
        return FALSE;
    cln_index_key_start(key, column, cell->value);
    cln_buffer_append(key, row->id);
    return TRUE;
}

const ClnColumnDef *cln_index_at(const ClnFamily *family, ClnBytes path)
{
    const ClnColumnDef *column =
        family->columns->len ? cln_family_column_by_key(family, path) : NULL;
    return column && column->index_id ? column : NULL;
}

void cln_index_update(ClnTxn *txn, const ClnRow *row, const ClnCell *before, const ClnCell *after)
{
    const ClnColumnDef *column = cln_index_at(row->family, before ? before->path : after->path);
    if (!column)
        return;
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) value = {0};
    if (key_of(&key, column, row, before, txn->now))
        cln_txn_delete(txn, cln_buffer_bytes(&key));
    if (key_of(&key, column, row, after, txn->now)) {
        if (after->ttl)
            cln_pack_number(&value, (guint64)after->expires);
        cln_txn_put(txn, cln_buffer_bytes(&key), cln_buffer_bytes(&value));
    }
}

gint64 cln_index_entry_expires(ClnBytes value)
{
    return value.len ? (gint64)cln_unpack_number(&(ClnUnpacker){value}) : CLN_NEVER;
}
