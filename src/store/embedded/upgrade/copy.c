/* Copies all records to a new database, in key order. Each batch records how far it has come. */
#include "base/error.h"
#include "base/files.h"
#include "base/packed.h"
#include "store/embedded/catalog.h"
#include "store/embedded/rocksdb/compaction.h"
#include "store/embedded/upgrade/private.h"

#define REPORT_EVERY_US (5 * G_TIME_SPAN_SECOND)

enum {
    /* Only format 1 has this record: the last epoch whose data needs no scrub. */
    META_SCRUBBED = 'v',
    MEMORY_PER_BATCH = 2 << 20,
    RECORDS_PER_BATCH = 4096,
};

typedef struct {
    ClnDb *old, *new;
    const ClnEmbeddedOptions *options;
    ClnConverter converter;
    ClnBuffer position; /* the last key that was copied, or a CF whose copy has not begun */
    gint64 reported_at; /* in monotonic time */
} UpgradeCopy;

static void copy_clear(UpgradeCopy *copy)
{
    cln_converter_clear(&copy->converter);
    cln_buffer_clear(&copy->position);
    if (copy->new)
        cln_db_close(copy->new, NULL);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UpgradeCopy, copy_clear)

/* Progress */

static gboolean is_time_to_report(UpgradeCopy *copy)
{
    gint64 now = g_get_monotonic_time();
    if (now - copy->reported_at < REPORT_EVERY_US)
        return FALSE;
    copy->reported_at = now;
    return TRUE;
}

static gboolean check_not_stopped(const UpgradeCopy *copy, GError **error)
{
    ClnOpenProgress progress = copy->options->progress;
    return !progress.call || progress.call(progress.data) ||
           cln_fail(error, CLN_ERROR_SYSTEM, "the opening was stopped");
}

/* How much of the old files comes after the position. */
static guint64 bytes_left(const UpgradeCopy *copy)
{
    g_auto(ClnBuffer) start = {0};
    guint64 left = cln_db_size_of(copy->old, (ClnInterval){cln_buffer_bytes(&copy->position)});
    for (ClnCf cf = copy->position.data[0] + 1; cf < CLN_CF_VALUES; cf++)
        left += cln_db_size_of(copy->old, (ClnInterval){cln_key_of_cf(&start, cf)});
    return left;
}

static void log_progress(const UpgradeCopy *copy, const char *verb)
{
    guint64 total = cln_db_disk_bytes(copy->old);
    g_autofree char *done = g_format_size(total - MIN(bytes_left(copy), total)),
                    *of = g_format_size(total);
    g_message("upgrade: %s %s of %s", verb, done, of);
}

static gboolean check_room(const UpgradeCopy *copy, GError **error)
{
    const ClnFolder *folder = cln_db_folder(copy->new);
    guint64 needed = bytes_left(copy), available = cln_files_free_bytes(folder->data);
    g_autofree char *needed_text = g_format_size(needed), *free_text = g_format_size(available);
    return needed <= available ||
           cln_fail(error, CLN_ERROR_SYSTEM, "the copy needs %s more, and the disk has %s free",
                    needed_text, free_text);
}

/* The record CLN_META_UPGRADE */

static gboolean commit(UpgradeCopy *copy, GError **error)
{
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) value = {0};
    cln_pack_varint(&value, cln_db_sequence(copy->old));
    cln_pack_varint(&value, copy->converter.next_serial);
    cln_buffer_append(&value, cln_buffer_bytes(&copy->position));
    cln_txn_put(&copy->converter.txn, cln_key_of_meta(&key, CLN_META_UPGRADE),
                cln_buffer_bytes(&value));
    copy->converter.borrows_record = FALSE;
    return cln_txn_commit_and_continue(&copy->converter.txn, error);
}

/* Returns whether the new database is a partial copy of the old one as that is now. */
static gboolean load_position(UpgradeCopy *copy)
{
    g_auto(ClnTxn) txn = cln_txn_begin(copy->new, 0, CLN_BLOCKING);
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) value = {0};
    if (!cln_txn_get(&txn, cln_key_of_meta(&key, CLN_META_UPGRADE), &value))
        return FALSE;
    ClnUnpacker in = {cln_buffer_bytes(&value)};
    guint64 sequence = cln_unpack_varint(&in);
    copy->converter.next_serial = cln_unpack_varint(&in);
    cln_buffer_set(&copy->position, in.rest);
    return sequence == cln_db_sequence(copy->old) && in.rest.len;
}

/* Starting */

static ClnDb *open_new(const char *path, const ClnEmbeddedOptions *options, GError **error)
{
    g_autofree char *log = g_build_filename(path, "log", NULL);
    return cln_db_open(cln_folder_new_at(path, log), options->memory_mb, &options->tuning, NULL,
                       error);
}

