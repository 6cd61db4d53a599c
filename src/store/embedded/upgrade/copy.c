/* Copies all records to a new database, in key order. Each batch records how far it has come. */
#include <errno.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "base/packed.h"
#include "store/embedded/catalog/catalog.h"
#include "store/embedded/rocksdb/compaction.h"
#include "store/embedded/upgrade/private.h"

#define REPORT_EVERY_US (5 * G_TIME_SPAN_SECOND)

enum {
    /* Only format 1 has this record: the last epoch whose data needs no scrub. */
    META_SCRUBBED = 'v',
    /* The last two positions: all records are copied, and then all are in data files too. */
    ALL_COPIED = CLN_CF_VALUES,
    ALL_FLUSHED,
    MEMORY_PER_BATCH = 2 << 20,
    RECORDS_PER_BATCH = 4096,
};

/* Progress */

typedef struct {
    ClnOpenProgress caller;
    gint64 reported_at; /* in monotonic time */
    guint64 bytes_read_back;
} UpgradeProgress;

static gboolean is_time_to_report(UpgradeProgress *progress)
{
    gint64 now = g_get_monotonic_time();
    if (now - progress->reported_at < REPORT_EVERY_US)
        return FALSE;
    progress->reported_at = now;
    return TRUE;
}

static gboolean check_not_stopped(const UpgradeProgress *progress, GError **error)
{
    return !progress->caller.call || progress->caller.call(progress->caller.data) ||
           cln_fail(error, CLN_ERROR_SYSTEM, "the opening was stopped");
}

static gboolean report_read_back(gpointer data, gsize bytes, GError **error)
{
    UpgradeProgress *progress = data;
    progress->bytes_read_back += bytes;
    if (!is_time_to_report(progress))
        return TRUE;
    g_autofree char *size = g_format_size(progress->bytes_read_back);
    g_message("upgrade: checking the copy: %s read", size);
    return check_not_stopped(progress, error);
}

/* The record CLN_META_UPGRADE */

typedef struct {
    /* Together these tell one state of the old database from any other. */
    guint64 epoch, sequence;
    guint64 next_serial;
    ClnBuffer position; /* the last key that was copied, or a CF whose copy has not begun */
} UpgradeMark;

static void mark_clear(UpgradeMark *mark)
{
    cln_buffer_clear(&mark->position);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UpgradeMark, mark_clear)

static void mark_put(const UpgradeMark *mark, ClnTxn *txn)
{
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) value = {0};
    cln_pack_varint(&value, mark->epoch);
    cln_pack_varint(&value, mark->sequence);
    cln_pack_varint(&value, mark->next_serial);
    cln_buffer_append(&value, cln_buffer_bytes(&mark->position));
    cln_txn_put(txn, cln_key_of_meta(&key, CLN_META_UPGRADE), cln_buffer_bytes(&value));
}

/* If @db has no such record, @mark is left without a position. */
static gboolean mark_load(UpgradeMark *mark, ClnDb *db, GError **error)
{
    g_auto(ClnTxn) txn = cln_txn_begin(db, 0, CLN_BLOCKING);
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) value = {0};
    if (!cln_txn_get(&txn, cln_key_of_meta(&key, CLN_META_UPGRADE), &value))
        return cln_txn_check(&txn, error);
    ClnUnpacker in = {cln_buffer_bytes(&value)};
    mark->epoch = cln_unpack_varint(&in);
    mark->sequence = cln_unpack_varint(&in);
    mark->next_serial = cln_unpack_varint(&in);
    cln_buffer_set(&mark->position, in.rest);
    return TRUE;
}

/* A copy under way */

typedef struct {
    ClnDb *old, *new;
    const char *path; /* of the new one */
    const ClnEmbeddedOptions *options;
    UpgradeProgress progress;
    ClnConverter converter;
    UpgradeMark mark;
    GError *old_failure; /* of a read of the old database, if that is what ended the copy */
} UpgradeCopy;

static void close_new(UpgradeCopy *copy)
{
    cln_txn_end(&copy->converter.txn);
    if (copy->new)
        cln_db_close(g_steal_pointer(&copy->new), NULL);
}

static void copy_clear(UpgradeCopy *copy)
{
    close_new(copy);
    cln_converter_clear(&copy->converter);
    mark_clear(&copy->mark);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UpgradeCopy, copy_clear)

