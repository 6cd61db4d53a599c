#include "server/thrift/args.h"

#include "protocol/thrift/structs.h"

static gboolean read_parent_or_path(ClnCall *call, ClnValue value, const ClnStructSpec *spec,
                                    ClnParent *parent, ClnBytes *column, GError **error)
{
    ClnStruct path;
    if (!cln_value_struct(&value, spec, &path, error))
        return FALSE;
    *parent =
        (ClnParent){cln_call_family(call, cln_value_bytes(path.field[CLN_ID_PATH_FAMILY]), error),
                    cln_value_bytes(path.field[CLN_ID_PATH_SUPER])};
    *column = cln_value_bytes(path.field[CLN_ID_PATH_COLUMN]);
    return parent->family != NULL;
}

gboolean cln_read_parent(ClnCall *call, ClnValue value, ClnParent *parent, GError **error)
{
    return read_parent_or_path(call, value, &cln_column_parent_spec, parent, &(ClnBytes){0}, error);
}

gboolean cln_read_path(ClnCall *call, ClnValue value, ClnParent *parent, ClnBytes *column,
                       GError **error)
{
    return read_parent_or_path(call, value, &cln_column_path_spec, parent, column, error) &&
           (!column->data || cln_check_holds_columns(parent, *column, error));
}

static gboolean read_slice_range(ClnValue value, ClnSlice *slice, GError **error)
{
    ClnStruct range;
    return cln_value_struct(&value, &cln_slice_range_spec, &range, error) &&
           cln_slice_set_order(slice, cln_value_bool(range.field[CLN_ID_RANGE_REVERSED]),
                               cln_value_i32(range.field[CLN_ID_RANGE_COUNT], 0), error) &&
           cln_slice_add_range(slice, cln_value_bytes(range.field[CLN_ID_RANGE_START]),
                               cln_value_bytes(range.field[CLN_ID_RANGE_FINISH]), error);
}

gboolean cln_read_predicate(const ClnCall *call, ClnValue value, ClnSlice *slice,
                            gboolean *is_range, GError **error)
{
    if (!value) {
        cln_slice_add_all(slice);
        return TRUE;
    }
    ClnStruct predicate;
    if (!cln_value_struct(&value, &cln_predicate_spec, &predicate, error))
        return FALSE;
    ClnValue list = predicate.field[CLN_ID_PREDICATE_NAMES];
    ClnValue range = predicate.field[CLN_ID_PREDICATE_RANGE];
    if (!list == !range)
        return cln_family_refuse(slice->parent.family, error,
                                 "a predicate needs either column_names or slice_range");
    if (is_range)
        *is_range = range != NULL;
    if (range)
        return read_slice_range(range, slice, error);

    ClnItems names;
    if (!cln_value_list(list, CLN_T_STRING, "column_names", &names, error) ||
        !cln_reservation_grow_array(call->memory, slice->ranges, names.left, error))
        return FALSE;
    while (names.left--) {
        if (!cln_slice_add_name(slice, cln_items_take_bytes(&names), error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_read_column(const ClnCall *call, ClnValue *value, const ClnFamily *family,
                         gboolean needs_timestamp, ClnColumn *column, GError **error)
{
    ClnStruct found;
    if (!cln_value_struct(value, &cln_column_spec, &found, error))
        return FALSE;
    ClnValue ttl = call->api->is_v19 ? found.field[CLN_ID_COLUMN_TTL] : NULL;
    *column =
        (ClnColumn){cln_value_bytes(found.field[CLN_ID_COLUMN_NAME]),
                    cln_value_bytes(found.field[CLN_ID_COLUMN_VALUE]),
                    cln_value_i64(found.field[CLN_ID_COLUMN_TIMESTAMP]), cln_value_i32(ttl, 0)};
    if (!column->value.data || (needs_timestamp && !found.field[CLN_ID_COLUMN_TIMESTAMP]))
        return cln_family_refuse(family, error, "column %s has no %s", CLN_QUOTE(column->name),
                                 column->value.data ? "timestamp" : "value");
    return !ttl || cln_check_ttl(family, column->ttl, error);
}
