/* The handlers that scan a range of rows, in token order. */
#include "protocol/thrift/structs.h"
#include "server/thrift/args.h"
#include "server/thrift/bindings.h"
#include "server/thrift/result.h"
#include "service/splits.h"

enum {
    DEFAULT_ROW_COUNT = 100,
};

static const ClnStructSpec clause_spec = {
    "IndexClause",
    {[1] = {"expressions", CLN_T_LIST, TRUE},
     {"start_key", CLN_T_STRING, TRUE},
     {"count", CLN_T_I32, TRUE}},
};

static gboolean read_filters(const ClnCall *call, ClnValue value, ClnScan *scan, GError **error)
{
    ClnItems items;
    if (!cln_value_list(value, CLN_T_STRUCT, "a list of expressions", &items, error) ||
        !cln_reservation_grow_array(call->memory, scan->filters, items.left, error))
        return FALSE;
    for (ClnStruct expression; items.left--;) {
        if (!cln_value_struct(&items.at, &cln_index_expression_spec, &expression, error))
            return FALSE;
        gint32 op = cln_value_i32(expression.field[CLN_ID_EXPRESSION_OPERATOR], 0);
        if (op < CLN_EQ || op > CLN_LT)
            return cln_family_refuse(scan->slice.parent.family, error, "there is no operator %d",
                                     op);
        if (!cln_scan_add_filter(scan, cln_value_bytes(expression.field[CLN_ID_EXPRESSION_COLUMN]),
                                 op, cln_value_bytes(expression.field[CLN_ID_EXPRESSION_VALUE]),
                                 error))
            return FALSE;
    }
    return TRUE;
}

/* Reads a KeyRange. The oldest methods have none, and take two keys and a count instead. */
static gboolean read_range(const ClnCall *call, ClnScan *scan, GError **error)
{
    ClnValue value = call->args[CLN_ARG_KEY_RANGE];
    if (!value) {
        ClnKeyRange keys = {cln_value_bytes_or_empty(call->args[CLN_ARG_START_KEY]),
                            cln_value_bytes_or_empty(call->args[CLN_ARG_END_KEY]),
                            .count =
                                cln_value_i32(call->args[CLN_ARG_ROW_COUNT], DEFAULT_ROW_COUNT)};
        return cln_scan_set_range(scan, &keys, error);
    }
    ClnStruct found;
    if (!cln_value_struct(&value, &cln_key_range_spec, &found, error))
        return FALSE;
    ClnKeyRange range = {cln_value_bytes(found.field[CLN_ID_KEYS_START_KEY]),
                         cln_value_bytes(found.field[CLN_ID_KEYS_END_KEY]),
                         cln_value_bytes(found.field[CLN_ID_KEYS_START_TOKEN]),
                         cln_value_bytes(found.field[CLN_ID_KEYS_END_TOKEN]),
                         cln_value_i32(found.field[CLN_ID_KEYS_COUNT], 0)};
    return cln_scan_set_range(scan, &range, error) &&
           read_filters(call, call->api->is_v19 ? found.field[CLN_ID_KEYS_ROW_FILTER] : NULL, scan,
                        error);
}

/* Initializes @scan from the call's ColumnParent and SlicePredicate. If the method takes only the
 * name of a family, the scan selects no columns yet. */
static gboolean init_scan(ClnCall *call, ClnScan *scan, GError **error)
{
    ClnParent parent = {0};
    if (call->args[CLN_ARG_PARENT])
        return cln_read_parent(call, call->args[CLN_ARG_PARENT], &parent, error) &&
               cln_scan_init(scan, call->schema, parent, error) &&
               cln_read_predicate(call, call->args[CLN_ARG_PREDICATE], &scan->slice, NULL, error);
    parent.family = cln_call_family(call, cln_value_bytes(call->args[CLN_ARG_FAMILY]), error);
    return parent.family && cln_scan_init(scan, call->schema, parent, error);
}

static gboolean run_scan(ClnCall *call, ClnScan *scan, ClnRowsShape shape, gint64 max_entries,
                         GError **error)
{
    ClnResult result;
    cln_result_begin(&result, call, CLN_ID_RESULT, scan->slice.parent.family, shape,
                     shape == CLN_ROWS_KEYS ? CLN_ENTRIES_NONE : CLN_ENTRIES_LIST);
    result.max_entries = max_entries;
    scan->slice.level = call->level;
    scan->slice.memory = call->memory;
    return cln_result_end(&result, cln_store_scan(call->service->store, scan, &result.sink, error),
                          error);
}

static gboolean get_range_slices(ClnCall *call, GError **error)
{
    g_auto(ClnScan) scan = {0};
    return init_scan(call, &scan, error) && read_range(call, &scan, error) &&
           run_scan(call, &scan, CLN_ROWS_KEY_SLICES, G_MAXINT64, error);
}

static gboolean get_key_range(ClnCall *call, GError **error)
{
    g_auto(ClnScan) scan = {0};
    if (!init_scan(call, &scan, error) || !read_range(call, &scan, error))
        return FALSE;
    scan.only_live = TRUE;
    return run_scan(call, &scan, CLN_ROWS_KEYS, G_MAXINT64, error);
}

