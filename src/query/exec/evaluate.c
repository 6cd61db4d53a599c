#include "query/exec/evaluate.h"

#include "base/error.h"
#include "model/elements.h"
#include "query/plan/types.h"

enum {
    SORT_ENTRY_SIZE = 56, /* what cln_elements_sort needs for an entry, beside its bytes */
};

/* The store accepts zero bytes as a value of any type. Written to a collection, a tuple or a user
 * type, they would erase it. Returns whether the otherwise valid @value has one at any depth. */
static gboolean lacks_elements(const ClnType *type, ClnBytes value)
{
    type = cln_type_unreversed(type);
    if (!cln_type_has_elements(type) || !value.data || cln_is_unset(value))
        return FALSE;
    ClnElementReader reader = cln_elements_of(type, value);
    for (ClnElement element; type->depth > 1 && cln_elements_next(&reader, &element);) {
        if (lacks_elements(element.type, element.value))
            return TRUE;
    }
    return !value.len;
}

static gboolean check(ClnBytes value, const char *name, const ClnType *type, ClnArena *arena,
                      GError **error)
{
    const char *problem = cln_type_check(type, value);
    if (!problem && lacks_elements(type, value))
        problem = "a collection, a tuple or a user type cannot be zero bytes long";
    return !problem ||
           cln_invalid(error, "the value %s for %s failed validation as %s: %s", CLN_QUOTE(value),
                       CLN_QUOTE_TEXT(name), cln_cql_type_name(type, TRUE, arena), problem);
}

/* The entries of all sets and maps in @value, at any depth. */
static gsize count_entries(const ClnType *type, ClnBytes value)
{
    type = cln_type_unreversed(type);
    if (!cln_type_has_elements(type) || !value.len)
        return 0;
    ClnElementReader reader = cln_elements_of(type, value);
    gboolean is_sorted = type->kind == CLN_TYPE_SET || type->kind == CLN_TYPE_MAP;
    gsize count = is_sorted ? reader.max_count / type->count : 0;
    for (ClnElement element; type->depth > 1 && cln_elements_next(&reader, &element);)
        count += count_entries(element.type, element.value);
    return count;
}

/* Sorting stages each entry with its sort key. Without any, a value is only copied. */
static gboolean sort(const ClnType *type, ClnBytes *value, ClnArena *arena, GError **error)
{
    gsize entries = count_entries(type, *value);
    gsize scratch = (entries ? 6 : 2) * value->len + entries * SORT_ENTRY_SIZE;
    if (!cln_reservation_ensure(arena->memory, scratch, error))
        return FALSE;
    g_auto(ClnBuffer) in_order = {0};
    cln_elements_sort(type, *value, &in_order);
    *value = cln_arena_copy(arena, cln_buffer_bytes(&in_order));
    return TRUE;
}

/* Markers */

static gboolean bind_by_name(const ClnColumnSpecs *markers, const ClnBoundValues *values,
                             ClnBytes *bound, GError **error)
{
    g_autoptr(GHashTable) by_name = cln_bytes_table_new();
    for (guint i = 0; i < values->count; i++)
        g_hash_table_insert(by_name, &values->names[i], &values->values[i]);
    for (guint i = 0; i < markers->count; i++) {
        ClnBytes name = cln_bytes_of(markers->specs[i].name);
        const ClnBytes *value = g_hash_table_lookup(by_name, &name);
        if (!value)
            return cln_invalid(error, "no value is bound to the marker %s", CLN_QUOTE(name));
        bound[i] = *value;
    }
    return TRUE;
}

gboolean cln_cql_bind(ClnCqlExecution *exec, const ClnCqlPlan *plan, const ClnBoundValues *values,
                      ClnCqlScope *scope, GError **error)
{
    const ClnColumnSpecs *markers = &plan->metadata.markers;
    if (!values->names && values->count != markers->count)
        return cln_invalid(error, "the statement has %u markers, and %u values are bound",
                           markers->count, values->count);
    ClnBytes *bound =
        values->names ? cln_arena_new(&exec->arena, ClnBytes, markers->count) : values->values;
    *scope = (ClnCqlScope){exec, bound, &exec->arena};
    if (values->names && !bind_by_name(markers, values, bound, error))
        return FALSE;
    for (guint i = 0; i < markers->count; i++) {
        const ClnColumnSpec *marker = &markers->specs[i];
        /* A valid value of a simple type needs nothing more. */
        if (G_LIKELY(marker->type->kind == CLN_TYPE_SIMPLE &&
                     !cln_type_check(marker->type, bound[i])))
            continue;
        if (!check(bound[i], marker->name, marker->type, &exec->arena, error))
            return FALSE;
        if (bound[i].len && cln_type_has_elements(marker->type) &&
            !sort(marker->type, &bound[i], &exec->arena, error))
            return FALSE;
    }
    return cln_reservation_ensure(exec->memory, 0, error);
}

/* Expressions */

