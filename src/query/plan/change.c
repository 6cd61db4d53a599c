/* Plans an INSERT, an UPDATE or a DELETE. */
#include "query/plan/change.h"

#include "base/error.h"
#include "query/plan/types.h"

/* Assignments */

/* Returns NULL, or why @op cannot be done to a @part. */
static const char *judge(const ClnCqlPart *part, ClnCqlOperator op)
{
    const ClnCqlColumn *column = part->column;
    if (cln_cql_is_key(column))
        return "is a part of the primary key, which cannot change; insert a row and delete this "
               "one";
    if (op == CLN_CQL_REMOVE && !part->element)
        return NULL;
    if (column->type->is_counter)
        return op == CLN_CQL_ADD || op == CLN_CQL_SUBTRACT
                   ? NULL
                   : "is a counter, which UPDATE can only add to and subtract from, as in c = c + "
                     "1";
    if (op == CLN_CQL_ASSIGN && !part->element)
        return NULL;
    if (!column->is_multi_cell)
        return cln_type_has_members(column->type)
                   ? "is frozen, so it can only be set whole"
                   : "is neither a counter nor a collection, so it can only be set";
    if (op == CLN_CQL_PREPEND && column->type->kind != CLN_TYPE_LIST)
        return "is no list, so nothing can be put before it";
    return part->element || cln_type_is_collection(column->type) ? NULL : "can only be set";
}

static gboolean add_assignment(ClnCqlPlan *plan, ClnCqlChange *change, const ClnCqlClause *clause,
                               GError **error)
{
    ClnCqlAssignment *assignment = cln_cql_new(plan, ClnCqlAssignment, 1);
    ClnCqlPart *part = &assignment->part;
    assignment->op = clause->op;
    if (!cln_cql_plan_part(plan, change->table, clause->left, part, error))
        return FALSE;
    const char *problem = judge(part, clause->op);
    if (problem)
        return cln_invalid(error, "%s %s", CLN_QUOTE_COLUMN(part->column), problem);
    const ClnType *type = part->type;
    if (clause->op == CLN_CQL_SUBTRACT && type->kind == CLN_TYPE_MAP)
        type = cln_type_make(&(ClnType){.kind = CLN_TYPE_SET, .parts = type->parts, .count = 1},
                             error);
    if (clause->right && type)
        assignment->value =
            cln_cql_plan_term(plan, change->table, clause->right, part->name, type, error);
    cln_cql_list_add(&change->assignments, assignment, &plan->arena);
    return !clause->right || assignment->value;
}

static gboolean check_repeats(const ClnCqlChange *change, GError **error)
{
    enum {
        IN_PART = 1,
        WHOLE = 2,
    };
    g_autofree guint8 *seen = g_new0(guint8, change->table->count);
    for (guint i = 0; i < change->assignments.count; i++) {
        const ClnCqlAssignment *assignment = change->assignments.items[i];
        const ClnCqlColumn *column = assignment->part.column;
        guint8 how =
            assignment->op == CLN_CQL_ASSIGN && !assignment->part.element ? WHOLE : IN_PART;
        if (seen[column->place] && (seen[column->place] | how) & WHOLE)
            return cln_native_fail(error,
                                   change->tree->kind == CLN_CQL_INSERT ? CLN_NATIVE_INVALID
                                                                        : CLN_NATIVE_SYNTAX_ERROR,
                                   "%s is set, so the statement cannot change it a second time",
                                   CLN_QUOTE_COLUMN(column));
        seen[column->place] |= how;
    }
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow g_autofree */
    return TRUE;
}

static void find_read_lists(ClnCqlPlan *plan, ClnCqlChange *change)
{
    gboolean *is_read = NULL; /* by the columns' places */
    for (guint i = 0; i < change->assignments.count; i++) {
        const ClnCqlAssignment *assignment = change->assignments.items[i];
        const ClnCqlColumn *column = assignment->part.column;
        if (column->type->kind != CLN_TYPE_LIST ||
            (!assignment->part.element && assignment->op != CLN_CQL_SUBTRACT))
            continue;
        if (!is_read)
            is_read = cln_cql_new(plan, gboolean, change->table->count);
        if (!is_read[column->place])
            cln_cql_list_add(&change->read_lists, column, &plan->arena);
        is_read[column->place] = TRUE;
    }
    for (guint i = 0; is_read && i < change->assignments.count; i++) {
        ClnCqlAssignment *assignment = (ClnCqlAssignment *)change->assignments.items[i];
        assignment->is_deferred = is_read[assignment->part.column->place];
    }
}

