/* Records on their way from the log through the memtables to RocksDB's files. These tests use the
 * database below the rows, so that they can keep snapshots open for as long as they like. */
#include <dlfcn.h>
#include <rocksdb/c.h>
#include <stdio.h>

#include "base/error.h"
#include "disk.h"
#include "files.h"
#include "store/embedded/format/row-header.h"
#include "store/embedded/log/file.h"
#include "store/embedded/rocksdb/compaction.h"
#include "store/embedded/rows/txn.h"
#include "world.h"

enum {
    ROWS = 40,
    COLUMNS = 3,
    SNAPSHOTS = 4,
    FAMILY_ID = 7,
    NEW_KEYS = 8000, /* they fit in one memtable */
    OLD_SEEKS = 25000,
    SMALL_SIZE = 4096,
    LARGE_SIZE = 1024 * 1024,
    REPAIR_IS_DUE_US = 600 * 1000,
};

/* The timestamp of each cell, or 0 where there is none. A row without cells does not exist. */
typedef struct {
    gint64 rows[ROWS][COLUMNS];
} Cells;

typedef struct {
    ClnTxn txn;
    Cells cells;
} OpenSnapshot;

typedef struct {
    char *dir;
    ClnEmbeddedTuning tuning;
    ClnDb *db;
    Cells cells;
    gint64 clock;
    OpenSnapshot snapshots[SNAPSHOTS];
} Records;

static void open_db(Records *records)
{
    g_autoptr(GError) error = NULL;
    records->db = cln_db_open(cln_folder_new(records->dir, NULL), MIN_MEMORY_MB, &records->tuning,
                              NULL, g_get_real_time, &error);
    g_assert_no_error(error);
}

static void close_db(Records *records)
{
    for (guint i = 0; i < SNAPSHOTS; i++)
        cln_txn_end(&records->snapshots[i].txn);
    g_assert_true(cln_db_close(records->db, NULL));
}

static void records_open(Records *records, gsize memtable_bytes)
{
    records->dir = g_dir_make_tmp("colonnade-flushes-XXXXXX", NULL);
    records->tuning.memtable_bytes = memtable_bytes;
    open_db(records);
}

static void records_clear(Records *records)
{
    close_db(records);
    files_remove(records->dir);
    g_free(records->dir);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Records, records_clear)

static void crash(Records *records)
{
    g_autofree char *old = g_steal_pointer(&records->dir);
    records->dir = g_strconcat(old, "+", NULL);
    files_copy(old, records->dir);
    close_db(records);
    files_remove(old);
    g_assert_no_errno(rename(records->dir, old));
    g_free(records->dir);
    records->dir = g_steal_pointer(&old);
    open_db(records);
}

/* Records */

static ClnBytes key_of(guint row, ClnBuffer *key)
{
    cln_key_start(key, CLN_CF_HEADERS, FAMILY_ID);
    cln_buffer_append_byte(key, (guint8)(row * 5));
    return cln_buffer_bytes(key);
}

/* Serves as a row header and as a merge operand. It is absent for a row without cells. */
static ClnBytes encode(const gint64 *timestamps, ClnBuffer *out)
{
    out->len = 0;
    cln_row_header_encode_start(&(ClnRowHeader){0}, out);
    for (guint column = 0; column < COLUMNS; column++) {
        if (timestamps[column])
            cln_cell_encode(&(ClnCell){cln_bytes(&"abc"[column], 1), CLN_EMPTY,
                                       .timestamp = timestamps[column]},
                            out);
    }
    return out->len > 1 ? cln_buffer_bytes(out) : CLN_ABSENT;
}

typedef enum {
    DELETE,
    PUT,
    MERGE
} Operation;

static void change(Records *records, ClnTxn *txn, guint row, Operation operation)
{
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) value = {0};
    gint64 written[COLUMNS] = {0}, *stored = records->cells.rows[row];
    guint column = random_below(COLUMNS);
    written[column] = operation == DELETE ? 0 : ++records->clock;
    if (operation == MERGE) {
        stored[column] = written[column];
        cln_txn_merge(txn, key_of(row, &key), encode(written, &value), CLN_ABSENT);
    } else {
        memcpy(stored, written, sizeof written);
        cln_txn_put(txn, key_of(row, &key), encode(written, &value));
    }
}

static void commit_one(Records *records, guint row, Operation operation)
{
    g_auto(ClnTxn) txn = cln_txn_begin(records->db, 0, CLN_BLOCKING);
    change(records, &txn, row, operation);
    g_assert_true(cln_txn_commit(&txn, NULL));
}

