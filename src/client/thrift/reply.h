/* reply.h: reads the reply to a Thrift call, and decodes the results that the tools share. No
 * sockets. The reply may come from any server, so nothing in it is trusted.
 *
 * Ownership: whatever is decoded points into the reply's bytes. Threads: any. */
#pragma once

#include "model/write.h"
#include "protocol/thrift/api.h"
#include "protocol/thrift/message.h"

#define CLN_THRIFT_ERROR (cln_thrift_error_quark())
GQuark cln_thrift_error_quark(void);

typedef enum {
    /* The server replied with an exception. The message is its reason as it was sent, so escape
     * that before printing it. The first seven are the exceptions of the IDL. */
    CLN_THRIFT_INVALID_REQUEST = CLN_EXCEPTION_INVALID_REQUEST,
    CLN_THRIFT_NOT_FOUND = CLN_EXCEPTION_NOT_FOUND,
    CLN_THRIFT_UNAVAILABLE = CLN_EXCEPTION_UNAVAILABLE,
    CLN_THRIFT_TIMED_OUT = CLN_EXCEPTION_TIMED_OUT,
    CLN_THRIFT_AUTHENTICATION = CLN_EXCEPTION_AUTHENTICATION,
    CLN_THRIFT_AUTHORIZATION = CLN_EXCEPTION_AUTHORIZATION,
    CLN_THRIFT_SCHEMA_DISAGREEMENT = CLN_EXCEPTION_SCHEMA_DISAGREEMENT,
    CLN_THRIFT_CALL_TOO_LARGE,   /* for a Colonnade's MaxMessageSizeInMB */
    CLN_THRIFT_RESULT_TOO_LARGE, /* for a Colonnade's MaxReplySizeInMB */
    CLN_THRIFT_UNKNOWN_METHOD,
    CLN_THRIFT_APPLICATION, /* any other TApplicationException */

    /* There was no usable reply, and the connection cannot be used again. */
    CLN_THRIFT_OVER_LIMIT,      /* the reply is larger than the caller's own limit */
    CLN_THRIFT_MALFORMED,       /* the bytes are not a message of Thrift's binary protocol */
    CLN_THRIFT_WRONG_REPLY,     /* they are a message, but not a reply to the call */
    CLN_THRIFT_CONNECT_FAILED,  /* so nothing was sent */
    CLN_THRIFT_CONNECTION_LOST, /* or it timed out; a write may have been applied */
} ClnThriftErrorCode;

/* Sets @error and evaluates to FALSE. */
#define cln_thrift_fail(error, code, ...)                                                          \
    (g_set_error((error), CLN_THRIFT_ERROR, (code), __VA_ARGS__), FALSE)

static inline gboolean cln_thrift_error_is_exception(const GError *error)
{
    return error && error->domain == CLN_THRIFT_ERROR && error->code <= CLN_THRIFT_APPLICATION;
}

/* Reads the reply to a call of @method from @input, which is all that has arrived since the call.
 * @scan keeps the progress from one piece of input to the next; reset it for each call.
 *
 * Returns TRUE once the reply is complete and holds a result of the method's type. *@result is
 * that, or NULL for void. Returns FALSE without an error while more input is needed. */
gboolean cln_thrift_reply_read(ClnMessage *scan, const ClnMethod *method, ClnBytes input,
                               guint limit_mb, ClnValue *result, GError **error);

/* Results. These fail with CLN_ERROR_MALFORMED. Open a result that is a list or a map with
 * cln_value_list or cln_value_map. A function that takes a ClnValue * moves it past what it reads.
 */

/* A ColumnOrSuperColumn. */
typedef struct {
    /* A super column has only a name. A counter has no timestamp, and its value is 8 bytes. Any
     * other column's value is absent if the server sent none. */
    ClnColumn column;
    gboolean is_super, is_counter;
    ClnItems subcolumns; /* of a super column, for cln_thrift_read_column */
} ClnThriftEntry;

gboolean cln_thrift_read_entry(ClnValue *value, ClnThriftEntry *entry, GError **error);
gboolean cln_thrift_read_column(ClnValue *value, gboolean is_counter, ClnColumn *column,
                                GError **error);

/* A KeySlice. *@entries is its list of ColumnOrSuperColumn. */
gboolean cln_thrift_read_key_slice(ClnValue *value, ClnBytes *key, ClnValue *entries,
                                   GError **error);

/* Reads a CqlResult whose rows must have @width columns. Returns an array of ClnBytes, which the
 * caller frees: the values of the first row, then of the second, and so on. A null is absent. */
GArray *cln_thrift_read_cql_rows(ClnValue result, guint width, GError **error);

/* Reads the result of describe_schema_versions. The reachable nodes agree if *@count is 1. */
gboolean cln_thrift_count_schema_versions(ClnValue result, guint *count, GError **error);
