#include "query/exec/seek.h"

#include "base/error.h"
#include "model/composite.h"
#include "model/members.h"
#include "query/plan/token.h"

static gboolean check_size(guint64 size, GError **error)
{
    return size <= (guint64)CLN_CQL_MOST_CHOSEN_MB << 20 ||
           cln_invalid(error, "the combinations of values that IN makes pass the limit of %d MB",
                       CLN_CQL_MOST_CHOSEN_MB);
}

/* Choices */

/* Partition keys that are equal in their type, such as 1.0 and 1.00, are still two rows. */
static gint compare_values(gconstpointer a, gconstpointer b, gpointer data)
{
    const ClnCqlTest *test = data;
    ClnBytes first = *(const ClnBytes *)a, second = *(const ClnBytes *)b;
    int order = cln_type_compare(test->type, first, second);
    return order || test->column->kind != CLN_COLUMN_PARTITION ? order
                                                               : cln_bytes_compare(first, second);
}

static void sort_check(ClnCqlCheck *check)
{
    gpointer test = (gpointer)check->test;
    g_qsort_with_data(check->values, (gint)check->count, sizeof(ClnBytes), compare_values, test);
    guint kept = 1;
    for (guint i = 1; i < check->count; i++) {
        if (compare_values(&check->values[kept - 1], &check->values[i], test))
            check->values[kept++] = check->values[i];
    }
    check->count = kept;
}

/* Puts the values that @value has for the columns of @test at @out. */
static void spread(const ClnCqlTest *test, ClnBytes value, ClnBytes *out)
{
    *out = value;
    ClnMemberReader reader = test->width ? cln_members_of(test->type, value) : (ClnMemberReader){0};
    for (ClnMember member; test->width && cln_members_next(&reader, &member);)
        *out++ = member.value;
}

static gboolean choose(const ClnCqlTest *const *tests, guint n_tests, guint width,
                       const ClnCqlScope *scope, ClnCqlChoices *choices, GError **error)
{
    ClnCqlCheck *checks = cln_arena_new(scope->arena, ClnCqlCheck, n_tests);
    guint64 count = 1;
    for (guint i = 0; i < n_tests; i++) {
        if (!cln_cql_bind_test(tests[i], scope, FALSE, &checks[i], error))
            return FALSE;
        count *= checks[i].count;
        if (MAX(count, checks[i].count) > CLN_CQL_MOST_CHOICES)
            return cln_invalid(error, "IN makes more than %d combinations of values",
                               CLN_CQL_MOST_CHOICES);
        if (checks[i].count > 1) {
            count /= checks[i].count;
            sort_check(&checks[i]);
            count *= checks[i].count;
        }
    }
    guint64 size = count * width * sizeof(ClnBytes);
    for (guint i = 0; count > 1 && i < n_tests; i++) {
        for (guint k = 0; k < checks[i].count; k++)
            size += checks[i].values[k].len * (count / checks[i].count);
    }
    if (!check_size(size, error))
        return FALSE;
    *choices =
        (ClnCqlChoices){cln_arena_new(scope->arena, ClnBytes, count * width), (guint)count, width};
    for (guint number = 0; number < count; number++) {
        ClnBytes *out = choices->values + (gsize)(number + 1) * width;
        for (guint i = n_tests, rest = number; i--; rest /= checks[i].count) {
            out -= MAX(tests[i]->width, 1);
            /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): count is their product */
            spread(tests[i], checks[i].values[rest % checks[i].count], out);
        }
    }
    return TRUE;
}

gboolean cln_cql_choose_partitions(const ClnCqlWhere *where, const ClnCqlScope *scope,
                                   ClnCqlChoices *choices, GError **error)
{
    guint width = where->table->n_partition;
    return choose(where->partition, width, width, scope, choices, error);
}

gboolean cln_cql_choose_prefixes(const ClnCqlWhere *where, const ClnCqlScope *scope,
                                 ClnCqlChoices *choices, GError **error)
{
    return choose((const ClnCqlTest *const *)where->prefix.items, where->prefix.count, where->depth,
                  scope, choices, error);
}

ClnBytes *cln_cql_keys_of(const ClnCqlTable *table, const ClnCqlChoices *partitions,
                          ClnArena *arena, GError **error)
{
    ClnBytes *keys = cln_arena_new(arena, ClnBytes, partitions->count);
    for (gsize i = 0; i < partitions->count; i++) {
        if (!cln_cql_key_of(table, partitions->values + i * partitions->width, arena, &keys[i],
                            error) ||
            !cln_check_key(table->family, keys[i], error))
            return NULL;
    }
    return keys;
}

