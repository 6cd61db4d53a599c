/* The handlers that read rows by key. */
#include "base/error.h"
#include "server/thrift/args.h"
#include "server/thrift/bindings.h"
#include "server/thrift/result.h"

static gboolean read_keys(ClnCall *call, ClnSlice *slice, const ClnBytes *keys, gsize count,
                          ClnSink *sink, GError **error)
{
    slice->level = call->level;
    slice->memory = call->memory;
    const ClnRead read = {call->schema, slice, keys, count, call->mode, &call->pending};
    return cln_store_read(call->service->store, &read, sink, error);
}

static gboolean read_row(ClnCall *call, ClnSlice *slice, ClnBytes key, ClnEntriesShape shape,
                         GError **error)
{
    if (!cln_check_key(slice->parent.family, key, error))
        return FALSE;
    gsize start = call->out->len;
    ClnResult result;
    cln_result_begin(&result, call, CLN_ID_RESULT, slice->parent.family, CLN_ROWS_ONE, shape);
    if (!cln_result_end(&result, read_keys(call, slice, &key, 1, &result.sink, error), error))
        return FALSE;
    if (shape == CLN_ENTRIES_ONE && !result.entries) {
        call->out->len = start;
        cln_call_throw(call, CLN_EXCEPTION_NOT_FOUND, NULL);
    }
    return TRUE;
}

static gboolean read_rows(ClnCall *call, ClnSlice *slice, ClnEntriesShape shape, GError **error)
{
    ClnItems items;
    if (!cln_value_list(call->args[CLN_ARG_KEYS], CLN_T_STRING, "keys", &items, error) ||
        !cln_reservation_grow(call->memory,
                              items.left * (sizeof(ClnBytes) + CLN_SIZE_IN_HASH_TABLE), error))
        return FALSE;
    g_autofree ClnBytes *keys = g_new(ClnBytes, items.left);
    g_autoptr(GHashTable) seen = cln_bytes_table_new();
    gsize count = 0;
    while (items.left--) {
        keys[count] = cln_items_take_bytes(&items);
        if (!cln_check_key(slice->parent.family, keys[count], error))
            return FALSE; /* NOLINT(clang-analyzer-unix.Malloc): it does not follow g_autofree */
        if (!g_hash_table_contains(seen, &keys[count]))
            g_hash_table_add(seen, &keys[count++]);
    }
    ClnResult result;
    cln_result_begin(&result, call, CLN_ID_RESULT, slice->parent.family, CLN_ROWS_MAP, shape);
    return cln_result_end(&result, read_keys(call, slice, keys, count, &result.sink, error), error);
}

static gboolean read_slice(ClnCall *call, ClnSlice *slice, ClnEntriesShape shape, GError **error)
{
    return call->args[CLN_ARG_KEYS]
               ? read_rows(call, slice, shape, error)
               : read_row(call, slice, cln_value_bytes(call->args[CLN_ARG_KEY]), shape, error);
}

static gboolean get(ClnCall *call, GError **error)
{
    ClnParent parent;
    ClnBytes name;
    if (!cln_read_path(call, call->args[CLN_ARG_PATH], &parent, &name, error) ||
        !cln_check_parent(&parent, error))
        return FALSE;
    if (!name.data && !parent.super.data)
        return cln_family_refuse(parent.family, error, "the path needs a %s",
                                 cln_family_is_super(parent.family) ? "super_column" : "column");
    if (!name.data) { /* a whole super column is a slice of one name in its row */
        name = parent.super;
        parent.super = CLN_ABSENT;
    }
    g_auto(ClnSlice) slice = {0};
    return cln_slice_init(&slice, parent, error) && cln_slice_add_name(&slice, name, error) &&
           read_slice(call, &slice, CLN_ENTRIES_ONE, error);
}

static gboolean read_by_predicate(ClnCall *call, ClnEntriesShape shape, GError **error)
{
    ClnParent parent;
    g_auto(ClnSlice) slice = {0};
    return cln_read_parent(call, call->args[CLN_ARG_PARENT], &parent, error) &&
           cln_slice_init(&slice, parent, error) &&
           cln_read_predicate(call, call->args[CLN_ARG_PREDICATE], &slice, NULL, error) &&
           read_slice(call, &slice, shape, error);
}

static gboolean get_slice(ClnCall *call, GError **error)
{
    return read_by_predicate(call, CLN_ENTRIES_LIST, error);
}

static gboolean get_count(ClnCall *call, GError **error)
{
    return read_by_predicate(call, CLN_ENTRIES_COUNT, error);
}

static const ClnStructSpec multi_slice_spec = {
    "MultiSliceRequest",
    {[1] = {"key", CLN_T_STRING},
     {"column_parent", CLN_T_STRUCT},
     {"column_slices", CLN_T_LIST},
     {"reversed", CLN_T_BOOL},
     {"count", CLN_T_I32},
     {"consistency_level", CLN_T_I32}},
};

static const ClnStructSpec column_slice_spec = {
    "ColumnSlice",
    {[1] = {"start", CLN_T_STRING}, {"finish", CLN_T_STRING}},
};

enum {
    DEFAULT_MULTI_SLICE_COUNT = 1000,
};

static gboolean get_multi_slice(ClnCall *call, GError **error)
{
    ClnStruct request;
    if (!cln_value_struct(&call->args[CLN_ARG_REQUEST], &multi_slice_spec, &request, error))
        return FALSE;
    if (!request.field[2])
        return cln_invalid(error, "the request has no column_parent");
    ClnParent parent;
    ClnItems ranges;
    g_auto(ClnSlice) slice = {0};
    if (!cln_call_set_level(call, CLN_ARG_READ_LEVEL, request.field[6], error) ||
        !cln_read_parent(call, request.field[2], &parent, error) ||
        !cln_slice_init(&slice, parent, error) ||
        !cln_slice_set_order(&slice, cln_value_bool(request.field[4]),
                             cln_value_i32(request.field[5], DEFAULT_MULTI_SLICE_COUNT), error) ||
        !cln_value_list(request.field[3], CLN_T_STRUCT, "column_slices", &ranges, error) ||
        !cln_reservation_grow_array(call->memory, slice.ranges, ranges.left, error))
        return FALSE;
    for (ClnStruct range; ranges.left--;) {
        if (!cln_value_struct(&ranges.at, &column_slice_spec, &range, error) ||
            !cln_slice_add_range(&slice, cln_value_bytes_or_empty(range.field[1]),
                                 cln_value_bytes_or_empty(range.field[2]), error))
            return FALSE;
    }
    return read_row(call, &slice, cln_value_bytes(request.field[1]), CLN_ENTRIES_LIST, error);
}

/* The multiget methods share the handlers of the single-key ones; see read_slice. */
const ClnMethodBinding cln_read_methods[CLN_METHODS] = {
    [CLN_METHOD_GET_SLICE] = {CLN_RUN_NONBLOCKING, get_slice},
    [CLN_METHOD_GET] = {CLN_RUN_NONBLOCKING, get},
    [CLN_METHOD_GET_COUNT] = {CLN_RUN_NONBLOCKING, get_count},
    [CLN_METHOD_GET_MULTI_SLICE] = {CLN_RUN_NONBLOCKING, get_multi_slice},
    [CLN_METHOD_MULTIGET_SLICE] = {CLN_RUN_NONBLOCKING, get_slice},
    [CLN_METHOD_MULTIGET] = {CLN_RUN_NONBLOCKING, get},
    [CLN_METHOD_MULTIGET_COUNT] = {CLN_RUN_NONBLOCKING, get_count},
};
