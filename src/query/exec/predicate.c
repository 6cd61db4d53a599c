#include "query/exec/predicate.h"

#include "model/elements.h"

/* Binding */

static gboolean unpack_list(ClnCqlBoundPredicate *bound, ClnArena *arena, GError **error)
{
    ClnElementReader reader =
        cln_elements_of(bound->predicate->operands[0]->type, bound->values[0]);
    bound->count = (guint)reader.max_count;
    /* Sorting the operands takes a copy of them. */
    if (!cln_reservation_ensure(arena->memory, 2 * bound->count * sizeof(ClnBytes), error))
        return FALSE;
    bound->values = cln_arena_new(arena, ClnBytes, bound->count);
    for (ClnElement element; cln_elements_next(&reader, &element);)
        bound->values[reader.count - 1] = element.value;
    return TRUE;
}

static gboolean check_tuples(const ClnCqlBoundPredicate *bound, GError **error)
{
    const ClnCqlPredicate *predicate = bound->predicate;
    for (guint i = 0; predicate->width && i < bound->count; i++) {
        ClnElementReader reader = cln_elements_of(predicate->type, bound->values[i]);
        guint given = 0;
        for (ClnElement element; cln_elements_next(&reader, &element);)
            given += element.value.data != NULL;
        if (given != predicate->width)
            return cln_invalid(error, "a tuple for %u columns needs as many values, and no null",
                               predicate->width);
    }
    return TRUE;
}

static gboolean bind_element(ClnCqlBoundPredicate *bound, const ClnCqlScope *scope, GError **error)
{
    const ClnCqlPredicate *predicate = bound->predicate;
    if (!cln_cql_evaluate_set(predicate->element, scope, FALSE, &bound->element, error))
        return FALSE;
    return predicate->column->type->kind != CLN_TYPE_LIST ||
           (bound->element.len && bound->element.data[0] < 0x80) ||
           cln_invalid(error, "the index into %s is negative or empty",
                       CLN_QUOTE_COLUMN(predicate->column));
}

gboolean cln_cql_bind_predicate(const ClnCqlPredicate *predicate, const ClnCqlScope *scope,
                                gboolean with_null, ClnCqlBoundPredicate *bound, GError **error)
{
    *bound = (ClnCqlBoundPredicate){
        predicate, .values = cln_arena_new(scope->arena, ClnBytes, predicate->count),
        predicate->count};
    with_null = with_null && !cln_cql_is_range_op(predicate->op) && !predicate->is_list;
    for (guint i = 0; i < predicate->count; i++) {
        if (!cln_cql_evaluate_set(predicate->operands[i], scope, with_null, &bound->values[i],
                                  error))
            return FALSE;
    }
    return (!predicate->is_list || unpack_list(bound, scope->arena, error)) &&
           check_tuples(bound, error) && (!predicate->element || bind_element(bound, scope, error));
}

/* Keys that their type finds equal, such as 1.0 and 1.00, are still different partitions. */
static gint compare_operands(gconstpointer a, gconstpointer b, gpointer data)
{
    const ClnCqlPredicate *predicate = data;
    ClnBytes first = *(const ClnBytes *)a, second = *(const ClnBytes *)b;
    int order = cln_type_compare(predicate->type, first, second);
    return order || predicate->column->kind != CLN_COLUMN_PARTITION
               ? order
               : cln_bytes_compare(first, second);
}

void cln_cql_sort_operands(ClnCqlBoundPredicate *bound)
{
    gpointer predicate = (gpointer)bound->predicate;
    g_qsort_with_data(bound->values, (gint)bound->count, sizeof(ClnBytes), compare_operands,
                      predicate);
    guint kept = MIN(bound->count, 1);
    for (guint i = 1; i < bound->count; i++) {
        if (compare_operands(&bound->values[kept - 1], &bound->values[i], predicate))
            bound->values[kept++] = bound->values[i];
    }
    bound->count = kept;
    bound->is_sorted = TRUE;
}

static int compare_columns(const void *a, const void *b)
{
    const ClnCqlBoundPredicate *first = a, *second = b;
    return (int)first->predicate->column->ordinal - (int)second->predicate->column->ordinal;
}