static void log_position(const UpgradeCopy *copy, const char *verb)
{
    g_auto(ClnBuffer) start = {0};
    ClnBytes position = cln_buffer_bytes(&copy->mark.position);
    guint64 total = cln_db_disk_bytes(copy->old), left = 0;
    for (ClnCf cf = position.data[0]; cf < CLN_CF_VALUES; cf++) {
        ClnBytes from = cf == position.data[0] ? position : cln_key_of_cf(&start, cf);
        left += cln_db_size_of(copy->old, (ClnInterval){from});
    }
    g_autofree char *done = g_format_size(total - MIN(left, total)), *of = g_format_size(total);
    g_message("upgrade: %s %s of %s", verb, done, of);
}

static gboolean commit(UpgradeCopy *copy, GError **error)
{
    copy->mark.next_serial = copy->converter.next_serial;
    mark_put(&copy->mark, &copy->converter.txn);
    copy->converter.borrows_record = FALSE;
    return cln_txn_commit_and_continue(&copy->converter.txn, error);
}

/* Starting */

static gboolean open_new(UpgradeCopy *copy, GError **error)
{
    g_autofree char *log = g_build_filename(copy->path, "log", NULL);
    copy->new = cln_db_open(cln_folder_new_at(copy->path, log), copy->options->memory_mb,
                            &copy->options->tuning, NULL, g_get_real_time, error);
    if (copy->new)
        copy->converter.txn = cln_txn_begin(copy->new, 0, CLN_BLOCKING);
    return copy->new != NULL;
}

/* FORMAT goes first, so that a folder which is half deleted is not taken for a database. */
static gboolean discard_new(UpgradeCopy *copy, GError **error)
{
    g_autofree char *format = g_build_filename(copy->path, CLN_FORMAT_FILE, NULL),
                    *log = g_build_filename(copy->path, "log", NULL);
    close_new(copy);
    if (unlink(format) && errno != ENOENT)
        return cln_files_fail(error, "delete", format);
    cln_files_remove_folder(log);
    cln_files_remove_folder(copy->path);
    return cln_files_is_empty(copy->path) ||
           cln_fail(error, CLN_ERROR_SYSTEM, "cannot delete all that is in %s", copy->path);
}

/* Leaves the new database open only if it is a sound copy of part of the old one, as that is now.
 * A failure of the system says nothing against the work that was done, so it keeps that. */
static gboolean try_to_resume(UpgradeCopy *copy, GError **error)
{
    g_auto(UpgradeMark) stored = {0};
    g_autoptr(GError) failure = NULL;
    if (!cln_folder_has_entry(copy->path, CLN_FORMAT_FILE))
        return discard_new(copy, error);
    if (!open_new(copy, &failure) || !mark_load(&stored, copy->new, &failure)) {
        if (!cln_error_is(failure, CLN_ERROR_DAMAGED))
            return cln_fail(error, CLN_ERROR_SYSTEM, "%s", failure->message);
        g_message("upgrade: starting again, since the copy is damaged: %s", failure->message);
    } else if (stored.position.len && stored.epoch == copy->mark.epoch &&
               stored.sequence == copy->mark.sequence) {
        copy->converter.next_serial = stored.next_serial;
        cln_buffer_set(&copy->mark.position, cln_buffer_bytes(&stored.position));
        log_position(copy, "resuming after");
        return TRUE;
    } else if (stored.position.len) {
        g_message("upgrade: starting again, since the old data has changed");
    }
    return discard_new(copy, error);
}

/* The upgrade counts as an epoch of its own, for the serials of the large values. */
static gboolean begin(UpgradeCopy *copy, guint32 next_id, GError **error)
{
    g_auto(ClnTxn) old = cln_txn_begin(copy->old, 0, CLN_BLOCKING);
    g_auto(ClnBuffer) key = {0};
    gint64 epoch = cln_txn_get_int64(&old, cln_key_of_meta(&key, CLN_META_EPOCH), 0);
    gint64 scrubbed = cln_txn_get_int64(&old, cln_key_of_meta(&key, (ClnMeta)META_SCRUBBED), 0);
    copy->mark = (UpgradeMark){(guint64)epoch, cln_db_sequence(copy->old)};
    if (!cln_txn_check(&old, &copy->old_failure) || !try_to_resume(copy, error))
        return FALSE;
    if (copy->new)
        return TRUE;
    if (!open_new(copy, error))
        return FALSE;
    ClnTxn *txn = &copy->converter.txn;
    if (scrubbed != epoch)
        cln_txn_put(txn, cln_key_of_meta(&key, CLN_META_NEEDS_SCRUB), CLN_EMPTY);
    cln_txn_put_int64(txn, cln_key_of_meta(&key, CLN_META_EPOCH), epoch + 1);
    cln_catalog_store_all(txn, copy->converter.schema, next_id);
    copy->converter.next_serial = (guint64)(epoch + 1) << CLN_SERIAL_COUNTER_BITS;
    cln_key_of_cf(&copy->mark.position, CLN_CF_META);
    return commit(copy, error);
}

