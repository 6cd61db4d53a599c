/* cells.h: cells, and runs of them in path order. A stored page is its cells' records, one after
 * another. Ownership: cells and pages borrow the bytes that they were read from. */
#pragma once

#include "model/write.h"
#include "store/embedded/format/keys.h"

/* When a cell without a TTL expires. Leaves room for adding a grace period. */
#define CLN_NEVER (G_MAXINT64 / 2)

/* How a cell gives back a name. */
typedef enum {
    CLN_NAME_IS_KEY,
    CLN_NAME_RESTORED, /* from the sort key, by the comparator */
    CLN_NAME_VERBATIM, /* stored beside the sort key */
} ClnNameForm;

typedef struct {
    ClnNameForm form;
    ClnBytes verbatim;
} ClnStoredName;

typedef struct {
    ClnBytes path;
    ClnBytes value;
    gint64 timestamp;
    gint64 expires; /* Unix seconds */
    gint32 ttl;
    gboolean value_dropped; /* its value was collected, so it has expired whatever the clock says */
    ClnStoredName name, super;
} ClnCell;

static inline gboolean cln_cell_is_live(const ClnCell *cell, gint64 now)
{
    return now < cell->expires && !cell->value_dropped;
}

/* Whether something that was deleted or that expired at @time no longer suppresses writes. */
static inline gboolean cln_is_past_grace(gint64 time, const ClnFamily *family, gint64 now)
{
    return time + family->gc_grace <= now;
}

/* Fills in how @cell, which has its path, stores the names of @column in @parent. */
void cln_cell_set_names(ClnCell *cell, const ClnParent *parent, ClnBytes column,
                        ClnBuffer *scratch);

/* How many bytes of @path belong to the super column. */
gsize cln_path_super_size(const ClnFamily *family, ClnBytes path);

/* Each may use @scratch for the result, which is absent where a plug-in no longer restores. */
ClnBytes cln_cell_name(const ClnCell *cell, const ClnFamily *family, gsize super_size,
                       ClnBuffer *scratch);
/* @key is the super column's sort key, as read from the start of the cell's path. */
ClnBytes cln_cell_super_name(const ClnCell *cell, const ClnFamily *family, ClnBytes key,
                             ClnBuffer *scratch);

/* A cell that is not yet decoded. */
typedef struct {
    ClnBytes record;
    ClnBytes path;
} ClnRawCell;

/* Appends the record of @cell. */
void cln_cell_encode(const ClnCell *cell, ClnBuffer *out);
ClnRawCell cln_raw_cell_of(ClnBytes record);
void cln_cell_decode(const ClnRawCell *raw, ClnCell *cell);

/* All zeros is an empty page. */
typedef struct {
    ClnRawCell *raw;
    guint count;
    guint capacity;
} ClnCellArray;

void cln_cells_clear(ClnCellArray *cells);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnCellArray, cln_cells_clear)

/* Returns FALSE, and leaves the page empty, where @records are not a page. */
gboolean cln_cells_load(ClnCellArray *cells, ClnBytes records);

/* Appends the records of the slots from @from up to @to. */
void cln_cells_store(const ClnCellArray *cells, guint from, guint to, ClnBuffer *out);

/* The first slot whose path is not before @path; the count where @path is absent. */
guint cln_cells_lower_bound(const ClnCellArray *cells, ClnBytes path);

/* Returns the slot at @path, or NULL. */
const ClnRawCell *cln_cells_get(const ClnCellArray *cells, ClnBytes path);

/* Inserts @raw in its place, or replaces the slot with its path. */
void cln_cells_set(ClnCellArray *cells, ClnRawCell raw);
void cln_cells_remove(ClnCellArray *cells, guint from, guint to);

/* When the last of those slots expires, or 0 where there are none. */
gint64 cln_cells_latest_expiry(const ClnCellArray *cells, guint from, guint to);