static gboolean join_operands(const ClnCqlExpr *expr, const ClnCqlScope *scope, ClnBuffer *whole,
                              GError **error)
{
    ClnReservation *memory = scope->arena->memory;
    gboolean is_collection = cln_type_is_collection(expr->type);
    if (!cln_reservation_reserve(memory, whole, CLN_ELEMENT_LENGTH_SIZE, error))
        return FALSE;
    if (is_collection)
        cln_buffer_append_be(whole, expr->count / expr->type->count, CLN_ELEMENT_LENGTH_SIZE);
    for (guint i = 0; i < expr->count; i++) {
        ClnBytes element = CLN_ABSENT;
        if (expr->operands[i] &&
            !cln_cql_evaluate_set(expr->operands[i], scope, TRUE, &element, error))
            return FALSE;
        if (is_collection && !element.data)
            return cln_invalid(error, "%s is a collection, and cannot hold null",
                               CLN_QUOTE_TEXT(expr->name));
        if (!cln_reservation_reserve(memory, whole, CLN_ELEMENT_LENGTH_SIZE + element.len, error))
            return FALSE;
        cln_elements_append(whole, element);
    }
    return TRUE;
}

static gboolean evaluate_elements(const ClnCqlExpr *expr, const ClnCqlScope *scope, ClnBytes *value,
                                  GError **error)
{
    ClnBuffer whole = {0};
    gboolean is_done = join_operands(expr, scope, &whole, error);
    *value = cln_buffer_bytes(&whole);
    is_done = is_done && sort(expr->type, value, scope->arena, error);
    cln_reservation_clear_buffer(scope->arena->memory, &whole);
    return is_done;
}

static gboolean evaluate_call(const ClnCqlExpr *expr, const ClnCqlScope *scope, ClnBytes *value,
                              GError **error)
{
    const ClnCqlFunction *function = &expr->function;
    ClnBytes argument = CLN_ABSENT;
    if (expr->count && !cln_cql_evaluate_set(expr->operands[0], scope, TRUE, &argument, error))
        return FALSE;
    *value = function->apply ? CLN_ABSENT : argument;
    if (!function->apply)
        return check(argument, function->name, expr->type, scope->arena, error);
    if (expr->count &&
        (!argument.len || cln_type_check(cln_native_type(function->argument), argument)))
        return TRUE;
    g_auto(ClnBuffer) result = {0};
    function->apply(argument, scope->exec->service->store, &result);
    *value = cln_arena_copy(scope->arena, cln_buffer_bytes(&result));
    return TRUE;
}

static gboolean evaluate_token(const ClnCqlExpr *expr, const ClnCqlScope *scope, ClnBytes *value,
                               GError **error)
{
    ClnBytes *parts = cln_arena_new(scope->arena, ClnBytes, expr->count), key;
    *value = CLN_ABSENT;
    for (guint i = 0; i < expr->count; i++) {
        if (!cln_cql_evaluate_set(expr->operands[i], scope, TRUE, &parts[i], error))
            return FALSE;
        if (!parts[i].data)
            return TRUE;
    }
    if (!cln_cql_key_of(expr->table, parts, scope->arena, &key, error))
        return FALSE;
    const ClnPartitioner *partitioner = scope->exec->schema->partitioner;
    g_auto(ClnBuffer) token = {0}, result = {0};
    partitioner->token_of(key, &token);
    cln_partitioner_append_value(partitioner, cln_buffer_bytes(&token), &result);
    *value = cln_arena_copy(scope->arena, cln_buffer_bytes(&result));
    return TRUE;
}

gboolean cln_cql_evaluate_general(const ClnCqlExpr *expr, const ClnCqlScope *scope, ClnBytes *value,
                                  GError **error)
{
    if (!cln_reservation_ensure(scope->arena->memory, 0, error))
        return FALSE;
    switch (expr->kind) {
    case CLN_EXPR_ELEMENTS:
        return evaluate_elements(expr, scope, value, error);
    case CLN_EXPR_CALL:
        return evaluate_call(expr, scope, value, error);
    case CLN_EXPR_TOKEN:
        return evaluate_token(expr, scope, value, error);
    case CLN_EXPR_WRITETIME:
    case CLN_EXPR_TTL:
        *value = cln_cql_liveness_of(expr, scope->row);
        return TRUE;
    case CLN_EXPR_FIELD:
        if (!cln_cql_evaluate(expr->operands[0], scope, value, error))
            return FALSE;
        *value = cln_elements_get(expr->operands[0]->type, *value, expr->ordinal);
        return TRUE;
    default:
        *value = expr->constant;
        return TRUE;
    }
}

gboolean cln_cql_refuse_missing(const ClnCqlExpr *expr, ClnBytes value, GError **error)
{
    return cln_invalid(error, "%s cannot be %s here", CLN_QUOTE_TEXT(expr->name),
                       value.data ? "unset" : "null");
}

gboolean cln_cql_evaluate_number(const ClnCqlExpr *expr, const ClnCqlScope *scope, gint64 *number,
                                 GError **error)
{
    ClnBytes value = CLN_UNSET;
    if (expr && !cln_cql_evaluate(expr, scope, &value, error))
        return FALSE;
    if (!expr || cln_is_unset(value))
        return TRUE;
    if (!value.len)
        return cln_invalid(error, "%s cannot be null or empty", CLN_QUOTE_TEXT(expr->name));
    guint64 bits = cln_load_be(value.data, value.len);
    *number = value.len == 4 ? (gint32)bits : (gint64)bits;
    return TRUE;
}
