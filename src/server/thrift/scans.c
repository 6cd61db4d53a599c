/* Reads of rows in token order. */
#include "server/thrift/handlers.h"
#include "server/thrift/result.h"
#include "server/thrift/structs.h"
#include "service/splits.h"

enum {
    SUCCESS_ID = 0,
    DEFAULT_ROW_COUNT = 100,
};

static const ClnStructSpec key_range_spec = {
    "KeyRange",
    {[1] = {"start_key", CLN_T_STRING},
     {"end_key", CLN_T_STRING},
     {"start_token", CLN_T_STRING},
     {"end_token", CLN_T_STRING},
     {"count", CLN_T_I32, TRUE},
     {"row_filter", CLN_T_LIST}},
};

static const ClnStructSpec clause_spec = {
    "IndexClause",
    {[1] = {"expressions", CLN_T_LIST, TRUE},
     {"start_key", CLN_T_STRING, TRUE},
     {"count", CLN_T_I32, TRUE}},
};

static const ClnStructSpec expression_spec = {
    "IndexExpression",
    {[1] = {"column_name", CLN_T_STRING, TRUE},
     {"op", CLN_T_I32, TRUE},
     {"value", CLN_T_STRING, TRUE}},
};

static gboolean read_filters(ClnValue value, ClnScan *scan, GError **error)
{
    ClnItems items;
    if (!cln_value_list(value, CLN_T_STRUCT, "a list of expressions", &items, error))
        return FALSE;
    for (ClnStruct expression; items.left--;) {
        if (!cln_value_struct(&items.at, &expression_spec, &expression, error))
            return FALSE;
        gint32 op = cln_value_i32(expression.field[2], 0); /* numbered as ClnOperator is */
        if (op < CLN_EQ || op > CLN_LT)
            return cln_family_refuse(scan->slice.parent.family, error, "there is no operator %d",
                                     op);
        if (!cln_scan_add_filter(scan, cln_value_bytes(expression.field[1]), op,
                                 cln_value_bytes(expression.field[3]), error))
            return FALSE;
    }
    return TRUE;
}

/* From a KeyRange, or from the arguments that came before there was one. */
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
    if (!cln_value_struct(&value, &key_range_spec, &found, error))
        return FALSE;
    ClnKeyRange range = {cln_value_bytes(found.field[1]), cln_value_bytes(found.field[2]),
                         cln_value_bytes(found.field[3]), cln_value_bytes(found.field[4]),
                         cln_value_i32(found.field[5], 0)};
    return cln_scan_set_range(scan, &range, error) &&
           read_filters(call->api->is_modern ? found.field[6] : NULL, scan, error);
}

/* Starts a scan of the call's parent and predicate, or of its family with nothing selected. */
static gboolean start_scan(ClnCall *call, ClnScan *scan, GError **error)
{
    ClnParent parent = {0};
    if (call->args[CLN_ARG_PARENT])
        return cln_read_parent(call, call->args[CLN_ARG_PARENT], &parent, error) &&
               cln_scan_init(scan, call->schema, parent, error) &&
               cln_read_predicate(call->args[CLN_ARG_PREDICATE], &scan->slice, NULL, error);
    parent.family = cln_call_family(call, cln_value_bytes(call->args[CLN_ARG_FAMILY]), error);
    return parent.family && cln_scan_init(scan, call->schema, parent, error);
}

static gboolean answer(ClnCall *call, ClnScan *scan, ClnRowsShape shape, gint64 most_entries,
                       GError **error)
{
    ClnResult result;
    cln_result_begin(&result, call, SUCCESS_ID, scan->slice.parent.family, shape,
                     shape == CLN_ROWS_KEYS ? CLN_ENTRIES_NONE : CLN_ENTRIES_LIST);
    result.most_entries = most_entries;
    scan->slice.level = call->level;
    return cln_store_scan(call->service->store, scan, &result.sink, error) &&
           cln_result_end(&result, error);
}

gboolean cln_rpc_get_range_slices(ClnCall *call, GError **error)
{
    g_auto(ClnScan) scan = {0};
    return start_scan(call, &scan, error) && read_range(call, &scan, error) &&
           answer(call, &scan, CLN_ROWS_KEY_SLICES, G_MAXINT64, error);
}

