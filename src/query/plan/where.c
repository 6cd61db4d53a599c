#include "query/plan/where.h"

#include "base/error.h"
#include "query/plan/token.h"
#include "query/plan/types.h"

/* Relations */

static gboolean plan_single(ClnCqlPlan *plan, const ClnCqlTable *table,
                            const ClnCqlClause *relation, ClnCqlTest *test, GError **error)
{
    ClnCqlPart part;
    if (!cln_cql_plan_part(plan, table, relation->left, &part, error))
        return FALSE;
    const ClnCqlColumn *column = test->column = part.column;
    const ClnType *type = part.type;
    const char *name = part.name;
    test->element = part.element;
    if (part.element) {
        if (column->type->kind != CLN_TYPE_MAP || !column->is_multi_cell)
            return cln_invalid(error, "in WHERE, [...] is for maps that are not frozen");
    } else if (test->op >= CLN_CQL_CONTAINS) {
        gboolean of_keys = test->op == CLN_CQL_CONTAINS_KEY;
        if (of_keys ? type->kind != CLN_TYPE_MAP : !cln_type_is_collection(type))
            return cln_invalid(error, "%s is of type %s, and %s", CLN_QUOTE_COLUMN(column),
                               cln_cql_type_name(type, &plan->arena),
                               of_keys ? "CONTAINS KEY is for maps"
                                       : "CONTAINS is for collections");
        name = cln_cql_marker_name(plan, of_keys ? "key" : "value", name);
        type = type->parts[of_keys ? 0 : type->count - 1];
    } else if (column->is_multi_cell) {
        return cln_invalid(error, "%s is not frozen, so it cannot be compared whole%s",
                           CLN_QUOTE_COLUMN(column),
                           cln_type_is_collection(type) ? "; use CONTAINS" : "");
    } else if (test->op == CLN_CQL_IN && !cln_cql_is_key(column)) {
        return cln_invalid(error, "IN is for columns of the primary key, and %s is none",
                           CLN_QUOTE_COLUMN(column));
    }
    return cln_cql_plan_operands(plan, table, test, relation->right, name, type, error);
}

/* Whether @names are the columns of @kind from @first on. */
static gboolean are_in_order(const ClnCqlTable *table, const ClnCqlTerm *names,
                             const ClnCqlColumn *first, ClnColumnKind kind)
{
    for (guint i = 0; i < names->items.count; i++) {
        const ClnCqlColumn *column = cln_cql_column(table, cln_cql_item(names, i)->name, NULL);
        if (!column || column->place != first->place + i || column->kind != kind)
            return FALSE;
    }
    return TRUE;
}

static gboolean refuse_order(const ClnCqlTable *table, const char *rule, GError **error)
{
    g_autoptr(GString) key = g_string_new(NULL);
    cln_cql_append_own_key(key, table);
    return cln_invalid(error, "%s, in the order of %s", rule, key->str);
}

static gboolean plan_tuple(ClnCqlPlan *plan, const ClnCqlTable *table, const ClnCqlClause *relation,
                           ClnCqlTest *test, GError **error)
{
    test->column = cln_cql_column(table, cln_cql_item(relation->left, 0)->name, error);
    if (!test->column)
        return FALSE;
    if (!are_in_order(table, relation->left, test->column, CLN_COLUMN_CLUSTERING))
        return refuse_order(table, "a tuple takes clustering columns that follow each other",
                            error);
    test->width = relation->left->items.count;
    const ClnType **parts = cln_cql_new(plan, const ClnType *, test->width);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < test->width; i++) {
        parts[i] = test->column[i].type;
        g_string_append_printf(names, "%s%s", i ? "," : "", test->column[i].name);
    }
    const ClnType *type = cln_type_make(
        &(ClnType){.kind = CLN_TYPE_TUPLE, .parts = parts, .count = test->width}, error);
    return type && cln_cql_plan_operands(plan, table, test, relation->right,
                                         cln_cql_marker_name(plan, "", names->str), type, error);
}

static gboolean plan_token(ClnCqlPlan *plan, const ClnCqlTable *table, const ClnCqlClause *relation,
                           ClnCqlTest *test, GError **error)
{
    if (relation->left->items.count != table->n_partition ||
        !are_in_order(table, relation->left, table->columns, CLN_COLUMN_PARTITION))
        return refuse_order(table, "token() takes the whole partition key", error);
    return cln_cql_plan_operands(plan, table, test, relation->right, "partition key token",
                                 cln_cql_token_type(plan->schema->partitioner), error);
}

/* Sorting */

/* What each column, and the token, has so far. */
typedef struct {
    const ClnCqlTest *equality, *bounds[2];
} Slot;

static gboolean claim(Slot *slot, const ClnCqlTest *test)
{
    if (test->op >= CLN_CQL_CONTAINS || test->element)
        return TRUE;
    guint side = !cln_cql_is_lower_bound(test->op);
    const ClnCqlTest *other = slot->bounds[!side];
    if (cln_cql_is_equality(test->op)
            ? slot->equality || slot->bounds[0] || slot->bounds[1]
            : slot->equality || slot->bounds[side] || (other && other->column != test->column))
        return FALSE;
    *(cln_cql_is_equality(test->op) ? &slot->equality : &slot->bounds[side]) = test;
    return TRUE;
}

