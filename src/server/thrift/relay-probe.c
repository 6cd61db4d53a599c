#include "server/thrift/relay-probe.h"

#include "base/quoting.h"
#include "client/cql/clock.h"
#include "protocol/native/types.h"

/* The columns of CLN_PROBE_TABLE_QUERY. */
enum {
    NAME,
    KIND,
    TYPE,
    FIELDS
};

typedef struct {
    GString *where;
    ClnBoundValues given;
    ClnProbe *probe;
    gboolean has_max_writetime;
    gboolean is_impossible;
} Builder;

/* Terms, written back as CQL */

static void append_term(Builder *builder, const ClnCqlTerm *term);

/* @brackets has the opening and the closing one. */
static void append_items(Builder *builder, const ClnCqlTerm *term, const char *brackets)
{
    gboolean has_pairs = term->kind == CLN_TERM_MAP || term->kind == CLN_TERM_FIELDS;
    g_string_append_c(builder->where, brackets[0]);
    for (guint i = 0; i < term->items.count; i++) {
        g_string_append(builder->where, !i ? "" : has_pairs && i % 2 ? ": " : ", ");
        append_term(builder, cln_cql_item(term, i));
    }
    g_string_append_c(builder->where, brackets[1]);
}

static void append_call(Builder *builder, const ClnCqlTerm *call)
{
    /* A function without arguments, such as uuid(), gives a different value each time. */
    builder->is_impossible |= !call->items.count;
    if (call->keyspace) {
        cln_cql_append_name(builder->where, call->keyspace);
        g_string_append_c(builder->where, '.');
    }
    cln_cql_append_name(builder->where, call->name);
    append_items(builder, call, "()");
}

static void append_marker(Builder *builder, guint ordinal)
{
    ClnBoundValues *bound = &builder->probe->bound;
    builder->is_impossible |= ordinal >= builder->given.count;
    if (ordinal < builder->given.count)
        bound->values[bound->count++] = builder->given.values[ordinal];
    g_string_append_c(builder->where, '?');
}

static void append_term(Builder *builder, const ClnCqlTerm *term)
{
    GString *out = builder->where;
    switch (term->kind) {
    case CLN_TERM_STRING:
        builder->is_impossible |= strlen((const char *)term->text.data) != term->text.len;
        cln_cql_append_string(out, (const char *)term->text.data);
        break;
    case CLN_TERM_INTEGER:
    case CLN_TERM_FLOAT:
    case CLN_TERM_BOOLEAN:
    case CLN_TERM_UUID:
    case CLN_TERM_HEX:
        g_string_append(out, (const char *)term->text.data);
        break;
    case CLN_TERM_NULL:
        g_string_append(out, "null");
        break;
    case CLN_TERM_MARKER:
        append_marker(builder, term->marker);
        break;
    case CLN_TERM_LIST:
        append_items(builder, term, "[]");
        break;
    case CLN_TERM_SET:
    case CLN_TERM_MAP:
    case CLN_TERM_FIELDS:
        append_items(builder, term, "{}");
        break;
    case CLN_TERM_TUPLE:
        append_items(builder, term, "()");
        break;
    case CLN_TERM_CALL:
        append_call(builder, term);
        break;
    case CLN_TERM_CAST:
        g_string_append_c(out, '(');
        cln_cql_append_name(out, cln_cql_item(term, 0)->name);
        g_string_append_c(out, ')');
        append_term(builder, cln_cql_item(term, 1));
        break;
    case CLN_TERM_NAME:
        cln_append_quoted(out, term->name, '"');
        break;
    default:
        builder->is_impossible = TRUE;
    }
}

static void append_relation(Builder *builder, const ClnCqlClause *relation)
{
    static const char *const operators[] = {
        [CLN_CQL_EQ] = " = ", [CLN_CQL_NE] = " != ",  [CLN_CQL_LT] = " < ",  [CLN_CQL_LTE] = " <= ",
        [CLN_CQL_GT] = " > ", [CLN_CQL_GTE] = " >= ", [CLN_CQL_IN] = " IN ",
    };
    if (relation->op >= G_N_ELEMENTS(operators)) {
        builder->is_impossible = TRUE;
        return;
    }
    g_string_append(builder->where, builder->where->len ? " AND " : " WHERE ");
    append_term(builder, relation->left);
    g_string_append(builder->where, operators[relation->op]);
    append_term(builder, relation->right);
}

/* Columns */

