/* structs.h: the IDL's structs that both the server and the client read or write. Each has a spec
 * for cln_value_struct, and a name for the id of each field.
 *
 * Both APIs give a field the same id, so one spec serves both. Where the classic API requires a
 * field and 19.x does not, the spec makes it optional, and the reader checks for it.
 * Threads: any. Everything here is constant. */
#pragma once

#include "model/write.h"
#include "protocol/thrift/wire.h"

/* Columns */

extern const ClnStructSpec cln_column_spec;
extern const ClnStructSpec cln_counter_column_spec; /* has only a name, and an i64 as its value */
enum {
    CLN_ID_COLUMN_NAME = 1,
    CLN_ID_COLUMN_VALUE,
    CLN_ID_COLUMN_TIMESTAMP,
    CLN_ID_COLUMN_TTL, /* only in 19.x */
};

/* Returns enough room for @column, and for a ColumnOrSuperColumn around it. */
static inline gsize cln_column_max_size(const ClnColumn *column)
{
    const gsize max_overhead = 40;
    return column->name.len + column->value.len + max_overhead;
}

/* Writes @column as a Column or a CounterColumn, with the TTL @ttl unless that is 0. */
static inline guint8 *cln_put_column(guint8 *at, const ClnColumn *column, gboolean is_counter,
                                     gint32 ttl)
{
    at = cln_put_bytes_field(at, CLN_ID_COLUMN_NAME, column->name);
    if (is_counter) {
        at = cln_put_field(at, CLN_T_I64, CLN_ID_COLUMN_VALUE);
        at = mempcpy(at, column->value.data, 8);
    } else {
        at = cln_put_bytes_field(at, CLN_ID_COLUMN_VALUE, column->value);
        at = cln_put_field(at, CLN_T_I64, CLN_ID_COLUMN_TIMESTAMP);
        at = cln_put_number(at, (guint64)column->timestamp, 8);
    }
    if (ttl)
        at = cln_put_number(cln_put_field(at, CLN_T_I32, CLN_ID_COLUMN_TTL), (guint64)ttl, 4);
    return cln_put_stop(at);
}

extern const ClnStructSpec cln_super_column_spec; /* CounterSuperColumn has the same fields */
enum {
    CLN_ID_SUPER_NAME = 1,
    CLN_ID_SUPER_COLUMNS,
};

/* ColumnOrSuperColumn, which the code calls an "entry" for short. It has one of these fields. */
extern const ClnStructSpec cln_entry_spec;
enum {
    CLN_ID_ENTRY_COLUMN = 1,
    CLN_ID_ENTRY_SUPER,
    CLN_ID_ENTRY_COUNTER,       /* only in 19.x */
    CLN_ID_ENTRY_COUNTER_SUPER, /* only in 19.x */
};

static inline guint16 cln_entry_field_id(gboolean is_super, gboolean is_counter)
{
    if (is_counter)
        return is_super ? CLN_ID_ENTRY_COUNTER_SUPER : CLN_ID_ENTRY_COUNTER;
    return is_super ? CLN_ID_ENTRY_SUPER : CLN_ID_ENTRY_COLUMN;
}

extern const ClnStructSpec cln_key_slice_spec;
enum {
    CLN_ID_KEY_SLICE_KEY = 1,
    CLN_ID_KEY_SLICE_COLUMNS,
};

/* What a call selects */

extern const ClnStructSpec cln_column_path_spec;
extern const ClnStructSpec cln_column_parent_spec; /* a path without the column */
enum {
    CLN_ID_PATH_FAMILY = 3,
    CLN_ID_PATH_SUPER,
    CLN_ID_PATH_COLUMN,
};

extern const ClnStructSpec cln_predicate_spec;
enum {
    CLN_ID_PREDICATE_NAMES = 1,
    CLN_ID_PREDICATE_RANGE,
};

extern const ClnStructSpec cln_slice_range_spec;
enum {
    CLN_ID_RANGE_START = 1,
    CLN_ID_RANGE_FINISH,
    CLN_ID_RANGE_REVERSED,
    CLN_ID_RANGE_COUNT,
};

extern const ClnStructSpec cln_key_range_spec;
enum {
    CLN_ID_KEYS_START_KEY = 1,
    CLN_ID_KEYS_END_KEY,
    CLN_ID_KEYS_START_TOKEN,
    CLN_ID_KEYS_END_TOKEN,
    CLN_ID_KEYS_COUNT,
    CLN_ID_KEYS_ROW_FILTER, /* only in 19.x */
};

extern const ClnStructSpec cln_index_expression_spec;
enum {
    CLN_ID_EXPRESSION_COLUMN = 1,
    CLN_ID_EXPRESSION_OPERATOR, /* numbered as ClnOperator is */
    CLN_ID_EXPRESSION_VALUE,
};

/* Writes and logins */

extern const ClnStructSpec cln_mutation_spec;
enum {
    CLN_ID_MUTATION_ENTRY = 1,
    CLN_ID_MUTATION_DELETION,
};

extern const ClnStructSpec cln_deletion_spec;
enum {
    CLN_ID_DELETION_TIMESTAMP = 1,
    CLN_ID_DELETION_SUPER,
    CLN_ID_DELETION_PREDICATE,
};

extern const ClnStructSpec cln_authentication_spec;
enum {
    CLN_ID_AUTHENTICATION_CREDENTIALS = 1,
};

/* Exceptions. This spec is Thrift's own TApplicationException. It reads the IDL's exceptions too,
 * because their "why" has the same field id as its "message". */
extern const ClnStructSpec cln_exception_spec;
enum {
    CLN_ID_EXCEPTION_WHY = 1,
    CLN_ID_EXCEPTION_TYPE,
};

typedef enum {
    CLN_APPLICATION_UNKNOWN_METHOD = 1,
    CLN_APPLICATION_INVALID_MESSAGE_TYPE = 2,
    CLN_APPLICATION_INTERNAL_ERROR = 6,
    CLN_APPLICATION_PROTOCOL_ERROR = 7,
} ClnApplicationExceptionType;