static void commit_random(Records *records)
{
    g_auto(ClnTxn) txn = cln_txn_begin(records->db, 0, CLN_BLOCKING);
    for (guint row = random_below(ROWS); row < ROWS; row += 1 + random_below(ROWS))
        change(records, &txn, row, (Operation)MIN(random_below(4), MERGE));
    g_assert_true(cln_txn_commit(&txn, NULL));
}

/* Checks */

static void check_get(ClnTxn *txn, const Cells *cells, guint row)
{
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) value = {0};
    g_auto(ClnBuffer) buffer = {0};
    ClnBytes expected = encode(cells->rows[row], &buffer);
    g_assert_cmpint(cln_txn_get(txn, key_of(row, &key), &value), ==, expected.data != NULL);
    g_assert_no_error(txn->error);
    if (expected.data)
        assert_bytes(cln_buffer_bytes(&value), expected);
}

/* Returns the row that the seek finds, or one past the end. */
static guint check_seek(ClnTxn *txn, const Cells *cells, ClnSeek how, guint from)
{
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) value = {0};
    guint step = how == CLN_BEFORE ? G_MAXUINT : 1,
          row = from + (how == CLN_AT_OR_AFTER ? 0 : step);
    while (row < ROWS && !encode(cells->rows[row], &value).data)
        row += step;
    ClnRecord found;
    g_assert_cmpint(cln_txn_seek(txn, how, key_of(from, &key), 1 + CLN_ID_SIZE, &found), ==,
                    row < ROWS);
    g_assert_no_error(txn->error);
    if (row < ROWS) {
        assert_bytes(found.key, key_of(row, &key));
        assert_bytes(found.value, cln_buffer_bytes(&value));
    }
    return row;
}

/* Seeks on from the last result, as a scan does, and now and then jumps or turns round. */
static void check_some(ClnTxn *txn, const Cells *cells)
{
    ClnSeek how = (ClnSeek)random_below(3);
    for (guint row = random_below(ROWS); row < ROWS;) {
        check_get(txn, cells, random_below(ROWS));
        row = check_seek(txn, cells, how, row);
        how = one_in(6) ? (ClnSeek)random_below(3) : cln_seek_onward(how);
        row = one_in(10) ? random_below(ROWS) : row;
    }
}

static void check_all(const Records *records)
{
    g_auto(ClnTxn) txn = cln_txn_begin(records->db, 0, CLN_BLOCKING);
    for (guint row = 0; row < ROWS; row++) {
        check_get(&txn, &records->cells, row);
        check_seek(&txn, &records->cells, CLN_AT_OR_AFTER, row);
    }
}

/* Tests */

/* The memtable is flushed every few dozen commits, while the snapshots are read. */
static void test_snapshots(void)
{
    g_auto(Records) records = {0};
    records_open(&records, 8 * 1024);
    for (guint step = 0; step < 3000 * effort(); step++) {
        commit_random(&records);
        OpenSnapshot *snapshot = &records.snapshots[random_below(SNAPSHOTS)];
        if (!snapshot->txn.reader.db || one_in(30)) {
            cln_txn_end(&snapshot->txn);
            *snapshot = (OpenSnapshot){cln_txn_begin(records.db, 0, CLN_BLOCKING), records.cells};
            cln_db_reader_take_snapshot(&snapshot->txn.reader);
        }
        check_some(&snapshot->txn, &snapshot->cells);
        if (one_in(100))
            g_assert_true(cln_db_flush(records.db, NULL));
        if (one_in(500))
            crash(&records);
        if (one_in(20))
            check_all(&records);
    }
}

/* Within one memtable, a range delete covers only what came before it. */
static void test_range_deletes(gconstpointer crashes)
{
    g_auto(Records) records = {0};
    g_auto(ClnBuffer) from = {0};
    g_auto(ClnBuffer) to = {0};
    records_open(&records, 0);
    for (guint round = 0; round < 3; round++) {
        for (guint row = 0; row < ROWS; row++)
            commit_one(&records, row, PUT);
        for (guint deletes = 0; deletes < 4; deletes++) {
            guint first = random_below(ROWS - 10), end = first + 1 + random_below(10);
            ClnInterval keys = {key_of(first, &from), key_of(end, &to)};
            g_assert_true(cln_db_delete_range(records.db, keys, NULL));
            memset(records.cells.rows[first], 0, (end - first) * sizeof *records.cells.rows);
            commit_one(&records, first + random_below(end - first), PUT);
        }
        if (crashes)
            crash(&records);
        ClnInterval all = {cln_key_of_cf(&from, CLN_CF_HEADERS)};
        g_assert_true(cln_db_compact(records.db, all, NULL));
        check_all(&records);
    }
}

/* A scrub keeps its snapshot for hours, in which the memtables fill with keys that it cannot see.
 * Seeks that stepped over them all would exceed the time limit. */
