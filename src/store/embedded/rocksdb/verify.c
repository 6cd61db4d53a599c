/* Reads all records, which verifies their checksums. */
#include "base/error.h"
#include "store/embedded/rocksdb/private.h"

static gboolean verify_cf(ClnDb *db, ClnCf cf, ClnVerifyProgressFunc progress, gpointer data,
                          GError **error)
{
    rocksdb_readoptions_t *options = cln_db_read_options();
    rocksdb_readoptions_set_fill_cache(options, FALSE);
    rocksdb_iterator_t *records = rocksdb_create_iterator_cf(db->rocks, options, db->cfs[cf]);
    gboolean continues = TRUE;
    for (rocksdb_iter_seek_to_first(records); continues && rocksdb_iter_valid(records);
         rocksdb_iter_next(records)) {
        gsize size = 0;
        rocksdb_iter_value(records, &size);
        continues = !progress || progress(data, size, error);
    }
    char *status = NULL;
    if (continues)
        rocksdb_iter_get_error(records, &status);
    rocksdb_iter_destroy(records);
    rocksdb_readoptions_destroy(options);
    return continues && cln_db_check(status, "read", error);
}

gboolean cln_db_verify(ClnDb *db, ClnVerifyProgressFunc progress, gpointer data, GError **error)
{
    for (ClnCf cf = 0; cf < db->n_cfs; cf++) {
        g_autoptr(GError) failure = NULL;
        if (verify_cf(db, cf, progress, data, &failure))
            continue;
        if (cf != CLN_CF_VALUES || !cln_error_is(failure, CLN_ERROR_DAMAGED) ||
            cln_db_verify_blob_files(db, progress, data, error))
            g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    return TRUE;
}
