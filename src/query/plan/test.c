#include "query/plan/test.h"

#include "base/error.h"
#include "model/members.h"
#include "query/plan/types.h"

/* Planning */

gboolean cln_cql_plan_operands(ClnCqlPlan *plan, const ClnCqlTable *table, ClnCqlTest *test,
                               const ClnCqlTerm *right, const char *name, const ClnType *type,
                               GError **error)
{
    gboolean is_spelled_out = test->op == CLN_CQL_IN && right->kind != CLN_TERM_MARKER;
    if (is_spelled_out && right->items.count == 1)
        test->op = CLN_CQL_EQ;
    test->type = type;
    test->is_list = test->op == CLN_CQL_IN && !is_spelled_out;
    test->count = is_spelled_out ? right->items.count : 1;
    test->operands = cln_cql_new(plan, const ClnCqlExpr *, test->count);
    if (test->is_list) {
        name = test->width ? cln_arena_printf(&plan->arena, "in%s", name)
                           : cln_cql_marker_name(plan, "in", name);
        type = cln_type_make(&(ClnType){.kind = CLN_TYPE_LIST, .parts = &test->type, .count = 1},
                             error);
    }
    for (guint i = 0; type && i < test->count; i++) {
        const ClnCqlTerm *term = is_spelled_out ? cln_cql_item(right, i) : right;
        test->operands[i] = cln_cql_plan_term(plan, table, term, name, type, error);
        if (!test->operands[i])
            return FALSE;
        /* A marker inside a tuple of columns goes by the name of its column. */
        for (guint k = 0; term->kind == CLN_TERM_TUPLE && k < MIN(test->width, term->items.count);
             k++) {
            const ClnCqlTerm *item = cln_cql_item(term, k);
            if (item->kind == CLN_TERM_MARKER && !item->name)
                plan->shape.markers.specs[item->marker].name = test->column[k].name;
        }
    }
    return type != NULL;
}

static gboolean plan_field(ClnCqlPlan *plan, const char *field, ClnCqlPart *part, GError **error)
{
    const ClnType *type = part->type;
    gint place = type->kind == CLN_TYPE_USER ? cln_type_find_label(type, cln_bytes_of(field)) : -1;
    if (place < 0)
        return cln_invalid(error, "%s is of type %s, which has no field %s",
                           CLN_QUOTE_COLUMN(part->column), cln_cql_type_name(type, &plan->arena),
                           CLN_QUOTE_TEXT(field));
    guint8 *number = cln_cql_new(plan, guint8, 2);
    cln_put_be(number, (guint64)place, 2);
    ClnCqlExpr *element = cln_cql_new(plan, ClnCqlExpr, 1);
    *element =
        (ClnCqlExpr){CLN_EXPR_CONSTANT, type->element, field, .constant = cln_bytes(number, 2)};
    *part = (ClnCqlPart){part->column, element,
                         cln_arena_printf(&plan->arena, "%s.%s", part->name, field),
                         type->parts[place]};
    return TRUE;
}

gboolean cln_cql_plan_part(ClnCqlPlan *plan, const ClnCqlTable *table, const ClnCqlTerm *term,
                           ClnCqlPart *part, GError **error)
{
    const ClnCqlColumn *column =
        cln_cql_column(table, (term->items.count ? cln_cql_item(term, 0) : term)->name, error);
    if (!column)
        return FALSE;
    const ClnType *type = column->type;
    *part = (ClnCqlPart){column, NULL, column->name, type};
    if (term->kind != CLN_TERM_ELEMENT)
        return term->kind == CLN_TERM_NAME || plan_field(plan, term->name, part, error);
    gboolean is_list = type->kind == CLN_TYPE_LIST;
    if (!is_list && type->kind != CLN_TYPE_MAP)
        return cln_invalid(error, "%s is of type %s; only lists and maps take [...]",
                           CLN_QUOTE_COLUMN(column), cln_cql_type_name(type, &plan->arena));
    part->name = cln_cql_marker_name(plan, "value", column->name);
    part->type = type->parts[type->count - 1];
    part->element =
        cln_cql_plan_term(plan, table, cln_cql_item(term, 1),
                          cln_cql_marker_name(plan, is_list ? "idx" : "key", column->name),
                          is_list ? cln_native_type(CLN_NATIVE_INT) : type->parts[0], error);
    return part->element != NULL;
}

/* Binding */

static void spread_list(ClnCqlCheck *check, ClnArena *arena)
{
    ClnMemberReader reader = cln_members_of(check->test->operands[0]->type, check->values[0]);
    check->count = (guint)reader.most;
    check->values = cln_arena_new(arena, ClnBytes, check->count);
    for (ClnMember member; cln_members_next(&reader, &member);)
        check->values[reader.count - 1] = member.value;
}

