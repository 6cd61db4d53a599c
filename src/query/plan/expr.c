#include "query/plan/expr.h"

#include "base/error.h"
#include "query/plan/constant.h"
#include "query/plan/types.h"

typedef struct {
    ClnCqlPlan *plan;
    gboolean is_selector;
    GError **error;
} Planner;

/* What a term is assigned to or compared with, such as a column. @type is NULL if the term's own
 * type is accepted. */
typedef struct {
    const char *name;
    const ClnType *type;
} Receiver;

#define REFUSE(planner, ...)                                                                       \
    (g_set_error((planner)->error, CLN_ERROR, CLN_ERROR_INVALID, __VA_ARGS__), NULL)

static const ClnCqlExpr *plan_any(const Planner *planner, const ClnCqlTerm *term,
                                  Receiver receiver);

static const char *name_of(const Planner *planner, const ClnType *type)
{
    return cln_cql_type_name(type, TRUE, &planner->plan->arena);
}

static ClnCqlExpr *new_expr(ClnCqlPlan *plan, ClnCqlExprKind kind, Receiver receiver, guint count)
{
    ClnCqlExpr *expr = cln_cql_new(plan, ClnCqlExpr, 1);
    *expr = (ClnCqlExpr){kind, receiver.type, receiver.name,
                         .operands = cln_cql_new(plan, const ClnCqlExpr *, count), count};
    return expr;
}

const char *cln_cql_marker_name(ClnCqlPlan *plan, const char *what, const char *name)
{
    return cln_arena_printf(&plan->arena, "%s(%s)", what, name);
}

/* Constants and markers */

static const ClnCqlExpr *plan_constant(const Planner *planner, const ClnCqlTerm *term,
                                       Receiver receiver)
{
    ClnCqlExpr *expr = new_expr(planner->plan, CLN_EXPR_CONSTANT, receiver, 0);
    if (term->kind == CLN_TERM_NULL)
        return expr;
    g_auto(ClnBuffer) value = {0};
    const char *advice = cln_cql_read_constant(term, receiver.type, &value);
    if (advice)
        return REFUSE(planner, "%s is of type %s, and %s%s is not; write %s",
                      CLN_QUOTE_TEXT(receiver.name), name_of(planner, receiver.type),
                      term->kind == CLN_TERM_STRING ? "the string " : "", CLN_QUOTE(term->text),
                      advice);
    expr->constant = cln_arena_copy(&planner->plan->arena, cln_buffer_bytes(&value));
    return expr;
}

static const ClnCqlExpr *plan_marker(const Planner *planner, const ClnCqlTerm *term,
                                     Receiver receiver)
{
    const ClnFamily *family = planner->plan->table->family;
    planner->plan->metadata.markers.specs[term->marker] = (ClnColumnSpec){
        family->keyspace, family->name, term->name ? term->name : receiver.name, receiver.type};
    ClnCqlExpr *expr = new_expr(planner->plan, CLN_EXPR_MARKER, receiver, 0);
    expr->ordinal = term->marker;
    return expr;
}

/* Literals of collections, tuples and user types */

static gboolean has_brackets_of(const ClnCqlTerm *term, const ClnType *type)
{
    static const ClnCqlTermKind kinds[CLN_TYPE_CELL_PATH + 1] = {[CLN_TYPE_LIST] = CLN_TERM_LIST,
                                                                 [CLN_TYPE_SET] = CLN_TERM_SET,
                                                                 [CLN_TYPE_MAP] = CLN_TERM_MAP,
                                                                 [CLN_TYPE_TUPLE] = CLN_TERM_TUPLE,
                                                                 [CLN_TYPE_USER] = CLN_TERM_FIELDS};
    return term->kind == kinds[type->kind] ||
           (term->kind == CLN_TERM_SET && !term->items.count && type->kind == CLN_TYPE_MAP) ||
           (term->kind == CLN_TERM_TUPLE && type->kind == CLN_TYPE_USER);
}

