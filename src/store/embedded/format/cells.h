/* cells.h: cells, and sorted arrays of them. A cell is one stored column, and is found by its path
 * (keys.h). A page is a RocksDB value that holds some of a row's cells, one after another.
 * Ownership: cells and arrays borrow the bytes that they were read from. Threads: one. */
#pragma once

#include "base/packed.h"
#include "model/write.h"
#include "store/embedded/format/keys.h"

/* The expiry of a cell without a TTL. It leaves room to add a grace period. */
#define CLN_NEVER (G_MAXINT64 / 2)

/* How a cell stores a name, given that its path holds the name's sort key. */
typedef enum {
    CLN_NAME_IS_KEY,
    CLN_NAME_RESTORED, /* the comparator computes the name from the sort key */
    CLN_NAME_VERBATIM, /* the name is stored in the cell as well */
} ClnNameForm;

typedef struct {
    ClnNameForm form;
    ClnBytes verbatim;
} ClnStoredName;

/* Refers to a large value, which is stored apart from its cell; see rows/large-values.h. */
typedef struct {
    guint64 id; /* 0 if the value is in the cell */
    gsize size;
} ClnValueRef;

typedef struct {
    ClnBytes path;
    ClnBytes value; /* a large value is absent until it is loaded */
    ClnValueRef large;
    gint64 timestamp;
    gint64 expires; /* Unix seconds */
    gint32 ttl;
    gboolean value_dropped; /* by compaction, so it counts as expired even if the clock goes back */
    ClnStoredName name, super;
} ClnCell;

static inline gboolean cln_cell_is_live(const ClnCell *cell, gint64 now)
{
    return now < cell->expires && !cell->value_dropped;
}

/* Whether the grace period (GCGraceSeconds) of a delete or an expiry at @time is over. From then
 * on, it no longer suppresses older writes. */
static inline gboolean cln_is_past_grace(gint64 time, const ClnFamily *family, gint64 now)
{
    return time + family->gc_grace <= now;
}

/* Makes @cell the @column that is written at @now, but for its names. An initializer would zero the
 * whole struct first, with an instruction that is slow to start. */
static inline void cln_cell_init(ClnCell *cell, ClnBytes path, const ClnColumn *column, gint64 now)
{
    cell->path = path;
    cell->value = column->value;
    cell->large = (ClnValueRef){0};
    cell->timestamp = column->timestamp;
    cell->expires = column->ttl ? now + column->ttl : CLN_NEVER;
    cell->ttl = column->ttl;
    cell->value_dropped = FALSE;
    cell->name = cell->super = (ClnStoredName){CLN_NAME_IS_KEY};
}

/* Sets the stored names of @cell, whose path is set, for the column @column in @parent. */
void cln_cell_set_names(ClnCell *cell, const ClnParent *parent, ClnBytes column,
                        ClnBuffer *scratch);

/* The length of the super column's part at the start of @path; 0 in a standard family. */
gsize cln_path_super_size(const ClnFamily *family, ClnBytes path);

/* Returns a name of @type whose sort key is @key, possibly in @scratch. It is absent if a plug-in
 * no longer restores it. The next two do the same. */
static inline ClnBytes cln_stored_name_load(const ClnStoredName *name, const ClnType *type,
                                            ClnBytes key, ClnBuffer *scratch)
{
    if (name->form != CLN_NAME_RESTORED)
        return name->form == CLN_NAME_IS_KEY ? key : name->verbatim;
    scratch->len = 0;
    return cln_type_restore(type, key, scratch) ? cln_buffer_bytes(scratch) : CLN_ABSENT;
}

static inline ClnBytes cln_cell_name(const ClnCell *cell, const ClnFamily *family, gsize super_size,
                                     ClnBuffer *scratch)
{
    return cln_stored_name_load(&cell->name, cln_family_column_type(family),
                                cln_bytes_after(cell->path, super_size), scratch);
}

/* @key is the super column's sort key, as read from the start of the cell's path. */
static inline ClnBytes cln_cell_super_name(const ClnCell *cell, const ClnFamily *family,
                                           ClnBytes key, ClnBuffer *scratch)
{
    return cln_stored_name_load(&cell->super, family->comparator, key, scratch);
}

/* An encoded cell, of which only the path has been parsed. */
typedef struct {
    ClnBytes record;
    ClnBytes path;
} ClnRawCell;

