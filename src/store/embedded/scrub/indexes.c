/* Checks a family's indexes against its rows.
 *
 * Looking up each entry's row, and each row's entries, would read the disk at random. So the first
 * pass only sums the hashes of the entries that the rows should have, and of those that are stored.
 * A second pass does the lookups, but only if the two sums differ. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "model/table.h"
#include "store/embedded/rows/cursor.h"
#include "store/embedded/rows/index.h"
#include "store/embedded/scrub/private.h"

typedef struct {
    ClnScrub *scrub;
    ClnTxn *snapshot;
    GPtrArray *columns; /* of ClnColumnDef: those whose indexes are built */
    gboolean looks_up;  /* TRUE in the second pass */
    guint64 difference; /* between the two sums */
    guint64 missing, stale;
    ClnBuffer example; /* the id of a row that an index lacks */
} IndexCheck;

static gboolean is_checked(const IndexCheck *check, const ClnBuffer *entry)
{
    return cln_index_find(check->columns, cln_key_id(cln_buffer_bytes(entry))) != NULL;
}

static guint64 hash_of(ClnBytes entry, gint64 expires)
{
    g_assert(entry.data);
    return XXH64(entry.data, entry.len, (guint64)expires);
}

/* From rows to entries */

static void add_hashes(IndexCheck *check, const ClnRow *row, const ClnCell *cell)
{
    g_auto(ClnBuffer) entry = {0};
    for (guint at = 0; cln_index_next_key(check->snapshot, row, cell, &at, &entry);) {
        if (is_checked(check, &entry))
            check->difference += hash_of(cln_buffer_bytes(&entry), cell->expires);
    }
}

static guint count_missing(IndexCheck *check, ClnTxn *txn, const ClnRow *row, const ClnCell *cell)
{
    g_auto(ClnBuffer) entry = {0};
    g_auto(ClnBuffer) value = {0};
    guint missing = 0;
    for (guint at = 0; cln_index_next_key(txn, row, cell, &at, &entry);) {
        missing += is_checked(check, &entry) &&
                   (!cln_txn_get(txn, cln_buffer_bytes(&entry), &value) ||
                    cln_index_entry_expires(cln_buffer_bytes(&value)) != cell->expires);
    }
    return missing;
}

static void repair_missing(IndexCheck *check, ClnBytes row_id, ClnBytes path)
{
    g_auto(ClnRepair) repair = {0};
    if (!cln_repair_begin(&repair, check->scrub, row_id))
        return;
    g_auto(ClnCursor) cursor = {&repair.txn, repair.row.family};
    cln_cursor_open(&cursor, row_id);
    ClnCell cell;
    guint missing = cln_cursor_find(&cursor, path, &cell)
                        ? count_missing(check, &repair.txn, &repair.row, &cell)
                        : 0;
    if (missing)
        cln_index_update(&repair.txn, &repair.row, NULL, &cell);
    if (cln_repair_finish(&repair, check->scrub) && missing) {
        check->missing += missing;
        cln_buffer_set(&check->example, row_id);
    }
}

static void check_cell(IndexCheck *check, const ClnRow *row, const ClnCell *cell)
{
    if (!check->looks_up)
        add_hashes(check, row, cell);
    else if (count_missing(check, check->snapshot, row, cell) && !check->snapshot->error)
        repair_missing(check, row->id, cell->path);
}

static void check_row(IndexCheck *check, ClnCursor *cursor, const ClnRow *row)
{
    ClnCell cell;
    if (cln_family_is_table(row->family)) {
        cln_cursor_seek(cursor, CLN_UNBOUNDED, FALSE);
        while (cln_cursor_next(cursor, &cell) &&
               cln_scrub_advance(check->scrub, cell.value.len, &check->snapshot->error))
            check_cell(check, row, &cell);
        return;
    }
    for (guint i = 0; i < check->columns->len; i++) {
        const ClnColumnDef *column = check->columns->pdata[i];
        if (cln_cursor_find(cursor, cln_buffer_bytes(&column->sort_key), &cell))
            check_cell(check, row, &cell);
    }
}

static void check_rows(IndexCheck *check)
{
    const ClnFamily *family = check->scrub->family;
    g_auto(ClnCursor) cursor = {check->snapshot, family, .skips_values = TRUE};
    g_auto(ClnBuffer) key = {0};
    gsize prefix_len = cln_key_start(&key, CLN_CF_HEADERS, family->id).len;
    for (ClnRecord found;
         cln_txn_next(check->snapshot, &key, prefix_len, &found) &&
         cln_scrub_advance(check->scrub, found.value.len, &check->snapshot->error);) {
        cln_cursor_open_found(&cursor, found);
        check_row(check, &cursor, &(ClnRow){family, cln_bytes_after(found.key, prefix_len)});
    }
}

/* From entries to rows */