/* Ranges */

/* One end of a range of clustering values. Without values, it is open. */
typedef struct {
    const ClnBytes *values;
    guint count;
    gboolean is_excluded;
} Bound;

typedef struct {
    const ClnCqlTable *table;
    ClnArena *arena;
    GArray *ranges;
    ClnBytes *values; /* those that the rows at hand begin with, and room for the rest */
    guint64 *size;    /* of the ranges so far */
    GError **error;
} Seeker;

static gboolean append_range(const Seeker *seeker, const ClnInnerRange *range)
{
    *seeker->size += range->super.len + range->names.low.len + range->names.high.len;
    g_array_append_vals(seeker->ranges, range, 1);
    return check_size(*seeker->size / 2, seeker->error);
}

/* The name just before or after the rows that begin with the first @depth values, and then with the
 * one of @bound. */
static gboolean name_at(const Seeker *seeker, guint depth, Bound bound, gboolean is_high,
                        ClnBytes *name)
{
    if (bound.count)
        seeker->values[depth++] = *bound.values;
    gboolean is_after = is_high != (bound.count && bound.is_excluded);
    return cln_cql_join(CLN_EMPTY, seeker->values, depth,
                        is_after ? CLN_PART_AFTER : CLN_PART_BEFORE, seeker->arena, name,
                        seeker->error);
}

static gboolean add_composite_range(const Seeker *seeker, guint depth, Bound low, Bound high)
{
    const ClnCqlTable *table = seeker->table;
    ClnInnerRange range = {0};
    if (!name_at(seeker, depth, low, FALSE, &range.names.low) ||
        !name_at(seeker, depth, high, TRUE, &range.names.high))
        return FALSE;
    if (table->layout == CLN_LAYOUT_CELLS && depth == table->n_clustering) {
        ((guint8 *)range.names.low.data)[range.names.low.len - 1] = CLN_PART_EXACT;
        range.names.high = range.names.low;
    }
    if (table->layout == CLN_LAYOUT_TABLE && table->n_clustering && !range.names.low.len)
        range.names.low = cln_cql_static_prefix(table, CLN_PART_AFTER, seeker->arena);
    return append_range(seeker, &range);
}

/* Here the clustering values are whole names, and none of those is empty. */
static gboolean add_plain_range(const Seeker *seeker, guint depth, Bound low, Bound high)
{
    const ClnCqlTable *table = seeker->table;
    if (depth == table->n_clustering)
        low = high = (Bound){&seeker->values[--depth], 1};
    const Bound *greatest = cln_cql_clustering(table, depth)->is_descending ? &low : &high;
    if ((greatest->count && !greatest->values->len) || (depth && !seeker->values->len))
        return TRUE;
    ClnInnerRange range = {depth ? seeker->values[0] : CLN_ABSENT,
                           {low.count ? *low.values : CLN_EMPTY,
                            high.count ? *high.values : CLN_EMPTY, low.is_excluded,
                            high.is_excluded}};
    return append_range(seeker, &range);
}

/* For the rows that begin with @depth values, and whose next is between two bounds of one each. */
static gboolean add_range(const Seeker *seeker, guint depth, Bound lower, Bound upper)
{
    const ClnCqlTable *table = seeker->table;
    gboolean is_flipped =
        depth < table->n_clustering && cln_cql_clustering(table, depth)->is_descending;
    Bound low = is_flipped ? upper : lower, high = is_flipped ? lower : upper;
    return (table->has_composite_names ? add_composite_range : add_plain_range)(seeker, depth, low,
                                                                                high);
}

static Bound rest_of(Bound bound)
{
    return (Bound){bound.values + 1, bound.count - 1, bound.is_excluded};
}

/* Tuples compare by value, whichever way each column is stored. So a range of them is cut into one
 * for each column: the rows that tie with a bound so far, and those strictly between. */
static gboolean add_between(const Seeker *seeker, guint depth, Bound lower, Bound upper)
{
    if ((!lower.count && lower.is_excluded) || (!upper.count && upper.is_excluded))
        return TRUE;
    if (lower.count && upper.count) {
        int order = cln_type_compare(cln_cql_clustering(seeker->table, depth)->type, *lower.values,
                                     *upper.values);
        seeker->values[depth] = *lower.values;
        if (order >= 0)
            return order || add_between(seeker, depth + 1, rest_of(lower), rest_of(upper));
    }
    for (guint side = 0; side < 2; side++) {
        Bound *bound = side ? &upper : &lower, open = {0};
        if (bound->count <= 1)
            continue;
        seeker->values[depth] = *bound->values;
        if (!add_between(seeker, depth + 1, side ? open : rest_of(lower),
                         side ? rest_of(upper) : open))
            return FALSE;
        *bound = (Bound){bound->values, 1, TRUE};
    }
    return add_range(seeker, depth, lower, upper);
}