static void test_old_snapshot_skips_new_memtables(void)
{
    g_auto(Records) records = {0};
    g_auto(ClnBuffer) key = {0};
    records_open(&records, 0);
    commit_one(&records, ROWS - 1, PUT);
    g_auto(ClnTxn) old = cln_txn_begin(records.db, 0, CLN_BLOCKING);
    cln_db_reader_take_snapshot(&old.reader);
    g_assert_true(cln_db_flush(records.db, NULL));

    g_auto(ClnTxn) txn = cln_txn_begin(records.db, 0, CLN_BLOCKING);
    for (guint32 i = 0; i < NEW_KEYS; i++) {
        key_of(0, &key);
        cln_buffer_append(&key, cln_bytes(&i, sizeof i));
        cln_txn_delete(&txn, cln_buffer_bytes(&key));
    }
    g_assert_true(cln_txn_commit(&txn, NULL));
    g_test_timer_start();
    for (guint i = 0; i < OLD_SEEKS; i++) {
        check_seek(&old, &records.cells, CLN_AT_OR_AFTER, 0);
        check_seek(&old, &records.cells, CLN_BEFORE, ROWS - 1);
        g_assert_cmpfloat(g_test_timer_elapsed(), <, 10);
    }
}

/* A disk with a little room passes each repair, and then refuses the same large commit again. */
static void test_refused_commits_take_no_memory(void)
{
    g_autofree char *dir = g_dir_make_tmp("colonnade-flushes-XXXXXX", NULL);
    g_autofree guint8 *value = g_malloc0(LARGE_SIZE);
    g_auto(ClnArena) arena = {0};
    ClnLogFile *file = cln_log_file_create(dir, 1, NULL);
    ClnChanges changes = {&(ClnChange){cln_bytes_of("key"), CLN_CHANGE_PUT, {value, LARGE_SIZE}},
                          1};
    ClnLogHeader header = {cln_log_record_size(changes), 1};
    disk_limit_log(LARGE_SIZE / 2);
    for (guint attempt = 0; attempt < 3; attempt++) {
        g_assert_null(cln_log_file_append(file, header, changes, &arena, NULL).data);
        g_assert_true(cln_log_file_repair(file, NULL));
    }
    disk_limit_log(0);
    g_assert_cmpuint(arena.size, <, LARGE_SIZE);
    cln_log_file_close(file);
    files_remove(dir);
}

/* The commits from before the disk filled up must not wait for the repair. */
static void test_sync_on_a_full_disk(void)
{
    g_auto(Records) records = {0};
    records_open(&records, 0);
    tolerate_warning("cannot write ");
    g_usleep(100 * 1000); /* until the flusher has had its first look */
    commit_one(&records, 0, PUT);
    disk_limit_log(SMALL_SIZE);
    g_auto(ClnTxn) txn = cln_txn_begin(records.db, 0, CLN_BLOCKING);
    g_auto(ClnBuffer) key = {0};
    cln_txn_put(&txn, key_of(1, &key), cln_bytes((guint8[SMALL_SIZE]){0}, SMALL_SIZE));
    g_assert_false(cln_txn_commit(&txn, NULL));
    g_usleep(REPAIR_IS_DUE_US);
    g_assert_false(cln_db_sync(records.db, NULL));

    g_auto(ClnRecoveryInfo) recovery = {0};
    g_assert_true(cln_recovery_info_read(&recovery, cln_db_folder(records.db), NULL));
    g_assert_cmpuint(recovery.sequence, ==, 1);
    disk_limit_log(0);
    while (!cln_db_sync(records.db, NULL))
        g_usleep(REPAIR_IS_DUE_US);
}

/* RocksDB's failure to schedule a compaction cannot be brought about at will. So this test turns
 * compactions off, and lets the flush go on once the workaround has asked for one. */
static atomic_int is_unscheduled;

void rocksdb_suggest_compact_range_cf(rocksdb_t *db, rocksdb_column_family_handle_t *column_family,
                                      const char *start_key, size_t start_key_len,
                                      const char *limit_key, size_t limit_key_len, char **errptr)
{
    __typeof__(&rocksdb_suggest_compact_range_cf) next =
        (__typeof__(next))dlsym(RTLD_NEXT, __func__);
    if (is_unscheduled)
        rocksdb_set_options_cf(db, column_family, 1,
                               &(const char *){"level0_slowdown_writes_trigger"},
                               &(const char *){"20"}, errptr);
    else
        next(db, column_family, start_key, start_key_len, limit_key, limit_key_len, errptr);
}

static gpointer flush_often(gpointer data)
{
    Records *records = data;
    for (guint row = 0; row < 5; row++) {
        commit_one(records, row, PUT);
        g_assert_true(cln_db_flush(records->db, NULL));
    }
    is_unscheduled = FALSE;
    return NULL;
}

