/* The workloads' calls as batch_mutate and get_slice, which differ between the two APIs only in
 * that the classic one takes the keyspace first. */
#include "protocol/thrift/columns.h"
#include "tools/bench/failure.h"
#include "tools/bench/thrift.h"

#define WRITE_METHOD "batch_mutate"

enum {
    CONSISTENCY_ONE = 1,
};

static void put_name(ClnBuffer *out, guint16 id, ClnBenchNames names, guint64 number)
{
    ClnBenchText room;
    cln_wire_bytes_field(out, id, cln_bench_name(names, number, &room));
}

/* Writes */

static void put_column(ClnBuffer *out, const ClnBenchCall *call, guint place)
{
    ClnBenchText room;
    guint64 number = call->columns.first + place;
    put_name(out, 1, cln_bench_families[call->family].columns, number);
    cln_wire_bytes_field(out, 2,
                         cln_bench_value(call, call->supers.first, number, call->timestamp, &room));
    cln_wire_number_field(out, 3, CLN_T_I64, call->timestamp);
    cln_wire_stop(out);
}

static void put_columns(ClnBuffer *out, const ClnBenchCall *call)
{
    cln_wire_list(out, CLN_T_STRUCT, call->columns.count);
    for (guint i = 0; i < call->columns.count; i++) {
        cln_wire_field(out, CLN_T_STRUCT, 1); /* Mutation.column_or_supercolumn */
        cln_wire_field(out, CLN_T_STRUCT, 1); /* .column */
        put_column(out, call, i);
        cln_wire_stop(out);
        cln_wire_stop(out);
    }
}

static void put_super_column(ClnBuffer *out, const ClnBenchCall *call)
{
    cln_wire_list(out, CLN_T_STRUCT, 1);
    cln_wire_field(out, CLN_T_STRUCT, 1); /* Mutation.column_or_supercolumn */
    cln_wire_field(out, CLN_T_STRUCT, 2); /* .super_column */
    put_name(out, 1, cln_bench_families[call->family].supers, call->supers.first);
    cln_wire_field(out, CLN_T_LIST, 2);
    cln_wire_list(out, CLN_T_STRUCT, call->columns.count);
    for (guint i = 0; i < call->columns.count; i++)
        put_column(out, call, i);
    cln_wire_stop(out);
    cln_wire_stop(out);
    cln_wire_stop(out);
}

static void put_deletion(ClnBuffer *out, const ClnBenchCall *call)
{
    const ClnBenchFamily *family = &cln_bench_families[call->family];
    ClnBenchText room;
    g_assert(!family->supers);
    cln_wire_list(out, CLN_T_STRUCT, 1);
    cln_wire_field(out, CLN_T_STRUCT, 2); /* Mutation.deletion */
    cln_wire_number_field(out, 1, CLN_T_I64, call->timestamp);
    cln_wire_field(out, CLN_T_STRUCT, 3); /* .predicate */
    cln_wire_field(out, CLN_T_LIST, 1);   /* .column_names */
    cln_wire_list(out, CLN_T_STRING, call->columns.count);
    for (guint i = 0; i < call->columns.count; i++)
        cln_wire_bytes(out, cln_bench_name(family->columns, call->columns.first + i, &room));
    cln_wire_stop(out);
    cln_wire_stop(out);
    cln_wire_stop(out);
}

/* This and put_slice number their arguments from @id, and return the next. */
static guint16 put_mutations(ClnBuffer *out, guint16 id, const ClnBenchCall *call)
{
    ClnBenchText room;
    cln_wire_field(out, CLN_T_MAP, id++);
    cln_wire_set_count(out, cln_wire_map(out, CLN_T_MAP), 1);
    cln_wire_bytes(out, cln_bench_key(call->row, &room));
    cln_wire_set_count(out, cln_wire_map(out, CLN_T_LIST), 1);
    cln_wire_bytes(out, cln_bytes_of(cln_bench_families[call->family].name));
    if (call->verb == CLN_BENCH_DELETE)
        put_deletion(out, call);
    else if (call->supers.count)
        put_super_column(out, call);
    else
        put_columns(out, call);
    return id;
}

/* Slices */

static guint16 put_slice(ClnBuffer *out, guint16 id, const ClnBenchCall *call)
{
    const ClnBenchFamily *family = &cln_bench_families[call->family];
    ClnBenchText room;
    cln_wire_bytes_field(out, id++, cln_bench_key(call->row, &room));

    cln_wire_field(out, CLN_T_STRUCT, id++); /* ColumnParent */
    cln_bench_thrift_text(out, 3, family->name);
    if (call->verb == CLN_BENCH_SLICE && family->supers)
        put_name(out, 4, family->supers, call->supers.first);
    cln_wire_stop(out);

    cln_wire_field(out, CLN_T_STRUCT, id++); /* SlicePredicate */
    cln_wire_field(out, CLN_T_STRUCT, 2);    /* .slice_range */
    cln_wire_bytes_field(
        out, 1,
        call->has_start ? cln_bench_name(family->columns, call->columns.first, &room) : CLN_EMPTY);
    cln_wire_bytes_field(out, 2, CLN_EMPTY);
    cln_wire_number_field(out, 3, CLN_T_BOOL, call->is_reversed);
    cln_wire_number_field(out, 4, CLN_T_I32, call->limit);
    cln_wire_stop(out);
    cln_wire_stop(out);
    return id;
}

