#include "query/plan/select.h"

#include "base/error.h"
#include "query/plan/filtering.h"

/* Plans a @call such as COUNT(*) or COUNT(v), and describes its result in @spec. */
static gboolean plan_aggregate(ClnCqlPlan *plan, const ClnCqlTable *table, const ClnCqlTerm *call,
                               ClnCqlOutput *output, ClnColumnSpec *spec, GError **error)
{
    const ClnCqlAggregate *aggregate = output->aggregate;
    if (call->items.count != 1)
        return cln_invalid(error, "%s", aggregate->usage);
    const ClnCqlTerm *argument = cln_cql_item(call, 0);
    gboolean is_star = argument->kind == CLN_TERM_INTEGER ||
                       (argument->kind == CLN_TERM_NAME && g_str_equal(argument->name, "*"));
    spec->name = aggregate->name;
    if (!is_star) {
        output->value = cln_cql_plan_selector(plan, table, argument, error);
        if (!output->value)
            return FALSE;
        spec->name =
            cln_arena_printf(&plan->arena, "system.%s(%s)", aggregate->name, output->value->name);
    }
    spec->type = aggregate->result_type(is_star ? NULL : output->value->type);
    return spec->type || cln_invalid(error, "%s", aggregate->usage);
}

/* Plans the output at @ordinal. For SELECT *, @selector is NULL. */
static gboolean plan_output(ClnCqlPlan *plan, ClnCqlSelect *select, guint ordinal,
                            const ClnCqlClause *selector, GError **error)
{
    const ClnCqlTable *table = select->table;
    ClnCqlOutput *output = &select->outputs[ordinal];
    ClnColumnSpec spec = {table->family->keyspace, table->family->name};
    if (selector && selector->left->kind == CLN_TERM_CALL)
        output->aggregate = cln_cql_find_aggregate(selector->left->name);
    if (output->aggregate) {
        select->has_aggregates = TRUE;
        if (!plan_aggregate(plan, table, selector->left, output, &spec, error))
            return FALSE;
    } else {
        output->value = selector ? cln_cql_plan_selector(plan, table, selector->left, error)
                                 : cln_cql_select_column(plan, &table->columns[ordinal]);
        if (!output->value)
            return FALSE;
        spec.name = output->value->name;
        spec.type = output->value->type;
    }
    if (selector && selector->right)
        spec.name = selector->right->name;
    if (output->value)
        cln_cql_mark_columns(output->value, select->wanted);
    plan->metadata.columns.specs[ordinal] = spec;
    return TRUE;
}

