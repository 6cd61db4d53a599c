#include "store/cluster/feeder.h"

#include <stdatomic.h>

enum {
    MOST_FIELDS = 6,
    WIDEST_GUESS = 1000,
};

/* What is learnt here sizes the first page of the next slice of super columns. */
void cln_feeder_clear(ClnFeeder *feeder)
{
    if (feeder->supers)
        atomic_store_explicit(
            &feeder->table->super_width,
            (gint32)MIN((feeder->cells + feeder->supers - 1) / feeder->supers, WIDEST_GUESS),
            memory_order_relaxed);
    cln_buffer_clear(&feeder->super_key);
    cln_buffer_clear(&feeder->super_name);
    cln_subcolumns_clear(&feeder->gathering);
}

static guint fields_before_name(const ClnFeeder *feeder)
{
    if (!cln_parent_holds_supers(&feeder->slice->parent))
        return 0;
    return feeder->table->layout->names[0].holds_sort_keys ? 2 : 1;
}

guint cln_feeder_width(const ClnFeeder *feeder)
{
    return fields_before_name(feeder) + (feeder->sink->count ? 2 : 4);
}

/* Super columns */

static gboolean is_same_super(const ClnFeeder *feeder, ClnBytes key)
{
    const ClnType *type = feeder->table->layout->names[0].type;
    ClnBytes held = cln_buffer_bytes(&feeder->super_key);
    return cln_bytes_equal(key, held) ||
           (!type->is_exact && !cln_type_check(type, key) && !cln_type_check(type, held) &&
            !cln_type_compare(type, key, held));
}

static gboolean leave_super(ClnFeeder *feeder)
{
    if (!feeder->is_in_super)
        return TRUE;
    feeder->is_in_super = FALSE;
    feeder->left--;
    return feeder->sink->count ||
           cln_subcolumns_emit(&feeder->gathering, cln_buffer_bytes(&feeder->super_name),
                               feeder->slice->reversed, feeder->sink);
}

static gboolean gather(ClnFeeder *feeder, ClnBytes key, ClnBytes spelling, const ClnColumn *column)
{
    if (feeder->is_in_super && !is_same_super(feeder, key) && !leave_super(feeder))
        return FALSE;
    if (!feeder->left)
        return TRUE;
    gboolean is_first = !feeder->is_in_super;
    if (is_first) {
        feeder->is_in_super = TRUE;
        feeder->supers++;
        cln_subcolumns_restart(&feeder->gathering);
        cln_buffer_set(&feeder->super_key, key);
    }
    feeder->cells++;
    if (feeder->sink->count)
        return TRUE;
    if (is_first || column->timestamp > feeder->newest ||
        (column->timestamp == feeder->newest &&
         cln_bytes_compare(spelling, cln_buffer_bytes(&feeder->super_name)) > 0)) {
        cln_buffer_set(&feeder->super_name, spelling);
        feeder->newest = column->timestamp;
    }
    cln_subcolumns_add(&feeder->gathering, column);
    return TRUE;
}

/* Rows */

static gint64 number_of(ClnBytes value, gsize width)
{
    return value.data && value.len == width ? (gint64)cln_load_be(value.data, width) : 0;
}

/* Returns FALSE for a row that CQL has left without a value or without a name's spelling. */
static gboolean read_column(const ClnFeeder *feeder, const ClnBytes *fields, ClnColumn *column)
{
    *column = (ClnColumn){fields[0], CLN_EMPTY, number_of(fields[1], sizeof(gint64))};
    if (feeder->sink->count)
        return fields[0].data && fields[1].data;
    column->value = fields[2];
    /* A cluster tells only what is left of a TTL. */
    column->ttl = column->ttl_left = (gint32)number_of(fields[3], sizeof(gint32));
    return fields[0].data && fields[2].data &&
           (!feeder->table->layout->value.type->is_counter || fields[2].len == sizeof(gint64));
}

/* Cassandra has no such row in an ordinary table, unless that was once a compact one. */
static gboolean has_null_clustering(const ClnFeeder *feeder, const ClnBytes *fields)
{
    const ClnLayout *layout = feeder->table->layout;
    return !fields[0].data && !layout->names[layout->depth - 1].holds_sort_keys &&
           fields[feeder->sink->count ? 1 : 2].data;
}

gboolean cln_feeder_begin(ClnFeeder *feeder, ClnBytes key)
{
    feeder->left = feeder->slice->count;
    return feeder->sink->row(feeder->sink, key);
}

gboolean cln_feeder_take(ClnFeeder *feeder, ClnRows *page)
{
    ClnSink *sink = feeder->sink;
    guint lead = fields_before_name(feeder);
    ClnColumn column;
    for (ClnBytes row[MOST_FIELDS]; feeder->left && cln_rows_next(page, row);) {
        feeder->has_met_null_clustering = has_null_clustering(feeder, row + lead);
        if (feeder->has_met_null_clustering)
            return FALSE;
        if (!read_column(feeder, row + lead, &column) || (lead && !row[lead - 1].data))
            continue;
        if (!lead)
            feeder->left--;
        if (!(lead ? gather(feeder, row[0], row[lead - 1], &column)
                   : sink->count || sink->column(sink, &column)))
            return FALSE;
    }
    return !feeder->is_in_super || !sink->fits ||
           sink->fits(sink, cln_subcolumns_size(&feeder->gathering));
}

gboolean cln_feeder_end(ClnFeeder *feeder)
{
    ClnSink *sink = feeder->sink;
    return leave_super(feeder) &&
           (!sink->count || sink->count(sink, feeder->slice->count - feeder->left));
}
