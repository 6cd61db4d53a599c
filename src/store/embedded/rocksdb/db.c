#include "base/error.h"
#include "store/embedded/rocksdb/private.h"

const char *const cln_cf_names[CLN_CF_COUNT] = {"default", "heads", "pages",
                                                "marks",   "index", "values"};

/* The C API gives a status only as text. While RocksDB opens, it calls any failure to read a file
 * a corruption, and quotes the real cause after that. */
static ClnErrorCode classify(const char *status)
{
    if (g_str_has_prefix(status, "Result incomplete"))
        return CLN_ERROR_WOULD_BLOCK;
    gboolean is_damage = strstr(status, "IO error") ? strstr(status, "No such file") != NULL
                                                    : g_str_has_prefix(status, "Corruption");
    return is_damage ? CLN_ERROR_DAMAGED : CLN_ERROR_SYSTEM;
}

gboolean cln_db_check(char *status, const char *doing, GError **error)
{
    if (!status)
        return TRUE;
    /* RocksDB reports a missing table file under its LevelDB name, which it tries last. */
    g_autoptr(GString) text = g_string_new(status);
    g_string_replace(text, ".ldb:", ".sst:", 1);
    ClnErrorCode code = classify(status);
    if (code == CLN_ERROR_DAMAGED && g_regex_match_simple("^Corruption: [^/]*blob[^/]*$", status,
                                                          G_REGEX_CASELESS | G_REGEX_RAW, 0))
        g_string_append(text, " (a .blob file is damaged, and \"colonnade scrub\" names it)");
    g_set_error(error, CLN_ERROR, code, "could not %s: %s", doing, text->str);
    rocksdb_free(status);
    return FALSE;
}

const ClnFolder *cln_db_folder(const ClnDb *db)
{
    return db->folder;
}

gboolean cln_db_has_cf(const ClnDb *db, ClnCf cf)
{
    return cf < db->n_cfs;
}

/* Before RocksDB 8.7, an iterator that honours range tombstones can lose an error as it steps into
 * the next file of a level, and then skips the rest of that level. */
rocksdb_readoptions_t *cln_db_read_options(void)
{
    rocksdb_readoptions_t *options = rocksdb_readoptions_create();
    rocksdb_readoptions_set_ignore_range_deletions(options, TRUE);
    return options;
}

/* Interrupting manual compactions */

void cln_db_interrupt(ClnDb *db)
{
    db->interruptions++;
    rocksdb_disable_manual_compaction(db->rocks);
}

void cln_db_end_interruption(ClnDb *db)
{
    rocksdb_enable_manual_compaction(db->rocks);
    db->interruptions--;
}

gboolean cln_db_is_interrupted(const ClnDb *db)
{
    return db->interruptions > 0;
}

/* Health */

/* RocksDB answers even an empty write with the background error that has stopped it. */
gboolean cln_db_check_background(ClnDb *db, GError **error)
{
    char *status = NULL;
    g_autoptr(GError) failure = NULL;
    rocksdb_writebatch_t *nothing = rocksdb_writebatch_create();
    rocksdb_writeoptions_t *options = rocksdb_writeoptions_create();
    rocksdb_writeoptions_set_no_slowdown(options, TRUE);
    rocksdb_writeoptions_disable_WAL(options, TRUE);
    rocksdb_write(db->rocks, options, nothing, &status);
    rocksdb_writeoptions_destroy(options);
    rocksdb_writebatch_destroy(nothing);
    return cln_db_check(status, "write", &failure) ||
           cln_error_is(failure, CLN_ERROR_WOULD_BLOCK) ||
           cln_fail(error, CLN_ERROR_SYSTEM, "%s", failure->message);
}

/* Statistics */

guint64 cln_db_total_property(const ClnDb *db, const char *name)
{
    guint64 sum = 0;
    for (ClnCf cf = 0; cf < db->n_cfs; cf++)
        sum += cln_db_property(db, cf, name);
    return sum;
}

guint64 cln_db_sequence(const ClnDb *db)
{
    return db->sequence;
}

guint64 cln_db_logged_bytes(const ClnDb *db)
{
    return db->active_bytes;
}

gsize cln_db_write_buffer_size(const ClnDb *db)
{
    return db->budget.write_buffer;
}

guint64 cln_db_disk_bytes(const ClnDb *db)
{
    return cln_db_total_property(db, "rocksdb.total-sst-files-size") +
           cln_db_total_property(db, "rocksdb.total-blob-file-size");
}
