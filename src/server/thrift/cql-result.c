#include "server/thrift/cql-result.h"

#include "base/error.h"
#include "model/elements.h"

enum {
    ROWS = 1,
    VOID = 2,
    MAX_FIELD_OVERHEAD = 32,
};

gboolean cln_rpc_read_cql_value(const ClnColumnSpec *marker, ClnArena *arena, ClnBytes *value,
                                GError **error)
{
    if (!cln_type_is_collection(marker->type) || !value->len)
        return TRUE;
    g_auto(ClnBuffer) native = {0};
    ClnUnpacker in = {*value};
    guint count = cln_native_take_short(&in);
    cln_native_int(&native, count);
    for (guint left = count * marker->type->count; left && !in.overrun; left--)
        cln_elements_append(&native, cln_native_take_string(&in));
    *value = cln_arena_copy(arena, cln_buffer_bytes(&native));
    return (!in.overrun && !in.rest.len) ||
           cln_invalid(error,
                       "the value for %s failed validation: over Thrift, a collection's count and "
                       "lengths have 2 bytes",
                       CLN_QUOTE_TEXT(marker->name));
}

static gboolean write_value(const ClnColumnSpec *spec, ClnBytes value, ClnBuffer *out,
                            GError **error)
{
    cln_wire_field(out, CLN_T_STRING, 2);
    if (!cln_type_is_collection(spec->type) || !value.len) {
        cln_wire_bytes(out, value);
        return TRUE;
    }
    ClnElementReader reader = cln_elements_of(spec->type, value);
    guint64 largest = reader.most / spec->type->count;
    cln_wire_bytes(out, CLN_EMPTY);
    gsize start = out->len;
    cln_native_short(out, (guint)largest);
    for (ClnElement member; cln_elements_next(&reader, &member);
         largest = MAX(largest, member.value.len))
        cln_native_string(out, member.value);
    cln_wire_set_count(out, start - 4, out->len - start);
    return largest <= G_MAXUINT16 ||
           cln_invalid(error,
                       "over Thrift, a collection has at most 65,535 elements of as many bytes, "
                       "and %s has more; use the native protocol",
                       CLN_QUOTE_TEXT(spec->name));
}

static void begin_result(ClnBuffer *out, guint kind)
{
    cln_wire_field(out, CLN_T_STRUCT, 0);
    cln_wire_number_field(out, 1, CLN_T_I32, kind);
}

static gboolean begin_rows(ClnCqlResultSink *sink, ClnColumnSpecs columns,
                           GError **error G_GNUC_UNUSED)
{
    ClnCqlThriftSink *thrift = (ClnCqlThriftSink *)sink;
    ClnBuffer *out = thrift->call->out;
    thrift->call->family = thrift->exec->family; /* named in an error about the reply's size */
    thrift->columns = columns;
    begin_result(out, ROWS);
    cln_wire_field(out, CLN_T_LIST, 2);
    thrift->count_at = cln_wire_list(out, CLN_T_STRUCT, 0);
    return TRUE;
}

/* A CqlRow is an empty key, and a Column with a name and a value for each column. */
static gboolean write_row(ClnCqlResultSink *sink, const ClnBytes *values, GError **error)
{
    ClnCqlThriftSink *thrift = (ClnCqlThriftSink *)sink;
    ClnBuffer *out = thrift->call->out;
    cln_wire_bytes_field(out, 1, CLN_EMPTY);
    cln_wire_field(out, CLN_T_LIST, 2);
    cln_wire_list(out, CLN_T_STRUCT, thrift->columns.count);
    for (guint i = 0; i < thrift->columns.count; i++) {
        const ClnColumnSpec *spec = &thrift->columns.specs[i];
        ClnBytes name = cln_bytes_of(spec->name);
        if (!cln_call_make_room(thrift->call, thrift->start,
                                name.len + values[i].len + MAX_FIELD_OVERHEAD, error))
            return FALSE;
        cln_wire_bytes_field(out, 1, name);
        if (values[i].data && !write_value(spec, values[i], out, error))
            return FALSE;
        cln_wire_stop(out);
    }
    cln_wire_stop(out);
    thrift->n_rows++;
    return TRUE;
}

/* A CqlMetadata maps each column to the type of its name, and then to the type of its value. */
static void write_metadata(const ClnColumnSpecs *columns, ClnBuffer *out)
{
    cln_wire_field(out, CLN_T_STRUCT, 4);
    for (guint16 id = 1; id <= 2; id++) {
        cln_wire_field(out, CLN_T_MAP, id);
        gsize count_at = cln_wire_map(out, CLN_T_STRING);
        cln_wire_set_count(out, count_at, columns->count);
        for (const ClnColumnSpec *spec = columns->specs; spec < columns->specs + columns->count;
             spec++) {
            cln_wire_bytes(out, cln_bytes_of(spec->name));
            cln_wire_bytes(out, cln_bytes_of(id == 1 ? "UTF8Type" : spec->type->class_name));
        }
    }
    cln_wire_text_field(out, 3, "UTF8Type");
    cln_wire_text_field(out, 4, "UTF8Type");
    cln_wire_stop(out);
}

/* Thrift has no paging, so there is never a paging state. */
static void end_rows(ClnCqlResultSink *sink, ClnBytes paging_state G_GNUC_UNUSED)
{
    ClnCqlThriftSink *thrift = (ClnCqlThriftSink *)sink;
    ClnBuffer *out = thrift->call->out;
    cln_wire_set_count(out, thrift->count_at, thrift->n_rows);
    write_metadata(&thrift->columns, out);
    cln_wire_stop(out);
}

static void use_keyspace(ClnCqlResultSink *sink, const char *keyspace)
{
    ClnCall *call = ((ClnCqlThriftSink *)sink)->call;
    g_free(call->keyspace);
    call->keyspace = g_strdup(keyspace);
}

void cln_cql_thrift_sink_init(ClnCqlThriftSink *thrift, ClnCall *call, const ClnCqlExecution *exec)
{
    *thrift = (ClnCqlThriftSink){
        {begin_rows, write_row, end_rows, use_keyspace}, call, exec, call->out->len};
}

void cln_cql_thrift_sink_finish(ClnCqlThriftSink *thrift)
{
    ClnBuffer *out = thrift->call->out;
    if (out->len == thrift->start) {
        begin_result(out, VOID);
        cln_wire_stop(out);
    }
}
