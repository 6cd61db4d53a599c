#include "query/plan/where.h"

#include "base/error.h"
#include "query/plan/types.h"

/* Relations */

static gboolean plan_single(ClnCqlPlan *plan, const ClnCqlClause *relation,
                            ClnCqlPredicate *predicate, GError **error)
{
    ClnCqlPart part;
    if (!cln_cql_plan_part(plan, relation->left, &part, error))
        return FALSE;
    const ClnCqlColumn *column = predicate->column = part.column;
    const ClnType *type = part.type;
    const char *name = part.name;
    predicate->element = part.element;
    if (part.element) {
        if (column->type->kind != CLN_TYPE_MAP || !column->is_multi_cell)
            return cln_invalid(error, "in WHERE, [...] is for maps that are not frozen");
    } else if (predicate->op >= CLN_CQL_CONTAINS) {
        gboolean of_keys = predicate->op == CLN_CQL_CONTAINS_KEY;
        if (of_keys ? type->kind != CLN_TYPE_MAP : !cln_type_is_collection(type))
            return cln_invalid(error, "%s is of type %s, and %s", CLN_QUOTE_COLUMN(column),
                               cln_cql_type_name(type, TRUE, &plan->arena),
                               of_keys ? "CONTAINS KEY is for maps"
                                       : "CONTAINS is for collections");
        name = cln_cql_marker_name(plan, of_keys ? "key" : "value", name);
        type = type->parts[of_keys ? 0 : type->count - 1];
    } else if (column->is_multi_cell) {
        return cln_invalid(error, "%s is not frozen, so it cannot be compared whole%s",
                           CLN_QUOTE_COLUMN(column),
                           cln_type_is_collection(type) ? "; use CONTAINS" : "");
    } else if (predicate->op == CLN_CQL_IN && !cln_cql_is_key(column)) {
        return cln_invalid(error, "IN is for columns of the primary key, and %s is none",
                           CLN_QUOTE_COLUMN(column));
    }
    return cln_cql_plan_operands(plan, predicate, relation->right, name, type, error);
}

/* Whether @names are consecutive columns of @kind, starting at @first. */
static gboolean are_in_order(const ClnCqlTable *table, const ClnCqlTerm *names,
                             const ClnCqlColumn *first, ClnColumnKind kind)
{
    for (guint i = 0; i < names->items.count; i++) {
        const ClnCqlColumn *column = cln_cql_column(table, cln_cql_item(names, i)->name, NULL);
        if (!column || column->ordinal != first->ordinal + i || column->kind != kind)
            return FALSE;
    }
    return TRUE;
}

static gboolean refuse_order(const ClnCqlTable *table, const char *rule, GError **error)
{
    g_autoptr(GString) key = g_string_new(NULL);
    cln_cql_append_table_key(key, table);
    return cln_invalid(error, "%s, in the order of %s", rule, key->str);
}

static gboolean plan_tuple(ClnCqlPlan *plan, const ClnCqlClause *relation,
                           ClnCqlPredicate *predicate, GError **error)
{
    predicate->column = cln_cql_column(plan->table, cln_cql_item(relation->left, 0)->name, error);
    if (!predicate->column)
        return FALSE;
    if (!are_in_order(plan->table, relation->left, predicate->column, CLN_COLUMN_CLUSTERING))
        return refuse_order(plan->table, "a tuple takes clustering columns that follow each other",
                            error);
    predicate->width = relation->left->items.count;
    const ClnType **parts = cln_cql_new(plan, const ClnType *, predicate->width);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < predicate->width; i++) {
        parts[i] = predicate->column[i].type;
        g_string_append_printf(names, "%s%s", i ? "," : "", predicate->column[i].name);
    }
    const ClnType *type = cln_type_make(
        &(ClnType){.kind = CLN_TYPE_TUPLE, .parts = parts, .count = predicate->width}, error);
    return type && cln_cql_plan_operands(plan, predicate, relation->right,
                                         cln_cql_marker_name(plan, "", names->str), type, error);
}

