/* types.h: how the native protocol and CQL name the model's types. Threads: any. */
#pragma once

#include "model/type.h"
#include "protocol/native/wire.h"

/* The protocol's ids. */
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
    CLN_NATIVE_DATE, /* from here on, since version 4 */
    CLN_NATIVE_TIME,
    CLN_NATIVE_SMALLINT,
    CLN_NATIVE_TINYINT,
    CLN_NATIVE_SCALARS,
} ClnScalarId;

/* Each returns NULL where no scalar has the @id. */
const ClnType *cln_native_type(ClnScalarId id);
const char *cln_native_type_name(ClnScalarId id);

/* The scalar whose values @type has, reversed or not. For all else it is CLN_NATIVE_CUSTOM. */
ClnScalarId cln_native_scalar_of(const ClnType *type);

/* Writes an [option]. A type that the protocol does not know is a blob to it. */
void cln_native_write_type(const ClnType *type, guint version, ClnBuffer *out);

/* Returns NULL, and overruns @in, for a type that is malformed or past the limits of type.h. */
const ClnType *cln_native_take_type(ClnUnpacker *in);

/* Reads past an [option] without making its type, so it takes those that the model lacks too. */
void cln_native_skip_type(ClnUnpacker *in);
