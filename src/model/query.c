#include "model/query.h"

/* Slices */

gboolean cln_slice_init(ClnSlice *slice, ClnParent parent, GError **error)
{
    *slice = (ClnSlice){parent, g_array_sized_new(FALSE, FALSE, sizeof(ClnRange), 1), FALSE,
                        G_MAXINT32, .level = CLN_LEVEL_ONE};
    return cln_check_parent(&parent, error);
}

void cln_slice_clear(ClnSlice *slice)
{
    g_clear_pointer(&slice->ranges, g_array_unref);
    g_clear_pointer(&slice->inner_ranges, g_array_unref);
}

gboolean cln_slice_set_order(ClnSlice *slice, gboolean reversed, gint32 count, GError **error)
{
    slice->reversed = reversed;
    slice->count = count;
    return count >= 0 || cln_family_refuse(slice->parent.family, error,
                                           "the slice's count is %d; it cannot be negative", count);
}

gboolean cln_slice_add_name(ClnSlice *slice, ClnBytes name, GError **error)
{
    if (!cln_check_name(&slice->parent, name, error))
        return FALSE;
    g_array_append_vals(slice->ranges, &(ClnRange){name, name}, 1);
    return TRUE;
}

gboolean cln_slice_add_range(ClnSlice *slice, ClnBytes start, ClnBytes finish, GError **error)
{
    ClnRange range;
    if (!cln_check_range(&slice->parent, start, finish, slice->reversed, &range, error))
        return FALSE;
    g_array_append_val(slice->ranges, range);
    return TRUE;
}

void cln_slice_add_all(ClnSlice *slice)
{
    g_array_append_vals(slice->ranges, &CLN_ALL_NAMES, 1);
}

/* Scans */

gboolean cln_scan_init(ClnScan *scan, const ClnSchema *schema, ClnParent parent, GError **error)
{
    *scan = (ClnScan){
        .schema = schema,
        .start.key = CLN_EMPTY,
        .end.key = CLN_EMPTY,
        .count = G_MAXINT32,
        .filters = g_array_new(FALSE, FALSE, sizeof(ClnFilter)),
    };
    return cln_slice_init(&scan->slice, parent, error);
}

void cln_scan_clear(ClnScan *scan)
{
    cln_slice_clear(&scan->slice);
    cln_buffer_clear(&scan->start.token);
    cln_buffer_clear(&scan->end.token);
    g_clear_pointer(&scan->filters, g_array_unref);
}

static gboolean set_bound(ClnScan *scan, ClnRowBound *bound, const char *which, ClnBytes key,
                          ClnBytes token, GError **error)
{
    const ClnFamily *family = scan->slice.parent.family;
    const ClnPartitioner *partitioner = scan->schema->partitioner;
    if (!key.data == !token.data)
        return cln_family_refuse(family, error, "a key range needs either %s_key or %s_token",
                                 which, which);
    if (key.len > CLN_MAX_NAME_LEN)
        return cln_check_key(family, key, error);
    bound->key = key;
    if (key.len)
        partitioner->token_of(key, &bound->token);
    g_autoptr(GError) cause = NULL;
    return key.data || cln_partitioner_parse(partitioner, token, &bound->token, &cause) ||
           cln_family_refuse(family, error, "%s", cause->message);
}

/* RandomPartitioner prints the end of the ring as 0, which also parses as a token before every key.
 * So the end has to be recognized by its text. */
static gboolean is_end_of_ring(const ClnPartitioner *partitioner, ClnBytes text)
{
    g_auto(ClnBuffer) end = {0};
    partitioner->format(CLN_EMPTY, &end);
    return text.data && cln_bytes_equal(text, cln_buffer_bytes(&end));
}

