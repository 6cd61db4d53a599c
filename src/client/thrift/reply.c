#include "client/thrift/reply.h"

#include "base/error.h"
#include "net/limits.h"
#include "protocol/thrift/structs.h"

G_DEFINE_QUARK(cln_thrift_error, cln_thrift_error)

/* Exceptions */

static const char *const default_reasons[] = {
    [CLN_THRIFT_INVALID_REQUEST] = "the request is invalid",
    [CLN_THRIFT_NOT_FOUND] = "not found",
    [CLN_THRIFT_UNAVAILABLE] = "unavailable",
    [CLN_THRIFT_TIMED_OUT] = "timed out",
    [CLN_THRIFT_SCHEMA_DISAGREEMENT] = "the nodes disagree on the schema",
    [CLN_THRIFT_AUTHENTICATION] = "refused",
    [CLN_THRIFT_AUTHORIZATION] = "refused",
    [CLN_THRIFT_UNKNOWN_METHOD] = "internal error",
    [CLN_THRIFT_APPLICATION] = "internal error",
};

/* @why is the exception's reason, and may be missing. Returns FALSE.
 *
 * Only here does the Thrift client look at the text of an error. The wire has no code for "too
 * large", but Colonnade's reason always names the setting that holds the limit. */
static gboolean set_exception(ClnThriftErrorCode code, ClnValue why, GError **error)
{
    ClnBytes bytes = why ? cln_value_bytes(why) : cln_bytes_of(default_reasons[code]);
    g_autofree char *reason = g_strndup((const char *)bytes.data, bytes.len);
    if (strstr(reason, cln_limit_names[CLN_LIMIT_REPLY]))
        code = CLN_THRIFT_RESULT_TOO_LARGE;
    else if (strstr(reason, CLN_MESSAGE_LIMIT_SETTING))
        code = CLN_THRIFT_CALL_TOO_LARGE;
    return cln_thrift_fail(error, code, "%s", reason);
}

static gboolean read_application_exception(ClnValue value, GError **error)
{
    ClnStruct found;
    cln_value_struct(&value, &cln_exception_spec, &found, NULL); /* it has no required field */
    gint32 type = cln_value_i32(found.field[CLN_ID_EXCEPTION_TYPE], 0);
    return set_exception(type == CLN_APPLICATION_UNKNOWN_METHOD ? CLN_THRIFT_UNKNOWN_METHOD
                                                                : CLN_THRIFT_APPLICATION,
                         found.field[CLN_ID_EXCEPTION_WHY], error);
}

static gboolean read_declared_exception(const ClnMethod *method, guint id, ClnValue value,
                                        GError **error)
{
    ClnStruct found;
    cln_value_struct(&value, &cln_exception_spec, &found, NULL);
    ClnValue why = found.field[CLN_ID_EXCEPTION_WHY];
    ClnException exception = id <= CLN_MAX_EXCEPTIONS ? method->exceptions[id - 1] : 0;
    /* Other Cassandra releases may declare more. One with a reason counts as an invalid request. */
    if (!exception)
        exception = why ? CLN_EXCEPTION_INVALID_REQUEST : CLN_EXCEPTION_UNAVAILABLE;
    return set_exception((ClnThriftErrorCode)exception, why, error);
}

/* Replies */

gboolean cln_thrift_reply_read(ClnMessage *scan, const ClnMethod *method, ClnBytes input,
                               guint limit_mb, ClnValue *result, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!cln_message_scan(scan, input, limit_mb, &cause)) {
        if (scan->is_too_large)
            return cln_thrift_fail(error, CLN_THRIFT_OVER_LIMIT, "the reply is larger than %u MB",
                                   limit_mb);
        return cause && cln_thrift_fail(error, CLN_THRIFT_MALFORMED,
                                        "the reply is not in Thrift's binary protocol: %s",
                                        CLN_QUOTE(input));
    }

    /* A server that is closing the connection may send this without the name of the method. */
    ClnValue body = input.data + scan->body_at;
    if (scan->type == CLN_MESSAGE_EXCEPTION)
        return read_application_exception(body, error);
    if (scan->type != CLN_MESSAGE_REPLY || scan->sequence || scan->size != input.len ||
        !cln_bytes_equal(cln_message_name(scan, input), cln_bytes_of(method->name)))
        return cln_thrift_fail(error, CLN_THRIFT_WRONG_REPLY, "what came is not one reply to %s",
                               method->name);

    /* The reply has at most one field: a byte for its type, two for its id, and then its value. */
    ClnWireType type = *body;
    guint id = type == CLN_T_STOP ? CLN_ID_RESULT : (guint)cln_load_be(body + 1, 2);
    if (id != CLN_ID_RESULT && type == CLN_T_STRUCT)
        return read_declared_exception(method, id, body + 3, error);
    if (id != CLN_ID_RESULT || type != method->result)
        return cln_thrift_fail(error, CLN_THRIFT_WRONG_REPLY, "the result of %s has the wrong type",
                               method->name);
    *result = type == CLN_T_VOID ? NULL : body + 3;
    return TRUE;
}

/* Columns and rows */

/* This function and cln_thrift_read_entry run for every column that is read. They look at each
 * field once, which is faster than finding the fields with cln_value_struct and then reading them.
 */