static gboolean add_relation(ClnCqlPlan *plan, ClnCqlWhere *where, const ClnCqlClause *relation,
                             Slot *slots, GError **error)
{
    const ClnCqlTable *table = where->table;
    ClnCqlTest *test = cln_cql_new(plan, ClnCqlTest, 1);
    test->op = relation->op;
    if (test->op == CLN_CQL_NE)
        return cln_invalid(error, "WHERE cannot use !=; ask for the ranges on either side");
    ClnCqlTermKind kind = relation->left->kind;
    if (!(kind == CLN_TERM_CALL    ? plan_token
          : kind == CLN_TERM_TUPLE ? plan_tuple
                                   : plan_single)(plan, table, relation, test, error))
        return FALSE;
    cln_cql_list_add(&where->all, test, &plan->arena);
    if (test->column)
        where->restricts[test->column->kind] = TRUE;
    for (guint i = 0; i < MAX(test->width, 1); i++) {
        if (!claim(&slots[test->column ? test->column->place + i : table->count], test))
            return cln_invalid(error,
                               "%s is restricted twice; it can have one = or IN, or a lower and an "
                               "upper bound that begin with the same column",
                               test->column ? CLN_QUOTE_COLUMN(&test->column[i]) : "the token");
    }
    return TRUE;
}

static void find_seeks(ClnCqlPlan *plan, ClnCqlWhere *where, const Slot *slots)
{
    const ClnCqlTable *table = where->table;
    where->partition = cln_cql_new(plan, const ClnCqlTest *, table->n_partition);
    for (guint i = 0; where->partition && i < table->n_partition; i++) {
        where->partition[i] = slots[i].equality;
        if (!slots[i].equality)
            where->partition = NULL;
    }
    const Slot *token = &slots[table->count], *next = &slots[table->n_partition];
    for (; where->depth < table->n_clustering && next->equality;
         next = &slots[table->n_partition + where->depth]) {
        cln_cql_list_add(&where->prefix, next->equality, &plan->arena);
        where->depth += MAX(next->equality->width, 1);
    }
    for (guint side = 0; side < 2; side++) {
        where->tokens[side] = token->equality ? token->equality : token->bounds[side];
        where->bounds[side] = where->depth < table->n_clustering ? next->bounds[side] : NULL;
    }
}

static gboolean is_seek(const ClnCqlWhere *where, const ClnCqlTest *test)
{
    if (!test->column || test == where->bounds[0] || test == where->bounds[1])
        return TRUE;
    if (!cln_cql_is_equality(test->op))
        return FALSE;
    return test->column->kind == CLN_COLUMN_PARTITION
               ? where->partition != NULL
               : test->column->kind == CLN_COLUMN_CLUSTERING &&
                     test->column->position < where->depth;
}

gboolean cln_cql_plan_where(ClnCqlPlan *plan, const ClnCqlTable *table, const ClnCqlList *relations,
                            ClnCqlWhere *where, GError **error)
{
    *where = (ClnCqlWhere){table};
    g_autofree Slot *slots = g_new0(Slot, table->count + 1);
    for (guint i = 0; i < relations->count; i++) {
        if (!add_relation(plan, where, relations->items[i], slots, error))
            /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow g_autofree */
            return FALSE;
    }
    find_seeks(plan, where, slots);
    for (guint i = 0; i < where->all.count; i++) {
        if (!is_seek(where, where->all.items[i]))
            cln_cql_list_add(&where->filters, where->all.items[i], &plan->arena);
    }
    return TRUE;
}

void cln_cql_note_key_markers(ClnCqlPlan *plan, const ClnCqlWhere *where)
{
    guint count = where->partition ? where->table->n_partition : 0;
    guint16 *places = cln_cql_new(plan, guint16, count);
    for (guint i = 0; i < count; i++) {
        const ClnCqlTest *test = where->partition[i];
        if (test->op != CLN_CQL_EQ || test->operands[0]->kind != CLN_EXPR_MARKER)
            return;
        places[i] = (guint16)test->operands[0]->place;
    }
    plan->shape.key_markers = places;
    plan->shape.n_key_markers = count;
}

/* Indexes */

static gboolean is_indexed(const ClnCqlTest *test)
{
    const ClnColumnDef *def = test->column ? test->column->def : NULL;
    if (!def || !def->index_name || test->width)
        return FALSE;
    if (!def->is_multi_cell)
        return test->op == CLN_CQL_EQ;
    return test->op == (def->indexes_keys ? CLN_CQL_CONTAINS_KEY : CLN_CQL_CONTAINS);
}

const ClnCqlTest *cln_cql_find_lookup(const ClnCqlWhere *where)
{
    const ClnCqlList *tests = where->partition ? &where->filters : &where->all;
    for (guint i = 0; i < tests->count; i++) {
        if (is_indexed(tests->items[i]))
            return tests->items[i];
    }
    return NULL;
}
