#include "store/embedded/maintenance/compaction-filter.h"

#include "store/embedded/rows/expired-runs.h"
#include "store/embedded/rows/index.h"
#include "store/embedded/rows/tombstones.h"

typedef struct {
    gint64 now;
    ClnSchema *schema; /* NULL while the store opens */
    ClnRowHeader header;
} FilterState;

static gpointer begin(gpointer data)
{
    ClnEmbedded *store = data;
    FilterState *filter = g_new0(FilterState, 1);
    filter->now = store->clock() / G_USEC_PER_SEC;
    cln_store_refresh_schema(&store->base, &filter->schema);
    return filter;
}

static void end(gpointer state)
{
    FilterState *filter = state;
    g_clear_pointer(&filter->schema, cln_schema_unref);
    cln_cells_clear(&filter->header.cells);
    g_free(filter);
}

static gboolean has_expired_cells(const ClnCellArray *cells, gint64 now)
{
    for (guint i = 0; i < cells->count; i++) {
        if (!cln_raw_cell_is_live(&cells->raw[i], now))
            return TRUE;
    }
    return FALSE;
}

/* An expired cell loses its value at once, but stays to suppress older writes until its grace
 * period is over. The first @n_unmerged cells stay even then, or the cells in pages that they
 * override would come back. */
static void store_surviving_cells(const ClnCellArray *cells, guint n_unmerged,
                                  const ClnFamily *family, gint64 now, ClnBuffer *out)
{
    for (guint i = 0; i < cells->count; i++) {
        ClnCell cell;
        cln_cell_decode(&cells->raw[i], &cell);
        if (!cln_cell_is_live(&cell, now)) {
            cell.value_dropped = TRUE;
            cell.value = CLN_EMPTY;
            cell.large = (ClnValueRef){0}; /* the reclaimer deletes that by its expiry */
        }
        if (i < n_unmerged || !cln_is_past_grace(cell.expires, family, now))
            cln_cell_encode(&cell, out);
    }
}

static ClnFilterDecision decide_header(FilterState *filter, const ClnFamily *family, ClnBytes value,
                                       ClnBuffer *rewritten)
{
    ClnRowHeader *header = &filter->header;
    if (!cln_row_header_decode(header, value))
        return CLN_RECORD_KEEP;
    if (cln_row_header_is_purgeable(header, family, filter->now))
        return CLN_RECORD_REMOVE;
    if (!has_expired_cells(&header->cells, filter->now))
        return CLN_RECORD_KEEP;
    cln_row_header_encode_start(header, rewritten);
    store_surviving_cells(&header->cells, cln_row_header_count_unmerged(header), family,
                          filter->now, rewritten);
    return CLN_RECORD_REWRITE;
}

static ClnFilterDecision decide_page(FilterState *filter, const ClnFamily *family, ClnBytes value,
                                     ClnBuffer *rewritten)
{
    ClnCellArray *cells = &filter->header.cells;
    if (!cln_cells_load(cells, value) || !has_expired_cells(cells, filter->now))
        return CLN_RECORD_KEEP;
    store_surviving_cells(cells, 0, family, filter->now, rewritten);
    return rewritten->len ? CLN_RECORD_REWRITE : CLN_RECORD_REMOVE;
}

static ClnFilterDecision decide(gpointer state, ClnCf cf, ClnBytes key, ClnBytes value,
                                ClnBuffer *rewritten)
{
    FilterState *filter = state;
    if (cf == CLN_CF_META)
        return key.len && key.data[0] == CLN_META_EXPIRED_RUN &&
                       cln_expired_run_ends_at(value) <= filter->now
                   ? CLN_RECORD_REMOVE
                   : CLN_RECORD_KEEP;
    if (cf == CLN_CF_INDEX)
        return filter->now < cln_index_entry_expires(value) ? CLN_RECORD_KEEP : CLN_RECORD_REMOVE;

    /* An unknown family is newer than this compaction, or was dropped and is deleted by range. */
    guint32 id = (guint32)cln_load_be(key.data, CLN_ID_SIZE);
    const ClnFamily *family = filter->schema ? cln_schema_find_by_id(filter->schema, id) : NULL;
    if (!family)
        return CLN_RECORD_KEEP;
    if (cf == CLN_CF_TOMBSTONES)
        return cln_is_past_grace(cln_tombstone_deleted_at(value), family, filter->now)
                   ? CLN_RECORD_REMOVE
                   : CLN_RECORD_KEEP;
    return (cf == CLN_CF_HEADERS ? decide_header : decide_page)(filter, family, value, rewritten);
}

ClnCompactionFilter cln_compaction_filter_for(ClnEmbedded *store)
{
    return (ClnCompactionFilter){begin, decide, end, store};
}