gboolean cln_scan_set_range(ClnScan *scan, const ClnKeyRange *range, GError **error)
{
    const ClnFamily *family = scan->slice.parent.family;
    const ClnRowBound *start = &scan->start, *end = &scan->end;
    if (!set_bound(scan, &scan->start, "start", range->start_key, range->start_token, error) ||
        !set_bound(scan, &scan->end, "end", range->end_key, range->end_token, error))
        return FALSE;
    if (!start->key.data && end->key.data)
        return cln_family_refuse(family, error, "a range from a token must end at a token");
    if (range->count <= 0)
        return cln_family_refuse(family, error, "the number of rows is %d; it must be positive",
                                 range->count);
    scan->count = range->count;
    if (start->key.data && is_end_of_ring(scan->schema->partitioner, range->end_token))
        scan->end.token.len = 0;
    if (!start->key.len || !end->token.len)
        return TRUE;

    int order = cln_bytes_compare(cln_buffer_bytes(&start->token), cln_buffer_bytes(&end->token));
    if (!order && end->key.data)
        order = cln_bytes_compare(start->key, end->key);
    return order <= 0 ||
           cln_family_refuse(
               family, error, "the start key %s comes after the end %s in the order of %s",
               CLN_QUOTE(start->key), CLN_QUOTE(end->key.data ? end->key : range->end_token),
               scan->schema->partitioner->name);
}

/* Filters */

gboolean cln_scan_add_filter(ClnScan *scan, ClnBytes name, ClnOperator op, ClnBytes value,
                             GError **error)
{
    const ClnFamily *family = scan->slice.parent.family;
    if (cln_family_is_super(family))
        return cln_family_refuse(family, error, "rows of super columns cannot be filtered");
    if (cln_family_is_table(family))
        return cln_family_refuse(family, error, "it is a CQL table; filter it with SELECT");
    if (!cln_check_column_name(family, name, error) || !cln_check_value(family, name, value, error))
        return FALSE;
    ClnFilter filter = {name, op, value, cln_family_value_type(family, name),
                        cln_family_column(family, name)};
    g_array_append_val(scan->filters, filter);
    return TRUE;
}

gboolean cln_scan_check_indexed(const ClnScan *scan, GError **error)
{
    for (guint i = 0; i < scan->filters->len; i++) {
        if (cln_filter_is_indexed(&g_array_index(scan->filters, ClnFilter, i)))
            return TRUE;
    }
    return cln_family_refuse(scan->slice.parent.family, error,
                             "an index query needs an EQ expression on an indexed column");
}

gboolean cln_filter_accepts(const ClnFilter *filter, ClnBytes value)
{
    /* A value may have been written before the column had this type, and be invalid for it. */
    if (cln_type_check(filter->type, value))
        return FALSE;
    int order = cln_type_compare(filter->type, value, filter->value);
    if (!order)
        return filter->op == CLN_EQ || filter->op == CLN_GTE || filter->op == CLN_LTE;
    return order > 0 ? filter->op == CLN_GT || filter->op == CLN_GTE
                     : filter->op == CLN_LT || filter->op == CLN_LTE;
}

/* Compare and set */

gboolean cln_cas_init(ClnCas *cas, const ClnSchema *schema, const ClnFamily *family, ClnBytes key,
                      GError **error)
{
    *cas = (ClnCas){{{family}, key},
                    g_array_new(FALSE, FALSE, sizeof(ClnColumn)),
                    .serial_level = CLN_LEVEL_SERIAL};
    cln_write_init(&cas->write, schema);
    if (cln_family_is_super(family))
        return cln_family_refuse(family, error, "cas works on standard families only");
    return cln_check_counters(family, FALSE, error) && cln_check_written_key(family, key, error);
}

void cln_cas_clear(ClnCas *cas)
{
    g_clear_pointer(&cas->expected, g_array_unref);
    cln_write_clear(&cas->write);
}

gboolean cln_cas_expect(ClnCas *cas, const ClnColumn *column, GError **error)
{
    if (!cln_check_name(&cas->target.parent, column->name, error))
        return FALSE;
    g_array_append_vals(cas->expected, column, 1);
    return TRUE;
}

void cln_cas_init_slice(const ClnCas *cas, ClnSlice *slice)
{
    cln_slice_init(slice, cas->target.parent, NULL);
    slice->level = cas->serial_level;
    slice->memory = cas->write.memory;
    for (guint i = 0; i < cas->expected->len; i++)
        cln_slice_add_name(slice, g_array_index(cas->expected, ClnColumn, i).name, NULL);
    if (!cas->expected->len) {
        cln_slice_add_all(slice);
        slice->count = 1;
    }
}
