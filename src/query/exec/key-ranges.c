#include "query/exec/key-ranges.h"

#include "base/error.h"
#include "model/composite.h"
#include "model/elements.h"
#include "model/scalar.h"
#include "query/exec/predicate.h"

static gboolean check_size(guint64 size, GError **error)
{
    return size <= (guint64)CLN_CQL_MAX_COMBINATIONS_MB << 20 ||
           cln_invalid(error, "the combinations of values that IN makes pass the limit of %d MB",
                       CLN_CQL_MAX_COMBINATIONS_MB);
}

/* Expanding IN lists */

/* Stores in @out one value for each column of @predicate: @value, or the elements of that tuple. */
static void unpack_tuple(const ClnCqlPredicate *predicate, ClnBytes value, ClnBytes *out)
{
    *out = value;
    ClnElementReader reader =
        predicate->width ? cln_elements_of(predicate->type, value) : (ClnElementReader){0};
    for (ClnElement element; predicate->width && cln_elements_next(&reader, &element);)
        *out++ = element.value;
}

static gboolean expand(const ClnCqlPredicate *const *predicates, guint n_predicates, guint width,
                       const ClnCqlScope *scope, ClnCqlCombinations *combinations, GError **error)
{
    ClnCqlBoundPredicate *bound = cln_arena_new(scope->arena, ClnCqlBoundPredicate, n_predicates);
    guint64 count = 1;
    for (guint i = 0; i < n_predicates; i++) {
        if (!cln_cql_bind_predicate(predicates[i], scope, FALSE, &bound[i], error))
            return FALSE;
        count *= bound[i].count;
        if (MAX(count, bound[i].count) > CLN_CQL_MAX_COMBINATIONS)
            return cln_invalid(error, "IN makes more than %d combinations of values",
                               CLN_CQL_MAX_COMBINATIONS);
        if (bound[i].count > 1) {
            count /= bound[i].count;
            cln_cql_sort_operands(&bound[i]);
            count *= bound[i].count;
        }
    }
    guint64 size = count * width * sizeof(ClnBytes);
    for (guint i = 0; count > 1 && i < n_predicates; i++) {
        for (guint k = 0; k < bound[i].count; k++)
            size += bound[i].values[k].len * (count / bound[i].count);
    }
    if (!check_size(size, error) ||
        !cln_reservation_ensure(scope->arena->memory, count * width * sizeof(ClnBytes), error))
        return FALSE;
    *combinations = (ClnCqlCombinations){cln_arena_new(scope->arena, ClnBytes, count * width),
                                         (guint)count, width};
    for (guint number = 0; number < count; number++) {
        ClnBytes *out = combinations->values + (gsize)(number + 1) * width;
        for (guint i = n_predicates, rest = number; i--; rest /= bound[i].count) {
            out -= MAX(predicates[i]->width, 1);
            /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): count is their product */
            unpack_tuple(predicates[i], bound[i].values[rest % bound[i].count], out);
        }
    }
    return TRUE;
}

