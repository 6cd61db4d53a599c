/* types.h: maps the model's types to the native protocol's type ids and to CQL's type names.
 * Threads: any. */
#pragma once

#include "model/type.h"
#include "protocol/native/wire.h"

/* The protocol's ids for scalar types. */
typedef enum {
    CLN_NATIVE_CUSTOM = 0x00,
    CLN_NATIVE_ASCII,
    CLN_NATIVE_BIGINT,
    CLN_NATIVE_BLOB,
    CLN_NATIVE_BOOLEAN,
    CLN_NATIVE_COUNTER,
    CLN_NATIVE_DECIMAL,
    CLN_NATIVE_DOUBLE,
    CLN_NATIVE_FLOAT,
    CLN_NATIVE_INT,
    CLN_NATIVE_TIMESTAMP = 0x0b,
    CLN_NATIVE_UUID,
    CLN_NATIVE_TEXT,
    CLN_NATIVE_VARINT,
    CLN_NATIVE_TIMEUUID,
    CLN_NATIVE_INET,
    CLN_NATIVE_DATE, /* this and the following are new in version 4 */
    CLN_NATIVE_TIME,
    CLN_NATIVE_SMALLINT,
    CLN_NATIVE_TINYINT,
    CLN_NATIVE_SCALARS,
} ClnScalarId;

/* Each returns NULL if no scalar type has this @id. */
const ClnType *cln_native_type(ClnScalarId id);
const char *cln_native_type_name(ClnScalarId id);

/* Returns the id for a CQL type name such as "int", or CLN_NATIVE_CUSTOM if there is none. */
ClnScalarId cln_native_scalar_named(ClnBytes name);

/* Returns the id of @type, ignoring any reversal, or CLN_NATIVE_CUSTOM if it has no scalar id. */
ClnScalarId cln_native_scalar_of(const ClnType *type);

/* Writes @type as an [option]. A type that the protocol does not know is written as blob. */
void cln_native_write_type(const ClnType *type, guint version, ClnBuffer *out);

/* Reads an [option]. If it is malformed, or passes the limits in model/type.h, this marks @in as
 * overrun and returns NULL. */
const ClnType *cln_native_take_type(ClnUnpacker *in);

/* Skips an [option] without building its type, and so accepts types that the model lacks. */
void cln_native_skip_type(ClnUnpacker *in);
