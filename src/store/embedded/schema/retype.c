#include "store/embedded/schema/retype.h"

#include "model/retype.h"
#include "store/embedded/core/state.h"
#include "store/embedded/rows/cursor.h"

struct ClnRetyping {
    const ClnPartitioner *partitioner;
    GHashTable *families;    /* maps each affected family's old definition to its new one */
    GError *_Atomic refusal; /* the error for the first write that does not fit the new types */
};

ClnRetyping *cln_retyping_new(const ClnSchema *before, const ClnSchema *after)
{
    g_autoptr(GHashTable) affected = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) families = cln_schema_changed_families(after, before);
    for (guint i = 0; i < families->len; i++) {
        ClnFamily *family = families->pdata[i];
        const ClnFamily *earlier = cln_schema_find_by_id(before, family->id);
        /* alter.c refuses an incompatible change if the family has a live column. */
        g_autofree char *reshaped = earlier ? cln_family_incompatibility(earlier, family) : NULL;
        if (earlier && !reshaped && cln_schema_serves(after, family) &&
            (cln_retype_affects_keys(earlier, family) ||
             cln_retype_affects_values(earlier, family)))
            g_hash_table_insert(affected, (gpointer)earlier, family);
    }
    if (!g_hash_table_size(affected))
        return NULL;
    ClnRetyping *retyping = g_new0(ClnRetyping, 1);
    retyping->partitioner = before->partitioner;
    retyping->families = g_steal_pointer(&affected);
    return retyping;
}

void cln_retyping_free(ClnRetyping *retyping)
{
    g_hash_table_unref(retyping->families);
    if (retyping->refusal)
        g_error_free(retyping->refusal);
    g_free(retyping);
}

/* Stored rows */

static gboolean check_row_types(ClnCursor *cursor, ClnBytes key, const ClnFamily *family,
                                gboolean reads_values, GError **error)
{
    const ClnFamily *earlier = cursor->family;
    g_auto(ClnBuffer) scratch = {0};
    ClnCell cell;
    cln_cursor_seek(cursor, CLN_UNBOUNDED, FALSE);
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

static gboolean check_family_types(ClnTxn *txn, const ClnPartitioner *partitioner,
                                   const ClnFamily *earlier, const ClnFamily *family,
                                   GError **error)
{
    gboolean reads_values = cln_retype_affects_values(earlier, family);
    g_auto(ClnCursor) cursor = {txn, earlier};
    g_auto(ClnBuffer) place = {0};
    g_auto(ClnBuffer) key = {0};
    gsize prefix_len = cln_key_start(&place, CLN_CF_HEADERS, earlier->id).len;
    for (ClnRecord found; cln_txn_next(txn, &place, prefix_len, &found);) {
        cln_row_id_to_key(partitioner, cln_bytes_after(found.key, prefix_len), &key);
        cln_cursor_open_found(&cursor, found);
        if (!check_row_types(&cursor, cln_buffer_bytes(&key), family, reads_values, error))
            return FALSE;
    }
    return cln_txn_check(txn, error);
}

gboolean cln_retyping_check_rows(const ClnRetyping *retyping, ClnTxn *txn, GError **error)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, retyping->families);
    for (gpointer earlier, family; g_hash_table_iter_next(&iter, &earlier, &family);) {
        if (!check_family_types(txn, retyping->partitioner, earlier, family, error))
            return FALSE;
    }
    return TRUE;
}

/* Concurrent writes */

void cln_retyping_observe(ClnRetyping *retyping, const ClnMutation *mutation)
{
    const ClnFamily *earlier = mutation->target.parent.family,
                    *family = g_hash_table_lookup(retyping->families, earlier);
    if (!family || mutation->kind == CLN_DELETE || retyping->refusal)
        return;
    ClnBytes key = mutation->target.key;
    GError *refusal = NULL;
    if (cln_retype_check_key(earlier, family, key, &refusal) && mutation->kind == CLN_PUT)
        cln_retype_check_value(earlier, family, key, mutation->put.name, mutation->put.value,
                               &refusal);
    if (refusal && !atomic_compare_exchange_strong(&retyping->refusal, &(GError *){NULL}, refusal))
        g_error_free(refusal);
}

gboolean cln_retyping_check_writes(const ClnRetyping *retyping, GError **error)
{
    if (retyping->refusal)
        g_propagate_error(error, g_error_copy(retyping->refusal));
    return !retyping->refusal;
}
