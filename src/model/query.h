/* query.h: the requests that read from a store (slices, scans and compare-and-set), and the sink
 * that receives their results. A request is validated as it is built, so a store can trust it.
 * Ownership: a request borrows its family, and every key, name and value.
 * Threads: one at a time. */
#pragma once

#include "model/write.h"

/* A range of the columns inside one super column. */
typedef struct {
    ClnBytes super;
    ClnRange names;
} ClnInnerRange;

/* Where the next page of a paged read starts. It applies only to the first row that is read, which
 * in a scan is the row of the start key. */
typedef struct {
    ClnBytes super; /* only for a flat slice; may be absent */
    ClnBytes name;  /* empty to start at the beginning of the row */
    /* Whether to start after @name, and not at it. */
    gboolean is_skipped;
} ClnResumePoint;

/* What to read from a row: up to @count live columns or super columns that lie in any of @ranges.
 * This is Thrift's SlicePredicate, with each named column as a range of one name. */
typedef struct {
    ClnParent parent;
    GArray *ranges; /* of ClnRange, in any order; they may overlap */
    gboolean reversed;
    gint32 count;
    ClnResumePoint resumption;
    ClnConsistencyLevel level;

    /* Also returns a table's static cells, before the others. The sink needs a @table_cell. */
    gboolean with_statics;
    /* A flat slice returns a super family's subcolumns one by one, in the slice's order. @count
     * then limits subcolumns, and not super columns. */
    gboolean is_flat;
    GArray *inner_ranges; /* of ClnInnerRange, for a flat slice; may be NULL */

    ClnReservation *memory; /* where a store counts what it needs for the read; may be NULL */
} ClnSlice;

/* Initializes a slice that has no ranges, and so selects nothing, and that has no limit on its
 * count. Clear it even if this fails. */
gboolean cln_slice_init(ClnSlice *slice, ClnParent parent, GError **error);
void cln_slice_clear(ClnSlice *slice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnSlice, cln_slice_clear)

gboolean cln_slice_set_order(ClnSlice *slice, gboolean reversed, gint32 count, GError **error);
gboolean cln_slice_add_name(ClnSlice *slice, ClnBytes name, GError **error);
/* Call cln_slice_set_order first, because in a reversed slice @start is the high end. */
gboolean cln_slice_add_range(ClnSlice *slice, ClnBytes start, ClnBytes finish, GError **error);
void cln_slice_add_all(ClnSlice *slice);

typedef enum {
    CLN_EQ,
    CLN_GTE,
    CLN_GT,
    CLN_LTE,
    CLN_LT,
} ClnOperator;

/* A condition on rows, as in Thrift's IndexExpression. A row matches if its column @name is live,
 * and "stored value @op @value" is true.
 *
 * In a CQL table, @op is always CLN_EQ, and the filter is a lookup in the index of @column. It only
 * narrows the result to the CQL rows that may have the value, so the caller must test each. The
 * scan's slice cannot be reversed. */
typedef struct {
    ClnBytes name;
    ClnOperator op;
    ClnBytes value;
    const ClnType *type;
    const ClnColumnDef *column; /* may be NULL */
} ClnFilter;

/* Whether the stored @value satisfies @filter. */
gboolean cln_filter_accepts(const ClnFilter *filter, ClnBytes value);

/* One end of a scan: a key or, if @key is absent, a token. A key is inclusive, and an empty key
 * means unbounded. As in Cassandra, a start token is exclusive and an end token is inclusive. */
typedef struct {
    ClnBytes key;
    ClnBuffer token;
    gboolean inverts_inclusion; /* makes a start token inclusive, or an end token exclusive */
} ClnRowBound;

/* The same slice of up to @count rows, in token order. If both bounds are tokens, and the end is
 * not after the start, the scan wraps around the ring. */
typedef struct {
    const ClnSchema *schema;
    ClnSlice slice;
    ClnRowBound start, end;
    gint32 count;
    GArray *filters;      /* of ClnFilter; a row must match all of them */
    gboolean only_live;   /* skips rows that have no live column */
    gboolean never_wraps; /* returns no rows if the range would wrap */
} ClnScan;

