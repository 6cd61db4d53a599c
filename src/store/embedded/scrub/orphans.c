/* Finds orphaned pages, which no row header refers to. Those of an expired row are normal, and
 * compaction removes them. But live cells in them are lost, because a page does not name its row. A
 * repair moves those to a file, from which the operator may be able to write them again. */
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "base/json.h"
#include "base/ordered.h"
#include "store/embedded/scrub/private.h"

enum {
    GROUPS_PER_BLOCK = 1024,
    PAGES_PER_COMMIT = 1024,
};

/* A set of page groups. Their ids are mostly consecutive, so it is a sparse bitmap. */

typedef struct {
    guint64 number; /* first, because it is the key in the hash table */
    guint8 bits[GROUPS_PER_BLOCK / 8];
} BitmapBlock;

GHashTable *cln_page_group_set_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

static gboolean set_has(GHashTable *set, guint64 group)
{
    const BitmapBlock *block = g_hash_table_lookup(set, &(guint64){group / GROUPS_PER_BLOCK});
    return block && (block->bits[group % GROUPS_PER_BLOCK / 8] >> group % 8 & 1);
}

gboolean cln_page_group_set_add(GHashTable *set, guint64 group)
{
    if (set_has(set, group))
        return FALSE;
    BitmapBlock *block = g_hash_table_lookup(set, &(guint64){group / GROUPS_PER_BLOCK});
    if (!block) {
        block = g_new0(BitmapBlock, 1);
        block->number = group / GROUPS_PER_BLOCK;
        g_hash_table_add(set, block);
    }
    block->bits[group % GROUPS_PER_BLOCK / 8] |= 1 << group % 8;
    return TRUE;
}

/* The pages of one orphaned group */

typedef struct {
    ClnScrub *scrub;
    ClnTxn *snapshot;
    guint64 group;
    guint64 live_cells;
    char *path;
    FILE *file; /* opened for the first cell to save */
    ClnTxn removal;
    ClnCellArray page;
    ClnBuffer key, name, super_key;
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
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Orphan, orphan_clear)

static void set_hex(json_t *object, const char *member, ClnBytes bytes)
{
    g_auto(ClnBuffer) hex = {0};
    cln_buffer_append_hex(&hex, bytes);
    json_object_set_new(object, member, cln_json_from_bytes(cln_buffer_bytes(&hex)));
}

/* Without its plug-in, a name can only be given as its sort key. */
static void save_cell(Orphan *orphan, const ClnCell *cell)
{
    const ClnFamily *family = orphan->scrub->family;
    g_autofree char *group = g_strdup_printf("%" G_GINT64_MODIFIER "x", orphan->group);
    json_auto_t *line = json_pack("{s:s, s:s, s:s}", "keyspace", family->keyspace, "family",
                                  family->name, "group", group);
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
    set_hex(line, "value", cell->value);
    if (cell->ttl)
        json_object_set_new(line, "expires", json_integer(cell->expires));
    json_object_set_new(line, "timestamp", json_integer(cell->timestamp));
    cln_json_print(orphan->file, line);
    fputc('\n', orphan->file);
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

/* Deletes the saved pages, but only once their cells are durable in the file. */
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
    if (!orphan.live_cells || snapshot->error)
        return;
    g_autofree char *problem = g_strdup_printf(
        "columns that belong to no row (%" G_GUINT64_FORMAT ")%s", orphan.live_cells,
        orphan.file ? ", which are now in " CLN_LOST_AND_FOUND : "");
    scrub->lost_cells += orphan.live_cells;
    cln_scrub_report(scrub, CLN_ABSENT, problem);
}

void cln_scrub_orphans(ClnScrub *scrub, ClnTxn *snapshot, GHashTable *page_groups)
{
    /* The compaction filter ignores snapshots, and may have removed the headers of rows that
     * expired after this snapshot was taken. At the current time, their cells are expired too. */
    snapshot->now = scrub->store->clock() / G_USEC_PER_SEC;
    g_auto(ClnBuffer) key = {0};
    guint64 group = 0;
    for (ClnRecord found; cln_txn_seek(snapshot, CLN_AT_OR_AFTER,
                                       cln_key_of_page(&key, scrub->family, group + 1, CLN_EMPTY),
                                       1 + CLN_ID_SIZE, &found) &&
                          cln_scrub_advance(scrub, 0, &snapshot->error);) {
        group = cln_page_key_group(found.key);
        if (!set_has(page_groups, group))
            check_group(scrub, snapshot, group);
    }
}
