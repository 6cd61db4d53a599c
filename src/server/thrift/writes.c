/* The handlers that write and delete. They only add mutations to the call's write, and the session
 * then commits it. The exceptions are cas and truncate, which call the store themselves. */
#include "model/change.h"
#include "protocol/thrift/structs.h"
#include "server/thrift/args.h"
#include "server/thrift/bindings.h"
#include "server/thrift/result.h"

/* Adds the struct at *@value to the call's write, and moves *@value past it. */
typedef gboolean (*Reader)(ClnCall *call, ClnValue *value, const ClnTarget *target, GError **error);

static gboolean read_each(ClnCall *call, ClnValue *list, Reader read, const ClnTarget *target,
                          GError **error)
{
    ClnItems items;
    if (!cln_value_list(*list, CLN_T_STRUCT, "a list of columns or mutations", &items, error) ||
        !cln_reservation_grow_array(call->memory, call->commit.write.mutations, items.left, error))
        return FALSE;
    while (items.left--) {
        if (!read(call, &items.at, target, error))
            return FALSE;
    }
    *list = items.at;
    return TRUE;
}

static gboolean read_column(ClnCall *call, ClnValue *value, const ClnTarget *target, GError **error)
{
    ClnColumn column;
    return cln_read_column(call, value, target->parent.family, TRUE, &column, error) &&
           cln_write_put(&call->commit.write, target, &column, error);
}

static gboolean read_counter(ClnCall *call, ClnValue *value, const ClnTarget *target,
                             GError **error)
{
    ClnStruct counter;
    return cln_value_struct(value, &cln_counter_column_spec, &counter, error) &&
           cln_write_increment(&call->commit.write, target,
                               cln_value_bytes(counter.field[CLN_ID_COLUMN_NAME]),
                               cln_value_i64(counter.field[CLN_ID_COLUMN_VALUE]), error);
}

static gboolean read_super(ClnCall *call, ClnValue value, Reader read, ClnTarget target,
                           GError **error)
{
    ClnStruct super;
    if (!cln_value_struct(&value, &cln_super_column_spec, &super, error))
        return FALSE;
    target.parent.super = cln_value_bytes(super.field[CLN_ID_SUPER_NAME]);
    return cln_check_parent(&target.parent, error) &&
           read_each(call, &super.field[CLN_ID_SUPER_COLUMNS], read, &target, error);
}

static gboolean read_entry(ClnCall *call, ClnValue *value, const ClnTarget *target, GError **error)
{
    ClnStruct entry;
    if (!cln_value_struct(value, &cln_entry_spec, &entry, error))
        return FALSE;
    guint count = 0, id = 0;
    guint last_id = call->api->is_v19 ? CLN_ID_ENTRY_COUNTER_SUPER : CLN_ID_ENTRY_SUPER;
    for (guint each = CLN_ID_ENTRY_COLUMN; each <= last_id; each++) {
        count += entry.field[each] != NULL;
        id = entry.field[each] ? each : id;
    }
    if (count != 1)
        return cln_family_refuse(target->parent.family, error,
                                 "a ColumnOrSuperColumn needs exactly one of its fields, not %u",
                                 count);
    Reader read = id <= CLN_ID_ENTRY_SUPER ? read_column : read_counter;
    if (id == CLN_ID_ENTRY_COLUMN || id == CLN_ID_ENTRY_COUNTER)
        return read(call, &entry.field[id], target, error);
    return read_super(call, entry.field[id], read, *target, error);
}