static void test_unscheduled_compaction(void)
{
    g_auto(Records) records = {.tuning.rocksdb_options = "compaction_style=kCompactionStyleNone;"
                                                         "level0_file_num_compaction_trigger=2;"
                                                         "level0_slowdown_writes_trigger=3"};
    records_open(&records, 0);
    is_unscheduled = TRUE;
    GThread *thread = g_thread_new("flushes", flush_often, &records);
    for (g_test_timer_start(); is_unscheduled; g_usleep(100 * 1000)) {
        g_assert_cmpfloat(g_test_timer_elapsed(), <, 20);
        cln_db_apply_workarounds(records.db);
    }
    g_thread_join(thread);
}

static void note_throttling(const ClnMetric *metric, gpointer is_throttled)
{
    if (g_str_equal(metric->name, "writes_throttled"))
        *(gboolean *)is_throttled = metric->value > 0;
}

static void await_throttling(ClnDb *db, gboolean wanted)
{
    gboolean is_throttled = !wanted;
    for (g_test_timer_start(); is_throttled != wanted; g_usleep(10 * 1000)) {
        g_assert_cmpfloat(g_test_timer_elapsed(), <, 20);
        cln_db_report_metrics(db, note_throttling, &is_throttled);
    }
}

static gboolean commit_zeros(ClnDb *db, gsize size, ClnWaitMode mode)
{
    g_autofree guint8 *value = g_malloc0(size);
    g_auto(ClnTxn) txn = cln_txn_begin(db, 0, mode);
    g_auto(ClnBuffer) key = {0};
    g_autoptr(GError) error = NULL;
    cln_txn_put(&txn, key_of(ROWS, &key), cln_bytes(value, size));
    gboolean is_committed = cln_txn_commit(&txn, &error);
    g_assert_true(is_committed || g_error_matches(error, CLN_ERROR, CLN_ERROR_WOULD_BLOCK));
    return is_committed;
}

/* With 18 files in level 0 the limit is 4 MB a second, after a burst of 20 ms. A slow machine only
 * adds to these times. */
static void test_throttle(void)
{
    g_auto(Records) records = {.tuning.rocksdb_options = "disable_auto_compactions=true"};
    records_open(&records, 0);
    for (guint row = 0; row < 18; row++) {
        commit_one(&records, row, PUT);
        g_assert_true(cln_db_flush(records.db, NULL));
    }
    close_db(&records);
    open_db(&records);
    await_throttling(records.db, TRUE);

    g_test_timer_start();
    g_assert_true(commit_zeros(records.db, LARGE_SIZE, CLN_BLOCKING));
    for (; !commit_zeros(records.db, 1, CLN_NONBLOCKING); g_usleep(10 * 1000))
        g_assert_cmpfloat(g_test_timer_elapsed(), <, 20);
    g_assert_cmpfloat(g_test_timer_elapsed(), >=, 0.25 - 0.02);
    g_assert_true(commit_zeros(records.db, LARGE_SIZE, CLN_BLOCKING));
    g_assert_true(commit_zeros(records.db, 1, CLN_BLOCKING));
    g_assert_cmpfloat(g_test_timer_elapsed(), >=, 0.5 - 0.02);

    for (guint cf = 0; cf < CLN_CF_COUNT; cf++) {
        ClnInterval keys = {cln_bytes(&(guint8){(guint8)cf}, 1), CLN_ABSENT};
        g_assert_true(cln_db_compact(records.db, keys, NULL));
    }
    await_throttling(records.db, FALSE);
    g_assert_true(commit_zeros(records.db, 1, CLN_NONBLOCKING));
}

static void test_oversized_memtable(void)
{
    g_auto(Records) records = {0};
    records_open(&records, 16 * LARGE_SIZE);
    for (guint i = 0; i < 8; i++)
        g_assert_true(commit_zeros(records.db, LARGE_SIZE, CLN_BLOCKING));
}

void add_flush_tests(void)
{
    g_test_add_func("/store/flushes/oversized-memtable", test_oversized_memtable);
    g_test_add_func("/store/flushes/throttle", test_throttle);
    g_test_add_func("/store/flushes/snapshots", test_snapshots);
    g_test_add_data_func("/store/flushes/range-deletes", NULL, test_range_deletes);
    g_test_add_data_func("/store/flushes/range-deletes-replayed", "", test_range_deletes);
    g_test_add_func("/store/flushes/old-snapshot", test_old_snapshot_skips_new_memtables);
    g_test_add_func("/store/flushes/unscheduled-compaction", test_unscheduled_compaction);
    g_test_add_func("/store/flushes/refused-commits", test_refused_commits_take_no_memory);
    g_test_add_func("/store/flushes/sync-on-a-full-disk", test_sync_on_a_full_disk);
}
