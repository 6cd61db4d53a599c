#include "server/thrift/cql-values.h"

#include "base/error.h"
#include "model/members.h"

enum {
    ROWS = 1,
    VOID = 2,
    MOST_FIELD_OVERHEAD = 32,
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
        cln_members_append(&native, cln_native_take_string(&in));
    *value = cln_arena_keep(arena, cln_buffer_bytes(&native));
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
    ClnMemberReader reader = cln_members_of(spec->type, value);
    guint64 largest = reader.most / spec->type->count;
    cln_wire_bytes(out, CLN_EMPTY);
    gsize start = out->len;
    cln_native_short(out, (guint)largest);
    for (ClnMember member; cln_members_next(&reader, &member);
         largest = MAX(largest, member.value.len))
        cln_native_string(out, member.value);
    cln_wire_set_count(out, start - 4, out->len - start);
    return largest <= G_MAXUINT16 ||
           cln_invalid(error,
                       "over Thrift, a collection has at most 65,535 elements of as many bytes, "
                       "and %s has more; use the native protocol",
                       CLN_QUOTE_TEXT(spec->name));
}

static gboolean write_row(ClnCall *call, gsize start, const ClnColumnSpecs *columns,
                          ClnUnpacker *in, GError **error)
{
    ClnBuffer *out = call->out;
    cln_wire_field(out, CLN_T_STRING, 1);
    cln_wire_bytes(out, CLN_EMPTY);
    cln_wire_field(out, CLN_T_LIST, 2);
    cln_wire_list(out, CLN_T_STRUCT, columns->count);
    for (const ClnColumnSpec *spec = columns->specs; spec < columns->specs + columns->count;
         spec++) {
        ClnBytes name = cln_bytes_of(spec->name), value = cln_native_take_bytes(in);
        if (!cln_call_make_room(call, start, name.len + value.len + MOST_FIELD_OVERHEAD, error))
            return FALSE;
        cln_wire_field(out, CLN_T_STRING, 1);
        cln_wire_bytes(out, name);
        if (value.data && !write_value(spec, value, out, error))
            return FALSE;
        cln_wire_stop(out);
    }
    cln_wire_stop(out);
    return TRUE;
}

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

void cln_cql_reply_begin(ClnCqlReply *reply, ClnCall *call)
{
    *reply = (ClnCqlReply){call, call->out->len};
    cln_wire_field(call->out, CLN_T_STRUCT, 0);
}

void cln_cql_reply_clear(ClnCqlReply *reply)
{
    cln_arena_clear(&reply->arena);
}

static void write_kind(ClnBuffer *out, guint kind)
{
    cln_wire_field(out, CLN_T_I32, 1);
    cln_buffer_append_be(out, kind, 4);
}

static gboolean are_alike(const ClnColumnSpecs *a, const ClnColumnSpecs *b)
{
    gboolean are_alike = a->count == b->count;
    for (guint i = 0; are_alike && i < a->count; i++)
        are_alike = g_str_equal(a->specs[i].name, b->specs[i].name) &&
                    cln_type_equal(a->specs[i].type, b->specs[i].type);
    return are_alike;
}

gboolean cln_cql_reply_add(ClnCqlReply *reply, ClnBytes result, ClnBytes *paging_state,
                           GError **error)
{
    ClnBuffer *out = reply->call->out;
    ClnUnpacker in = {result};
    *paging_state = CLN_ABSENT;
    if (cln_native_take_int(&in) != CLN_RESULT_ROWS)
        return TRUE;
    g_auto(ClnArena) scratch = {0};
    gboolean is_first = !reply->columns.specs;
    ClnRowsMetadata metadata = cln_response_take_metadata(&in, is_first ? &reply->arena : &scratch);
    guint32 left = (guint32)cln_native_take_int(&in);
    if (in.overrun || !metadata.columns.specs)
        return cln_fail(error, CLN_ERROR_SYSTEM, "the types of the result cannot be read");
    if (is_first) {
        reply->columns = metadata.columns;
        write_kind(out, ROWS);
        cln_wire_field(out, CLN_T_LIST, 2);
        cln_wire_list(out, CLN_T_STRUCT, 0);
        reply->count_at = out->len - 4;
    } else if (!are_alike(&reply->columns, &metadata.columns)) {
        return cln_invalid(error, "the table's columns changed while it was read; ask again");
    }
    for (; left && !in.overrun; left--, reply->rows++) {
        if (!write_row(reply->call, reply->start, &reply->columns, &in, error))
            return FALSE;
    }
    *paging_state = metadata.paging_state;
    return !in.overrun || cln_fail(error, CLN_ERROR_SYSTEM, "the result lacks some of its rows");
}

void cln_cql_reply_end(ClnCqlReply *reply)
{
    ClnBuffer *out = reply->call->out;
    if (reply->columns.specs) {
        cln_wire_set_count(out, reply->count_at, reply->rows);
        write_metadata(&reply->columns, out);
    } else {
        write_kind(out, VOID);
    }
    cln_wire_stop(out);
}

gboolean cln_rpc_write_cql_result(ClnCall *call, ClnBytes result, GError **error)
{
    g_auto(ClnCqlReply) reply = {0};
    cln_cql_reply_begin(&reply, call);
    if (!cln_cql_reply_add(&reply, result, &(ClnBytes){0}, error))
        return FALSE;
    cln_cql_reply_end(&reply);
    return TRUE;
}
