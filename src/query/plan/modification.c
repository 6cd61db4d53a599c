#include "query/plan/modification.h"

#include "base/error.h"

/* Assignments */

/* Returns why @op cannot be applied to @part, or NULL if it can. */
static const char *check_operator(const ClnCqlPart *part, ClnCqlOperator op)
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
        return cln_type_has_elements(column->type)
                   ? "is frozen, so it can only be set whole"
                   : "is neither a counter nor a collection, so it can only be set";
    if (op == CLN_CQL_PREPEND && column->type->kind != CLN_TYPE_LIST)
        return "is no list, so nothing can be put before it";
    return part->element || cln_type_is_collection(column->type) ? NULL : "can only be set";
}

static gboolean add_assignment(ClnCqlPlan *plan, ClnCqlModification *mod,
                               const ClnCqlClause *clause, GError **error)
{
    ClnCqlAssignment *assignment = cln_cql_new(plan, ClnCqlAssignment, 1);
    ClnCqlPart *part = &assignment->part;
    assignment->op = clause->op;
    if (!cln_cql_plan_part(plan, clause->left, part, error))
        return FALSE;
    const char *problem = check_operator(part, clause->op);
    if (problem)
        return cln_invalid(error, "%s %s", CLN_QUOTE_COLUMN(part->column), problem);
    const ClnType *type = part->type;
    if (clause->op == CLN_CQL_SUBTRACT && type->kind == CLN_TYPE_MAP)
        type = cln_type_make(&(ClnType){.kind = CLN_TYPE_SET, .parts = type->parts, .count = 1},
                             error);
    if (clause->right && type)
        assignment->value = cln_cql_plan_term(plan, clause->right, part->name, type, error);
    cln_cql_list_add(&mod->assignments, assignment, &plan->arena);
    return !clause->right || assignment->value;
}

static gboolean check_assigned_once(const ClnCqlModification *mod, GError **error)
{
    enum {
        IN_PART = 1,
        WHOLE = 2,
    };
    g_autofree guint8 *seen = g_new0(guint8, mod->table->count);
    for (guint i = 0; i < mod->assignments.count; i++) {
        const ClnCqlAssignment *assignment = mod->assignments.items[i];
        const ClnCqlColumn *column = assignment->part.column;
        guint8 how =
            assignment->op == CLN_CQL_ASSIGN && !assignment->part.element ? WHOLE : IN_PART;
        if (seen[column->ordinal] && (seen[column->ordinal] | how) & WHOLE)
            return cln_native_fail(error,
                                   mod->ast->kind == CLN_CQL_INSERT ? CLN_NATIVE_INVALID
                                                                    : CLN_NATIVE_SYNTAX_ERROR,
                                   "%s is set, so the statement cannot change it a second time",
                                   CLN_QUOTE_COLUMN(column));
        seen[column->ordinal] |= how;
    }
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow g_autofree */
    return TRUE;
}

/* Finds the lists that must be read first, because an element is addressed by its index or its
 * value. Every assignment to such a list is deferred. */
static void find_read_lists(ClnCqlPlan *plan, ClnCqlModification *mod)
{
    gboolean *is_read = NULL; /* by ordinal */
    for (guint i = 0; i < mod->assignments.count; i++) {
        const ClnCqlAssignment *assignment = mod->assignments.items[i];
        const ClnCqlColumn *column = assignment->part.column;
        if (column->type->kind != CLN_TYPE_LIST ||
            (!assignment->part.element && assignment->op != CLN_CQL_SUBTRACT))
            continue;
        if (!is_read)
            is_read = cln_cql_new(plan, gboolean, mod->table->count);
        if (!is_read[column->ordinal])
            cln_cql_list_add(&mod->lists_to_read, column, &plan->arena);
        is_read[column->ordinal] = TRUE;
    }
    for (guint i = 0; is_read && i < mod->assignments.count; i++) {
        ClnCqlAssignment *assignment = (ClnCqlAssignment *)mod->assignments.items[i];
        assignment->is_deferred = is_read[assignment->part.column->ordinal];
    }
}

static gint compare_columns(gconstpointer a, gconstpointer b, gpointer data)
{
    const ClnCqlList *assignments = data;
    const ClnCqlAssignment *first = assignments->items[*(const guint *)a],
                           *second = assignments->items[*(const guint *)b];
    return (gint)first->part.column->ordinal - (gint)second->part.column->ordinal;
}

/* The store has to sort cells that come in any other order. A table's static and regular columns
 * are numbered in stored order, and this sort is stable, so a column's edits keep theirs. */
