#include "server/thrift/result.h"

#include "protocol/thrift/structs.h"

enum {
    SLACK = 256, /* spare room for the bytes around a super column, a row and a reply, which are not
                    checked */
};

static gboolean make_room(ClnResult *result, gsize bytes)
{
    ClnCall *call = result->call;
    gboolean has_room =
        !result->error && cln_call_make_room(call, result->start, bytes, &result->error) &&
        cln_reservation_reserve(call->memory, call->out, bytes + SLACK, &result->error);
    gsize limit = result->start + cln_service_reply_limit(call->service);
    result->room_end = has_room ? MIN(limit, call->out->capacity - SLACK) : 0;
    return has_room;
}

static inline gboolean fits(ClnSink *sink, gsize bytes)
{
    ClnResult *result = (ClnResult *)sink;
    return G_LIKELY(result->call->out->len + bytes <= result->room_end) || make_room(result, bytes);
}

/* Entries */

static gboolean is_list(const ClnResult *result)
{
    return result->entries_shape == CLN_ENTRIES_LIST ||
           result->entries_shape == CLN_ENTRIES_COLUMNS;
}

static ClnWireType entries_type(const ClnResult *result)
{
    if (is_list(result))
        return CLN_T_LIST;
    return result->entries_shape == CLN_ENTRIES_COUNT ? CLN_T_I32 : CLN_T_STRUCT;
}

static gboolean count_entry(ClnResult *result)
{
    result->row_entries++;
    return ++result->entries < result->max_entries;
}

static inline gint32 ttl_to_send(const ClnResult *result, const ClnColumn *column)
{
    if (!column->ttl || !result->with_ttl)
        return 0;
    return result->with_remaining_ttl ? MAX(column->ttl_left, 1) : column->ttl;
}

static inline guint8 *put_column(const ClnResult *result, guint8 *at, const ClnColumn *column)
{
    return cln_put_column(at, column, result->as_counters, ttl_to_send(result, column));
}

/* This is the innermost loop of every read. */
static gboolean on_column(ClnSink *sink, const ClnColumn *column)
{
    ClnResult *result = (ClnResult *)sink;
    if (!fits(sink, cln_column_max_size(column)))
        return FALSE;
    ClnBuffer *out = result->call->out;
    guint8 *at = out->data + out->len;
    if (result->columns_left || result->entries_shape == CLN_ENTRIES_COLUMNS) {
        at = put_column(result, at, column);
    } else {
        at = cln_put_field(at, CLN_T_STRUCT, cln_entry_field_id(FALSE, result->as_counters));
        at = cln_put_stop(put_column(result, at, column));
    }
    /* The last subcolumn ends both its SuperColumn and the entry around that. */
    if (result->columns_left && !--result->columns_left)
        at = cln_put_stop(cln_put_stop(at));
    out->len = (gsize)(at - out->data);
    return result->columns_left || count_entry(result);
}

static gboolean on_super_column(ClnSink *sink, ClnBytes name, guint columns)
{
    ClnResult *result = (ClnResult *)sink;
    if (!fits(sink, name.len))
        return FALSE;
    ClnBuffer *out = result->call->out;
    guint8 *at = out->data + out->len;
    at = cln_put_field(at, CLN_T_STRUCT, cln_entry_field_id(TRUE, result->as_counters));
    at = cln_put_bytes_field(at, CLN_ID_SUPER_NAME, name.data ? name : CLN_EMPTY);
    at = cln_put_field(at, CLN_T_LIST, CLN_ID_SUPER_COLUMNS);
    at = cln_put_number(cln_put_number(at, CLN_T_STRUCT, 1), columns, 4);
    out->len = (gsize)(at - out->data);
    result->columns_left = columns;
    return TRUE;
}

static gboolean on_count(ClnSink *sink, gint32 entries)
{
    cln_buffer_append_be(((ClnResult *)sink)->call->out, (guint64)entries, 4);
    return TRUE;
}

/* Rows */

static void end_row(ClnResult *result)
{
    ClnBuffer *out = result->call->out;
    if (!result->rows)
        return;
    if (is_list(result))
        cln_wire_set_count(out, result->row_entries_at, result->row_entries);
    else if (result->entries_shape == CLN_ENTRIES_ONE && !result->row_entries)
        cln_wire_stop(out);
    if (result->rows_shape == CLN_ROWS_KEY_SLICES)
        cln_wire_stop(out);
}

static gboolean on_row(ClnSink *sink, ClnBytes key)
{
    ClnResult *result = (ClnResult *)sink;
    ClnBuffer *out = result->call->out;
    if (!fits(sink, result->rows_shape == CLN_ROWS_ONE ? 0 : key.len))
        return FALSE;
    end_row(result);
    result->rows++;
    result->row_entries = 0;
    if (result->rows_shape == CLN_ROWS_KEY_SLICES)
        cln_wire_field(out, CLN_T_STRING, CLN_ID_KEY_SLICE_KEY);
    if (result->rows_shape != CLN_ROWS_ONE)
        cln_wire_bytes(out, key);
    if (result->rows_shape == CLN_ROWS_KEY_SLICES)
        cln_wire_field(out, CLN_T_LIST, CLN_ID_KEY_SLICE_COLUMNS);
    if (is_list(result))
        result->row_entries_at = cln_wire_list(out, CLN_T_STRUCT, 0);
    return TRUE;
}

void cln_result_begin(ClnResult *result, ClnCall *call, guint16 id, const ClnFamily *family,
                      ClnRowsShape rows, ClnEntriesShape entries)
{
    ClnBuffer *out = call->out;
    *result = (ClnResult){
        .sink = {on_row, on_super_column, on_column, fits,
                 entries == CLN_ENTRIES_COUNT ? on_count : NULL},
        .max_entries = G_MAXINT64,
        .call = call,
        .family = family,
        .rows_shape = rows,
        .entries_shape = entries,
        /* The classic API sees a counter as a column of 8 bytes. */
        .as_counters = call->api->is_v19 && cln_family_is_counter(family),
        .with_ttl = call->api->is_v19,
        .with_remaining_ttl = call->wants_remaining_ttls,
        .start = out->len,
    };
    if (rows == CLN_ROWS_ONE) {
        cln_wire_field(out, entries_type(result), id);
    } else if (rows == CLN_ROWS_MAP) {
        cln_wire_field(out, CLN_T_MAP, id);
        result->rows_at = cln_wire_map(out, entries_type(result));
    } else {
        cln_wire_field(out, CLN_T_LIST, id);
        result->rows_at =
            cln_wire_list(out, rows == CLN_ROWS_KEYS ? CLN_T_STRING : CLN_T_STRUCT, 0);
    }
}

gboolean cln_result_end(ClnResult *result, gboolean has_succeeded, GError **error)
{
    if (!has_succeeded) {
        g_clear_error(&result->error);
        return FALSE;
    }
    if (result->error) {
        g_propagate_error(error, result->error);
        return FALSE;
    }
    end_row(result);
    if (result->rows_shape != CLN_ROWS_ONE)
        cln_wire_set_count(result->call->out, result->rows_at, result->rows);
    return TRUE;
}