/* An entry is not stale if a deferred delete or a dropped column may hide its cell. It will be
 * removed with that cell. */
static gboolean is_stale(ClnTxn *txn, const ClnRow *row, ClnBytes path, ClnBytes entry)
{
    g_auto(ClnCursor) cursor = {txn, row->family};
    cln_cursor_open(&cursor, row->id);
    ClnCell cell;
    if (!cln_cursor_find(&cursor, path, &cell))
        return !cursor.header.n_deferred &&
               !(row->family->dropped && cln_table_is_dropped(row->family, path));
    g_auto(ClnBuffer) expected = {0};
    for (guint at = 0; cln_index_next_key(txn, row, &cell, &at, &expected);) {
        if (cln_bytes_equal(entry, cln_buffer_bytes(&expected)))
            return FALSE;
    }
    return TRUE;
}

static void check_entry(IndexCheck *check, const ClnColumnDef *column, ClnBytes entry)
{
    ClnRow row = {check->scrub->family};
    ClnBytes path = cln_index_entry_split(check->scrub->partitioner, entry, &row.id);
    if (!cln_family_is_table(row.family))
        path = cln_buffer_bytes(&column->sort_key);
    g_auto(ClnRepair) repair = {0};
    g_auto(ClnBuffer) value = {0};
    if (!is_stale(check->snapshot, &row, path, entry) || check->snapshot->error ||
        !cln_repair_begin(&repair, check->scrub, row.id))
        return;
    gboolean is_still_stale = cln_index_find(repair.row.family->columns, column->index_id) &&
                              cln_txn_get(&repair.txn, entry, &value) &&
                              repair.txn.now < cln_index_entry_expires(cln_buffer_bytes(&value)) &&
                              is_stale(&repair.txn, &repair.row, path, entry);
    if (is_still_stale)
        cln_txn_delete(&repair.txn, entry);
    check->stale += cln_repair_finish(&repair, check->scrub) && is_still_stale;
}

static void check_entries(IndexCheck *check, const ClnColumnDef *column)
{
    ClnTxn *snapshot = check->snapshot;
    g_auto(ClnBuffer) key = {0};
    gsize prefix_len = cln_key_start(&key, CLN_CF_INDEX, column->index_id).len;
    for (ClnRecord found; cln_txn_next(snapshot, &key, prefix_len, &found) &&
                          cln_scrub_advance(check->scrub, found.key.len, &snapshot->error);) {
        gint64 expires = cln_index_entry_expires(found.value);
        if (expires > snapshot->now && check->looks_up)
            check_entry(check, column, cln_buffer_bytes(&key));
        else if (expires > snapshot->now)
            check->difference -= hash_of(found.key, expires);
    }
}

/* Both directions */

/* Returns the columns whose indexes are completely built in @snapshot. */
static GPtrArray *find_built(const ClnScrub *scrub, ClnTxn *snapshot)
{
    GPtrArray *columns = g_ptr_array_new();
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) value = {0};
    for (guint i = 0; i < scrub->family->columns->len; i++) {
        ClnColumnDef *column = scrub->family->columns->pdata[i];
        if (column->index_id &&
            !cln_txn_get(snapshot, cln_key_of_task(&key, CLN_META_INDEX_BUILD, column->index_id),
                         &value))
            g_ptr_array_add(columns, column);
    }
    return columns;
}

static void run_pass(IndexCheck *check)
{
    check_rows(check);
    for (guint i = 0; i < check->columns->len; i++)
        check_entries(check, check->columns->pdata[i]);
}

static void report(const IndexCheck *check)
{
    if (check->missing) {
        g_autofree char *problem = g_strdup_printf(
            "entries that the indexes lack, for this row and maybe others (%" G_GUINT64_FORMAT ")",
            check->missing);
        cln_scrub_report(check->scrub, cln_buffer_bytes(&check->example), problem);
    }
    if (check->stale) {
        g_autofree char *problem = g_strdup_printf(
            "index entries that match no column (%" G_GUINT64_FORMAT ")", check->stale);
        cln_scrub_report(check->scrub, CLN_ABSENT, problem);
    }
}

void cln_scrub_indexes(ClnScrub *scrub, ClnTxn *snapshot)
{
    const ClnFamily *family = scrub->family;
    g_autoptr(GPtrArray) columns = find_built(scrub, snapshot);
    if (!columns->len)
        return;
    if (!cln_index_has_types(family)) {
        cln_scrub_note(scrub,
                       "%s.%s: the indexes were not checked, because a plug-in is not loaded",
                       family->keyspace, family->name);
        return;
    }
    IndexCheck check = {scrub, snapshot, columns};
    run_pass(&check);
    check.looks_up = TRUE;
    if (check.difference)
        run_pass(&check);
    report(&check);
    cln_buffer_clear(&check.example);
}
