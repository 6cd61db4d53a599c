/* Finds orphans: pages that no row header refers to, and large values that no cell refers to.
 * Expired ones are normal, and compaction removes them. But live ones are lost, because neither
 * names its row. A repair moves those to a file, from which the operator may be able to write them
 * again. */
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "base/json.h"
#include "base/ordered.h"
#include "store/embedded/rows/garbage.h"
#include "store/embedded/scrub/private.h"

enum {
    PAGES_PER_COMMIT = 1024,
};

/* The pages of one orphaned group, or one orphaned value. */
typedef struct {
    ClnScrub *scrub;
    ClnTxn *snapshot;
    guint64 serial;
    guint64 live_cells;
    char *path;
    FILE *file; /* opened for the first cell to save */
    ClnTxn removal;
    ClnCellArray page;
    ClnBuffer key, name, super_key, value;
} Orphan;

static void orphan_clear(Orphan *orphan)
{
    g_clear_pointer(&orphan->file, fclose);
    g_free(orphan->path);
    cln_txn_end(&orphan->removal);
    cln_cells_clear(&orphan->page);
    cln_buffer_clear(&orphan->key);
    cln_buffer_clear(&orphan->name);
    cln_buffer_clear(&orphan->super_key);
    cln_buffer_clear(&orphan->value);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Orphan, orphan_clear)

/* The file */

static void set_hex(json_t *object, const char *member, ClnBytes bytes)
{
    g_auto(ClnBuffer) hex = {0};
    cln_buffer_append_hex(&hex, bytes);
    json_object_set_new(object, member, cln_json_from_bytes(cln_buffer_bytes(&hex)));
}

static json_t *begin_line(const Orphan *orphan)
{
    const ClnFamily *family = orphan->scrub->family;
    g_autofree char *group = g_strdup_printf("%" G_GINT64_MODIFIER "x", orphan->serial);
    return json_pack("{s:s, s:s, s:s}", "keyspace", family->keyspace, "family", family->name,
                     "group", group);
}

static void write_line(const Orphan *orphan, const json_t *line)
{
    cln_json_print(orphan->file, line);
    fputc('\n', orphan->file);
}

/* Without its plug-in, a name can only be given as its sort key. */
static void save_cell(Orphan *orphan, ClnCell *cell)
{
    const ClnFamily *family = orphan->scrub->family;
    json_auto_t *line = begin_line(orphan);
    orphan->super_key.len = 0;
    gsize super_size =
        cln_family_is_super(family) ? cln_ordered_read(cell->path, &orphan->super_key) : 0;
    if (super_size) {
        ClnBytes key = cln_buffer_bytes(&orphan->super_key);
        ClnBytes name = cln_cell_super_name(cell, family, key, &orphan->name);
        set_hex(line, name.data ? "super" : "super_sort_key", name.data ? name : key);
    }
    ClnBytes name = cln_cell_name(cell, family, super_size, &orphan->name);
    set_hex(line, name.data ? "name" : "sort_key",
            name.data ? name : cln_bytes_after(cell->path, super_size));
    if (cln_large_value_load(orphan->snapshot, family, cell, &orphan->value))
        set_hex(line, "value", cell->value);
    cln_large_value_delete(&orphan->removal, family, cell);
    if (cell->ttl)
        json_object_set_new(line, "expires", json_integer(cell->expires));
    json_object_set_new(line, "timestamp", json_integer(cell->timestamp));
    write_line(orphan, line);
}

static gboolean open_file(Orphan *orphan, GError **error)
{
    if (orphan->file)
        return TRUE;
    const char *folder = cln_db_folder(orphan->scrub->store->db)->data;
    orphan->path = g_build_filename(folder, CLN_LOST_AND_FOUND, NULL);
    orphan->file = fopen(orphan->path, "ae");
    orphan->removal = cln_embedded_begin(orphan->scrub->store, CLN_BLOCKING);
    return (orphan->file || cln_files_fail(error, "write", orphan->path)) &&
           cln_files_sync_folder(folder, error);
}

/* Deletes the saved records, but only once they are durable in the file. */
static void remove_saved(Orphan *orphan)
{
    GError **error = &orphan->snapshot->error;
    if (!orphan->file || *error)
        return;
    if (fflush(orphan->file) || ferror(orphan->file) || fdatasync(fileno(orphan->file)))
        cln_files_fail(error, "write", orphan->path);
    else
        cln_txn_commit(&orphan->removal, error);
    cln_txn_end(&orphan->removal);
    orphan->removal = cln_embedded_begin(orphan->scrub->store, CLN_BLOCKING);
}

