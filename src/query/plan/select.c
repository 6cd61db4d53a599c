#include "query/plan/select.h"

#include "base/error.h"

/* Plans a @call such as COUNT(*) or COUNT(v), and describes its result in @spec. */
static gboolean plan_aggregate(ClnCqlPlan *plan, const ClnCqlTerm *call, ClnCqlOutput *output,
                               ClnColumnSpec *spec, GError **error)
{
    const ClnCqlAggregate *aggregate = output->aggregate;
    if (call->items.count != 1)
        return cln_invalid(error, "%s", aggregate->usage);
    const ClnCqlTerm *argument = cln_cql_item(call, 0);
    gboolean is_star = argument->kind == CLN_TERM_INTEGER ||
                       (argument->kind == CLN_TERM_NAME && g_str_equal(argument->name, "*"));
    spec->name = aggregate->name;
    if (!is_star) {
        output->value = cln_cql_plan_selector(plan, argument, error);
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
    if (selector && output->aggregate) {
        select->has_aggregates = TRUE;
        if (!plan_aggregate(plan, selector->left, output, &spec, error))
            return FALSE;
    } else {
        output->value = selector ? cln_cql_plan_selector(plan, selector->left, error)
                                 : cln_cql_select_column(plan, &table->columns[ordinal]);
        if (!output->value)
            return FALSE;
        spec.name = output->value->name;
        spec.type = output->value->type;
    }
    if (selector && selector->right)
        spec.name = selector->right->name;
    if (output->value)
        cln_cql_mark_columns(output->value, select->wanted, select->needs_value);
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
    if (!where->partition || where->indexed.count)
        return cln_invalid(error, where->indexed.count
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

/* The check that ALLOW FILTERING turns off */

static void append_reason(const ClnCqlWhere *where, const ClnCqlPredicate *filter, GString *out)
{
    const ClnCqlTable *table = where->table;
    const ClnCqlPredicate *indexed = cln_cql_find_indexed(where);
    const char *name = filter ? CLN_QUOTE_COLUMN(filter->column) : NULL;
    if (filter && filter->column->kind == CLN_COLUMN_CLUSTERING &&
        filter->column->position > where->depth) {
        g_string_append_printf(
            out, "it restricts the clustering column %s, but %s comes before that and has %s", name,
            CLN_QUOTE_COLUMN(cln_cql_clustering(table, where->depth)),
            where->bounds[0] || where->bounds[1] ? "a range" : "no restriction");
    } else if (filter && (where->partition || indexed || !cln_cql_is_key(filter->column))) {
        g_string_append_printf(out, "neither the primary key nor %s index finds rows by %s%s",
                               indexed ? "the one usable" : "an",
                               cln_cql_is_range_op(filter->op) ? "a range of " : "", name);
    } else {
        g_string_append_printf(out, "the partition key's column %s has no = or IN",
                               CLN_QUOTE_COLUMN(cln_cql_first_unrestricted(where)));
    }
}

static void add_once(GPtrArray *key, gboolean *is_in_key, const ClnCqlColumn *column)
{
    if (!is_in_key[column->ordinal])
        g_ptr_array_add(key, (gpointer)column);
    is_in_key[column->ordinal] = TRUE;
}

/* With @equalities, adds to @key the columns that have = or IN. Otherwise adds the first column
 * that has a range. Returns whether a predicate is left that no key can serve. */
static gboolean add_restricted(const ClnCqlWhere *where, gboolean equalities, GPtrArray *key,
                               gboolean *is_in_key)
{
    const ClnCqlColumn *ranged = NULL;
    gboolean needs_filter = FALSE;
    for (guint i = 0; i < where->all.count; i++) {
        const ClnCqlPredicate *predicate = where->all.items[i];
        if (!predicate->column ||
            (cln_cql_is_equality(predicate->op) && !predicate->element) != equalities)
            continue;
        if (!equalities && !ranged && cln_cql_is_range_op(predicate->op))
            ranged = predicate->column;
        needs_filter |= !equalities && predicate->column != ranged;
        for (guint k = 0;
             (equalities || predicate->column == ranged) && k < MAX(predicate->width, 1); k++)
            add_once(key, is_in_key, &predicate->column[k]);
    }
    return needs_filter;
}

/* Proposes a primary key: the columns with equalities, then the one with a range, and then the rest
 * of the current key, which keeps the rows distinct. */
static void propose_key(const ClnCqlWhere *where, GString *out)
{
    static const ClnCqlColumn bucket = {"bucket"};
    const ClnCqlTable *table = where->table;
    g_autoptr(GPtrArray) key = g_ptr_array_new();
    g_autofree gboolean *is_in_key = g_new0(gboolean, table->count);
    for (guint i = 0; where->partition && i < table->n_partition; i++)
        add_once(key, is_in_key, &table->columns[i]);
    add_restricted(where, TRUE, key, is_in_key);
    guint n_equal = key->len;
    if (!n_equal)
        g_ptr_array_add(key, (gpointer)&bucket);
    gboolean needs_filter = add_restricted(where, FALSE, key, is_in_key);
    if (key->len == MAX(n_equal, 1) && needs_filter && (!n_equal || where->partition)) {
        g_string_append(out, " An index on the collection would serve it.");
        return;
    }
    for (guint i = 0; i < cln_cql_n_key_columns(table); i++)
        add_once(key, is_in_key, &table->columns[i]);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow g_autofree */
    g_string_append(out, " A table with ");
    cln_cql_append_primary_key(out, (const ClnCqlColumn *const *)key->pdata, key->len,
                               where->partition ? table->n_partition : MAX(n_equal, 1));
    g_string_append_printf(out, " would serve %s%s.",
                           needs_filter ? "all but one range of it" : "it",
                           n_equal ? "" : ", where the query names a bucket, such as a day");
}

static gboolean restricts_values(const ClnCqlWhere *where)
{
    return where->restricts[CLN_COLUMN_REGULAR] || where->restricts[CLN_COLUMN_STATIC];
}

/* Fails if the query would read rows only to discard them. The message says why, and proposes a
 * primary key or an index that would serve the query. */
static gboolean check_no_filtering(const ClnCqlWhere *where, GError **error)
{
    const ClnCqlPredicate *indexed = cln_cql_find_indexed(where), *filter = NULL;
    const ClnCqlList *predicates = indexed && !where->partition ? &where->all : &where->filters;
    for (guint i = predicates->count; i--;) {
        const ClnCqlPredicate *predicate = predicates->items[i];
        if (predicate != indexed && predicate->column)
            filter = predicate;
    }
    if (!filter && (indexed || where->partition || !where->restricts[CLN_COLUMN_CLUSTERING]))
        return TRUE;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "this query would read %s to find those that match, because ",
                    indexed            ? "every row that an index gives"
                    : where->partition ? "every row of a partition"
                                       : "every partition");
    append_reason(where, filter, text);
    g_string_append_printf(text, ". Table %s has ", CLN_QUOTE_TEXT(where->table->family->name));
    cln_cql_append_table_key(text, where->table);
    g_string_append_c(text, '.');
    /* A counter cannot be part of a primary key. */
    if (!cln_family_is_counter(where->table->family) || !restricts_values(where))
        propose_key(where, text);
    return cln_invalid(error, "%s To read them all the same, add ALLOW FILTERING.", text->str);
}

/* The whole statement */

static void mark_needed_columns(ClnCqlSelect *select)
{
    const ClnCqlWhere *where = &select->where;
    for (guint i = 0; i < where->filters.count; i++) {
        guint ordinal = ((const ClnCqlPredicate *)where->filters.items[i])->column->ordinal;
        select->wanted[ordinal] = select->needs_value[ordinal] = TRUE;
    }
    /* Static cells are read even if they are not selected, because a partition that has only static
     * cells still yields a row. */
    select->with_statics = select->table->n_static && !where->restricts[CLN_COLUMN_CLUSTERING];
    for (guint i = 0; i < select->table->count; i++)
        select->with_statics |=
            select->wanted[i] && select->table->columns[i].kind == CLN_COLUMN_STATIC;
}

/* Returns where the number of the output @expr belongs, or NULL if it is more than a part of a
 * cell. */
static guint *find_output_number(ClnCqlColumnOutputs *of_columns, const ClnCqlExpr *expr)
{
    if ((expr->kind != CLN_EXPR_COLUMN && expr->kind != CLN_EXPR_WRITETIME &&
         expr->kind != CLN_EXPR_TTL) ||
        expr->column->is_multi_cell)
        return NULL;
    ClnCqlColumnOutputs *outputs = &of_columns[expr->column->ordinal];
    return expr->kind == CLN_EXPR_COLUMN ? &outputs->value
           : expr->kind == CLN_EXPR_TTL  ? &outputs->ttl
                                         : &outputs->writetime;
}

static void push_down_projection(ClnCqlPlan *plan, ClnCqlSelect *select)
{
    if (select->table->layout != CLN_LAYOUT_TABLE || select->where.filters.count ||
        select->uses_index || select->has_aggregates || select->n_sort_columns ||
        select->is_distinct || select->with_statics)
        return;
    ClnCqlColumnOutputs *of_columns = cln_cql_new(plan, ClnCqlColumnOutputs, select->table->count);
    for (guint i = 0; i < select->n_outputs; i++) {
        guint *number = find_output_number(of_columns, select->outputs[i].value);
        if (!number || *number)
            return;
        *number = i + 1;
    }
    select->outputs_of_columns = of_columns;
}

gboolean cln_cql_plan_select(ClnCqlPlan *plan, GError **error)
{
    const ClnCqlAst *ast = plan->ast;
    ClnCqlSelect *select = cln_cql_new(plan, ClnCqlSelect, 1);
    *select = (ClnCqlSelect){plan->table, .wanted = cln_cql_new(plan, gboolean, plan->table->count),
                             .needs_value = cln_cql_new(plan, gboolean, plan->table->count),
                             .is_distinct = ast->is_distinct};
    plan->body = select;
    if (!plan_outputs(plan, select, error) ||
        !cln_cql_plan_where(plan, &ast->where, &select->where, error))
        return FALSE;
    /* A whole primary key finds its row faster than an index can. */
    const ClnCqlWhere *where = &select->where;
    select->uses_index =
        where->indexed.count && !(where->partition && where->depth == plan->table->n_clustering);
    if (!cln_cql_plan_number(plan, ast->limit, "[limit]", CLN_NATIVE_INT, &select->limit, error) ||
        (ast->is_distinct && !check_distinct(select, error)) || !check_statics(select, error) ||
        (!ast->allows_filtering && !check_no_filtering(&select->where, error)) ||
        (ast->orderings.count && !plan_order(plan, select, error)))
        return FALSE;
    mark_needed_columns(select);
    push_down_projection(plan, select);
    cln_cql_set_key_markers(plan, &select->where);
    return TRUE;
}