static gboolean read_deletion(ClnCall *call, ClnValue value, ClnTarget target, GError **error)
{
    const ClnFamily *family = target.parent.family;
    ClnStruct deletion;
    if (!cln_value_struct(&value, &cln_deletion_spec, &deletion, error))
        return FALSE;
    if (!deletion.field[CLN_ID_DELETION_TIMESTAMP] && !cln_family_is_counter(family))
        return cln_family_refuse(family, error, "a deletion needs a timestamp");
    if (!call->api->is_v19 && !cln_check_counters(family, FALSE, error))
        return FALSE;

    g_auto(ClnSlice) slice = {0};
    gboolean is_range = FALSE;
    target.parent.super = cln_value_bytes(deletion.field[CLN_ID_DELETION_SUPER]);
    if (!cln_slice_init(&slice, target.parent, error) ||
        !cln_read_predicate(call, deletion.field[CLN_ID_DELETION_PREDICATE], &slice, &is_range,
                            error))
        return FALSE;
    if (is_range && !call->api->is_v19)
        return cln_family_refuse(family, error,
                                 "the classic API cannot delete a slice_range; list column_names");
    /* One mutation was counted with the list that holds this deletion. */
    if (slice.ranges->len > 1 &&
        !cln_reservation_grow_array(call->memory, call->commit.write.mutations,
                                    slice.ranges->len - 1, error))
        return FALSE;
    for (guint i = 0; i < slice.ranges->len; i++)
        cln_write_delete(&call->commit.write, &target, g_array_index(slice.ranges, ClnRange, i),
                         cln_value_i64(deletion.field[CLN_ID_DELETION_TIMESTAMP]));
    return TRUE;
}

/* Most mutations hold one valid column and nothing else. This reads such a one in one pass, where
 * finding the fields of each struct around the column would take another. */
static gboolean take_sole_column(const ClnCall *call, ClnValue *value, const ClnFamily *family,
                                 ClnColumn *column)
{
    ClnValue at = *value;
    if (!cln_value_enter(&at, CLN_ID_MUTATION_ENTRY) ||
        !cln_value_enter(&at, CLN_ID_ENTRY_COLUMN) ||
        !cln_read_column(call, &at, family, TRUE, column, NULL) || at[0] != CLN_T_STOP ||
        at[1] != CLN_T_STOP)
        return FALSE;
    *value = at + 2;
    return TRUE;
}

static gboolean read_mutation(ClnCall *call, ClnValue *value, const ClnTarget *target,
                              GError **error)
{
    ClnColumn column;
    if (take_sole_column(call, value, target->parent.family, &column))
        return cln_write_put(&call->commit.write, target, &column, error);
    ClnStruct mutation;
    if (!cln_value_struct(value, &cln_mutation_spec, &mutation, error))
        return FALSE;
    ClnValue entry = mutation.field[CLN_ID_MUTATION_ENTRY];
    ClnValue deletion = mutation.field[CLN_ID_MUTATION_DELETION];
    if (!entry == !deletion)
        return cln_family_refuse(target->parent.family, error,
                                 "a mutation needs either column_or_supercolumn or deletion");
    return entry ? read_entry(call, &entry, target, error)
                 : read_deletion(call, deletion, *target, error);
}

/* Reads the changes to the row @key, which are a map from a family's name to a list of what @read
 * takes. Moves *@map past it. */
static gboolean read_families(ClnCall *call, ClnValue *map, const ClnKeyspace *keyspace,
                              ClnBytes key, Reader read, GError **error)
{
    ClnItems families;
    if (!cln_value_map(*map, CLN_T_LIST, "the map of column families", &families, error))
        return FALSE;
    while (families.left--) {
        ClnBytes name = cln_items_take_bytes(&families);
        ClnTarget target = {{cln_call_family_in(call, keyspace, CLN_MAY_WRITE, name, error)}, key};
        if (!target.parent.family || !cln_check_target(&target, error) ||
            !read_each(call, &families.at, read, &target, error))
            return FALSE;
    }
    *map = families.at;
    return TRUE;
}

static gboolean batch_insert(ClnCall *call, GError **error)
{
    const ClnKeyspace *keyspace = cln_call_keyspace(call, error);
    return keyspace && read_families(call, &call->args[CLN_ARG_FAMILY_MAP], keyspace,
                                     cln_value_bytes(call->args[CLN_ARG_KEY]), read_entry, error);
}