gboolean cln_thrift_read_column(ClnValue *value, gboolean is_counter, ClnColumn *column,
                                GError **error)
{
    *column = (ClnColumn){0};
    gboolean has_timestamp = FALSE;
    ClnValue at = *value;
    while (*at != CLN_T_STOP) {
        guint32 header = CLN_FIELD_HEADER(*at, (guint32)cln_load_be(at + 1, 2));
        ClnValue field = at + 3;
        if (header == CLN_FIELD_HEADER(CLN_T_STRING, CLN_ID_COLUMN_NAME)) {
            column->name = cln_value_bytes(field);
            at = column->name.data + column->name.len;
        } else if (header == CLN_FIELD_HEADER(CLN_T_STRING, CLN_ID_COLUMN_VALUE) && !is_counter) {
            column->value = cln_value_bytes(field);
            at = column->value.data + column->value.len;
        } else if (header == CLN_FIELD_HEADER(CLN_T_I64, CLN_ID_COLUMN_TIMESTAMP) && !is_counter) {
            column->timestamp = cln_value_i64(field);
            has_timestamp = TRUE;
            at = field + 8;
        } else {
            if (header == CLN_FIELD_HEADER(CLN_T_I64, CLN_ID_COLUMN_VALUE) && is_counter)
                column->value = cln_bytes(field, 8);
            else if (header == CLN_FIELD_HEADER(CLN_T_I32, CLN_ID_COLUMN_TTL) && !is_counter)
                column->ttl = cln_value_i32(field, 0);
            at = cln_value_skip(field, *at);
        }
    }
    *value = at + 1;
    if (!column->name.data || (is_counter && !column->value.data))
        return cln_fail(error, CLN_ERROR_MALFORMED, "a column of a slice has no %s",
                        column->name.data ? "value" : "name");
    return is_counter || has_timestamp ||
           cln_fail(error, CLN_ERROR_MALFORMED, "a column of a slice has no timestamp");
}

static gboolean read_super_column(ClnValue *value, ClnThriftEntry *entry, GError **error)
{
    ClnStruct found;
    if (!cln_value_struct(value, &cln_super_column_spec, &found, error))
        return FALSE;
    entry->column = (ClnColumn){cln_value_bytes(found.field[CLN_ID_SUPER_NAME])};
    return cln_value_list(found.field[CLN_ID_SUPER_COLUMNS], CLN_T_STRUCT, "a super column",
                          &entry->subcolumns, error);
}

gboolean cln_thrift_read_entry(ClnValue *value, ClnThriftEntry *entry, GError **error)
{
    guint count = 0;
    ClnValue at = *value;
    while (*at != CLN_T_STOP) {
        ClnWireType type = *at;
        guint64 id = cln_load_be(at + 1, 2);
        at += 3;
        if (id >= CLN_FIELD_IDS || cln_entry_spec.fields[id].type != type) {
            at = cln_value_skip(at, type);
            continue;
        }
        count++;
        entry->is_super = id == CLN_ID_ENTRY_SUPER || id == CLN_ID_ENTRY_COUNTER_SUPER;
        entry->is_counter = id >= CLN_ID_ENTRY_COUNTER;
        if (entry->is_super
                ? !read_super_column(&at, entry, error)
                : !cln_thrift_read_column(&at, entry->is_counter, &entry->column, error))
            return FALSE;
    }
    *value = at + 1;
    return count == 1 || cln_fail(error, CLN_ERROR_MALFORMED, "an entry of a slice holds %s",
                                  count ? "several things" : "nothing");
}

gboolean cln_thrift_read_key_slice(ClnValue *value, ClnBytes *key, ClnValue *entries,
                                   GError **error)
{
    ClnStruct found;
    if (!cln_value_struct(value, &cln_key_slice_spec, &found, error))
        return FALSE;
    *key = cln_value_bytes(found.field[CLN_ID_KEY_SLICE_KEY]);
    *entries = found.field[CLN_ID_KEY_SLICE_COLUMNS];
    return TRUE;
}

/* Other results */

GArray *cln_thrift_read_cql_rows(ClnValue result, guint width, GError **error)
{
    static const ClnStructSpec result_spec = {"CqlResult", {[2] = {"rows", CLN_T_LIST}}};
    static const ClnStructSpec row_spec = {"CqlRow", {[2] = {"columns", CLN_T_LIST, TRUE}}};
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(ClnBytes));
    ClnStruct found;
    ClnItems rows, columns;
    if (!cln_value_struct(&result, &result_spec, &found, error) ||
        !cln_value_list(found.field[2], CLN_T_STRUCT, "rows", &rows, error))
        return NULL;
    while (rows.left--) {
        if (!cln_value_struct(&rows.at, &row_spec, &found, error) ||
            !cln_value_list(found.field[2], CLN_T_STRUCT, "columns", &columns, error))
            return NULL;
        if (columns.left != width) {
            g_set_error(error, CLN_ERROR, CLN_ERROR_MALFORMED, "a query for %u columns gave %u",
                        width, columns.left);
            return NULL;
        }
        while (columns.left--) {
            if (!cln_value_struct(&columns.at, &cln_column_spec, &found, error))
                return NULL;
            ClnBytes value = cln_value_bytes(found.field[CLN_ID_COLUMN_VALUE]);
            g_array_append_val(values, value);
        }
    }
    return g_steal_pointer(&values);
}

gboolean cln_thrift_count_schema_versions(ClnValue result, guint *count, GError **error)
{
    ClnItems versions; /* each with the list of the nodes that have it */
    if (!cln_value_map(result, CLN_T_LIST, "the map of schema versions", &versions, error))
        return FALSE;
    for (*count = 0; versions.left--; versions.at = cln_value_skip(versions.at, CLN_T_LIST))
        *count += !cln_bytes_equal(cln_items_take_bytes(&versions), cln_bytes_of("UNREACHABLE"));
    return TRUE;
}