static gboolean bind_bound(const ClnCqlTest *test, const ClnCqlScope *scope, Bound *bound,
                           GError **error)
{
    ClnCqlCheck check;
    *bound = (Bound){0};
    if (!test)
        return TRUE;
    if (!cln_cql_bind_test(test, scope, FALSE, &check, error))
        return FALSE;
    ClnBytes *values = cln_arena_new(scope->arena, ClnBytes, MAX(test->width, 1));
    spread(test, *check.values, values);
    *bound = (Bound){values, MAX(test->width, 1), test->op == CLN_CQL_GT || test->op == CLN_CQL_LT};
    return TRUE;
}

gboolean cln_cql_find_ranges(const ClnCqlWhere *where, const ClnCqlScope *scope, GArray *ranges,
                             GError **error)
{
    const ClnCqlTable *table = where->table;
    if (!table->n_clustering) {
        g_array_append_vals(ranges, &(ClnInnerRange){.names = CLN_ALL_NAMES}, 1);
        return TRUE;
    }
    ClnCqlChoices prefixes;
    Bound lower, upper;
    if (!cln_cql_choose_prefixes(where, scope, &prefixes, error) ||
        !bind_bound(where->bounds[0], scope, &lower, error) ||
        !bind_bound(where->bounds[1], scope, &upper, error))
        return FALSE;
    Seeker seeker = {table,         scope->arena,
                     ranges,        cln_arena_new(scope->arena, ClnBytes, table->n_clustering),
                     &(guint64){0}, error};
    for (gsize i = 0; i < prefixes.count; i++) {
        memcpy(seeker.values, prefixes.values + i * prefixes.width,
               prefixes.width * sizeof(ClnBytes));
        if (!add_between(&seeker, prefixes.width, lower, upper))
            return FALSE;
    }
    return TRUE;
}

/* Slices */

void cln_cql_slice_init(ClnSlice *slice, const ClnCqlTable *table)
{
    cln_slice_init(slice, (ClnParent){table->family}, NULL);
    slice->is_flat = TRUE;
    slice->inner_ranges = g_array_sized_new(FALSE, FALSE, sizeof(ClnInnerRange), 1);
}

gboolean cln_cql_slice_add(ClnSlice *slice, const ClnCqlWhere *where, const ClnCqlScope *scope,
                           GError **error)
{
    const ClnCqlTable *table = where->table;
    if (table->layout != CLN_LAYOUT_NAMED)
        return cln_cql_find_ranges(where, scope, slice->inner_ranges, error);
    for (guint i = table->n_partition; i < table->count; i++) {
        ClnBytes name = table->columns[i].cell;
        g_array_append_vals(slice->ranges, &(ClnRange){name, name}, 1);
    }
    return TRUE;
}

/* Tokens. The least of them stands for the ring's end as well as for its start. */

gboolean cln_cql_bound_scan(const ClnCqlWhere *where, const ClnCqlScope *scope, ClnScan *scan,
                            GError **error)
{
    scan->stays_in_order = TRUE;
    for (guint side = 0; side < 2; side++) {
        const ClnCqlTest *test = where->tokens[side];
        ClnRowBound *bound = side ? &scan->end : &scan->start;
        ClnCqlCheck check;
        if (!test)
            continue;
        if (!cln_cql_bind_test(test, scope, FALSE, &check, error) ||
            !cln_cql_read_token(scope->schema->partitioner, *check.values, &bound->token, error))
            return FALSE;
        bound->key = CLN_ABSENT;
        bound->is_flipped = side ? test->op == CLN_CQL_LT : test->op != CLN_CQL_GT;
        if (test->op == CLN_CQL_EQ && !bound->token.len)
            scan->count = 0;
    }
    return TRUE;
}

gboolean cln_cql_scan_holds(const ClnScan *scan, ClnBytes key)
{
    g_auto(ClnBuffer) token = {0};
    scan->schema->partitioner->token_of(key, &token);
    int after_start =
        cln_bytes_compare(cln_buffer_bytes(&token), cln_buffer_bytes(&scan->start.token));
    int after_end = cln_bytes_compare(cln_buffer_bytes(&token), cln_buffer_bytes(&scan->end.token));
    return scan->count && (after_start > 0 || (!after_start && scan->start.is_flipped)) &&
           (!scan->end.token.len || after_end < 0 || (!after_end && !scan->end.is_flipped));
}