static const ClnCqlExpr *plan_fields(const Planner *planner, const ClnCqlTerm *term,
                                     Receiver receiver)
{
    const ClnType *type = receiver.type;
    /* Even a short literal of a user type takes memory for every field of the type. */
    if (planner->plan->arena.size > (gsize)CLN_CQL_MAX_PLAN_MB << 20)
        return REFUSE(planner, "the statement's values take more than %d MB; split it",
                      CLN_CQL_MAX_PLAN_MB);
    ClnCqlExpr *expr = new_expr(planner->plan, CLN_EXPR_ELEMENTS, receiver, type->count);
    for (guint i = 0; i < term->items.count; i += 2) {
        const char *field = cln_cql_item(term, i)->name;
        gint ordinal = cln_type_find_label(type, cln_bytes_of(field));
        if (ordinal < 0 || expr->operands[ordinal])
            return REFUSE(planner,
                          ordinal < 0 ? "the type %s has no field %s"
                                      : "a value of %s gives %s twice",
                          name_of(planner, type), CLN_QUOTE_TEXT(field));
        const char *name = cln_arena_printf(&planner->plan->arena, "%s.%s", receiver.name, field);
        expr->operands[ordinal] =
            plan_any(planner, cln_cql_item(term, i + 1), (Receiver){name, type->parts[ordinal]});
        if (!expr->operands[ordinal])
            return NULL;
    }
    return expr;
}

static const ClnCqlExpr *plan_elements(const Planner *planner, const ClnCqlTerm *term,
                                       Receiver receiver)
{
    const ClnType *type = receiver.type;
    if (!has_brackets_of(term, type))
        return REFUSE(planner,
                      "%s is of type %s, and this value is not; a list is [1, 2], a set {1, 2}, a "
                      "map {1: 2}, a tuple (1, 2) and a user type {field: 1}",
                      CLN_QUOTE_TEXT(receiver.name), name_of(planner, type));
    if (term->kind == CLN_TERM_FIELDS)
        return plan_fields(planner, term, receiver);
    if (term->kind == CLN_TERM_TUPLE && term->items.count > type->count)
        return REFUSE(planner, "%s has %u members, and this value %u",
                      CLN_QUOTE_TEXT(receiver.name), type->count, term->items.count);
    ClnCqlExpr *expr = new_expr(planner->plan, CLN_EXPR_ELEMENTS, receiver, term->items.count);
    for (guint i = 0; i < expr->count; i++) {
        const ClnCqlTerm *item = cln_cql_item(term, i);
        Receiver element = {receiver.name, type->parts[i % type->count]};
        if (item->kind == CLN_TERM_MARKER && cln_type_is_collection(type))
            return REFUSE(planner,
                          "a marker cannot stand inside a collection; bind the whole of %s",
                          CLN_QUOTE_TEXT(receiver.name));
        if (item->kind == CLN_TERM_MARKER)
            element.name = cln_arena_printf(&planner->plan->arena, "%s[%u]", receiver.name, i);
        expr->operands[i] = plan_any(planner, item, element);
        if (!expr->operands[i])
            return NULL;
    }
    return expr;
}

/* Calls */

static Receiver argument_of(const Planner *planner, const ClnCqlTerm *call, guint ordinal,
                            const ClnType *type)
{
    return (Receiver){
        cln_arena_printf(&planner->plan->arena, "arg%u(system.%s)", ordinal, call->name), type};
}

static const ClnCqlExpr *name_call(const Planner *planner, ClnCqlExpr *expr, const char *function)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (guint i = 0; i < expr->count; i++) {
        if (!expr->operands[i])
            return NULL;
        g_string_append_printf(name, "%s%s", i ? ", " : "", expr->operands[i]->name);
    }
    expr->name = cln_arena_printf(&planner->plan->arena, "system.%s(%s)", function, name->str);
    return expr;
}

static const ClnCqlExpr *plan_token(const Planner *planner, const ClnCqlTerm *term)
{
    const ClnCqlTable *table = planner->plan->table;
    if (term->items.count != table->n_partition)
        return REFUSE(
            planner,
            "token() takes a value for each column of the partition key, which has %u, not %u",
            table->n_partition, term->items.count);
    Receiver result = {NULL, cln_cql_token_type(planner->plan->schema->partitioner)};
    ClnCqlExpr *expr = new_expr(planner->plan, CLN_EXPR_TOKEN, result, table->n_partition);
    expr->table = table;
    for (guint i = 0; i < expr->count && (!i || expr->operands[i - 1]); i++)
        expr->operands[i] = plan_any(planner, cln_cql_item(term, i),
                                     argument_of(planner, term, i, table->columns[i].type));
    return name_call(planner, expr, "token");
}

