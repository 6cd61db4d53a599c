/* Workarounds for those of RocksDB's bugs that no option avoids. BUGS.md lists all the bugs. */
#include "base/error.h"
#include "base/files.h"
#include "store/embedded/rocksdb/private.h"

/* Versions */

gboolean cln_db_check_version(const char *version, GError **error)
{
    /* configure.ac defines these: the first version with each bug, and the first without it. */
    static const char *const unsafe[][2] = {CLN_UNSAFE_ROCKSDB};
    for (gsize i = 0; i < G_N_ELEMENTS(unsafe); i++) {
        if (strverscmp(version, unsafe[i][0]) >= 0 && strverscmp(version, unsafe[i][1]) < 0)
            return cln_fail(error, CLN_ERROR_SYSTEM,
                            "RocksDB %s has a bug that can lose data, as has every version "
                            "from %s until %s; install another",
                            version, unsafe[i][0], unsafe[i][1]);
    }
    return TRUE;
}

/* The C API has no call for the version, but RocksDB writes it to an options file as it opens. */
gboolean cln_db_check_library(const ClnDb *db, GError **error)
{
    g_autoptr(GPtrArray) names = cln_files_list(db->folder->data, error);
    const char *newest = NULL;
    for (guint i = 0; names && i < names->len; i++) {
        if (g_regex_match_simple("^OPTIONS-\\d+$", names->pdata[i], G_REGEX_RAW, 0))
            newest = names->pdata[i];
    }
    if (!newest)
        return names &&
               cln_fail(error, CLN_ERROR_SYSTEM,
                        "RocksDB could not write its options file in %s; is the disk full?",
                        db->folder->data);
    g_autofree char *path = g_build_filename(db->folder->data, newest, NULL), *version = NULL;
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, error))
        version = g_key_file_get_value(file, "Version", "rocksdb_version", error);
    if (!version)
        g_prefix_error(error, "cannot read RocksDB's version from %s: ", path);
    return version && cln_db_check_version(version, error);
}

/* Flushes */

/* Before 8.9, once RocksDB has recovered from a full disk, a flush returns without waiting. */
gboolean cln_db_await_flush(ClnDb *db, ClnCf cf, GError **error)
{
    while (cln_db_property(db, cf, "rocksdb.num-immutable-mem-table")) {
        if (!cln_db_check_background(db, error))
            return FALSE;
        g_usleep(G_TIME_SPAN_MILLISECOND);
    }
    return TRUE;
}

/* Stalls */

/* With too many files in level 0, RocksDB holds a flush back long before it would stop writes. */
static gboolean waits_for_compaction(const ClnDb *db)
{
    return cln_db_property(db, 0, "rocksdb.is-write-stopped") ||
           (db->flusher.awaits_rocksdb && !cln_db_property(db, 0, "rocksdb.num-running-flushes"));
}

/* Before 8.7, two compactions that end together can leave the next one unscheduled, and writes then
 * wait for it forever. Suggesting a range that holds no key makes RocksDB plan again. */
void cln_db_apply_workarounds(ClnDb *db)
{
    if (!waits_for_compaction(db) || cln_db_property(db, 0, "rocksdb.num-running-compactions"))
        return;
    for (ClnCf cf = 0; cf < CLN_CF_COUNT; cf++) {
        char *status = NULL;
        rocksdb_suggest_compact_range_cf(db->rocks, db->cfs[cf], "", 0, "", 0, &status);
        rocksdb_free(status);
    }
}