/* Does the work of expand for @width columns that have one operand each. */
static inline gboolean evaluate_each(const ClnCqlExpr *const *operands, guint width,
                                     const ClnCqlScope *scope, ClnCqlCombinations *combinations,
                                     GError **error)
{
    ClnBytes *values = cln_arena_take_array(scope->arena, ClnBytes, width);
    *combinations = (ClnCqlCombinations){values, 1, width};
    for (guint i = 0; i < width; i++) {
        if (!cln_cql_evaluate_set(operands[i], scope, FALSE, &values[i], error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_cql_expand_prefixes(const ClnCqlWhere *where, const ClnCqlScope *scope,
                                 ClnCqlCombinations *combinations, GError **error)
{
    if (where->one_prefix)
        return evaluate_each(where->one_prefix, where->depth, scope, combinations, error);
    return expand((const ClnCqlPredicate *const *)where->prefix.items, where->prefix.count,
                  where->depth, scope, combinations, error);
}

gboolean cln_cql_has_same_key(const ClnCqlWhere *where, const ClnCqlScope *scope,
                              const ClnCqlWhere *other, const ClnCqlScope *other_scope)
{
    if (where->table->family != other->table->family || !where->one_key || !other->one_key)
        return FALSE;
    for (guint i = 0; i < where->table->n_partition; i++) {
        const ClnCqlExpr *a = where->one_key[i], *b = other->one_key[i];
        /* Null, unset and empty all have no bytes, but are not the same. */
        if (a->kind != CLN_EXPR_MARKER || b->kind != CLN_EXPR_MARKER ||
            !scope->bound[a->ordinal].len ||
            !cln_bytes_equal(scope->bound[a->ordinal], other_scope->bound[b->ordinal]))
            return FALSE;
    }
    return TRUE;
}

ClnBytes *cln_cql_find_keys(const ClnCqlWhere *where, const ClnCqlScope *scope, guint *count,
                            GError **error)
{
    const ClnCqlTable *table = where->table;
    ClnCqlCombinations partitions;
    guint width = table->n_partition;
    if (where->one_key ? !evaluate_each(where->one_key, width, scope, &partitions, error)
                       : !expand(where->partition, width, width, scope, &partitions, error))
        return NULL;
    ClnBytes *keys = cln_arena_take_array(scope->arena, ClnBytes, partitions.count);
    for (gsize i = 0; i < partitions.count; i++) {
        if (!cln_cql_key_of(table, partitions.values + i * partitions.width, scope->arena, &keys[i],
                            error) ||
            !cln_check_key(table->family, keys[i], error) ||
            !cln_reservation_ensure(scope->arena->memory, 0, error))
            return NULL;
    }
    *count = partitions.count;
    return keys;
}

/* Ranges */

/* One end of a range of clustering values. It is unbounded if it has no values. */
typedef struct {
    const ClnBytes *values;
    guint count;
    gboolean is_excluded;
} Bound;

typedef struct {
    const ClnCqlTable *table;
    ClnArena *arena;
    GArray *ranges;
    ClnBytes *values; /* the clustering prefix so far, with room for the remaining columns */
    guint64 *size;    /* of the ranges so far, in bytes */
    GError **error;
} RangeBuilder;

static gboolean append_range(const RangeBuilder *builder, const ClnInnerRange *range)
{
    *builder->size += range->super.len + range->names.low.len + range->names.high.len;
    /* Each range has two ends. */
    if (!check_size(*builder->size / 2, builder->error) ||
        !cln_reservation_grow_array(builder->arena->memory, builder->ranges, 1, builder->error))
        return FALSE;
    g_array_append_vals(builder->ranges, range, 1);
    return TRUE;
}

/* Makes the cell name at the low or the high end of a range: the first @depth values of the prefix,
 * and then the value of @bound, if it has one. */
static gboolean name_at(const RangeBuilder *builder, guint depth, Bound bound, gboolean is_high,
                        ClnBytes *name)
{
    if (bound.count)
        builder->values[depth++] = *bound.values;
    gboolean is_after = is_high != (bound.count && bound.is_excluded);
    return cln_cql_join_components(CLN_EMPTY, builder->values, depth,
                                   is_after ? CLN_EOC_AFTER : CLN_EOC_BEFORE, builder->arena, name,
                                   builder->error);
}

static gboolean add_composite_range(const RangeBuilder *builder, guint depth, Bound low, Bound high)
{
    const ClnCqlTable *table = builder->table;
    ClnInnerRange range = {0};
    if (!name_at(builder, depth, low, FALSE, &range.names.low) ||
        !name_at(builder, depth, high, TRUE, &range.names.high))
        return FALSE;
    if (table->layout == CLN_LAYOUT_CELLS && depth == table->n_clustering) {
        ((guint8 *)range.names.low.data)[range.names.low.len - 1] = CLN_EOC_EXACT;
        range.names.high = range.names.low;
    }
    if (table->layout == CLN_LAYOUT_TABLE && table->n_clustering && !range.names.low.len)
        range.names.low = cln_cql_static_prefix(table, CLN_EOC_AFTER, builder->arena);
    return append_range(builder, &range);
}

/* For a family without composite names. There, a clustering value is a whole cell name or super
 * column name, so it cannot be empty in storage. */
static gboolean add_plain_range(const RangeBuilder *builder, guint depth, Bound low, Bound high)
{
    const ClnCqlTable *table = builder->table;
    if (depth == table->n_clustering)
        low = high = (Bound){&builder->values[--depth], 1};
    const Bound *greatest = cln_cql_clustering(table, depth)->is_descending ? &low : &high;
    if ((greatest->count && !greatest->values->len) || (depth && !builder->values->len))
        return TRUE;
    ClnInnerRange range = {depth ? builder->values[0] : CLN_ABSENT,
                           {low.count ? *low.values : CLN_EMPTY,
                            high.count ? *high.values : CLN_EMPTY, low.is_excluded,
                            high.is_excluded}};
    return append_range(builder, &range);
}

/* Adds the range of the rows that start with the first @depth values of the prefix, and whose next
 * clustering value is between @lower and @upper. Each bound has at most one value. */
static gboolean add_range(const RangeBuilder *builder, guint depth, Bound lower, Bound upper)
{
    const ClnCqlTable *table = builder->table;
    gboolean inverts_inclusion =
        depth < table->n_clustering && cln_cql_clustering(table, depth)->is_descending;
    Bound low = inverts_inclusion ? upper : lower, high = inverts_inclusion ? lower : upper;
    return (table->has_composite_names ? add_composite_range : add_plain_range)(builder, depth, low,
                                                                                high);
}

static Bound rest_of(Bound bound)
{
    return (Bound){bound.values + 1, bound.count - 1, bound.is_excluded};
}

/* Tuples compare by value, whether each column is stored ascending or descending, so a range of
 * tuples may not be contiguous. It is split into one range for each column. For example, (a, b) >
 * (1, 2) becomes "a = 1 AND b > 2" and "a > 1". */
static gboolean add_between(const RangeBuilder *builder, guint depth, Bound lower, Bound upper)
{
    if ((!lower.count && lower.is_excluded) || (!upper.count && upper.is_excluded))
        return TRUE;
    if (lower.count && upper.count) {
        int order = cln_type_compare(cln_cql_clustering(builder->table, depth)->type, *lower.values,
                                     *upper.values);
        builder->values[depth] = *lower.values;
        if (order >= 0)
            return order || add_between(builder, depth + 1, rest_of(lower), rest_of(upper));
    }
    for (guint side = 0; side < 2; side++) {
        Bound *bound = side ? &upper : &lower, open = {0};
        if (bound->count <= 1)
            continue;
        builder->values[depth] = *bound->values;
        if (!add_between(builder, depth + 1, side ? open : rest_of(lower),
                         side ? rest_of(upper) : open))
            return FALSE;
        *bound = (Bound){bound->values, 1, TRUE};
    }
    return add_range(builder, depth, lower, upper);
}

static gboolean bind_bound(const ClnCqlPredicate *predicate, const ClnCqlScope *scope, Bound *bound,
                           GError **error)
{
    ClnCqlBoundPredicate operand;
    *bound = (Bound){0};
    if (!predicate)
        return TRUE;
    if (!cln_cql_bind_predicate(predicate, scope, FALSE, &operand, error))
        return FALSE;
    ClnBytes *values = cln_arena_new(scope->arena, ClnBytes, MAX(predicate->width, 1));
    unpack_tuple(predicate, *operand.values, values);
    *bound = (Bound){values, MAX(predicate->width, 1),
                     predicate->op == CLN_CQL_GT || predicate->op == CLN_CQL_LT};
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
    ClnCqlCombinations prefixes;
    Bound lower, upper;
    if (!cln_cql_expand_prefixes(where, scope, &prefixes, error) ||
        !bind_bound(where->bounds[0], scope, &lower, error) ||
        !bind_bound(where->bounds[1], scope, &upper, error))
        return FALSE;
    RangeBuilder builder = {
        table,         scope->arena,
        ranges,        cln_arena_take_array(scope->arena, ClnBytes, table->n_clustering),
        &(guint64){0}, error};
    for (gsize i = 0; i < prefixes.count; i++) {
        memcpy(builder.values, prefixes.values + i * prefixes.width,
               prefixes.width * sizeof(ClnBytes));
        if (!add_between(&builder, prefixes.width, lower, upper))
            return FALSE;
    }
    return TRUE;
}

/* Slices */

void cln_cql_slice_init(ClnSlice *slice, const ClnCqlTable *table, ClnReservation *memory)
{
    cln_slice_init(slice, (ClnParent){table->family}, NULL);
    slice->is_flat = TRUE;
    slice->memory = memory;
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

/* Token ranges. The minimum token stands for the end of the ring as well as for its start. */

/* Turns a @value of token() into the partitioner's own form. */
static gboolean read_token(const ClnPartitioner *partitioner, ClnBytes value, ClnBuffer *out,
                           GError **error)
{
    if (!partitioner->token_size) {
        cln_buffer_append(out, value);
        return TRUE;
    }
    g_autofree char *digits = cln_scalar_digits(value);
    return cln_partitioner_parse(partitioner, cln_bytes_of(digits), out, error);
}

gboolean cln_cql_set_token_range(const ClnCqlWhere *where, const ClnCqlScope *scope, ClnScan *scan,
                                 GError **error)
{
    scan->never_wraps = TRUE;
    for (guint side = 0; side < 2; side++) {
        const ClnCqlPredicate *predicate = where->tokens[side];
        ClnRowBound *bound = side ? &scan->end : &scan->start;
        ClnCqlBoundPredicate operand;
        if (!predicate)
            continue;
        if (!cln_cql_bind_predicate(predicate, scope, FALSE, &operand, error) ||
            !read_token(scope->exec->schema->partitioner, *operand.values, &bound->token, error))
            return FALSE;
        bound->key = CLN_ABSENT;
        bound->inverts_inclusion = side ? predicate->op == CLN_CQL_LT : predicate->op != CLN_CQL_GT;
        if (predicate->op == CLN_CQL_EQ && !bound->token.len)
            scan->count = 0;
    }
    return TRUE;
}

gboolean cln_cql_scan_contains(const ClnScan *scan, ClnBytes key)
{
    g_auto(ClnBuffer) token = {0};
    scan->schema->partitioner->token_of(key, &token);
    int after_start =
        cln_bytes_compare(cln_buffer_bytes(&token), cln_buffer_bytes(&scan->start.token));
    int after_end = cln_bytes_compare(cln_buffer_bytes(&token), cln_buffer_bytes(&scan->end.token));
    return scan->count && (after_start > 0 || (!after_start && scan->start.inverts_inclusion)) &&
           (!scan->end.token.len || after_end < 0 || (!after_end && !scan->end.inverts_inclusion));
}