/* Plans ttl(column) or writetime(column). */
static const ClnCqlExpr *plan_liveness(const Planner *planner, const ClnCqlTerm *term,
                                       gboolean is_ttl)
{
    if (term->items.count != 1 || cln_cql_item(term, 0)->kind != CLN_TERM_NAME)
        return REFUSE(planner, "%s() takes one column", term->name);
    const ClnCqlColumn *column =
        cln_cql_column(planner->plan->table, cln_cql_item(term, 0)->name, planner->error);
    if (!column)
        return NULL;
    if (cln_cql_is_key(column) || column->is_multi_cell || (column->type->is_counter && !is_ttl))
        return REFUSE(planner, "%s has no %s, because it is %s", CLN_QUOTE_COLUMN(column),
                      term->name,
                      cln_cql_is_key(column)  ? "a part of the primary key"
                      : column->is_multi_cell ? "many cells, each with its own"
                                              : "a counter");
    Receiver result = {cln_cql_marker_name(planner->plan, term->name, column->name),
                       cln_native_type(is_ttl ? CLN_NATIVE_INT : CLN_NATIVE_BIGINT)};
    ClnCqlExpr *expr =
        new_expr(planner->plan, is_ttl ? CLN_EXPR_TTL : CLN_EXPR_WRITETIME, result, 0);
    expr->column = column;
    return expr;
}

static gboolean has_own_type(const ClnCqlTerm *term)
{
    return term->kind >= CLN_TERM_CALL;
}

static const ClnCqlExpr *check_assignable(const Planner *planner, const ClnCqlExpr *expr,
                                          Receiver receiver)
{
    if (!expr || !receiver.type || cln_cql_type_is_assignable(expr->type, receiver.type))
        return expr;
    return REFUSE(planner, "%s is of type %s, but %s is of type %s", CLN_QUOTE_TEXT(receiver.name),
                  name_of(planner, receiver.type), CLN_QUOTE_TEXT(expr->name),
                  name_of(planner, expr->type));
}

static const ClnCqlExpr *plan_call(const Planner *planner, const ClnCqlTerm *term)
{
    if (g_str_equal(term->name, "token"))
        return plan_token(planner, term);
    if (planner->is_selector &&
        (g_str_equal(term->name, "ttl") || g_str_equal(term->name, "writetime")))
        return plan_liveness(planner, term, *term->name == 't');
    const ClnCqlTerm *argument = term->items.count ? cln_cql_item(term, 0) : NULL;
    ClnCqlFunction function;
    if (!cln_cql_find_function(term->name, NULL, &function, planner->error))
        return NULL;
    if (term->items.count != (function.argument != CLN_NATIVE_CUSTOM))
        return REFUSE(planner, "%s() takes %s", term->name,
                      function.argument ? "one value" : "none");

    Receiver result = {NULL, cln_native_type(function.result)};
    ClnCqlExpr *expr = new_expr(planner->plan, CLN_EXPR_CALL, result, term->items.count);
    if (argument && has_own_type(argument)) {
        const ClnCqlExpr *given = plan_any(planner, argument, argument_of(planner, term, 0, NULL));
        cln_cql_find_function(term->name, given ? given->type : NULL, &function, NULL);
        expr->operands[0] = check_assignable(
            planner, given, argument_of(planner, term, 0, cln_native_type(function.argument)));
    } else if (argument) {
        expr->operands[0] = plan_any(
            planner, argument, argument_of(planner, term, 0, cln_native_type(function.argument)));
    }
    expr->function = function;
    expr->type = cln_native_type(function.result); /* of the overload that was chosen */
    return name_call(planner, expr, term->name);
}

static const ClnCqlExpr *plan_cast(const Planner *planner, const ClnCqlTerm *term,
                                   Receiver receiver)
{
    const ClnKeyspace *keyspace = cln_schema_find(
        planner->plan->schema, cln_bytes_of(planner->plan->table->family->keyspace), NULL);
    planner->plan->uses_types |= keyspace && keyspace->types->len;
    if (!receiver.name)
        receiver.name = "the selected value";
    receiver.type =
        cln_cql_find_type(cln_cql_item(term, 0), keyspace, NULL, &(gboolean){0}, planner->error);
    return receiver.type ? plan_any(planner, cln_cql_item(term, 1), receiver) : NULL;
}