gboolean cln_bench_thrift_send(ClnBenchSession *session, const ClnBenchCall *call, GError **error)
{
    gboolean is_read = cln_bench_is_read(call);
    ClnBuffer *out = cln_bench_thrift_begin(session, is_read ? "get_slice" : WRITE_METHOD);
    guint16 id = 1;
    if (session->target->protocol == &cln_bench_classic)
        cln_bench_thrift_text(out, id++, CLN_BENCH_KEYSPACE);
    id = is_read ? put_slice(out, id, call) : put_mutations(out, id, call);
    cln_wire_number_field(out, id, CLN_T_I32, CONSISTENCY_ONE);
    return cln_bench_thrift_end(session, error);
}

/* Replies */

/* Stricter than the IDL. */
static const ClnStructSpec column_spec = {
    "Column",
    {[1] = {"name", CLN_T_STRING, TRUE},
     {"value", CLN_T_STRING, TRUE},
     {"timestamp", CLN_T_I64, TRUE}},
};

/* Each check moves *@at past the struct there. */

static gboolean check_column(ClnValue *at, const ClnBenchCall *call, guint super_place, guint place,
                             GError **error)
{
    ClnStruct found;
    if (!cln_value_struct(at, &column_spec, &found, error))
        return FALSE;
    ClnBenchColumn column = {cln_value_bytes(found.field[1]), cln_value_bytes(found.field[2]),
                             cln_value_i64(found.field[3])};
    return cln_bench_check_column(call, super_place, place, &column, error);
}

/* In a reversed slice of super columns, Cassandra 3 reverses the columns inside each as well. */
static gboolean starts_with_last(ClnValue columns, const ClnBenchCall *call)
{
    ClnStruct first;
    ClnBenchText room;
    guint64 last = call->columns.first + call->columns.count - 1;
    return cln_value_struct(&columns, &column_spec, &first, NULL) &&
           cln_bytes_equal(cln_value_bytes(first.field[1]),
                           cln_bench_name(cln_bench_families[call->family].columns, last, &room));
}

static gboolean check_super(ClnValue *at, const ClnBenchCall *call, guint place, GError **error)
{
    ClnStruct found;
    ClnItems columns;
    if (!cln_value_struct(at, &cln_super_spec, &found, error) ||
        !cln_bench_check_super(call, place, cln_value_bytes(found.field[1]), error) ||
        !cln_value_list(found.field[2], CLN_T_STRUCT, "a super column", &columns, error) ||
        !cln_bench_check_count(columns.left, call->columns.count, "subcolumns", error))
        return FALSE;
    gboolean descends = call->is_reversed && starts_with_last(columns.at, call);
    for (guint i = 0; i < columns.left; i++) {
        if (!check_column(&columns.at, call, place, descends ? columns.left - 1 - i : i, error))
            return FALSE;
    }
    return TRUE;
}

/* A ColumnOrSuperColumn has one field, so it can be entered without a search. */
static gboolean check_item(ClnValue *at, const ClnBenchCall *call, guint place, GError **error)
{
    gboolean is_super = call->verb == CLN_BENCH_SLICE_SUPERS;
    if (**at == CLN_T_STRUCT && cln_load_be(*at + 1, 2) == (is_super ? 2 : 1)) {
        *at += 3;
        if (!(is_super ? check_super(at, call, place, error)
                       : check_column(at, call, 0, place, error)))
            return FALSE;
        if (*(*at)++ == CLN_T_STOP)
            return TRUE;
    }
    return cln_bench_fail(error, CLN_BENCH_WRONG, "item %u is not one %s", place + 1,
                          is_super ? "super column" : "column");
}

static gboolean check_slice(ClnValue list, const ClnBenchCall *call, GError **error)
{
    ClnItems items;
    if (!cln_value_list(list, CLN_T_STRUCT, "the slice", &items, error) ||
        !(call->verb == CLN_BENCH_SLICE_SUPERS
              ? cln_bench_check_count(items.left, call->supers.count, "super columns", error)
              : cln_bench_check_count(items.left, call->columns.count, "columns", error)))
        return FALSE;
    for (guint i = 0; i < items.left; i++) {
        if (!check_item(&items.at, call, i, error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_bench_thrift_receive(ClnBenchSession *session, const ClnBenchCall *call,
                                  GError **error)
{
    ClnValue result;
    if (!cln_bench_is_read(call))
        return cln_bench_thrift_result(session, CLN_T_STOP, &result, error);
    g_autoptr(GError) wrong = NULL;
    ClnBenchText room;
    return cln_bench_thrift_result(session, CLN_T_LIST, &result, error) &&
           (check_slice(result, call, &wrong) ||
            cln_bench_fail(error, CLN_BENCH_WRONG, "a wrong slice of row %s in %s: %s",
                           CLN_QUOTE(cln_bench_key(call->row, &room)),
                           cln_bench_families[call->family].name, wrong->message));
}

void cln_bench_thrift_acknowledge(ClnBuffer *out)
{
    const ClnMessage call = {.is_framed = TRUE, .name_len = strlen(WRITE_METHOD)};
    gsize start =
        cln_message_begin_reply(&call, cln_bytes_of(WRITE_METHOD), CLN_MESSAGE_REPLY, out);
    cln_wire_stop(out);
    cln_message_end_reply(&call, start, out);
}
