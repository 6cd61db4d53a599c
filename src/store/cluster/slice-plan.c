#include "store/cluster/slice-plan.h"

enum {
    MAX_IN_LIST = 100, /* what ScyllaDB allows, and a common guardrail of Cassandra's */
};

typedef struct {
    ClnRange names;
    ClnBytes low, high; /* sort keys; absent at an open end */
} KeyedRange;

static ClnBytes sort_key(const ClnType *type, ClnBytes name, ClnBuffer *scratch, ClnArena *arena)
{
    if (!name.len)
        return CLN_ABSENT;
    scratch->len = 0;
    cln_type_append_key(type, name, scratch);
    return cln_arena_copy(arena, cln_buffer_bytes(scratch));
}

static int compare_lows(const void *a, const void *b)
{
    ClnBytes left = ((const KeyedRange *)a)->low, right = ((const KeyedRange *)b)->low;
    return left.data && right.data ? cln_bytes_compare(left, right) : !!left.data - !!right.data;
}

/* Sorts the ranges and merges those that overlap. Returns how many are left. */
static guint merge_ranges(ClnRange *ranges, guint count, const ClnType *type)
{
    g_auto(ClnArena) arena = {0};
    g_auto(ClnBuffer) scratch = {0};
    KeyedRange *keyed = cln_arena_new(&arena, KeyedRange, count), *last = keyed;
    for (guint i = 0; i < count; i++)
        keyed[i] = (KeyedRange){ranges[i], sort_key(type, ranges[i].low, &scratch, &arena),
                                sort_key(type, ranges[i].high, &scratch, &arena)};
    qsort(keyed, count, sizeof *keyed, compare_lows);
    for (const KeyedRange *next = keyed + 1; next < keyed + count && last->high.data; next++) {
        if (cln_bytes_compare(next->low, last->high) > 0) {
            *++last = *next;
        } else if (!next->high.data || cln_bytes_compare(next->high, last->high) > 0) {
            last->high = next->high;
            last->names.high = next->names.high;
        }
    }
    for (const KeyedRange *next = keyed; next <= last; next++)
        ranges[next - keyed] = next->names;
    return (guint)(last - keyed) + 1;
}

/* Returns how many of the ranges from @first on are single names that fit in one IN list. */
static guint count_single_names(const ClnRange *first, guint count)
{
    guint taken = 0;
    while (taken < MIN(count, MAX_IN_LIST) && cln_range_is_one_name(first[taken]))
        taken++;
    return taken;
}

ClnSlicePlan cln_plan_slice(ClnTable *table, const ClnSlice *slice, ClnTableOperation operation,
                            ClnArena *arena)
{
    guint count = slice->count ? slice->ranges->len : 0;
    ClnRange *ranges = cln_arena_new(arena, ClnRange, count);
    for (guint i = 0; i < count; i++)
        ranges[i] = g_array_index(slice->ranges, ClnRange, i);
    if (count > 1)
        count = merge_ranges(ranges, count, cln_parent_comparator(&slice->parent));

    ClnSlicePlan plan = {cln_arena_new(arena, ClnBoundStatement, count)};
    ClnBoundStatement *end = plan.selects + count;
    ClnBinding binding = cln_binding_start(table, slice->parent, arena);
    for (guint at = 0, taken = 0; at < count; at += MAX(taken, 1), plan.count++) {
        if (at)
            cln_binding_restart(&binding);
        taken = count_single_names(ranges + at, count - at);
        ClnNameRestriction restriction =
            taken > 1 ? cln_bind_list(&binding, CLN_ABSENT, ranges + at, taken)
                      : cln_bind_range(&binding, CLN_ABSENT, ranges[at]);
        *(slice->reversed ? --end : plan.selects + plan.count) =
            cln_binding_end(&binding, operation, restriction, slice->reversed);
    }
    if (slice->reversed)
        plan.selects = end;
    return plan;
}
