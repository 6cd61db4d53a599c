/* wire.h: Thrift's binary protocol, read in place and written straight into a buffer.
 * Reading checks no bounds: it is only for a message that cln_message_scan has passed. */
#pragma once

#include "base/buffer.h"

typedef enum {
    CLN_T_STOP = 0,
    CLN_T_BOOL = 2,
    CLN_T_BYTE = 3,
    CLN_T_DOUBLE = 4,
    CLN_T_I16 = 6,
    CLN_T_I32 = 8,
    CLN_T_I64 = 10,
    CLN_T_STRING = 11,
    CLN_T_STRUCT = 12,
    CLN_T_MAP = 13,
    CLN_T_SET = 14,
    CLN_T_LIST = 15,
} ClnWireType;

/* The size of every value of @type, or 0 where that varies or there is no such type. */
static inline gsize cln_wire_fixed_size(guint8 type)
{
    static const guint8 sizes[256] = {[CLN_T_BOOL] = 1, [CLN_T_BYTE] = 1, [CLN_T_DOUBLE] = 8,
                                      [CLN_T_I16] = 2,  [CLN_T_I32] = 4,  [CLN_T_I64] = 8};
    return sizes[type];
}

/* Reading. A value is the address where it starts, or NULL for a field that was left out. */

typedef const guint8 *ClnValue;

static inline ClnBytes cln_value_bytes(ClnValue value)
{
    return value ? cln_bytes(value + 4, cln_load_be(value, 4)) : CLN_ABSENT;
}

static inline ClnBytes cln_value_bytes_or_empty(ClnValue value)
{
    return value ? cln_value_bytes(value) : CLN_EMPTY;
}

static inline gint32 cln_value_i32(ClnValue value, gint32 fallback)
{
    return value ? (gint32)cln_load_be(value, 4) : fallback;
}

static inline gint64 cln_value_i64(ClnValue value)
{
    return value ? (gint64)cln_load_be(value, 8) : 0;
}

static inline gboolean cln_value_bool(ClnValue value)
{
    return value && *value;
}

/* Returns what follows @value. */
ClnValue cln_value_skip(ClnValue value, guint8 type);

enum {
    CLN_FIELD_IDS = 8, /* the structs read here have no higher ones */
};

typedef struct {
    const char *name;
    ClnWireType type;
    gboolean is_required;
} ClnFieldSpec;

typedef struct {
    const char *name;
    ClnFieldSpec fields[CLN_FIELD_IDS]; /* by id */
} ClnStructSpec;

typedef struct {
    ClnValue field[CLN_FIELD_IDS];
} ClnStruct;

/* Finds the fields of the struct at *@value, and moves that past it. As in generated code, a field
 * of an unknown id or the wrong type is skipped. */
gboolean cln_value_struct(ClnValue *value, const ClnStructSpec *spec, ClnStruct *out,
                          GError **error);

/* A list's items or a map's keys and values, one after another from @at. */
typedef struct {
    ClnValue at;
    guint32 left;
} ClnItems;

/* An absent list is empty. @name is for the error, where the items are of another type. */
gboolean cln_value_list(ClnValue value, ClnWireType type, const char *name, ClnItems *out,
                        GError **error);
/* For maps whose keys are strings. */
gboolean cln_value_map(ClnValue value, ClnWireType type, const char *name, ClnItems *out,
                       GError **error);

static inline ClnBytes cln_items_take_bytes(ClnItems *items)
{
    ClnBytes bytes = cln_value_bytes(items->at);
    items->at = bytes.data + bytes.len;
    return bytes;
}

/* Writing */

static inline void cln_wire_field(ClnBuffer *out, ClnWireType type, guint16 id)
{
    cln_buffer_append_be(out, (guint64)type << 16 | id, 3);
}

static inline void cln_wire_stop(ClnBuffer *out)
{
    cln_buffer_append_byte(out, CLN_T_STOP);
}

static inline void cln_wire_bytes(ClnBuffer *out, ClnBytes bytes)
{
    cln_buffer_append_be(out, bytes.len, 4);
    cln_buffer_append(out, bytes);
}

static inline void cln_wire_bytes_field(ClnBuffer *out, guint16 id, ClnBytes bytes)
{
    cln_wire_field(out, CLN_T_STRING, id);
    cln_wire_bytes(out, bytes);
}

static inline void cln_wire_number_field(ClnBuffer *out, guint16 id, ClnWireType type,
                                         gint64 number)
{
    cln_wire_field(out, type, id);
    cln_buffer_append_be(out, (guint64)number, cln_wire_fixed_size(type));
}

/* Replaces whatever is not UTF-8, on which clients would choke. */
void cln_wire_text_field(ClnBuffer *out, guint16 id, const char *text);

/* Each returns where the count stands, for cln_wire_set_count. */
static inline gsize cln_wire_list(ClnBuffer *out, ClnWireType type, guint32 count)
{
    cln_buffer_append_be(out, (guint64)type << 32 | count, 5);
    return out->len - 4;
}

static inline gsize cln_wire_map(ClnBuffer *out, ClnWireType value_type)
{
    cln_buffer_append_byte(out, CLN_T_STRING);
    return cln_wire_list(out, value_type, 0);
}

static inline void cln_wire_set_count(ClnBuffer *out, gsize at, gsize count)
{
    cln_put_be(out->data + at, count, 4);
}