/* Initializes a scan of all rows, whose slice is as cln_slice_init leaves it. Clear it even if this
 * fails. */
gboolean cln_scan_init(ClnScan *scan, const ClnSchema *schema, ClnParent parent, GError **error);
void cln_scan_clear(ClnScan *scan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnScan, cln_scan_clear)

/* Thrift's KeyRange, as a client sent it. Tokens are text, and unset fields are absent. */
typedef struct {
    ClnBytes start_key, end_key, start_token, end_token;
    gint32 count;
} ClnKeyRange;

gboolean cln_scan_set_range(ClnScan *scan, const ClnKeyRange *range, GError **error);
gboolean cln_scan_add_filter(ClnScan *scan, ClnBytes name, ClnOperator op, ClnBytes value,
                             GError **error);

/* Whether a secondary index can find the rows that match @filter. */
static inline gboolean cln_filter_is_indexed(const ClnFilter *filter)
{
    return filter->op == CLN_EQ && filter->column && filter->column->index_name;
}

/* Fails unless an index can serve at least one of the scan's filters. */
gboolean cln_scan_check_indexed(const ClnScan *scan, GError **error);

/* Receives the result of a read as a stream of calls, in order. The arguments are valid only during
 * each call. A callback returns FALSE to stop the read, which is not an error. */
typedef struct ClnSink ClnSink;
struct ClnSink {
    /* Starts a row. It is called even for a row that has no columns. */
    gboolean (*row)(ClnSink *sink, ClnBytes key);
    /* Starts a super column. @columns calls of @column follow, and there is at least one. A flat
     * slice is different: it calls this before every column, with @columns as 0. */
    gboolean (*super)(ClnSink *sink, ClnBytes name, guint columns);
    gboolean (*column)(ClnSink *sink, const ClnColumn *column);
    /* Optional. Called periodically while the store buffers a large super column, with the bytes so
     * far, so that the sink can stop a read whose result would be too large. */
    gboolean (*fits)(ClnSink *sink, gsize bytes);
    /* Optional. If it is set, the store counts each row's columns or super columns, and calls this
     * instead of returning them. */
    gboolean (*count)(ClnSink *sink, gint32 entries);

    /* Optional. If these two are set, they receive a CQL table's cells instead of @column, which
     * saves building each cell's composite name. @table_row starts a CQL row, and @prefix is the
     * clustering prefix of its cells' names. An absent @prefix starts the static cells. @table_cell
     * gets a cell that has the name of its CQL column, and its cell path as @element. It is not
     * called for row markers. */
    gboolean (*table_row)(ClnSink *sink, ClnBytes prefix);
    gboolean (*table_cell)(ClnSink *sink, const ClnColumn *cell, ClnBytes element);
    /* Optional, with those two. If the sink has no use for the values of @column, the store may
     * give it a large one as empty, and leave out all but the first of a collection's elements. */
    gboolean (*needs_value)(ClnSink *sink, ClnBytes column);

    /* A hint, which a store may ignore. A callback sets it if the sink will discard the rest of the
     * current row, and @row resets it. */
    gboolean skips_row;
};

/* Compare-and-set: a write that is applied only if a row of a standard family has the expected
 * columns. */
typedef struct {
    ClnTarget target;
    GArray *expected; /* of ClnColumn; if empty, the row must have no live column */
    ClnWrite write;   /* puts to that row; the store sets their timestamps */
    ClnConsistencyLevel serial_level;
} ClnCas;

/* Clear it even if this fails. */
gboolean cln_cas_init(ClnCas *cas, const ClnSchema *schema, const ClnFamily *family, ClnBytes key,
                      GError **error);
void cln_cas_clear(ClnCas *cas);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnCas, cln_cas_clear)

gboolean cln_cas_expect(ClnCas *cas, const ClnColumn *column, GError **error);

/* Initializes @slice to read what has to be compared: the expected columns or, if there are none,
 * the first column of the row. */
void cln_cas_init_slice(const ClnCas *cas, ClnSlice *slice);
