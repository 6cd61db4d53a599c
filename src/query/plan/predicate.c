#include "query/plan/predicate.h"

#include "base/error.h"
#include "query/plan/types.h"

gboolean cln_cql_plan_operands(ClnCqlPlan *plan, ClnCqlPredicate *predicate,
                               const ClnCqlTerm *right, const char *name, const ClnType *type,
                               GError **error)
{
    gboolean is_literal_list = predicate->op == CLN_CQL_IN && right->kind != CLN_TERM_MARKER;
    if (is_literal_list && right->items.count == 1)
        predicate->op = CLN_CQL_EQ;
    predicate->type = type;
    predicate->is_list = predicate->op == CLN_CQL_IN && !is_literal_list;
    predicate->count = is_literal_list ? right->items.count : 1;
    predicate->operands = cln_cql_new(plan, const ClnCqlExpr *, predicate->count);
    if (predicate->is_list) {
        name = predicate->width ? cln_arena_printf(&plan->arena, "in%s", name)
                                : cln_cql_marker_name(plan, "in", name);
        type = cln_type_make(
            &(ClnType){.kind = CLN_TYPE_LIST, .parts = &predicate->type, .count = 1}, error);
    }
    for (guint i = 0; type && i < predicate->count; i++) {
        const ClnCqlTerm *term = is_literal_list ? cln_cql_item(right, i) : right;
        predicate->operands[i] = cln_cql_plan_term(plan, term, name, type, error);
        if (!predicate->operands[i])
            return FALSE;
        /* In "(a, b) = (?, ?)", each marker is named after its column. */
        for (guint k = 0;
             term->kind == CLN_TERM_TUPLE && k < MIN(predicate->width, term->items.count); k++) {
            const ClnCqlTerm *item = cln_cql_item(term, k);
            if (item->kind == CLN_TERM_MARKER && !item->name)
                plan->metadata.markers.specs[item->marker].name = predicate->column[k].name;
        }
    }
    return type != NULL;
}

static gboolean plan_field(ClnCqlPlan *plan, const char *field, ClnCqlPart *part, GError **error)
{
    const ClnType *type = part->type;
    gint ordinal =
        type->kind == CLN_TYPE_USER ? cln_type_find_label(type, cln_bytes_of(field)) : -1;
    if (ordinal < 0)
        return cln_invalid(error, "%s is of type %s, which has no field %s",
                           CLN_QUOTE_COLUMN(part->column),
                           cln_cql_type_name(type, TRUE, &plan->arena), CLN_QUOTE_TEXT(field));
    guint8 *number = cln_cql_new(plan, guint8, 2);
    cln_put_be(number, (guint64)ordinal, 2);
    ClnCqlExpr *element = cln_cql_new(plan, ClnCqlExpr, 1);
    *element =
        (ClnCqlExpr){CLN_EXPR_CONSTANT, type->element, field, .constant = cln_bytes(number, 2)};
    *part = (ClnCqlPart){part->column, element,
                         cln_arena_printf(&plan->arena, "%s.%s", part->name, field),
                         type->parts[ordinal]};
    return TRUE;
}

gboolean cln_cql_plan_part(ClnCqlPlan *plan, const ClnCqlTerm *term, ClnCqlPart *part,
                           GError **error)
{
    const ClnCqlColumn *column = cln_cql_column(
        plan->table, (term->items.count ? cln_cql_item(term, 0) : term)->name, error);
    if (!column)
        return FALSE;
    const ClnType *type = column->type;
    *part = (ClnCqlPart){column, NULL, column->name, type};
    if (term->kind != CLN_TERM_ELEMENT)
        return term->kind == CLN_TERM_NAME || plan_field(plan, term->name, part, error);
    gboolean is_list = type->kind == CLN_TYPE_LIST;
    if (!is_list && type->kind != CLN_TYPE_MAP)
        return cln_invalid(error, "%s is of type %s; only lists and maps take [...]",
                           CLN_QUOTE_COLUMN(column), cln_cql_type_name(type, TRUE, &plan->arena));
    part->name = cln_cql_marker_name(plan, "value", column->name);
    part->type = type->parts[type->count - 1];
    part->element =
        cln_cql_plan_term(plan, cln_cql_item(term, 1),
                          cln_cql_marker_name(plan, is_list ? "idx" : "key", column->name),
                          is_list ? cln_native_type(CLN_NATIVE_INT) : type->parts[0], error);
    return part->element != NULL;
}