static void find_stored_order(ClnCqlPlan *plan, ClnCqlModification *mod)
{
    mod->stored_order = cln_cql_new(plan, guint, mod->assignments.count);
    for (guint i = 0; i < mod->assignments.count; i++) {
        const ClnCqlAssignment *assignment = mod->assignments.items[i];
        mod->stored_order[i] = i;
        mod->n_static_assignments += assignment->part.column->kind == CLN_COLUMN_STATIC;
    }
    g_qsort_with_data(mod->stored_order, (gint)mod->assignments.count, sizeof(guint),
                      compare_columns, &mod->assignments);
}

/* Plans an INSERT as an UPDATE: key columns go into its WHERE, and the others into its SET. */
static gboolean plan_insert(ClnCqlPlan *plan, ClnCqlModification *mod, ClnCqlList *relations,
                            GError **error)
{
    const ClnCqlAst *ast = mod->ast;
    if (cln_family_is_counter(mod->table->family))
        return cln_invalid(error, "counters cannot be inserted; UPDATE them, as in c = c + 1");
    if (ast->columns.count != ast->values.count)
        return cln_invalid(error, "the INSERT names %u columns, and has %u values",
                           ast->columns.count, ast->values.count);
    for (guint i = 0; i < ast->columns.count; i++) {
        ClnCqlClause *clause = cln_cql_new(plan, ClnCqlClause, 1);
        *clause = (ClnCqlClause){ast->columns.items[i], CLN_CQL_ASSIGN, ast->values.items[i]};
        const ClnCqlColumn *column = cln_cql_column(mod->table, clause->left->name, error);
        if (column && cln_cql_is_key(column)) {
            clause->op = CLN_CQL_EQ;
            cln_cql_list_add(relations, clause, &plan->arena);
        } else if (!column || !add_assignment(plan, mod, clause, error)) {
            return FALSE;
        }
    }
    const ClnCqlTable *table = mod->table;
    return mod->assignments.count || table->layout == CLN_LAYOUT_TABLE ||
           table->count == cln_cql_n_key_columns(table) ||
           cln_invalid(error, "a row of a compact table exists only through a value; give %s one",
                       CLN_QUOTE_COLUMN(&table->columns[table->count - 1]));
}

/* Conditions */

static gboolean add_condition(ClnCqlPlan *plan, ClnCqlModification *mod, const ClnCqlClause *clause,
                              GError **error)
{
    ClnCqlPart part;
    if (!cln_cql_plan_part(plan, clause->left, &part, error))
        return FALSE;
    if (cln_cql_is_key(part.column))
        return cln_invalid(error,
                           "%s is a part of the primary key, so it goes in WHERE and not in IF",
                           CLN_QUOTE_COLUMN(part.column));
    ClnCqlPredicate *predicate = cln_cql_new(plan, ClnCqlPredicate, 1);
    *predicate = (ClnCqlPredicate){part.column, .op = clause->op, .element = part.element};
    cln_cql_list_add(&mod->conditions, predicate, &plan->arena);
    return cln_cql_plan_operands(plan, predicate, clause->right, part.name, part.type, error);
}

/* Plain statements */

static gboolean is_plain_assignment(const ClnCqlAssignment *assignment)
{
    const ClnCqlColumn *column = assignment->part.column;
    const ClnCqlExpr *value = assignment->value;
    return column->kind == CLN_COLUMN_REGULAR && !column->is_multi_cell &&
           !column->type->is_counter &&
           (!value || value->kind == CLN_EXPR_MARKER || value->kind == CLN_EXPR_CONSTANT);
}

static void find_if_plain(ClnCqlModification *mod)
{
    mod->is_plain = mod->table->layout == CLN_LAYOUT_TABLE && mod->where.one_key &&
                    mod->where.one_prefix && !cln_cql_deletes_rows(mod->ast);
    for (guint i = 0; i < mod->assignments.count; i++) {
        const ClnCqlAssignment *assignment = mod->assignments.items[i];
        mod->is_plain &= is_plain_assignment(assignment);
        mod->names_size += assignment->part.column->cell.len;
    }
}

/* The primary key */

static gboolean refuse_key(const ClnCqlModification *mod, const char *cause,
                           const ClnCqlColumn *column, GError **error)
{
    g_autoptr(GString) key = g_string_new(NULL);
    cln_cql_append_table_key(key, mod->table);
    return cln_invalid(error, "%s %s; the table has %s", cause, CLN_QUOTE_COLUMN(column), key->str);
}

static gboolean check_filters(const ClnCqlModification *mod, GError **error)
{
    const ClnCqlWhere *where = &mod->where;
    const ClnCqlTable *table = mod->table;
    if (where->tokens[0] || where->tokens[1])
        return cln_invalid(error, "only SELECT can restrict token()");
    if (!where->partition)
        return refuse_key(mod, "a write needs the whole partition key, and has no value for",
                          cln_cql_first_unrestricted(where), error);
    if (!where->filters.count)
        return TRUE;
    const ClnCqlColumn *column = ((const ClnCqlPredicate *)where->filters.items[0])->column;
    if (column->kind == CLN_COLUMN_CLUSTERING && where->depth < column->position)
        return refuse_key(mod, "a write cannot skip the clustering column",
                          cln_cql_clustering(table, where->depth), error);
    return refuse_key(mod, "a write finds its rows by the primary key alone, and not by", column,
                      error);
}

