/* Runs a SELECT: reads its partitions by their keys, through an index, or in token order. */
#include "base/error.h"
#include "model/composite.h"
#include "query/exec/page.h"
#include "query/exec/seek.h"
#include "query/schema/system.h"

typedef struct {
    const ClnCqlSelect *select;
    const ClnCqlScope *scope;
    ClnStore *store;
    ClnCqlPage page;
    ClnScan scan; /* only its slice, for a plain read by keys */
} Fetch;

static void fetch_clear(Fetch *fetch)
{
    cln_cql_page_clear(&fetch->page);
    cln_scan_clear(&fetch->scan);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fetch, fetch_clear)

static ClnResumption resumption_of(const Fetch *fetch)
{
    const ClnCqlPosition *from = &fetch->page.from;
    ClnResumption at = {from->super, from->name, TRUE};
    if (from->name.len && fetch->select->table->layout == CLN_LAYOUT_TABLE)
        cln_cql_join(from->name, NULL, 0,
                     fetch->select->is_reversed ? CLN_PART_BEFORE : CLN_PART_AFTER,
                     fetch->scope->arena, &at.name, NULL);
    return at;
}

static gboolean set_slice(Fetch *fetch, GError **error)
{
    const ClnCqlSelect *select = fetch->select;
    const ClnCqlWhere *where = &select->where;
    ClnCqlReader *reader = &fetch->page.reader;
    ClnSlice *slice = &fetch->scan.slice;
    cln_cql_slice_init(slice, select->table);
    slice->reversed = reader->is_reversed = select->is_reversed;
    slice->with_statics = select->with_statics;
    slice->resumption = resumption_of(fetch);
    if (select->is_distinct)
        slice->count = 1;
    reader->wanted = select->wanted;
    reader->takes_static_rows =
        !where->restricts[CLN_COLUMN_CLUSTERING] && !where->restricts[CLN_COLUMN_REGULAR];
    reader->resumed = fetch->page.from.key;
    reader->is_resumed_over = !fetch->page.from.name.len;
    return cln_cql_slice_add(slice, where, fetch->scope, error);
}

/* Scans */

static gboolean set_scan(Fetch *fetch, GError **error)
{
    const ClnCqlTest *lookup = fetch->select->lookup;
    ClnScan *scan = &fetch->scan;
    *scan =
        (ClnScan){fetch->scope->schema, scan->slice, {CLN_EMPTY},
                  {CLN_EMPTY},          G_MAXINT32,  g_array_new(FALSE, FALSE, sizeof(ClnFilter))};
    ClnCqlCheck check;
    if (!cln_cql_bound_scan(&fetch->select->where, fetch->scope, scan, error) ||
        (lookup && !cln_cql_bind_test(lookup, fetch->scope, FALSE, &check, error)))
        return FALSE;
    if (lookup) {
        const ClnColumnDef *def = lookup->column->def;
        ClnFilter filter = {lookup->column->cell, CLN_EQ, *check.values,
                            def->is_multi_cell ? lookup->type : def->type, def};
        g_array_append_val(scan->filters, filter);
    }
    return TRUE;
}

static gboolean scan_ring(Fetch *fetch, GError **error)
{
    if (fetch->page.from.key.len)
        fetch->scan.start.key = fetch->page.from.key;
    return cln_store_scan(fetch->store, &fetch->scan, &fetch->page.reader.sink, error);
}

/* Partitions that are named */

static gboolean read_one(Fetch *fetch, ClnBytes key, GError **error)
{
    ClnScan scan = fetch->scan;
    ClnSink *sink = &fetch->page.reader.sink;
    if (!cln_bytes_equal(key, fetch->page.from.key))
        scan.slice.resumption = (ClnResumption){0};
    if (scan.filters && !cln_cql_scan_holds(&scan, key))
        return TRUE;
    if (!fetch->select->lookup)
        return cln_store_read(
            fetch->store,
            &(ClnRead){fetch->scope->schema, &scan.slice, &key, 1, fetch->scope->run->mode}, sink,
            error);
    scan.start = scan.end = (ClnRowBound){key};
    return cln_store_scan(fetch->store, &scan, sink, error);
}

static gboolean read_partitions(Fetch *fetch, GError **error)
{
    const ClnCqlSelect *select = fetch->select;
    ClnCqlReader *reader = &fetch->page.reader;
    ClnCqlChoices partitions;
    if (!cln_cql_choose_partitions(&select->where, fetch->scope, &partitions, error))
        return FALSE;
    const ClnBytes *keys = cln_cql_keys_of(select->table, &partitions, fetch->scope->arena, error);
    if (!keys)
        return FALSE;
    guint first = 0;
    while (reader->resumed.data && first < partitions.count &&
           !cln_bytes_equal(keys[first], reader->resumed))
        first++;
    if (!fetch->scan.filters && !select->sorted_depth)
        return cln_store_read(fetch->store,
                              &(ClnRead){fetch->scope->schema, &fetch->scan.slice, keys + first,
                                         partitions.count - first, fetch->scope->run->mode},
                              &reader->sink, error);
    if (!cln_cql_run_check_may_block(fetch->scope->run, error))
        return FALSE;
    for (guint i = first; i < partitions.count && !reader->has_stopped; i++) {
        if (!read_one(fetch, keys[i], error) || !cln_cql_reader_finish(reader, error))
            return FALSE;
        cln_cql_page_turn_partition(&fetch->page);
    }
    return TRUE;
}

/* The server's own tables */

static gboolean take_system_row(gpointer data, const ClnBytes *values)
{
    ClnCqlReader *reader = data;
    ClnCqlRow *row = &reader->row;
    if (cln_bytes_equal(values[0], cln_buffer_bytes(&reader->key)) &&
        ((ClnCqlPage *)reader)->select->is_distinct)
        return TRUE;
    cln_buffer_set(&reader->key, values[0]);
    for (guint i = 0; i < reader->table->count; i++)
        row->values[i].value = values[i];
    return reader->take(reader, row);
}

static gboolean read_system_table(Fetch *fetch, GError **error)
{
    const ClnCqlSelect *select = fetch->select;
    if (select->is_reversed || select->where.tokens[0] || select->where.tokens[1])
        return cln_invalid(error, "the server's own tables cannot be read backwards or by token");
    cln_cql_list_system_rows(fetch->scope->run, fetch->scope->schema, select->table,
                             take_system_row, &fetch->page.reader);
    return TRUE;
}

gboolean cln_cql_run_select(const ClnCqlPlan *plan, const ClnCqlScope *scope, GError **error)
{
    const ClnCqlSelect *select = plan->body;
    const ClnCqlWhere *where = &select->where;
    g_auto(Fetch) fetch = {select, scope, scope->run->service->store};
    gboolean is_own = cln_cql_is_system_table(select->table->family);
    gboolean scans = !where->partition || select->lookup || where->tokens[0] || where->tokens[1];
    if (((scans || is_own) && !cln_cql_run_check_may_block(scope->run, error)) ||
        !cln_cql_page_begin(&fetch.page, plan, scope, is_own, error))
        return FALSE;
    gboolean is_read = is_own ? read_system_table(&fetch, error)
                              : set_slice(&fetch, error) && (!scans || set_scan(&fetch, error)) &&
                                    (where->partition ? read_partitions : scan_ring)(&fetch, error);
    return is_read && cln_cql_page_end(&fetch.page, error);
}
