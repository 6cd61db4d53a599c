#include "query/exec/predicate.h"

#include "model/elements.h"

/* Binding */

static void unpack_list(ClnCqlBoundPredicate *bound, ClnArena *arena)
{
    ClnElementReader reader =
        cln_elements_of(bound->predicate->operands[0]->type, bound->values[0]);
    bound->count = (guint)reader.max_count;
    bound->values = cln_arena_new(arena, ClnBytes, bound->count);
    for (ClnElement element; cln_elements_next(&reader, &element);)
        bound->values[reader.count - 1] = element.value;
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
    if (predicate->is_list)
        unpack_list(bound, scope->arena);
    return check_tuples(bound, error) && (!predicate->element || bind_element(bound, scope, error));
}

/* Evaluating */

static gboolean order_holds(ClnCqlOperator op, int order)
{
    if (!order)
        return cln_cql_is_equality(op) || op == CLN_CQL_LTE || op == CLN_CQL_GTE;
    return op == CLN_CQL_NE ||
           (cln_cql_is_range_op(op) && (order > 0) == cln_cql_is_lower_bound(op));
}

/* Searches a list or a set for @wanted, or a map's keys (@side 0) or values (@side 1). Returns the
 * matching element, or the value of the matching entry; or else absent. */
static ClnBytes find_element(const ClnType *type, ClnBytes whole, guint side, ClnBytes wanted)
{
    ClnElementReader reader = cln_elements_of(type, whole);
    for (ClnElement element; cln_elements_next(&reader, &element);) {
        if ((reader.count - 1) % type->count != side ||
            cln_type_compare(element.type, element.value, wanted))
            continue;
        if (side + 1 < type->count)
            cln_elements_next(&reader, &element);
        return element.value;
    }
    return CLN_ABSENT;
}

static ClnBytes part_of(const ClnCqlBoundPredicate *bound, ClnBytes whole)
{
    const ClnType *type = bound->predicate->column->type;
    if (type->kind == CLN_TYPE_MAP)
        return find_element(type, whole, 0, bound->element);
    return cln_elements_get(type, whole, cln_load_be(bound->element.data, bound->element.len));
}

static gboolean tuple_holds(const ClnCqlPredicate *predicate, const ClnCqlRow *row, ClnBytes tuple)
{
    ClnElementReader reader = cln_elements_of(predicate->type, tuple);
    int order = 0;
    for (ClnElement element; !order && cln_elements_next(&reader, &element);) {
        ClnBytes value = row->values[predicate->column->ordinal + reader.count - 1];
        order = value.data ? cln_type_compare(element.type, value, element.value) : -1;
    }
    return order_holds(predicate->op, order);
}

static gboolean value_holds(const ClnCqlPredicate *predicate, ClnBytes value, ClnBytes operand)
{
    const ClnType *whole = predicate->column->type;
    if (predicate->op >= CLN_CQL_CONTAINS)
        return find_element(whole, value, predicate->op == CLN_CQL_CONTAINS ? whole->count - 1 : 0,
                            operand)
                   .data != NULL;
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

gboolean cln_cql_predicate_holds(const ClnCqlBoundPredicate *bound, const ClnCqlRow *row)
{
    const ClnCqlPredicate *predicate = bound->predicate;
    ClnBytes value = row ? row->values[predicate->column->ordinal] : CLN_ABSENT;
    /* A Thrift family may hold invalid values, written before their type was declared. */
    if (cln_type_check(predicate->column->type, value))
        return FALSE;
    if (predicate->element)
        value = part_of(bound, value);
    for (guint i = 0; i < bound->count; i++) {
        if (predicate->width ? row && tuple_holds(predicate, row, bound->values[i])
                             : value_holds(predicate, value, bound->values[i]))
            return TRUE;
    }
    return FALSE;
}
