/* Why a query would have to filter, and the table that would serve it. */
#include "base/error.h"
#include "query/plan/where.h"

const ClnCqlColumn *cln_cql_first_unfixed(const ClnCqlWhere *where)
{
    for (const ClnCqlColumn *column = where->table->columns;; column++) {
        gboolean is_fixed = FALSE;
        for (guint i = 0; i < where->all.count; i++) {
            const ClnCqlTest *test = where->all.items[i];
            is_fixed |= test->column == column && cln_cql_is_equality(test->op);
        }
        if (!is_fixed)
            return column;
    }
}

static void explain(const ClnCqlWhere *where, const ClnCqlTest *filter, GString *out)
{
    const ClnCqlTable *table = where->table;
    const ClnCqlTest *lookup = cln_cql_find_lookup(where);
    const char *name = filter ? CLN_QUOTE_COLUMN(filter->column) : NULL;
    if (filter && filter->column->kind == CLN_COLUMN_CLUSTERING &&
        filter->column->position > where->depth) {
        g_string_append_printf(
            out, "it restricts the clustering column %s, but %s comes before that and has %s", name,
            CLN_QUOTE_COLUMN(cln_cql_clustering(table, where->depth)),
            where->bounds[0] || where->bounds[1] ? "a range" : "no restriction");
    } else if (filter && (where->partition || lookup || !cln_cql_is_key(filter->column))) {
        g_string_append_printf(out, "neither the primary key nor %s index finds rows by %s%s",
                               lookup ? "the one usable" : "an",
                               cln_cql_is_bound(filter->op) ? "a range of " : "", name);
    } else {
        g_string_append_printf(out, "the partition key's column %s has no = or IN",
                               CLN_QUOTE_COLUMN(cln_cql_first_unfixed(where)));
    }
}

static void add_once(GPtrArray *key, gboolean *is_in_key, const ClnCqlColumn *column)
{
    if (!is_in_key[column->place])
        g_ptr_array_add(key, (gpointer)column);
    is_in_key[column->place] = TRUE;
}

/* Adds the columns of the tests that are equalities, or else those of the first range. Returns
 * whether any test is left that no key can serve. */
static gboolean add_tested(const ClnCqlWhere *where, gboolean equalities, GPtrArray *key,
                           gboolean *is_in_key)
{
    const ClnCqlColumn *ranged = NULL;
    gboolean is_any_left = FALSE;
    for (guint i = 0; i < where->all.count; i++) {
        const ClnCqlTest *test = where->all.items[i];
        if (!test->column || (cln_cql_is_equality(test->op) && !test->element) != equalities)
            continue;
        if (!equalities && !ranged && cln_cql_is_bound(test->op))
            ranged = test->column;
        is_any_left |= !equalities && test->column != ranged;
        for (guint k = 0; (equalities || test->column == ranged) && k < MAX(test->width, 1); k++)
            add_once(key, is_in_key, &test->column[k]);
    }
    return is_any_left;
}

/* What is asked for by equality comes first, then the range, then what keeps the rows apart. */
static void propose_key(const ClnCqlWhere *where, GString *out)
{
    static const ClnCqlColumn bucket = {"bucket"};
    const ClnCqlTable *table = where->table;
    g_autoptr(GPtrArray) key = g_ptr_array_new();
    g_autofree gboolean *is_in_key = g_new0(gboolean, table->count);
    for (guint i = 0; where->partition && i < table->n_partition; i++)
        add_once(key, is_in_key, &table->columns[i]);
    add_tested(where, TRUE, key, is_in_key);
    guint n_equal = key->len;
    if (!n_equal)
        g_ptr_array_add(key, (gpointer)&bucket);
    gboolean is_any_left = add_tested(where, FALSE, key, is_in_key);
    if (key->len == MAX(n_equal, 1) && is_any_left && (!n_equal || where->partition)) {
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
                           is_any_left ? "all but one range of it" : "it",
                           n_equal ? "" : ", where the query names a bucket, such as a day");
}

static gboolean tests_values(const ClnCqlWhere *where)
{
    return where->restricts[CLN_COLUMN_REGULAR] || where->restricts[CLN_COLUMN_STATIC];
}

gboolean cln_cql_check_seeks(const ClnCqlWhere *where, GError **error)
{
    const ClnCqlTest *lookup = cln_cql_find_lookup(where), *filter = NULL;
    const ClnCqlList *tests = lookup && !where->partition ? &where->all : &where->filters;
    for (guint i = tests->count; i--;) {
        const ClnCqlTest *test = tests->items[i];
        if (test != lookup && test->column)
            filter = test;
    }
    if (!filter && (lookup || where->partition || !where->restricts[CLN_COLUMN_CLUSTERING]))
        return TRUE;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "this query would read %s to find those that match, because ",
                    lookup             ? "every row that an index gives"
                    : where->partition ? "every row of a partition"
                                       : "every partition");
    explain(where, filter, text);
    g_string_append_printf(text, ". Table %s has ", CLN_QUOTE_TEXT(where->table->family->name));
    cln_cql_append_own_key(text, where->table);
    g_string_append_c(text, '.');
    /* No key can hold a counter. */
    if (!cln_family_is_counter(where->table->family) || !tests_values(where))
        propose_key(where, text);
    return cln_invalid(error, "%s To read them all the same, add ALLOW FILTERING.", text->str);
}
