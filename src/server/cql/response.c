#include "server/cql/response.h"

gsize cln_cql_begin_response(const ClnFrame *frame, ClnOpcode opcode, ClnBuffer *out)
{
    return cln_frame_begin(&(ClnFrame){frame->version, TRUE, 0, frame->stream, opcode}, out);
}

void cln_cql_respond_error(const ClnFrame *frame, guint code, ClnBuffer *out, const char *format,
                           ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    gsize start = cln_cql_begin_response(frame, CLN_OP_ERROR, out);
    cln_response_write_error(code, message, out);
    cln_frame_end(start, out);
}

/* The result sink */

static gboolean make_room(const ClnCqlNativeSink *native, gsize size, GError **error)
{
    const ClnCqlExecution *exec = native->exec;
    return cln_service_reserve_reply(exec->service, exec->login->connection, exec->memory,
                                     native->out, native->start, size, exec->family, error);
}

static gboolean begin_rows(ClnCqlResultSink *sink, ClnColumnSpecs columns, GError **error)
{
    ClnCqlNativeSink *native = (ClnCqlNativeSink *)sink;
    ClnBuffer *out = native->out;
    if (native->skips_metadata)
        columns.specs = NULL;
    if (!make_room(native, cln_column_specs_size(columns), error))
        return FALSE;
    native->n_columns = columns.count;
    cln_native_int(out, CLN_RESULT_ROWS);
    native->metadata_at = out->len;
    cln_response_write_metadata(&(ClnRowsMetadata){columns}, native->version, out);
    native->count_at = out->len;
    cln_native_int(out, 0);
    return TRUE;
}

/* Writes a [bytes], and returns where it ends. */
static inline guint8 *put_value(guint8 *at, ClnBytes value)
{
    cln_put_be(at, value.data ? value.len : G_MAXUINT32, 4);
    at += 4;
    if (!value.data)
        return at;
    /* This is the size of most numbers and times, and a constant size needs no call. */
    if (value.len == sizeof(gint64))
        return mempcpy(at, value.data, sizeof(gint64));
    return mempcpy(at, value.data, value.len);
}

static gboolean write_row(ClnCqlResultSink *sink, const ClnBytes *values, GError **error)
{
    ClnCqlNativeSink *native = (ClnCqlNativeSink *)sink;
    ClnBuffer *out = native->out;
    const ClnBytes *end = values + native->n_columns;
    gsize size = 0;
    for (const ClnBytes *value = values; value < end; value++)
        size += 4 + value->len;
    if (G_UNLIKELY(out->len + size >= MIN(out->capacity, native->max_end)) &&
        !make_room(native, size, error))
        return FALSE;
    guint8 *at = out->data + out->len;
    out->len += size;
    native->n_rows++;
    sink->size = out->len - native->start;
    for (; values < end; values++)
        at = put_value(at, *values);
    return TRUE;
}

static void end_rows(ClnCqlResultSink *sink, ClnBytes paging_state)
{
    ClnCqlNativeSink *native = (ClnCqlNativeSink *)sink;
    cln_put_be(native->out->data + native->count_at, native->n_rows, 4);
    if (!paging_state.data)
        return;
    /* Appending would double a full buffer, and it is too late to fail. The state is short. */
    gsize size = native->out->len + paging_state.len + 2 * sizeof(gint32);
    if (size > native->out->capacity)
        cln_reservation_reallocate(native->exec->memory, native->out, size);
    cln_response_add_paging_state(native->out, native->metadata_at, paging_state);
}

static void use_keyspace(ClnCqlResultSink *sink, const char *keyspace)
{
    ClnCqlNativeSink *native = (ClnCqlNativeSink *)sink;
    native->new_keyspace = keyspace;
    cln_native_int(native->out, CLN_RESULT_KEYSPACE);
    cln_native_text(native->out, keyspace);
}

static void schema_change(ClnCqlResultSink *sink, const ClnSchemaChange *change)
{
    ClnBuffer *out = ((ClnCqlNativeSink *)sink)->out;
    cln_native_int(out, CLN_RESULT_SCHEMA_CHANGE);
    cln_response_write_change(change, out);
}

void cln_cql_native_sink_init(ClnCqlNativeSink *native, const ClnCqlExecution *exec, guint version,
                              ClnBuffer *out)
{
    *native = (ClnCqlNativeSink){{begin_rows, write_row, end_rows, use_keyspace, schema_change},
                                 .exec = exec,
                                 .version = version,
                                 .out = out,
                                 .start = out->len,
                                 .max_end = out->len + cln_service_reply_limit(exec->service)};
}

gboolean cln_cql_native_sink_prepared(ClnCqlNativeSink *native, const ClnPreparedResult *prepared,
                                      GError **error)
{
    gsize size =
        cln_column_specs_size(prepared->markers) + cln_column_specs_size(prepared->columns);
    if (!make_room(native, size, error))
        return FALSE;
    cln_native_int(native->out, CLN_RESULT_PREPARED);
    cln_response_write_prepared(prepared, native->version, native->out);
    return TRUE;
}

void cln_cql_native_sink_finish(ClnCqlNativeSink *native)
{
    if (native->out->len == native->start)
        cln_native_int(native->out, CLN_RESULT_VOID);
}
