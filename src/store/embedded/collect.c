#include "store/embedded/collect.h"

#include "store/embedded/index.h"
#include "store/embedded/marks.h"

typedef struct {
    gint64 now;
    ClnSchema *schema;    /* NULL while the store opens */
    GHashTable *families; /* by id */
    ClnHead head;
} Collection;

static gpointer begin(gpointer data)
{
    ClnEmbedded *store = data;
    Collection *collection = g_new0(Collection, 1);
    collection->now = store->clock() / G_USEC_PER_SEC;
    cln_store_refresh_schema(&store->base, &collection->schema);
    collection->families = collection->schema ? cln_embedded_families_by_id(collection->schema)
                                              : g_hash_table_new(NULL, NULL);
    return collection;
}

static void end(gpointer state)
{
    Collection *collection = state;
    g_clear_pointer(&collection->schema, cln_schema_unref);
    g_hash_table_unref(collection->families);
    cln_page_clear(&collection->head.cells);
    g_free(collection);
}

static gboolean has_expired_cells(const ClnPage *cells, gint64 now)
{
    for (guint i = 0; i < cells->count; i++) {
        ClnCell cell;
        cln_slot_decode(&cells->slots[i], &cell);
        if (!cln_cell_is_live(&cell, now))
            return TRUE;
    }
    return FALSE;
}

/* An expired cell loses its value at once, but suppresses older writes for the grace period. The
 * first @n_strays stay even then, or the cells that they replace would return. */
static void store_remains(const ClnPage *cells, guint n_strays, const ClnFamily *family, gint64 now,
                          ClnBuffer *out)
{
    for (guint i = 0; i < cells->count; i++) {
        ClnCell cell;
        cln_slot_decode(&cells->slots[i], &cell);
        if (!cln_cell_is_live(&cell, now)) {
            cell.emptied = TRUE;
            cell.value = CLN_EMPTY;
        }
        if (i < n_strays || !cln_is_forgotten(cell.expires, family, now))
            cln_cell_encode(&cell, out);
    }
}

static ClnFate judge_head(Collection *collection, const ClnFamily *family, ClnBytes value,
                          ClnBuffer *rewritten)
{
    ClnHead *head = &collection->head;
    if (!cln_head_decode(head, value))
        return CLN_KEEP;
    if (cln_head_is_forgotten(head, family, collection->now))
        return CLN_DISCARD;
    if (!has_expired_cells(&head->cells, collection->now))
        return CLN_KEEP;
    cln_head_encode_start(head, rewritten);
    store_remains(&head->cells, cln_head_count_strays(head), family, collection->now, rewritten);
    return CLN_REWRITE;
}

static ClnFate judge_page(Collection *collection, const ClnFamily *family, ClnBytes value,
                          ClnBuffer *rewritten)
{
    ClnPage *cells = &collection->head.cells;
    if (!cln_page_load(cells, value) || !has_expired_cells(cells, collection->now))
        return CLN_KEEP;
    store_remains(cells, 0, family, collection->now, rewritten);
    return rewritten->len ? CLN_REWRITE : CLN_DISCARD;
}

static ClnFate judge(gpointer state, ClnSpace space, ClnBytes key, ClnBytes value,
                     ClnBuffer *rewritten)
{
    Collection *collection = state;
    if (space == CLN_SPACE_META)
        return CLN_KEEP;
    if (space == CLN_SPACE_INDEX)
        return collection->now < cln_index_entry_expires(value) ? CLN_KEEP : CLN_DISCARD;

    /* A family that is not known here is newer than this compaction, or is dropped by range. */
    guint32 id = (guint32)cln_load_be(key.data, CLN_ID_SIZE);
    const ClnFamily *family = g_hash_table_lookup(collection->families, GUINT_TO_POINTER(id));
    if (!family)
        return CLN_KEEP;
    if (space == CLN_SPACE_MARKS)
        return cln_is_forgotten(cln_mark_deleted_at(value), family, collection->now) ? CLN_DISCARD
                                                                                     : CLN_KEEP;
    return (space == CLN_SPACE_HEADS ? judge_head : judge_page)(collection, family, value,
                                                                rewritten);
}

ClnCollector cln_collector_for(ClnEmbedded *store)
{
    return (ClnCollector){begin, judge, end, store};
}
