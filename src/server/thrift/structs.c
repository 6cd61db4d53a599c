#include "server/thrift/structs.h"

#include "protocol/thrift/columns.h"

static const ClnStructSpec path_spec = {
    "ColumnPath",
    {[3] = {"column_family", CLN_T_STRING, TRUE},
     {"super_column", CLN_T_STRING},
     {"column", CLN_T_STRING}},
};

static const ClnStructSpec parent_spec = {
    "ColumnParent",
    {[3] = {"column_family", CLN_T_STRING, TRUE}, {"super_column", CLN_T_STRING}},
};

static const ClnStructSpec predicate_spec = {
    "SlicePredicate",
    {[1] = {"column_names", CLN_T_LIST}, {"slice_range", CLN_T_STRUCT}},
};

static const ClnStructSpec slice_range_spec = {
    "SliceRange",
    {[1] = {"start", CLN_T_STRING, TRUE},
     {"finish", CLN_T_STRING, TRUE},
     {"reversed", CLN_T_BOOL, TRUE},
     {"count", CLN_T_I32, TRUE}},
};

static gboolean read_place(ClnCall *call, ClnValue value, const ClnStructSpec *spec,
                           ClnParent *parent, ClnBytes *column, GError **error)
{
    ClnStruct place;
    if (!cln_value_struct(&value, spec, &place, error))
        return FALSE;
    *parent = (ClnParent){cln_call_family(call, cln_value_bytes(place.field[3]), error),
                          cln_value_bytes(place.field[4])};
    *column = cln_value_bytes(place.field[5]);
    return parent->family != NULL;
}

gboolean cln_read_parent(ClnCall *call, ClnValue value, ClnParent *parent, GError **error)
{
    return read_place(call, value, &parent_spec, parent, &(ClnBytes){0}, error);
}

gboolean cln_read_path(ClnCall *call, ClnValue value, ClnParent *parent, ClnBytes *column,
                       GError **error)
{
    return read_place(call, value, &path_spec, parent, column, error) &&
           (!column->data || cln_check_holds_columns(parent, *column, error));
}

static gboolean read_slice_range(ClnValue value, ClnSlice *slice, GError **error)
{
    ClnStruct range;
    return cln_value_struct(&value, &slice_range_spec, &range, error) &&
           cln_slice_set_order(slice, cln_value_bool(range.field[3]),
                               cln_value_i32(range.field[4], 0), error) &&
           cln_slice_add_range(slice, cln_value_bytes(range.field[1]),
                               cln_value_bytes(range.field[2]), error);
}

gboolean cln_read_predicate(ClnValue value, ClnSlice *slice, gboolean *is_range, GError **error)
{
    ClnStruct predicate;
    if (!cln_value_struct(&value, &predicate_spec, &predicate, error))
        return FALSE;
    if (!predicate.field[1] == !predicate.field[2])
        return cln_family_refuse(slice->parent.family, error,
                                 "a predicate needs either column_names or slice_range");
    if (is_range)
        *is_range = predicate.field[2] != NULL;
    if (predicate.field[2])
        return read_slice_range(predicate.field[2], slice, error);

    ClnItems names;
    if (!cln_value_list(predicate.field[1], CLN_T_STRING, "column_names", &names, error))
        return FALSE;
    while (names.left--) {
        if (!cln_slice_add_name(slice, cln_items_take_bytes(&names), error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_read_column(const ClnCall *call, ClnValue *value, const ClnFamily *family,
                         gboolean stamped, ClnColumn *column, GError **error)
{
    ClnStruct found;
    if (!cln_value_struct(value, &cln_column_spec, &found, error))
        return FALSE;
    ClnValue ttl = call->api->is_modern ? found.field[4] : NULL;
    *column = (ClnColumn){cln_value_bytes(found.field[1]), cln_value_bytes(found.field[2]),
                          cln_value_i64(found.field[3]), cln_value_i32(ttl, 0)};
    if (!found.field[2] || (stamped && !found.field[3]))
        return cln_family_refuse(family, error, "column %s has no %s", CLN_QUOTE(column->name),
                                 found.field[2] ? "timestamp" : "value");
    return !ttl || cln_check_ttl(family, column->ttl, error);
}