/* Columns */

const ClnCqlExpr *cln_cql_select_column(ClnCqlPlan *plan, const ClnCqlColumn *column)
{
    ClnCqlExpr *expr = new_expr(plan, CLN_EXPR_COLUMN, (Receiver){column->name, column->type}, 0);
    expr->column = column;
    return expr;
}

static const ClnCqlExpr *plan_field(const Planner *planner, const ClnCqlTerm *term)
{
    const ClnCqlExpr *whole = plan_any(planner, cln_cql_item(term, 0), (Receiver){0});
    if (!whole)
        return NULL;
    gint ordinal = whole->type->kind == CLN_TYPE_USER
                       ? cln_type_find_label(whole->type, cln_bytes_of(term->name))
                       : -1;
    if (ordinal < 0)
        return REFUSE(planner, "%s is of type %s, which has no field %s",
                      CLN_QUOTE_TEXT(whole->name), name_of(planner, whole->type),
                      CLN_QUOTE_TEXT(term->name));
    Receiver result = {cln_arena_printf(&planner->plan->arena, "%s.%s", whole->name, term->name),
                       whole->type->parts[ordinal]};
    ClnCqlExpr *expr = new_expr(planner->plan, CLN_EXPR_FIELD, result, 1);
    expr->operands[0] = whole;
    expr->ordinal = (guint)ordinal;
    return expr;
}

static const ClnCqlExpr *plan_typed(const Planner *planner, const ClnCqlTerm *term,
                                    Receiver receiver)
{
    if (term->kind == CLN_TERM_CALL)
        return plan_call(planner, term);
    if (term->kind == CLN_TERM_CAST)
        return plan_cast(planner, term, receiver);
    if (term->kind == CLN_TERM_FIELD)
        return plan_field(planner, term);
    const ClnCqlColumn *column = cln_cql_column(planner->plan->table, term->name, planner->error);
    return column ? cln_cql_select_column(planner->plan, column) : NULL;
}

static const ClnCqlExpr *plan_any(const Planner *planner, const ClnCqlTerm *term, Receiver receiver)
{
    /* A constant is decoded into a buffer, and then copied. */
    if (!cln_reservation_ensure(planner->plan->arena.memory, 2 * term->text.len, planner->error))
        return NULL;
    if (has_own_type(term))
        return check_assignable(planner, plan_typed(planner, term, receiver), receiver);
    if (!receiver.type)
        return REFUSE(planner, "SELECT takes columns and functions of them, not values");
    receiver.type = cln_type_unreversed(receiver.type);
    if (term->kind == CLN_TERM_MARKER)
        return plan_marker(planner, term, receiver);
    if (term->kind > CLN_TERM_MARKER)
        return plan_elements(planner, term, receiver);
    if (planner->is_selector && term->text.data)
        receiver.name = (const char *)term->text.data;
    return plan_constant(planner, term, receiver);
}

const ClnCqlExpr *cln_cql_plan_term(ClnCqlPlan *plan, const ClnCqlTerm *term, const char *name,
                                    const ClnType *type, GError **error)
{
    return plan_any(&(Planner){plan, FALSE, error}, term, (Receiver){name, type});
}

gboolean cln_cql_plan_number(ClnCqlPlan *plan, const ClnCqlTerm *term, const char *name,
                             ClnScalarId type, const ClnCqlExpr **expr, GError **error)
{
    if (term)
        *expr = cln_cql_plan_term(plan, term, name, cln_native_type(type), error);
    return !term || *expr;
}

const ClnCqlExpr *cln_cql_plan_selector(ClnCqlPlan *plan, const ClnCqlTerm *term, GError **error)
{
    return plan_any(&(Planner){plan, TRUE, error}, term, (Receiver){0});
}

void cln_cql_mark_columns(const ClnCqlExpr *expr, gboolean *used, gboolean *needs_value)
{
    if (expr->kind >= CLN_EXPR_COLUMN && expr->kind <= CLN_EXPR_TTL)
        used[expr->column->ordinal] = TRUE;
    if (expr->kind == CLN_EXPR_COLUMN)
        needs_value[expr->column->ordinal] = TRUE;
    for (guint i = 0; i < expr->count; i++)
        cln_cql_mark_columns(expr->operands[i], used, needs_value);
}