static void classify_columns(ClnCqlModification *mod)
{
    gboolean touches[CLN_COLUMN_CLUSTERING + 1] = {FALSE};
    for (guint i = 0; i < mod->assignments.count; i++)
        touches[((const ClnCqlAssignment *)mod->assignments.items[i])->part.column->kind] = TRUE;
    for (guint i = 0; i < mod->conditions.count; i++)
        touches[((const ClnCqlPredicate *)mod->conditions.items[i])->column->kind] = TRUE;
    gboolean inserts_row = mod->ast->kind == CLN_CQL_INSERT && mod->where.depth;
    mod->has_statics = touches[CLN_COLUMN_STATIC];
    mod->is_static =
        mod->has_statics && !touches[CLN_COLUMN_REGULAR] && mod->assignments.count && !inserts_row;
}

static gboolean check_rows(const ClnCqlModification *mod, GError **error)
{
    const ClnCqlWhere *where = &mod->where;
    const ClnCqlTable *table = mod->table;
    if (mod->is_static)
        return !where->restricts[CLN_COLUMN_CLUSTERING] ||
               cln_invalid(error,
                           "only static columns are changed, so leave the clustering columns "
                           "out of WHERE");
    gboolean takes_prefix = table->layout == CLN_LAYOUT_CELLS && mod->ast->kind != CLN_CQL_DELETE &&
                            where->depth && !where->bounds[0] && !where->bounds[1];
    return where->depth == table->n_clustering ||
           ((cln_cql_deletes_rows(mod->ast) || takes_prefix) && !cln_cql_has_if(mod->ast)) ||
           refuse_key(mod, "this write needs the whole primary key, and has no value for",
                      cln_cql_clustering(table, where->depth), error);
}

/* USING and IF */

static gboolean check_options(const ClnCqlModification *mod, GError **error)
{
    const ClnCqlAst *ast = mod->ast;
    if (cln_family_is_counter(mod->table->family))
        return !(ast->ttl || ast->timestamp || cln_cql_has_if(mod->ast)) ||
               cln_invalid(error, "counters take no TTL, no TIMESTAMP and no IF");
    if (!cln_cql_has_if(mod->ast))
        return TRUE;
    for (guint i = 0; i < mod->where.all.count; i++) {
        if (((const ClnCqlPredicate *)mod->where.all.items[i])->op == CLN_CQL_IN)
            return cln_invalid(error, "a write with IF is for one row, so WHERE cannot use IN");
    }
    return !ast->timestamp || cln_invalid(error, "a write with IF gets the server's timestamp");
}

static gboolean plan_clauses(ClnCqlPlan *plan, ClnCqlModification *mod, GError **error)
{
    const ClnCqlAst *ast = mod->ast;
    ClnCqlList relations = ast->where;
    if (ast->kind == CLN_CQL_INSERT && !plan_insert(plan, mod, &relations, error))
        return FALSE;
    for (guint i = 0; i < ast->clauses.count; i++) {
        if (!add_assignment(plan, mod, ast->clauses.items[i], error))
            return FALSE;
    }
    for (guint i = 0; i < ast->conditions.count; i++) {
        if (!add_condition(plan, mod, ast->conditions.items[i], error))
            return FALSE;
    }
    return check_assigned_once(mod, error) &&
           cln_cql_plan_where(plan, &relations, &mod->where, error) &&
           cln_cql_plan_number(plan, ast->ttl, "[ttl]", CLN_NATIVE_INT, &mod->ttl, error) &&
           cln_cql_plan_number(plan, ast->timestamp, "[timestamp]", CLN_NATIVE_BIGINT,
                               &mod->timestamp, error);
}

const ClnCqlModification *cln_cql_plan_modification(ClnCqlPlan *plan, const ClnCqlAst *ast,
                                                    GError **error)
{
    ClnCqlModification *mod = cln_cql_new(plan, ClnCqlModification, 1);
    *mod = (ClnCqlModification){ast, plan->table};
    if (!plan_clauses(plan, mod, error))
        return NULL;
    classify_columns(mod);
    find_read_lists(plan, mod);
    find_stored_order(plan, mod);
    find_if_plain(mod);
    if (!check_filters(mod, error) || !check_rows(mod, error) || !check_options(mod, error))
        return NULL;
    cln_cql_set_key_markers(plan, &mod->where);
    return mod;
}