void cln_cql_group_predicates(ClnCqlBoundPredicate *predicates, guint count)
{
    if (count > 1)
        qsort(predicates, count, sizeof *predicates, compare_columns);
}

/* Finding the elements of a value */

enum {
    MAX_LINEAR_SEARCHES = 4, /* of one value; hash tables serve any further ones */
};

/* The value of one column in one row, which several predicates may search. */
typedef struct {
    const ClnType *type;
    ClnBytes value;
    guint searches;
    GArray *elements;      /* of ClnBytes; NULL until it is needed */
    GHashTable *by_key[2]; /* from a sort key into @elements, by side; NULL likewise */
    ClnArena keys;
} ColumnValue;

static void column_value_clear(ColumnValue *whole)
{
    if (!whole->elements)
        return;
    g_array_unref(whole->elements);
    g_clear_pointer(&whole->by_key[0], g_hash_table_unref);
    g_clear_pointer(&whole->by_key[1], g_hash_table_unref);
    cln_arena_clear(&whole->keys);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ColumnValue, column_value_clear)

static const GArray *elements_of(ColumnValue *whole)
{
    if (whole->elements)
        return whole->elements;
    whole->elements = g_array_new(FALSE, FALSE, sizeof(ClnBytes));
    ClnElementReader reader = cln_elements_of(whole->type, whole->value);
    for (ClnElement element; cln_elements_next(&reader, &element);)
        g_array_append_val(whole->elements, element.value);
    return whole->elements;
}

static ClnBytes element_at(ColumnValue *whole, guint64 index)
{
    if (++whole->searches <= MAX_LINEAR_SEARCHES)
        return cln_elements_get(whole->type, whole->value, index);
    const GArray *elements = elements_of(whole);
    return index < elements->len ? g_array_index(elements, ClnBytes, index) : CLN_ABSENT;
}

static ClnBytes search_linearly(const ColumnValue *whole, guint side, ClnBytes wanted)
{
    ClnElementReader reader = cln_elements_of(whole->type, whole->value);
    for (ClnElement element; cln_elements_next(&reader, &element);) {
        if ((reader.count - 1) % whole->type->count != side ||
            cln_type_compare(element.type, element.value, wanted))
            continue;
        if (side + 1 < whole->type->count)
            cln_elements_next(&reader, &element);
        return element.value;
    }
    return CLN_ABSENT;
}

static GHashTable *hash_elements(ColumnValue *whole, guint side)
{
    const GArray *elements = elements_of(whole);
    GHashTable *by_key = cln_bytes_table_new();
    guint width = whole->type->count;
    for (guint i = 0; i < elements->len; i += width) {
        ClnBytes *entry = &g_array_index(elements, ClnBytes, i);
        ClnBytes *key = cln_cql_sort_key(whole->type->parts[side], entry[side], &whole->keys);
        if (!g_hash_table_contains(by_key, key))
            g_hash_table_insert(by_key, key, &entry[width - 1]);
    }
    return by_key;
}

/* Searches a list or a set for @wanted, or a map's keys (@side 0) or values (@side 1). Returns the
 * matching element, or the value of the matching entry; or else absent. */
static ClnBytes find_element(ColumnValue *whole, guint side, ClnBytes wanted)
{
    if (++whole->searches <= MAX_LINEAR_SEARCHES)
        return search_linearly(whole, side, wanted);
    if (!whole->by_key[side])
        whole->by_key[side] = hash_elements(whole, side);
    const ClnBytes *found = g_hash_table_lookup(
        whole->by_key[side], cln_cql_sort_key(whole->type->parts[side], wanted, &whole->keys));
    return found ? *found : CLN_ABSENT;
}

/* Makes sure of room for the array and the hash tables, if @predicate is the first to need them. */
static gboolean prepare_search(const ColumnValue *whole, const ClnCqlPredicate *predicate,
                               ClnReservation *memory, GError **error)
{
    if (whole->searches != MAX_LINEAR_SEARCHES ||
        (predicate->op < CLN_CQL_CONTAINS && !predicate->element))
        return TRUE;
    gsize count = cln_elements_of(whole->type, whole->value).max_count;
    gsize size = count * (CLN_SIZE_IN_HASH_TABLE + 2 * sizeof(ClnBytes)) + 2 * whole->value.len;
    return cln_reservation_ensure(memory, size, error);
}

