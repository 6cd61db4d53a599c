/* response.h: the bodies of RESULT, ERROR and EVENT messages. */
#pragma once

#include "base/arena.h"
#include "protocol/native/types.h"

/* A GError domain whose codes are the protocol's error codes. */
#define CLN_NATIVE_ERROR (cln_native_error_quark())
GQuark cln_native_error_quark(void);

typedef enum {
    CLN_NATIVE_SERVER_ERROR = 0x0000,
    CLN_NATIVE_PROTOCOL_ERROR = 0x000a,
    CLN_NATIVE_BAD_CREDENTIALS = 0x0100,
    /* Followed by a consistency level, and the replicas required and alive. */
    CLN_NATIVE_UNAVAILABLE = 0x1000,
    CLN_NATIVE_OVERLOADED = 0x1001,
    CLN_NATIVE_IS_BOOTSTRAPPING = 0x1002,
    CLN_NATIVE_TRUNCATE_ERROR = 0x1003,
    CLN_NATIVE_WRITE_TIMEOUT = 0x1100,
    CLN_NATIVE_READ_TIMEOUT = 0x1200,
    CLN_NATIVE_READ_FAILURE = 0x1300,
    CLN_NATIVE_FUNCTION_FAILURE = 0x1400,
    CLN_NATIVE_WRITE_FAILURE = 0x1500,
    CLN_NATIVE_CDC_WRITE_FAILURE = 0x1600,
    CLN_NATIVE_CAS_WRITE_UNKNOWN = 0x1700,
    CLN_NATIVE_SYNTAX_ERROR = 0x2000,
    CLN_NATIVE_UNAUTHORIZED = 0x2100,
    CLN_NATIVE_INVALID = 0x2200,
    CLN_NATIVE_CONFIG_ERROR = 0x2300,
    CLN_NATIVE_ALREADY_EXISTS = 0x2400, /* followed by a keyspace and a table */
    CLN_NATIVE_UNPREPARED = 0x2500,     /* followed by the statement's id */
} ClnNativeErrorCode;

#define cln_native_fail(error, code, ...)                                                          \
    (g_set_error((error), CLN_NATIVE_ERROR, (code), __VA_ARGS__), FALSE)

typedef enum {
    CLN_RESULT_VOID = 1,
    CLN_RESULT_ROWS,
    CLN_RESULT_KEYSPACE,
    CLN_RESULT_PREPARED,
    CLN_RESULT_SCHEMA_CHANGE,
} ClnResultKind;

/* A column of a result, or a marker of a prepared statement. */
typedef struct {
    const char *keyspace, *table, *name;
    const ClnType *type;
} ClnColumnSpec;

typedef struct {
    ClnColumnSpec *specs; /* NULL if the message leaves the metadata out */
    guint count;
} ClnColumnSpecs;

/* Estimates how many bytes the names and types of @columns take in a reply. */
gsize cln_column_specs_size(ClnColumnSpecs columns);

/* A result of rows is CLN_RESULT_ROWS, this metadata, the number of rows, and then each value as
 * [bytes]. */
typedef struct {
    ClnColumnSpecs columns;
    ClnBytes paging_state; /* absent on the last page */
} ClnRowsMetadata;

typedef struct {
    ClnBytes id;
    ClnColumnSpecs markers;
    guint16 *key_markers; /* the markers that make up the partition key; since version 4 */
    guint n_key_markers;
    ClnColumnSpecs columns;
} ClnPreparedResult;

/* The body of a schema change result, and of a schema change event after its type. */
typedef struct {
    const char *change; /* "CREATED", "UPDATED" or "DROPPED" */
    const char *target; /* "KEYSPACE", "TABLE" or "TYPE" */
    const char *keyspace;
    const char *name; /* NULL for a keyspace */
} ClnSchemaChange;

/* Each writes the part of a RESULT that follows its kind. */
void cln_response_write_metadata(const ClnRowsMetadata *metadata, guint version, ClnBuffer *out);
void cln_response_write_prepared(const ClnPreparedResult *prepared, guint version, ClnBuffer *out);
void cln_response_write_change(const ClnSchemaChange *change, ClnBuffer *out);

/* Inserts a paging state into metadata that was written at @start without one. */
void cln_response_add_paging_state(ClnBuffer *out, gsize start, ClnBytes paging_state);

/* Replaces whatever in @message is not UTF-8. */
void cln_response_write_error(ClnNativeErrorCode code, const char *message, ClnBuffer *out);

/* These allocate strings and arrays in @arena. The caller must check @in for an overrun. With a
 * NULL @arena, cln_response_take_metadata skips the column specs, and returns only their count. */
ClnRowsMetadata cln_response_take_metadata(ClnUnpacker *in, ClnArena *arena);
ClnPreparedResult cln_response_take_prepared(ClnUnpacker *in, guint version, ClnArena *arena);

/* Sets @error from the body of an ERROR message. Returns FALSE. */
gboolean cln_response_take_error(ClnUnpacker *in, GError **error);