/* An INSERT is an UPDATE whose WHERE is among its values. */
static gboolean plan_insert(ClnCqlPlan *plan, ClnCqlChange *change, ClnCqlList *relations,
                            GError **error)
{
    const ClnCqlTree *tree = change->tree;
    if (cln_family_is_counter(change->table->family))
        return cln_invalid(error, "counters cannot be inserted; UPDATE them, as in c = c + 1");
    if (tree->columns.count != tree->values.count)
        return cln_invalid(error, "the INSERT names %u columns, and has %u values",
                           tree->columns.count, tree->values.count);
    for (guint i = 0; i < tree->columns.count; i++) {
        ClnCqlClause *clause = cln_cql_new(plan, ClnCqlClause, 1);
        *clause = (ClnCqlClause){tree->columns.items[i], CLN_CQL_ASSIGN, tree->values.items[i]};
        const ClnCqlColumn *column = cln_cql_column(change->table, clause->left->name, error);
        if (column && cln_cql_is_key(column)) {
            clause->op = CLN_CQL_EQ;
            cln_cql_list_add(relations, clause, &plan->arena);
        } else if (!column || !add_assignment(plan, change, clause, error)) {
            return FALSE;
        }
    }
    const ClnCqlTable *table = change->table;
    return change->assignments.count || table->layout == CLN_LAYOUT_TABLE ||
           table->count == cln_cql_key_size(table) ||
           cln_invalid(error, "a row of a compact table exists only through a value; give %s one",
                       CLN_QUOTE_COLUMN(&table->columns[table->count - 1]));
}

/* Conditions */

static gboolean add_condition(ClnCqlPlan *plan, ClnCqlChange *change, const ClnCqlClause *clause,
                              GError **error)
{
    ClnCqlPart part;
    if (!cln_cql_plan_part(plan, change->table, clause->left, &part, error))
        return FALSE;
    if (cln_cql_is_key(part.column))
        return cln_invalid(error,
                           "%s is a part of the primary key, so it goes in WHERE and not in IF",
                           CLN_QUOTE_COLUMN(part.column));
    ClnCqlTest *test = cln_cql_new(plan, ClnCqlTest, 1);
    *test = (ClnCqlTest){part.column, .op = clause->op, .element = part.element};
    cln_cql_list_add(&change->conditions, test, &plan->arena);
    return cln_cql_plan_operands(plan, change->table, test, clause->right, part.name, part.type,
                                 error);
}

/* Which rows */

static gboolean refuse_key(const ClnCqlChange *change, const char *cause,
                           const ClnCqlColumn *column, GError **error)
{
    g_autoptr(GString) key = g_string_new(NULL);
    cln_cql_append_own_key(key, change->table);
    return cln_invalid(error, "%s %s; the table has %s", cause, CLN_QUOTE_COLUMN(column), key->str);
}

static gboolean check_filters(const ClnCqlChange *change, GError **error)
{
    const ClnCqlWhere *where = &change->where;
    const ClnCqlTable *table = change->table;
    if (where->tokens[0] || where->tokens[1])
        return cln_invalid(error, "only SELECT can restrict token()");
    if (!where->partition)
        return refuse_key(change, "a write needs the whole partition key, and has no value for",
                          cln_cql_first_unfixed(where), error);
    if (!where->filters.count)
        return TRUE;
    const ClnCqlColumn *column = ((const ClnCqlTest *)where->filters.items[0])->column;
    if (column->kind == CLN_COLUMN_CLUSTERING && where->depth < column->position)
        return refuse_key(change, "a write cannot skip the clustering column",
                          cln_cql_clustering(table, where->depth), error);
    return refuse_key(change, "a write finds its rows by the primary key alone, and not by", column,
                      error);
}