/* In this method, the KeyRange's count limits the columns of all rows together, not the rows. */
static gboolean get_paged_slice(ClnCall *call, GError **error)
{
    g_auto(ClnScan) scan = {0};
    if (!init_scan(call, &scan, error) || !read_range(call, &scan, error))
        return FALSE;
    gint32 columns = scan.count;
    scan.count = G_MAXINT32;
    scan.slice.count = columns;
    ClnBytes start = cln_value_bytes(call->args[CLN_ARG_START_COLUMN]);
    scan.slice.resumption.name = start;
    if (!cln_check_range(&scan.slice.parent, start, CLN_EMPTY, FALSE, &(ClnRange){0}, error))
        return FALSE;
    cln_slice_add_all(&scan.slice);
    return run_scan(call, &scan, CLN_ROWS_KEY_SLICES, columns, error);
}

static gboolean get_indexed_slices(ClnCall *call, GError **error)
{
    g_auto(ClnScan) scan = {0};
    ClnStruct clause;
    if (!init_scan(call, &scan, error) ||
        !cln_value_struct(&call->args[CLN_ARG_INDEX_CLAUSE], &clause_spec, &clause, error))
        return FALSE;
    ClnKeyRange range = {cln_value_bytes(clause.field[2]), CLN_EMPTY,
                         .count = cln_value_i32(clause.field[3], 0)};
    return cln_scan_set_range(&scan, &range, error) &&
           read_filters(call, clause.field[1], &scan, error) &&
           cln_scan_check_indexed(&scan, error) &&
           run_scan(call, &scan, CLN_ROWS_KEY_SLICES, G_MAXINT64, error);
}

/* Splits. These do not use the generated processor, because a token of OrderPreservingPartitioner
 * may be any bytes, and generated code would cut it at a NUL. */

static GPtrArray *readable_families(const ClnCall *call)
{
    GPtrArray *families = cln_schema_families(call->schema);
    for (guint i = families->len; i--;) {
        const ClnFamily *family = families->pdata[i];
        if (!cln_login_authorize(&call->login, CLN_MAY_READ, cln_bytes_of(family->keyspace),
                                 cln_bytes_of(family->name), NULL))
            g_ptr_array_remove_index(families, i);
    }
    return families;
}

static GArray *find_splits(ClnCall *call, GError **error)
{
    g_autoptr(GPtrArray) families = NULL;
    if (call->args[CLN_ARG_FAMILY]) {
        const ClnFamily *family =
            cln_call_family(call, cln_value_bytes(call->args[CLN_ARG_FAMILY]), error);
        if (!family)
            return NULL;
        families = g_ptr_array_new();
        g_ptr_array_add(families, (gpointer)family);
    } else {
        families = readable_families(call);
    }
    ClnKeyRange range = {.start_token = cln_value_bytes(call->args[CLN_ARG_START_TOKEN]),
                         .end_token = cln_value_bytes(call->args[CLN_ARG_END_TOKEN]),
                         .count = cln_value_i32(call->args[CLN_ARG_KEYS_PER_SPLIT], 0)};
    return cln_splits_find(call->service, call->connection, call->memory, call->schema, families,
                           &range, error);
}

static gboolean describe_splits(ClnCall *call, GError **error)
{
    g_autoptr(GArray) splits = find_splits(call, error);
    if (!splits)
        return FALSE;
    cln_wire_field(call->out, CLN_T_LIST, CLN_ID_RESULT);
    cln_wire_list(call->out, CLN_T_STRING, splits->len + 1);
    cln_wire_bytes(call->out, cln_value_bytes(call->args[CLN_ARG_START_TOKEN]));
    for (guint i = 0; i < splits->len; i++)
        cln_wire_bytes(call->out, cln_buffer_bytes(&g_array_index(splits, ClnSplit, i).end_token));
    return TRUE;
}

static gboolean describe_splits_ex(ClnCall *call, GError **error)
{
    g_autoptr(GArray) splits = find_splits(call, error);
    if (!splits)
        return FALSE;
    ClnBuffer *out = call->out;
    cln_wire_field(out, CLN_T_LIST, CLN_ID_RESULT);
    cln_wire_list(out, CLN_T_STRUCT, splits->len);
    ClnBytes token = cln_value_bytes(call->args[CLN_ARG_START_TOKEN]);
    for (guint i = 0; i < splits->len; i++) {
        const ClnSplit *split = &g_array_index(splits, ClnSplit, i);
        cln_wire_bytes_field(out, 1, token); /* CfSplit.start_token */
        token = cln_buffer_bytes(&split->end_token);
        cln_wire_bytes_field(out, 2, token);                   /* .end_token */
        cln_wire_number_field(out, 3, CLN_T_I64, split->rows); /* .row_count */
        cln_wire_stop(out);
    }
    return TRUE;
}

const ClnMethodBinding cln_scan_methods[CLN_METHODS] = {
    [CLN_METHOD_GET_RANGE_SLICES] = {CLN_RUN_BLOCKING, get_range_slices},
    [CLN_METHOD_GET_RANGE_SLICE] = {CLN_RUN_BLOCKING, get_range_slices},
    [CLN_METHOD_GET_KEY_RANGE] = {CLN_RUN_BLOCKING, get_key_range},
    [CLN_METHOD_GET_PAGED_SLICE] = {CLN_RUN_BLOCKING, get_paged_slice},
    [CLN_METHOD_GET_INDEXED_SLICES] = {CLN_RUN_BLOCKING, get_indexed_slices},
    [CLN_METHOD_DESCRIBE_SPLITS] = {CLN_RUN_BLOCKING, describe_splits},
    [CLN_METHOD_DESCRIBE_SPLITS_EX] = {CLN_RUN_BLOCKING, describe_splits_ex},
};