/* Appends the encoding of @cell. */
void cln_cell_encode(const ClnCell *cell, ClnBuffer *out);
/* Encodes @cell in @arena. */
ClnRawCell cln_raw_cell_new(const ClnCell *cell, ClnArena *arena);
ClnRawCell cln_raw_cell_of(ClnBytes record);
void cln_cell_decode(const ClnRawCell *raw, ClnCell *cell);
gboolean cln_raw_cell_is_live(const ClnRawCell *raw, gint64 now);

/* The flags of an encoded cell. The two name forms take two bits each. */
enum {
    CLN_CELL_NAME_SHIFT = 0,
    CLN_CELL_SUPER_SHIFT = 2,
    CLN_CELL_FORM_MASK = 3,
    CLN_CELL_HAS_TTL = 1 << 4,
    CLN_CELL_VALUE_DROPPED = 1 << 5,
    CLN_CELL_VALUE_IS_LARGE = 1 << 6,
    CLN_CELL_COMMON_FLAGS = CLN_NAME_RESTORED << CLN_CELL_NAME_SHIFT |
                            CLN_NAME_RESTORED << CLN_CELL_SUPER_SHIFT | CLN_CELL_HAS_TTL,
};

/* The first step of cln_cell_decode, for inner loops. It returns the cell's flags. If there are any
 * beyond CLN_CELL_COMMON_FLAGS, @cell is incomplete, and its value is the rest of the record. */
G_ALWAYS_INLINE static inline guint cln_cell_decode_common(const ClnRawCell *raw, ClnCell *cell)
{
    gsize path_end = (gsize)(raw->path.data - raw->record.data) + raw->path.len;
    ClnUnpacker in = {cln_bytes_after(raw->record, path_end)};
    cln_unpack_varint(&in);
    ClnBytes fixed = cln_unpack_bytes(&in, 1 + 8);
    guint flags = fixed.len ? fixed.data[0] : 0;
    cell->path = raw->path;
    cell->timestamp = fixed.len ? (gint64)cln_load_be(fixed.data + 1, 8) : 0;
    cell->ttl = flags & CLN_CELL_HAS_TTL ? (gint32)cln_unpack_varint(&in) : 0;
    cell->expires = flags & CLN_CELL_HAS_TTL ? (gint64)cln_unpack_varint(&in) : CLN_NEVER;
    cell->value_dropped = (flags & CLN_CELL_VALUE_DROPPED) != 0;
    cell->name = (ClnStoredName){flags >> CLN_CELL_NAME_SHIFT & CLN_CELL_FORM_MASK};
    cell->super = (ClnStoredName){flags >> CLN_CELL_SUPER_SHIFT & CLN_CELL_FORM_MASK};
    cell->value = in.rest;
    cell->large = (ClnValueRef){0};
    return flags;
}

G_ALWAYS_INLINE static inline gboolean cln_raw_cell_has_ttl(const ClnRawCell *raw)
{
    ClnCell cell;
    return (cln_cell_decode_common(raw, &cell) & CLN_CELL_HAS_TTL) != 0;
}

/* Cells in path order: those of a page, or of a row header. All zeros is an empty array. */
typedef struct {
    ClnRawCell *raw;
    guint count;
    guint capacity;
} ClnCellArray;

void cln_cells_clear(ClnCellArray *cells);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnCellArray, cln_cells_clear)

/* Replaces the contents with the cells in @records. Returns FALSE, and leaves the array empty, if
 * those are malformed. */
gboolean cln_cells_load(ClnCellArray *cells, ClnBytes records);

/* Appends the encodings of the cells from the index @from up to @to. */
void cln_cells_store(const ClnCellArray *cells, guint from, guint to, ClnBuffer *out);

/* The index of the first cell at or after @path. An absent @path is after all cells. */
guint cln_cells_lower_bound(const ClnCellArray *cells, ClnBytes path);

/* Returns whether there is a cell at @path, and sets *@index to where it is or belongs. The search
 * begins at *@index, or at the last cell if that is too high, so a good guess saves time. */
gboolean cln_cells_find(const ClnCellArray *cells, ClnBytes path, guint *index);

/* Returns the cell at @path, or NULL. */
const ClnRawCell *cln_cells_get(const ClnCellArray *cells, ClnBytes path);

/* Inserts @raw in order, or replaces the cell that has its path. */
void cln_cells_set(ClnCellArray *cells, ClnRawCell raw);
/* Inserts @raw at @index, where it must belong. */
void cln_cells_insert(ClnCellArray *cells, guint index, ClnRawCell raw);
void cln_cells_remove(ClnCellArray *cells, guint from, guint to);

/* The latest expiry among the cells from @from up to @to, or 0 if there are none. */
gint64 cln_cells_latest_expiry(const ClnCellArray *cells, guint from, guint to);