/* Copying */

static gboolean end_batch(UpgradeCopy *copy, GError **error)
{
    if (!commit(copy, error))
        return FALSE;
    if (!is_time_to_report(&copy->progress))
        return TRUE;
    log_position(copy, "copied");
    return cln_db_sync(copy->new, error) && check_not_stopped(&copy->progress, error);
}

static gboolean copy_rest_of_cf(UpgradeCopy *copy, GError **error)
{
    ClnConverter *converter = &copy->converter;
    ClnBuffer *position = &copy->mark.position;
    g_auto(ClnTxn) old = cln_txn_begin(copy->old, 0, CLN_BLOCKING);
    guint records = 0; /* those of a dropped family take no memory */
    for (ClnRecord found; cln_txn_next(&old, position, 1, &found);) {
        cln_converter_put(converter, found);
        if ((converter->borrows_record || converter->txn.memory > MEMORY_PER_BATCH ||
             ++records % RECORDS_PER_BATCH == 0) &&
            !end_batch(copy, error))
            return FALSE;
    }
    cln_key_of_cf(position, position->data[0] + 1);
    return cln_txn_check(&old, &copy->old_failure) && end_batch(copy, error);
}

static gboolean copy_all(UpgradeCopy *copy, guint32 next_id, GError **error)
{
    if (!begin(copy, next_id, error))
        return FALSE;
    while (copy->mark.position.data[0] < ALL_COPIED) {
        if (!copy_rest_of_cf(copy, error) || !check_not_stopped(&copy->progress, error))
            return FALSE;
    }
    copy->mark.position.data[0] = ALL_FLUSHED;
    if (!cln_db_flush(copy->new, error) || !commit(copy, error))
        return FALSE;
    cln_txn_end(&copy->converter.txn);
    return cln_db_close(g_steal_pointer(&copy->new), error) &&
           cln_upgrade_check_copy(copy->path, copy->progress.caller, error);
}

gboolean cln_upgrade_copy(ClnDb *old, const char *to, const ClnEmbeddedOptions *options,
                          GError **error)
{
    guint32 next_id = 0;
    g_auto(ClnTxn) txn = cln_txn_begin(old, 0, CLN_BLOCKING);
    g_autoptr(ClnSchema) schema = cln_catalog_load(&txn, options->plugin_dirs, &next_id, error);
    if (!schema)
        return FALSE;
    g_auto(UpgradeCopy) copy = {
        old, NULL, to, options, {options->progress, g_get_monotonic_time()}, {schema}};
    g_autoptr(GError) failure = NULL;
    if (copy_all(&copy, next_id, &failure))
        return TRUE;
    /* Resuming a damaged copy would only meet the same damage again. */
    if (cln_error_is(failure, CLN_ERROR_DAMAGED) && discard_new(&copy, NULL))
        g_prefix_error(&failure, "the disk did not keep the copy, which has been deleted: ");
    if (failure)
        return cln_fail(error, CLN_ERROR_SYSTEM, "%s", failure->message);
    g_propagate_error(error, copy.old_failure);
    return FALSE;
}

/* Checking */

gboolean cln_upgrade_check_copy(const char *path, ClnOpenProgress progress, GError **error)
{
    if (!cln_folder_has_entry(path, "CURRENT"))
        return cln_fail(error, CLN_ERROR_DAMAGED, "it holds no database");
    /* No log is replayed, since closing the copy has put everything in its data files. */
    ClnDb *db = cln_db_open_read_only(path, &(ClnRecoveryInfo){0}, 0, error);
    if (!db)
        return FALSE;
    g_auto(UpgradeMark) mark = {0};
    gboolean is_complete =
        mark_load(&mark, db, error) &&
        ((mark.position.len && mark.position.data[0] == ALL_FLUSHED) ||
         cln_fail(error, CLN_ERROR_DAMAGED, "it lacks its last records")) &&
        cln_db_verify(db, report_read_back, &(UpgradeProgress){progress, g_get_monotonic_time()},
                      error);
    cln_db_close(db, NULL);
    return is_complete;
}