static gboolean equals(ClnBytes value, const char *text)
{
    return cln_bytes_equal(value, cln_bytes_of(text));
}

static gboolean is_single_cell(ClnBytes type)
{
    static const char *const prefixes[] = {"frozen<", "vector<", "'"};
    for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (cln_bytes_has_prefix(type, cln_bytes_of(prefixes[i])))
            return TRUE;
    }
    return cln_native_scalar_named(type) || equals(type, "duration");
}

/* Returns the clause by which @ast writes the column @name, or a part of it. If there is none, the
 * clause's left side is NULL. */
static ClnCqlClause find_assignment(const ClnCqlAst *ast, ClnBytes name)
{
    for (guint i = 0; i < MIN(ast->columns.count, ast->values.count); i++) {
        const ClnCqlTerm *column = ast->columns.items[i];
        if (equals(name, column->name))
            return (ClnCqlClause){column, CLN_CQL_EQ, ast->values.items[i]};
    }
    for (guint i = 0; i < ast->clauses.count; i++) {
        const ClnCqlClause *clause = ast->clauses.items[i];
        const ClnCqlTerm *column =
            clause->left->kind == CLN_TERM_NAME ? clause->left : cln_cql_item(clause->left, 0);
        if (equals(name, column->name))
            return *clause;
    }
    return (ClnCqlClause){NULL};
}

static gboolean is_null(const Builder *builder, const ClnCqlTerm *value)
{
    if (value && value->kind == CLN_TERM_MARKER && value->marker < builder->given.count)
        return !builder->given.values[value->marker].data;
    return !value || value->kind == CLN_TERM_NULL;
}

static void take_column(Builder *builder, const ClnCqlAst *ast, const ClnBytes *row,
                        ClnArena *arena)
{
    ClnCqlClause assignment = find_assignment(ast, row[NAME]);
    gboolean is_regular = equals(row[KIND], "regular");
    if (!is_regular && !equals(row[KIND], "static")) {
        if (assignment.left && ast->kind == CLN_CQL_INSERT)
            append_relation(builder, &assignment);
        return;
    }
    gboolean is_multi_cell = !is_single_cell(row[TYPE]);
    if ((!is_multi_cell || builder->has_max_writetime) &&
        (assignment.left || (builder->probe->deletes_row && is_regular)))
        builder->probe->columns[builder->probe->count++] =
            (ClnProbedColumn){(const char *)cln_arena_copy(arena, row[NAME]).data,
                              is_null(builder, assignment.right), is_multi_cell};
}

gboolean cln_probe_build(const ClnCqlAst *ast, const char *keyspace, ClnRows table,
                         gboolean has_max_writetime, ClnBoundValues bound, ClnArena *arena,
                         ClnProbe *probe)
{
    if (table.columns != FIELDS || !table.left)
        return FALSE;
    *probe = (ClnProbe){.columns = cln_arena_new(arena, ClnProbedColumn, table.left),
                        .makes_row = ast->kind == CLN_CQL_INSERT,
                        .deletes_row = cln_cql_deletes_rows(ast)};
    g_autofree ClnBytes *values = probe->bound.values = g_new(ClnBytes, bound.count + 1);
    g_autoptr(GString) where = g_string_new(NULL);
    Builder builder = {where, bound, probe, has_max_writetime};
    for (ClnBytes row[FIELDS]; cln_rows_next(&table, row);)
        take_column(&builder, ast, row, arena);
    for (guint i = 0; i < ast->where.count; i++)
        append_relation(&builder, ast->where.items[i]);
    /* The statements of a batch share its bound values. A probe keeps only those that it uses. */
    probe->bound.values = cln_arena_new(arena, ClnBytes, probe->bound.count);
    for (guint i = 0; i < probe->bound.count; i++)
        probe->bound.values[i] = values[i];

    g_autoptr(GString) text = g_string_new("SELECT " CLN_CLOCK_SELECTOR);
    for (guint i = 0; i < probe->count; i++) {
        g_string_append(text, probe->columns[i].is_multi_cell ? ", MAXWRITETIME(" : ", WRITETIME(");
        cln_append_quoted(text, probe->columns[i].name, '"');
        g_string_append_c(text, ')');
    }
    g_string_append(text, " FROM ");
    cln_append_quoted(text, keyspace, '"');
    g_string_append_c(text, '.');
    cln_append_quoted(text, ast->name, '"');
    probe->text = cln_arena_printf(arena, "%s%s", text->str, where->str);
    return where->len && !builder.is_impossible;
}