static gboolean batch_mutate(ClnCall *call, GError **error)
{
    const ClnKeyspace *keyspace = cln_call_keyspace(call, error);
    ClnItems rows;
    if (!keyspace ||
        !cln_value_map(call->args[CLN_ARG_MUTATION_MAP], CLN_T_MAP, "mutation_map", &rows, error))
        return FALSE;
    while (rows.left--) {
        ClnBytes key = cln_items_take_bytes(&rows);
        if (!read_families(call, &rows.at, keyspace, key, read_mutation, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean atomic_batch_mutate(ClnCall *call, GError **error)
{
    call->commit.write.is_atomic = TRUE;
    return batch_mutate(call, error);
}

/* Methods that make one change */

/* @column is absent unless the call has a path that names one. */
static gboolean read_target(ClnCall *call, ClnTarget *target, ClnBytes *column, GError **error)
{
    ClnValue path = call->args[CLN_ARG_PATH];
    target->key = cln_value_bytes(call->args[CLN_ARG_KEY]);
    return (path ? cln_read_path(call, path, &target->parent, column, error)
                 : cln_read_parent(call, call->args[CLN_ARG_PARENT], &target->parent, error)) &&
           cln_check_target(target, error);
}

/* 19.x takes a ColumnParent and a Column. The classic API takes a path, a value and a timestamp. */
static gboolean insert(ClnCall *call, GError **error)
{
    ClnTarget target;
    ClnColumn column = {.value = cln_value_bytes(call->args[CLN_ARG_VALUE]),
                        .timestamp = cln_value_i64(call->args[CLN_ARG_TIMESTAMP])};
    if (!read_target(call, &target, &column.name, error))
        return FALSE;
    if (call->api->is_v19)
        return read_column(call, &call->args[CLN_ARG_COLUMN], &target, error);
    return column.name.data
               ? cln_write_put(&call->commit.write, &target, &column, error)
               : cln_family_refuse(target.parent.family, error, "the path needs a column");
}

static gboolean add(ClnCall *call, GError **error)
{
    ClnTarget target;
    return read_target(call, &target, NULL, error) &&
           read_counter(call, &call->args[CLN_ARG_COLUMN], &target, error);
}

/* Also serves remove_counter, which has no timestamp. On the 19.x API, remove itself accepts a
 * counter family too, because clients use it to delete rows of counters. */
static gboolean remove_path(ClnCall *call, GError **error)
{
    ClnTarget target;
    ClnBytes column = CLN_ABSENT;
    ClnValue timestamp = call->args[CLN_ARG_TIMESTAMP];
    if (!read_target(call, &target, &column, error) ||
        (!timestamp && !cln_check_counters(target.parent.family, TRUE, error)) ||
        (!call->api->is_v19 && !cln_check_counters(target.parent.family, FALSE, error)))
        return FALSE;
    ClnWrite *write = &call->commit.write;
    if (column.data)
        return cln_write_delete_name(write, &target, column, cln_value_i64(timestamp), error);
    cln_write_delete(write, &target, CLN_ALL_NAMES, cln_value_i64(timestamp));
    return TRUE;
}

/* Compare and set */

static gboolean read_cas(ClnCall *call, ClnCas *cas, GError **error)
{
    const ClnFamily *family =
        cln_call_family_in(call, cln_call_keyspace(call, error), CLN_MAY_WRITE,
                           cln_value_bytes(call->args[CLN_ARG_FAMILY]), error);
    ClnItems expected, updates;
    if (!family ||
        !cln_cas_init(cas, call->schema, family, cln_value_bytes(call->args[CLN_ARG_KEY]), error) ||
        !cln_value_list(call->args[CLN_ARG_EXPECTED], CLN_T_STRUCT, "expected", &expected, error) ||
        !cln_value_list(call->args[CLN_ARG_UPDATES], CLN_T_STRUCT, "updates", &updates, error) ||
        !cln_reservation_grow_array(call->memory, cas->expected, expected.left, error) ||
        !cln_reservation_grow_array(call->memory, cas->write.mutations, updates.left, error) ||
        /* The store reads these columns through a slice. */
        !cln_reservation_grow(call->memory,
                              ((gsize)expected.left + updates.left) * sizeof(ClnRange), error))
        return FALSE;
    cas->write.memory = call->memory;
    for (ClnColumn column; expected.left--;) {
        if (!cln_read_column(call, &expected.at, family, FALSE, &column, error) ||
            !cln_cas_expect(cas, &column, error))
            return FALSE;
    }
    for (ClnColumn column; updates.left--;) {
        if (!cln_read_column(call, &updates.at, family, FALSE, &column, error) ||
            !cln_write_put(&cas->write, &cas->target, &column, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean compare_and_set(ClnCall *call, GError **error)
{
    g_auto(ClnCas) cas = {0};
    if (!read_cas(call, &cas, error))
        return FALSE;
    cas.serial_level = call->serial_level;
    cas.write.level = call->args[CLN_ARG_WRITE_LEVEL] ? call->level : CLN_LEVEL_QUORUM;
    ClnBuffer *out = call->out;
    cln_wire_field(out, CLN_T_STRUCT, CLN_ID_RESULT);
    cln_wire_field(out, CLN_T_BOOL, 1); /* CASResult.success */
    gsize success_at = out->len;
    cln_buffer_append_byte(out, FALSE);

    ClnResult current; /* .current_values, which are dropped again if the write is applied */
    gboolean applied = FALSE;
    cln_result_begin(&current, call, 2, cas.target.parent.family, CLN_ROWS_ONE,
                     CLN_ENTRIES_COLUMNS);
    gboolean is_done = cln_store_cas(call->service->store, &cas, &applied, &current.sink, error);
    if (!cln_result_end(&current, is_done, error))
        return FALSE;
    if (applied) {
        out->len = success_at;
        cln_buffer_append_byte(out, TRUE);
    }
    cln_wire_stop(out);
    return TRUE;
}

/* Truncation, which is a change of the schema */

static gboolean truncate_in_draft(ClnSchema *draft, gpointer data, GError **error)
{
    ClnCall *call = data;
    ClnBytes name = cln_value_bytes(call->args[CLN_ARG_FAMILY]);
    const ClnFamily *family =
        cln_call_family_in(call, cln_call_keyspace(call, error), CLN_MAY_WRITE, name, error);
    return family && cln_change_truncate(draft, family->keyspace, name, error);
}

static gboolean truncate_family(ClnCall *call, GError **error)
{
    return cln_service_change_schema(call->service, &call->login, truncate_in_draft, call, error);
}

const ClnMethodBinding cln_write_methods[CLN_METHODS] = {
    [CLN_METHOD_BATCH_MUTATE] = {CLN_RUN_WRITE, batch_mutate},
    [CLN_METHOD_ATOMIC_BATCH_MUTATE] = {CLN_RUN_WRITE, atomic_batch_mutate},
    [CLN_METHOD_BATCH_INSERT] = {CLN_RUN_WRITE, batch_insert},
    [CLN_METHOD_INSERT] = {CLN_RUN_WRITE, insert},
    [CLN_METHOD_ADD] = {CLN_RUN_WRITE, add},
    [CLN_METHOD_REMOVE] = {CLN_RUN_WRITE, remove_path},
    [CLN_METHOD_REMOVE_COUNTER] = {CLN_RUN_WRITE, remove_path},
    [CLN_METHOD_CAS] = {CLN_RUN_BLOCKING, compare_and_set},
    [CLN_METHOD_TRUNCATE] = {CLN_RUN_BLOCKING, truncate_family},
};