static gboolean resume(UpgradeCopy *copy, const char *path)
{
    if (cln_files_is_empty(path) || !(copy->new = open_new(path, copy->options, NULL)))
        return FALSE;
    if (load_position(copy))
        return TRUE;
    cln_db_close(g_steal_pointer(&copy->new), NULL);
    return FALSE;
}

/* The upgrade counts as an epoch of its own, for the serials of the large values. */
static gboolean write_first_records(UpgradeCopy *copy, guint32 next_id, GError **error)
{
    ClnTxn *txn = &copy->converter.txn;
    g_auto(ClnTxn) old = cln_txn_begin(copy->old, txn->now, CLN_BLOCKING);
    g_auto(ClnBuffer) key = {0};
    gint64 epoch = cln_txn_get_int64(&old, cln_key_of_meta(&key, CLN_META_EPOCH), 0);
    if (cln_txn_get_int64(&old, cln_key_of_meta(&key, (ClnMeta)META_SCRUBBED), 0) != epoch)
        cln_txn_put(txn, cln_key_of_meta(&key, CLN_META_NEEDS_SCRUB), CLN_EMPTY);
    cln_txn_put_int64(txn, cln_key_of_meta(&key, CLN_META_EPOCH), epoch + 1);
    cln_catalog_store_all(txn, copy->converter.schema, next_id);
    copy->converter.next_serial = (guint64)(epoch + 1) << CLN_SERIAL_COUNTER_BITS;
    cln_key_of_cf(&copy->position, CLN_CF_META);
    return cln_txn_check(&old, error) && commit(copy, error);
}

static gboolean begin(UpgradeCopy *copy, const char *path, guint32 next_id, GError **error)
{
    gboolean is_resumed = resume(copy, path);
    if (!is_resumed) {
        g_autofree char *log = g_build_filename(path, "log", NULL);
        cln_files_remove_folder(log);
        cln_files_remove_folder(path);
        if (!(copy->new = open_new(path, copy->options, error)))
            return FALSE;
    }
    copy->converter.txn = cln_txn_begin(copy->new, 0, CLN_BLOCKING);
    if (is_resumed)
        log_progress(copy, "resuming after");
    return (is_resumed || write_first_records(copy, next_id, error)) && check_room(copy, error);
}

/* Copying */

static gboolean end_batch(UpgradeCopy *copy, GError **error)
{
    if (!commit(copy, error))
        return FALSE;
    if (!is_time_to_report(copy))
        return TRUE;
    log_progress(copy, "copied");
    return cln_db_sync(copy->new, error) && check_not_stopped(copy, error);
}

static gboolean copy_rest_of_cf(UpgradeCopy *copy, GError **error)
{
    ClnConverter *converter = &copy->converter;
    g_auto(ClnTxn) old = cln_txn_begin(copy->old, 0, CLN_BLOCKING);
    guint records = 0; /* those of a dropped family take no memory */
    for (ClnRecord found; cln_txn_next(&old, &copy->position, 1, &found);) {
        cln_converter_put(converter, found);
        if ((converter->borrows_record || converter->txn.memory > MEMORY_PER_BATCH ||
             ++records % RECORDS_PER_BATCH == 0) &&
            !end_batch(copy, error))
            return FALSE;
    }
    return cln_txn_check(&old, error) && end_batch(copy, error);
}

static gboolean copy_records(UpgradeCopy *copy, GError **error)
{
    while (copy_rest_of_cf(copy, error)) {
        ClnCf next = copy->position.data[0] + 1;
        if (next == CLN_CF_VALUES)
            return TRUE;
        cln_key_of_cf(&copy->position, next);
    }
    return FALSE;
}

static gboolean report_verified(gpointer data, gsize bytes G_GNUC_UNUSED, GError **error)
{
    if (!is_time_to_report(data))
        return TRUE;
    g_message("upgrade: reading the copy back");
    return check_not_stopped(data, error);
}

gboolean cln_upgrade_copy(ClnDb *old, const char *to, const ClnEmbeddedOptions *options,
                          GError **error)
{
    guint32 next_id = 0;
    g_auto(ClnTxn) txn = cln_txn_begin(old, 0, CLN_BLOCKING);
    g_autoptr(ClnSchema) schema = cln_catalog_load(&txn, options->plugin_dirs, &next_id, error);
    g_auto(UpgradeCopy) copy = {
        old, NULL, options, {schema}, .reported_at = g_get_monotonic_time()};
    if (!schema || !begin(&copy, to, next_id, error) || !copy_records(&copy, error))
        return FALSE;
    cln_txn_end(&copy.converter.txn);
    return cln_db_flush(copy.new, error) &&
           cln_db_verify(copy.new, report_verified, &copy, error) &&
           cln_db_close(g_steal_pointer(&copy.new), error);
}