static gboolean plan_token(ClnCqlPlan *plan, const ClnCqlClause *relation,
                           ClnCqlPredicate *predicate, GError **error)
{
    if (relation->left->items.count != plan->table->n_partition ||
        !are_in_order(plan->table, relation->left, plan->table->columns, CLN_COLUMN_PARTITION))
        return refuse_order(plan->table, "token() takes the whole partition key", error);
    return cln_cql_plan_operands(plan, predicate, relation->right, "partition key token",
                                 cln_cql_token_type(plan->schema->partitioner), error);
}

/* Classifying the predicates */

/* The predicates so far on one column, or on the token. */
typedef struct {
    const ClnCqlPredicate *equality, *bounds[2];
} Restriction;

/* Returns FALSE if @predicate conflicts with an earlier one. */
static gboolean add_to_restriction(Restriction *restriction, const ClnCqlPredicate *predicate)
{
    if (predicate->op >= CLN_CQL_CONTAINS || predicate->element)
        return TRUE;
    guint side = !cln_cql_is_lower_bound(predicate->op);
    const ClnCqlPredicate *other = restriction->bounds[!side];
    if (cln_cql_is_equality(predicate->op)
            ? restriction->equality || restriction->bounds[0] || restriction->bounds[1]
            : restriction->equality || restriction->bounds[side] ||
                  (other && other->column != predicate->column))
        return FALSE;
    *(cln_cql_is_equality(predicate->op) ? &restriction->equality : &restriction->bounds[side]) =
        predicate;
    return TRUE;
}

static gboolean add_relation(ClnCqlPlan *plan, ClnCqlWhere *where, const ClnCqlClause *relation,
                             Restriction *restrictions, GError **error)
{
    const ClnCqlTable *table = where->table;
    ClnCqlPredicate *predicate = cln_cql_new(plan, ClnCqlPredicate, 1);
    predicate->op = relation->op;
    if (predicate->op == CLN_CQL_NE)
        return cln_invalid(error, "WHERE cannot use !=; ask for the ranges on either side");
    ClnCqlTermKind kind = relation->left->kind;
    if (!(kind == CLN_TERM_CALL    ? plan_token
          : kind == CLN_TERM_TUPLE ? plan_tuple
                                   : plan_single)(plan, relation, predicate, error))
        return FALSE;
    cln_cql_list_add(&where->all, predicate, &plan->arena);
    if (predicate->column)
        where->restricts[predicate->column->kind] = TRUE;
    for (guint i = 0; i < MAX(predicate->width, 1); i++) {
        if (!add_to_restriction(
                &restrictions[predicate->column ? predicate->column->ordinal + i : table->count],
                predicate))
            return cln_invalid(error,
                               "%s is restricted twice; it can have one = or IN, or a lower and an "
                               "upper bound that begin with the same column",
                               predicate->column ? CLN_QUOTE_COLUMN(&predicate->column[i])
                                                 : "the token");
    }
    return TRUE;
}

/* Returns NULL if any of @predicates is an IN, or is on a tuple. */
static const ClnCqlExpr **single_operands(ClnCqlPlan *plan,
                                          const ClnCqlPredicate *const *predicates, guint count)
{
    const ClnCqlExpr **operands = cln_cql_new(plan, const ClnCqlExpr *, count);
    for (guint i = 0; i < count; i++) {
        if (predicates[i]->op != CLN_CQL_EQ || predicates[i]->width)
            return NULL;
        operands[i] = predicates[i]->operands[0];
    }
    return operands;
}