static void find_reach(ClnCqlChange *change)
{
    gboolean touches[CLN_COLUMN_CLUSTERING + 1] = {FALSE};
    for (guint i = 0; i < change->assignments.count; i++)
        touches[((const ClnCqlAssignment *)change->assignments.items[i])->part.column->kind] = TRUE;
    for (guint i = 0; i < change->conditions.count; i++)
        touches[((const ClnCqlTest *)change->conditions.items[i])->column->kind] = TRUE;
    gboolean inserts_row = change->tree->kind == CLN_CQL_INSERT && change->where.depth;
    change->has_statics = touches[CLN_COLUMN_STATIC];
    change->is_static = change->has_statics && !touches[CLN_COLUMN_REGULAR] &&
                        change->assignments.count && !inserts_row;
}

static gboolean check_rows(const ClnCqlChange *change, GError **error)
{
    const ClnCqlWhere *where = &change->where;
    const ClnCqlTable *table = change->table;
    if (change->is_static)
        return !where->restricts[CLN_COLUMN_CLUSTERING] ||
               cln_invalid(error,
                           "only static columns are changed, so leave the clustering columns "
                           "out of WHERE");
    gboolean deletes_rows = change->tree->kind == CLN_CQL_DELETE && !change->assignments.count;
    gboolean takes_prefix = table->layout == CLN_LAYOUT_CELLS &&
                            change->tree->kind != CLN_CQL_DELETE && where->depth &&
                            !where->bounds[0] && !where->bounds[1];
    return where->depth == table->n_clustering ||
           ((deletes_rows || takes_prefix) && !cln_cql_is_conditional(change)) ||
           refuse_key(change, "this write needs the whole primary key, and has no value for",
                      cln_cql_clustering(table, where->depth), error);
}

/* What goes with conditions and with counters */

static gboolean check_kind(const ClnCqlChange *change, GError **error)
{
    const ClnCqlTree *tree = change->tree;
    if (cln_family_is_counter(change->table->family))
        return !(tree->ttl || tree->timestamp || cln_cql_is_conditional(change)) ||
               cln_invalid(error, "counters take no TTL, no TIMESTAMP and no IF");
    if (!cln_cql_is_conditional(change))
        return TRUE;
    for (guint i = 0; i < change->where.all.count; i++) {
        if (((const ClnCqlTest *)change->where.all.items[i])->op == CLN_CQL_IN)
            return cln_invalid(error, "a write with IF is for one row, so WHERE cannot use IN");
    }
    return !tree->timestamp || cln_invalid(error, "a write with IF gets the server's timestamp");
}

static gboolean plan_usage(ClnCqlPlan *plan, const ClnCqlTable *table, const ClnCqlTerm *term,
                           gboolean is_ttl, const ClnCqlExpr **expr, GError **error)
{
    if (term)
        *expr =
            cln_cql_plan_term(plan, table, term, is_ttl ? "[ttl]" : "[timestamp]",
                              cln_native_type(is_ttl ? CLN_NATIVE_INT : CLN_NATIVE_BIGINT), error);
    return !term || *expr;
}

static gboolean plan_clauses(ClnCqlPlan *plan, ClnCqlChange *change, GError **error)
{
    const ClnCqlTree *tree = change->tree;
    ClnCqlList relations = tree->where;
    if (tree->kind == CLN_CQL_INSERT && !plan_insert(plan, change, &relations, error))
        return FALSE;
    for (guint i = 0; i < tree->clauses.count; i++) {
        if (!add_assignment(plan, change, tree->clauses.items[i], error))
            return FALSE;
    }
    for (guint i = 0; i < tree->conditions.count; i++) {
        if (!add_condition(plan, change, tree->conditions.items[i], error))
            return FALSE;
    }
    return check_repeats(change, error) &&
           cln_cql_plan_where(plan, change->table, &relations, &change->where, error) &&
           plan_usage(plan, change->table, tree->ttl, TRUE, &change->ttl, error) &&
           plan_usage(plan, change->table, tree->timestamp, FALSE, &change->timestamp, error);
}

const ClnCqlChange *cln_cql_plan_change(ClnCqlPlan *plan, const ClnCqlTree *tree,
                                        const ClnCqlTable *table, GError **error)
{
    ClnCqlChange *change = cln_cql_new(plan, ClnCqlChange, 1);
    *change = (ClnCqlChange){tree, table};
    if (!plan_clauses(plan, change, error))
        return NULL;
    find_reach(change);
    find_read_lists(plan, change);
    if (!check_filters(change, error) || !check_rows(change, error) || !check_kind(change, error))
        return NULL;
    cln_cql_note_key_markers(plan, &change->where);
    return change;
}