gboolean cln_rpc_get_key_range(ClnCall *call, GError **error)
{
    g_auto(ClnScan) scan = {0};
    if (!start_scan(call, &scan, error) || !read_range(call, &scan, error))
        return FALSE;
    scan.only_live = TRUE;
    return answer(call, &scan, CLN_ROWS_KEYS, G_MAXINT64, error);
}

/* Here the range's count is of columns, across rows. */
gboolean cln_rpc_get_paged_slice(ClnCall *call, GError **error)
{
    g_auto(ClnScan) scan = {0};
    if (!start_scan(call, &scan, error) || !read_range(call, &scan, error))
        return FALSE;
    gint32 columns = scan.count;
    scan.count = G_MAXINT32;
    scan.slice.count = columns;
    ClnBytes start = cln_value_bytes(call->args[CLN_ARG_START_COLUMN]);
    scan.slice.resumption.name = start;
    if (!cln_check_range(&scan.slice.parent, start, CLN_EMPTY, FALSE, &(ClnRange){0}, error))
        return FALSE;
    cln_slice_add_all(&scan.slice);
    return answer(call, &scan, CLN_ROWS_KEY_SLICES, columns, error);
}

gboolean cln_rpc_get_indexed_slices(ClnCall *call, GError **error)
{
    g_auto(ClnScan) scan = {0};
    ClnStruct clause;
    if (!start_scan(call, &scan, error) ||
        !cln_value_struct(&call->args[CLN_ARG_INDEX_CLAUSE], &clause_spec, &clause, error))
        return FALSE;
    ClnKeyRange range = {cln_value_bytes(clause.field[2]), CLN_EMPTY,
                         .count = cln_value_i32(clause.field[3], 0)};
    return cln_scan_set_range(&scan, &range, error) &&
           read_filters(clause.field[1], &scan, error) && cln_scan_check_indexed(&scan, error) &&
           answer(call, &scan, CLN_ROWS_KEY_SLICES, G_MAXINT64, error);
}

/* Splits. A token of OrderPreservingPartitioner is any bytes, which generated code would cut. */

static GPtrArray *readable_families(const ClnCall *call)
{
    GPtrArray *families = cln_schema_families(call->schema);
    for (guint i = families->len; i--;) {
        const ClnFamily *family = families->pdata[i];
        if (!cln_login_permit(&call->login, CLN_MAY_READ, cln_bytes_of(family->keyspace),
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
    return cln_splits_find(call->service, call->connection, call->schema, families, &range, error);
}

gboolean cln_rpc_describe_splits(ClnCall *call, GError **error)
{
    g_autoptr(GArray) splits = find_splits(call, error);
    if (!splits)
        return FALSE;
    cln_wire_field(call->out, CLN_T_LIST, SUCCESS_ID);
    cln_wire_list(call->out, CLN_T_STRING, splits->len + 1);
    cln_wire_bytes(call->out, cln_value_bytes(call->args[CLN_ARG_START_TOKEN]));
    for (guint i = 0; i < splits->len; i++)
        cln_wire_bytes(call->out, cln_buffer_bytes(&g_array_index(splits, ClnSplit, i).end_token));
    return TRUE;
}

gboolean cln_rpc_describe_splits_ex(ClnCall *call, GError **error)
{
    g_autoptr(GArray) splits = find_splits(call, error);
    if (!splits)
        return FALSE;
    ClnBuffer *out = call->out;
    cln_wire_field(out, CLN_T_LIST, SUCCESS_ID);
    cln_wire_list(out, CLN_T_STRUCT, splits->len);
    ClnBytes token = cln_value_bytes(call->args[CLN_ARG_START_TOKEN]);
    for (guint i = 0; i < splits->len; i++) {
        const ClnSplit *split = &g_array_index(splits, ClnSplit, i);
        cln_wire_field(out, CLN_T_STRING, 1);
        cln_wire_bytes(out, token);
        token = cln_buffer_bytes(&split->end_token);
        cln_wire_field(out, CLN_T_STRING, 2);
        cln_wire_bytes(out, token);
        cln_wire_field(out, CLN_T_I64, 3);
        cln_buffer_append_be(out, (guint64)split->rows, 8);
        cln_wire_stop(out);
    }
    return TRUE;
}