static void report(Orphan *orphan, const char *what)
{
    if (!orphan->live_cells || orphan->snapshot->error)
        return;
    g_autofree char *problem =
        g_strdup_printf("%s (%" G_GUINT64_FORMAT ")%s", what, orphan->live_cells,
                        orphan->file ? ", which are now in " CLN_LOST_AND_FOUND : "");
    orphan->scrub->lost_cells += orphan->live_cells;
    cln_scrub_report(orphan->scrub, CLN_ABSENT, problem);
}

/* Pages */

static void check_page(Orphan *orphan, ClnRecord record)
{
    ClnTxn *snapshot = orphan->snapshot;
    gboolean is_saved = FALSE;
    if (!cln_cells_load(&orphan->page, record.value))
        cln_txn_report_damage(snapshot, orphan->scrub->family, "page");
    for (guint i = 0; i < orphan->page.count && !snapshot->error; i++) {
        ClnCell cell;
        cln_cell_decode(&orphan->page.raw[i], &cell);
        if (!cln_cell_is_live(&cell, snapshot->now))
            continue;
        orphan->live_cells++;
        if (cell.large.id)
            cln_serial_set_add(orphan->scrub->serials, cell.large.id);
        is_saved = orphan->scrub->request->repairs && open_file(orphan, &snapshot->error);
        if (is_saved)
            save_cell(orphan, &cell);
    }
    if (is_saved)
        cln_txn_delete(&orphan->removal, record.key);
}

static void check_group(ClnScrub *scrub, ClnTxn *snapshot, guint64 group)
{
    g_auto(Orphan) orphan = {scrub, snapshot, group};
    cln_key_of_page(&orphan.key, scrub->family, group, CLN_EMPTY);
    gsize prefix_len = orphan.key.len;
    ClnRecord found;
    for (guint pages = 0; cln_txn_seek(snapshot, pages ? CLN_AFTER : CLN_AT_OR_AFTER,
                                       cln_buffer_bytes(&orphan.key), prefix_len, &found) &&
                          cln_scrub_advance(scrub, found.value.len, &snapshot->error);) {
        cln_buffer_set(&orphan.key, found.key);
        check_page(&orphan, found);
        if (++pages % PAGES_PER_COMMIT == 0)
            remove_saved(&orphan);
    }
    remove_saved(&orphan);
    report(&orphan, "columns that belong to no row");
}

static void check_groups(ClnScrub *scrub, ClnTxn *snapshot)
{
    g_auto(ClnBuffer) key = {0};
    guint64 group = 0;
    for (ClnRecord found; cln_txn_seek(snapshot, CLN_AT_OR_AFTER,
                                       cln_key_of_page(&key, scrub->family, group + 1, CLN_EMPTY),
                                       1 + CLN_ID_SIZE, &found) &&
                          cln_scrub_advance(scrub, 0, &snapshot->error);) {
        group = cln_page_key_group(found.key);
        if (!cln_serial_set_has(scrub->serials, group))
            check_group(scrub, snapshot, group);
    }
}

/* Large values. Each chunk of one gets a line of its own, in order. */

static void check_values(ClnScrub *scrub, ClnTxn *snapshot)
{
    g_auto(Orphan) orphan = {scrub, snapshot};
    cln_key_of_value(&orphan.key, (ClnValueKey){scrub->family->id, snapshot->now + 1});
    for (ClnRecord found; cln_txn_next(snapshot, &orphan.key, 1 + CLN_ID_SIZE, &found) &&
                          cln_scrub_advance(scrub, found.value.len, &snapshot->error);) {
        ClnValueKey value = cln_value_key_decode(found.key);
        if (cln_serial_set_has(scrub->serials, value.id))
            continue;
        orphan.live_cells += value.id != orphan.serial;
        orphan.serial = value.id;
        if (!scrub->request->repairs || !open_file(&orphan, &snapshot->error))
            continue;
        json_auto_t *line = begin_line(&orphan);
        set_hex(line, "value", found.value);
        write_line(&orphan, line);
        cln_txn_delete(&orphan.removal, found.key);
        cln_garbage_sample(&orphan.removal, found.key, snapshot->now, found.value.len);
    }
    remove_saved(&orphan);
    report(&orphan, "large values that belong to no column");
}

void cln_scrub_orphans(ClnScrub *scrub, ClnTxn *snapshot)
{
    /* The compaction filter ignores snapshots, and may have removed the headers of rows that
     * expired after this snapshot was taken. At the current time, their cells are expired too. */
    snapshot->now = cln_scrub_now(scrub);
    check_groups(scrub, snapshot);
    check_values(scrub, snapshot);
}