static void classify(ClnCqlPlan *plan, ClnCqlWhere *where, const Restriction *restrictions)
{
    const ClnCqlTable *table = where->table;
    where->partition = cln_cql_new(plan, const ClnCqlPredicate *, table->n_partition);
    for (guint i = 0; where->partition && i < table->n_partition; i++) {
        where->partition[i] = restrictions[i].equality;
        if (!restrictions[i].equality)
            where->partition = NULL;
    }
    const Restriction *token = &restrictions[table->count],
                      *next = &restrictions[table->n_partition];
    for (; where->depth < table->n_clustering && next->equality;
         next = &restrictions[table->n_partition + where->depth]) {
        cln_cql_list_add(&where->prefix, next->equality, &plan->arena);
        where->depth += MAX(next->equality->width, 1);
    }
    for (guint side = 0; side < 2; side++) {
        where->tokens[side] = token->equality ? token->equality : token->bounds[side];
        where->bounds[side] = where->depth < table->n_clustering ? next->bounds[side] : NULL;
    }
    if (where->partition)
        where->one_key = single_operands(plan, where->partition, table->n_partition);
    where->one_prefix = single_operands(plan, (const ClnCqlPredicate *const *)where->prefix.items,
                                        where->prefix.count);
}

static gboolean is_served_by_key(const ClnCqlWhere *where, const ClnCqlPredicate *predicate)
{
    if (!predicate->column || predicate == where->bounds[0] || predicate == where->bounds[1])
        return TRUE;
    if (!cln_cql_is_equality(predicate->op))
        return FALSE;
    return predicate->column->kind == CLN_COLUMN_PARTITION
               ? where->partition != NULL
               : predicate->column->kind == CLN_COLUMN_CLUSTERING &&
                     predicate->column->position < where->depth;
}

static gboolean is_indexed(const ClnCqlPredicate *predicate)
{
    const ClnColumnDef *def = predicate->column ? predicate->column->def : NULL;
    if (!def || !def->index_name || predicate->width)
        return FALSE;
    if (!def->is_multi_cell)
        return predicate->op == CLN_CQL_EQ;
    return predicate->op == (def->indexes_keys ? CLN_CQL_CONTAINS_KEY : CLN_CQL_CONTAINS);
}

gboolean cln_cql_plan_where(ClnCqlPlan *plan, const ClnCqlList *relations, ClnCqlWhere *where,
                            GError **error)
{
    *where = (ClnCqlWhere){plan->table};
    g_autofree Restriction *restrictions = g_new0(Restriction, plan->table->count + 1);
    for (guint i = 0; i < relations->count; i++) {
        if (!add_relation(plan, where, relations->items[i], restrictions, error))
            /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow g_autofree */
            return FALSE;
    }
    classify(plan, where, restrictions);
    for (guint i = 0; i < where->all.count; i++) {
        const ClnCqlPredicate *predicate = where->all.items[i];
        gboolean is_filter = !is_served_by_key(where, predicate);
        if (is_filter)
            cln_cql_list_add(&where->filters, predicate, &plan->arena);
        if ((is_filter || !where->partition) && is_indexed(predicate))
            cln_cql_list_add(&where->indexed, predicate, &plan->arena);
    }
    return TRUE;
}

void cln_cql_set_key_markers(ClnCqlPlan *plan, const ClnCqlWhere *where)
{
    guint count = where->partition ? where->table->n_partition : 0;
    guint16 *ordinals = cln_cql_new(plan, guint16, count);
    for (guint i = 0; i < count; i++) {
        const ClnCqlPredicate *predicate = where->partition[i];
        if (predicate->op != CLN_CQL_EQ || predicate->operands[0]->kind != CLN_EXPR_MARKER)
            return;
        ordinals[i] = (guint16)predicate->operands[0]->ordinal;
    }
    plan->metadata.key_markers = ordinals;
    plan->metadata.n_key_markers = count;
}

const ClnCqlColumn *cln_cql_first_unrestricted(const ClnCqlWhere *where)
{
    for (const ClnCqlColumn *column = where->table->columns;; column++) {
        gboolean has_equality = FALSE;
        for (guint i = 0; i < where->all.count; i++) {
            const ClnCqlPredicate *predicate = where->all.items[i];
            has_equality |= predicate->column == column && cln_cql_is_equality(predicate->op);
        }
        if (!has_equality)
            return column;
    }
}
