#include "query/plan/filtering.h"

#include "base/error.h"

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
                               cln_cql_is_bound(filter->op) ? "a range of " : "", name);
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

/* Adds to @key the columns that have an equality or, if not @equalities, the column of the first
 * range. Returns whether a predicate is left that no key can serve. */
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
        if (!equalities && !ranged && cln_cql_is_bound(predicate->op))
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
    for (guint i = 0; i < cln_cql_key_size(table); i++)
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

gboolean cln_cql_check_no_filtering(const ClnCqlWhere *where, GError **error)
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
