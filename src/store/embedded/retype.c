#include "store/embedded/retype.h"

#include "model/retype.h"
#include "store/embedded/cursor.h"

static gboolean check_row_types(ClnCursor *cursor, ClnBytes key, const ClnFamily *family,
                                gboolean reads_values, GError **error)
{
    const ClnFamily *earlier = cursor->family;
    g_auto(ClnBuffer) scratch = {0};
    ClnCell cell;
    cln_cursor_seek(cursor, CLN_WHOLE_SPAN, FALSE);
    gboolean has_cell = cln_cursor_next(cursor, &cell);
    if (has_cell && !cln_retype_check_key(earlier, family, key, error))
        return FALSE;
    for (; reads_values && has_cell; has_cell = cln_cursor_next(cursor, &cell)) {
        ClnBytes name =
            cln_cell_name(&cell, family, cln_path_super_size(family, cell.path), &scratch);
        if (name.data && !cln_retype_check_value(earlier, family, key, name, cell.value, error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_retype_check_rows(ClnTxn *txn, const ClnPartitioner *partitioner,
                               const ClnFamily *earlier, const ClnFamily *family, GError **error)
{
    g_autofree char *reshaped = cln_family_reshaped(earlier, family);
    gboolean reads_values = !reshaped && cln_retype_affects_values(earlier, family);
    if (reshaped || !(reads_values || cln_retype_affects_keys(earlier, family)))
        return TRUE;
    g_auto(ClnCursor) cursor = {0};
    g_auto(ClnBuffer) place = {0};
    g_auto(ClnBuffer) key = {0};
    cln_cursor_init(&cursor, txn, earlier);
    gsize shared = cln_key_start(&place, CLN_SPACE_HEADS, earlier->id).len;
    for (ClnRecord found; cln_txn_seek(txn, CLN_AFTER, cln_buffer_bytes(&place), shared, &found);) {
        cln_buffer_set(&place, found.key);
        key.len = 0;
        cln_row_id_read_key(partitioner, cln_bytes_after(found.key, shared), &key);
        cln_cursor_open_record(&cursor, found.value);
        if (!check_row_types(&cursor, cln_buffer_bytes(&key), family, reads_values, error))
            return FALSE;
    }
    return cln_txn_check(txn, error);
}