static gboolean check_tuples(const ClnCqlCheck *check, GError **error)
{
    const ClnCqlTest *test = check->test;
    for (guint i = 0; test->width && i < check->count; i++) {
        ClnMemberReader reader = cln_members_of(test->type, check->values[i]);
        guint given = 0;
        for (ClnMember member; cln_members_next(&reader, &member);)
            given += member.value.data != NULL;
        if (given != test->width)
            return cln_invalid(error, "a tuple for %u columns needs as many values, and no null",
                               test->width);
    }
    return TRUE;
}

static gboolean bind_element(ClnCqlCheck *check, const ClnCqlScope *scope, GError **error)
{
    const ClnCqlTest *test = check->test;
    if (!cln_cql_evaluate_set(test->element, scope, FALSE, &check->element, error))
        return FALSE;
    return test->column->type->kind != CLN_TYPE_LIST ||
           (check->element.len && check->element.data[0] < 0x80) ||
           cln_invalid(error, "the index into %s is negative or empty",
                       CLN_QUOTE_COLUMN(test->column));
}

gboolean cln_cql_bind_test(const ClnCqlTest *test, const ClnCqlScope *scope, gboolean with_null,
                           ClnCqlCheck *check, GError **error)
{
    *check = (ClnCqlCheck){test, .values = cln_arena_new(scope->arena, ClnBytes, test->count),
                           test->count};
    with_null = with_null && !cln_cql_is_bound(test->op) && !test->is_list;
    for (guint i = 0; i < test->count; i++) {
        if (!cln_cql_evaluate_set(test->operands[i], scope, with_null, &check->values[i], error))
            return FALSE;
    }
    if (test->is_list)
        spread_list(check, scope->arena);
    return check_tuples(check, error) && (!test->element || bind_element(check, scope, error));
}

/* Testing */

static gboolean order_holds(ClnCqlOperator op, int order)
{
    if (!order)
        return cln_cql_is_equality(op) || op == CLN_CQL_LTE || op == CLN_CQL_GTE;
    return op == CLN_CQL_NE || (cln_cql_is_bound(op) && (order > 0) == cln_cql_is_lower_bound(op));
}

/* Looks for @wanted among the elements, or on one @side of a map's entries. Returns the element, or
 * the entry's value. */
static ClnBytes find_member(const ClnType *type, ClnBytes whole, guint side, ClnBytes wanted)
{
    ClnMemberReader reader = cln_members_of(type, whole);
    for (ClnMember member; cln_members_next(&reader, &member);) {
        if ((reader.count - 1) % type->count != side ||
            cln_type_compare(member.type, member.value, wanted))
            continue;
        if (side + 1 < type->count)
            cln_members_next(&reader, &member);
        return member.value;
    }
    return CLN_ABSENT;
}

static ClnBytes part_of(const ClnCqlCheck *check, ClnBytes whole)
{
    const ClnType *type = check->test->column->type;
    if (type->kind == CLN_TYPE_MAP)
        return find_member(type, whole, 0, check->element);
    return cln_members_get(type, whole, cln_load_be(check->element.data, check->element.len));
}

static gboolean tuple_holds(const ClnCqlTest *test, const ClnCqlRow *row, ClnBytes tuple)
{
    ClnMemberReader reader = cln_members_of(test->type, tuple);
    int order = 0;
    for (ClnMember member; !order && cln_members_next(&reader, &member);) {
        ClnBytes value = row->values[test->column->place + reader.count - 1].value;
        order = value.data ? cln_type_compare(member.type, value, member.value) : -1;
    }
    return order_holds(test->op, order);
}

static gboolean value_holds(const ClnCqlTest *test, ClnBytes value, ClnBytes operand)
{
    const ClnType *whole = test->column->type;
    if (test->op >= CLN_CQL_CONTAINS)
        return find_member(whole, value, test->op == CLN_CQL_CONTAINS ? whole->count - 1 : 0,
                           operand)
                   .data != NULL;
    /* A column of cells has none where it is empty. */
    if (test->column->is_multi_cell && !test->element && cln_type_is_collection(whole)) {
        ClnBytes none = cln_bytes("\0\0\0", CLN_MEMBER_LENGTH_SIZE);
        value = value.len ? value : none;
        operand = operand.len ? operand : none;
    }
    if (!value.data || !operand.data)
        return !cln_cql_is_bound(test->op) && order_holds(test->op, value.data || operand.data);
    return order_holds(test->op, cln_type_compare(test->type, value, operand));
}

gboolean cln_cql_check_holds(const ClnCqlCheck *check, const ClnCqlRow *row)
{
    const ClnCqlTest *test = check->test;
    ClnBytes value = row ? row->values[test->column->place].value : CLN_ABSENT;
    /* A family's value can be older than its column's type. */
    if (cln_type_check(test->column->type, value))
        return FALSE;
    if (test->element)
        value = part_of(check, value);
    for (guint i = 0; i < check->count; i++) {
        if (test->width ? row && tuple_holds(test, row, check->values[i])
                        : value_holds(test, value, check->values[i]))
            return TRUE;
    }
    return FALSE;
}