static gboolean plan_outputs(ClnCqlPlan *plan, ClnCqlSelect *select, GError **error)
{
    const ClnCqlList *selectors = &plan->ast->clauses;
    guint count = selectors->count ? selectors->count : select->table->count;
    select->outputs = cln_cql_new(plan, ClnCqlOutput, count + plan->ast->orderings.count);
    select->n_outputs = count;
    plan->metadata.columns = (ClnColumnSpecs){cln_cql_new(plan, ClnColumnSpec, count), count};
    for (guint i = 0; i < count; i++) {
        if (!plan_output(plan, select, i, selectors->count ? selectors->items[i] : NULL, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_distinct(const ClnCqlSelect *select, GError **error)
{
    const ClnCqlTable *table = select->table;
    const ClnCqlWhere *where = &select->where;
    for (const ClnCqlColumn *column = table->columns; column < table->columns + table->count;
         column++) {
        gboolean is_of_rows =
            column->kind == CLN_COLUMN_CLUSTERING || column->kind == CLN_COLUMN_REGULAR;
        if (is_of_rows && select->wanted[column->ordinal])
            return cln_invalid(error,
                               "DISTINCT is for the partition key and static columns, not %s",
                               CLN_QUOTE_COLUMN(column));
        if (column->kind == CLN_COLUMN_PARTITION && !select->wanted[column->ordinal] &&
            !where->partition)
            return cln_invalid(error, "DISTINCT needs the whole partition key, so also %s",
                               CLN_QUOTE_COLUMN(column));
    }
    return (!where->restricts[CLN_COLUMN_CLUSTERING] && !where->restricts[CLN_COLUMN_REGULAR]) ||
           cln_invalid(error, "with DISTINCT, WHERE is for the partition key and static columns");
}

static gboolean check_statics(const ClnCqlSelect *select, GError **error)
{
    const ClnCqlTable *table = select->table;
    gboolean wants[CLN_COLUMN_CLUSTERING + 1] = {FALSE};
    for (guint i = 0; i < table->count; i++)
        wants[table->columns[i].kind] |= select->wanted[i];
    return !wants[CLN_COLUMN_STATIC] || wants[CLN_COLUMN_REGULAR] || wants[CLN_COLUMN_CLUSTERING] ||
           !select->where.restricts[CLN_COLUMN_CLUSTERING] ||
           cln_invalid(error, "only static columns are selected, so leave the clustering columns "
                              "out of WHERE");
}

static gboolean refuse_order(const ClnCqlTable *table, const char *cause, GError **error)
{
    g_autoptr(GString) order = g_string_new(NULL);
    for (guint i = 0; i < table->n_clustering; i++) {
        const ClnCqlColumn *column = cln_cql_clustering(table, i);
        g_string_append(order, i ? ", " : "");
        cln_cql_append_name(order, column->name);
        g_string_append(order, column->is_descending ? " DESC" : " ASC");
    }
    return cln_invalid(
        error,
        "ORDER BY %s. A partition's rows are stored by (%s), and can be read that "
        "way or backwards; another order needs a table with other clustering columns",
        cause, order->str);
}

static gboolean plan_order(ClnCqlPlan *plan, ClnCqlSelect *select, GError **error)
{
    const ClnCqlList *orderings = &plan->ast->orderings;
    const ClnCqlWhere *where = &select->where;
    if (!where->partition || select->indexed)
        return cln_invalid(error, select->indexed
                                      ? "ORDER BY cannot be used with an index"
                                      : "ORDER BY orders the rows of a partition, so the partition "
                                        "key needs = or IN");
    guint next = 0;
    for (guint i = 0; i < orderings->count; i++) {
        const ClnCqlClause *ordering = orderings->items[i];
        const ClnCqlColumn *column = cln_cql_column(select->table, ordering->left->name, error);
        if (!column)
            return FALSE;
        if (column->kind != CLN_COLUMN_CLUSTERING || column->position != next++)
            return refuse_order(select->table, "takes the clustering columns, from the first on",
                                error);
        gboolean is_reversed = (ordering->op == CLN_CQL_DESCENDING) != column->is_descending;
        if (i && is_reversed != select->is_reversed)
            return refuse_order(select->table, "cannot reverse some columns and not others", error);
        select->is_reversed = is_reversed;
    }
    for (guint i = 0; i < select->table->n_partition; i++) {
        if (where->partition[i]->op == CLN_CQL_IN && !select->has_aggregates)
            select->n_sort_columns = next;
    }
    for (guint i = 0; i < select->n_sort_columns; i++)
        select->outputs[select->n_outputs + i].value =
            cln_cql_select_column(plan, cln_cql_clustering(select->table, i));
    return TRUE;
}

static void mark_needed_columns(ClnCqlSelect *select)
{
    const ClnCqlWhere *where = &select->where;
    for (guint i = 0; i < where->filters.count; i++)
        select->wanted[((const ClnCqlPredicate *)where->filters.items[i])->column->ordinal] = TRUE;
    /* Static cells are read even if they are not selected, because a partition that has only static
     * cells still yields a row. */
    select->with_statics = select->table->n_static && !where->restricts[CLN_COLUMN_CLUSTERING];
    for (guint i = 0; i < select->table->count; i++)
        select->with_statics |=
            select->wanted[i] && select->table->columns[i].kind == CLN_COLUMN_STATIC;
}

gboolean cln_cql_plan_select(ClnCqlPlan *plan, const ClnCqlTable *table, GError **error)
{
    const ClnCqlAst *ast = plan->ast;
    ClnCqlSelect *select = cln_cql_new(plan, ClnCqlSelect, 1);
    *select = (ClnCqlSelect){table, .wanted = cln_cql_new(plan, gboolean, table->count),
                             .is_distinct = ast->is_distinct};
    plan->body = select;
    if (!plan_outputs(plan, select, error) ||
        !cln_cql_plan_where(plan, table, &ast->where, &select->where, error))
        return FALSE;
    select->indexed = cln_cql_find_indexed(&select->where);
    if (ast->limit)
        select->limit = cln_cql_plan_term(plan, table, ast->limit, "[limit]",
                                          cln_native_type(CLN_NATIVE_INT), error);
    if ((ast->limit && !select->limit) || (ast->is_distinct && !check_distinct(select, error)) ||
        !check_statics(select, error) ||
        (!ast->allows_filtering && !cln_cql_check_no_filtering(&select->where, error)) ||
        (ast->orderings.count && !plan_order(plan, select, error)))
        return FALSE;
    mark_needed_columns(select);
    cln_cql_set_key_markers(plan, &select->where);
    return TRUE;
}