/* Evaluating */

static gboolean order_holds(ClnCqlOperator op, int order)
{
    if (!order)
        return cln_cql_is_equality(op) || op == CLN_CQL_LTE || op == CLN_CQL_GTE;
    return op == CLN_CQL_NE ||
           (cln_cql_is_range_op(op) && (order > 0) == cln_cql_is_lower_bound(op));
}

/* Compares the columns of the primary key that @predicate restricts with an @operand. */
static int compare_key(const ClnCqlPredicate *predicate, const ClnCqlRow *row, ClnBytes operand)
{
    const ClnBytes *value = &row->values[predicate->column->ordinal];
    if (!predicate->width)
        return value->data ? cln_type_compare(predicate->type, *value, operand) : -1;
    ClnElementReader reader = cln_elements_of(predicate->type, operand);
    int order = 0;
    for (ClnElement element; !order && cln_elements_next(&reader, &element); value++)
        order = value->data ? cln_type_compare(element.type, *value, element.value) : -1;
    return order;
}

static gboolean is_among_sorted(const ClnCqlBoundPredicate *bound, const ClnCqlRow *row)
{
    for (guint low = 0, high = bound->count; low < high;) {
        guint middle = low + (high - low) / 2;
        int order = compare_key(bound->predicate, row, bound->values[middle]);
        if (!order)
            return TRUE;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return FALSE;
}

static gboolean value_holds(const ClnCqlPredicate *predicate, ClnBytes value, ClnBytes operand)
{
    const ClnType *whole = predicate->column->type;
    /* An empty multi-cell collection has no cells, and so equals null. */
    if (predicate->column->is_multi_cell && !predicate->element && cln_type_is_collection(whole)) {
        ClnBytes none = cln_bytes("\0\0\0", CLN_ELEMENT_LENGTH_SIZE);
        value = value.len ? value : none;
        operand = operand.len ? operand : none;
    }
    if (!value.data || !operand.data)
        return !cln_cql_is_range_op(predicate->op) &&
               order_holds(predicate->op, value.data || operand.data);
    return order_holds(predicate->op, cln_type_compare(predicate->type, value, operand));
}

static gboolean predicate_holds(const ClnCqlBoundPredicate *bound, const ClnCqlRow *row,
                                ColumnValue *whole)
{
    const ClnCqlPredicate *predicate = bound->predicate;
    if (predicate->op >= CLN_CQL_CONTAINS) {
        guint side = predicate->op == CLN_CQL_CONTAINS ? whole->type->count - 1 : 0;
        return find_element(whole, side, *bound->values).data != NULL;
    }
    if (bound->is_sorted)
        return row && is_among_sorted(bound, row);
    ClnBytes value = whole->value;
    if (predicate->element)
        value = whole->type->kind == CLN_TYPE_MAP
                    ? find_element(whole, 0, bound->element)
                    : element_at(whole, cln_load_be(bound->element.data, bound->element.len));
    for (guint i = 0; i < bound->count; i++) {
        if (predicate->width
                ? row && order_holds(predicate->op, compare_key(predicate, row, bound->values[i]))
                : value_holds(predicate, value, bound->values[i]))
            return TRUE;
    }
    return FALSE;
}

gboolean cln_cql_test_predicates(const ClnCqlBoundPredicate *predicates, guint count,
                                 const ClnCqlRow *row, ClnReservation *memory, gboolean *holds,
                                 GError **error)
{
    *holds = FALSE;
    for (guint i = 0; i < count;) {
        const ClnCqlColumn *column = predicates[i].predicate->column;
        g_auto(ColumnValue) whole = {column->type, row ? row->values[column->ordinal] : CLN_ABSENT};
        /* A Thrift family may hold invalid values, written before their type was declared. */
        if (cln_type_check(whole.type, whole.value))
            return TRUE;
        for (; i < count && predicates[i].predicate->column->ordinal == column->ordinal; i++) {
            if (!prepare_search(&whole, predicates[i].predicate, memory, error))
                return FALSE;
            if (!predicate_holds(&predicates[i], row, &whole))
                return TRUE;
        }
    }
    *holds = TRUE;
    return TRUE;
}
