/* wire.h: the values of Thrift's binary protocol, read in place and written straight to a buffer.
 *
 * Reading checks no bounds, so it is only safe on a message that cln_message_scan has accepted.
 * Ownership: what is read points into the message. Threads: any; there is no shared state. */
#pragma once

#include "base/buffer.h"

typedef enum {
    CLN_T_STOP = 0, /* ends a struct */
    CLN_T_VOID = 0, /* as the type of a result: the reply struct ends with no field */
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

/* Returns the size of a value of @type, or 0 if the size varies or there is no such type. */
static inline gsize cln_wire_fixed_size(guint8 type)
{
    static const guint8 sizes[256] = {[CLN_T_BOOL] = 1, [CLN_T_BYTE] = 1, [CLN_T_DOUBLE] = 8,
                                      [CLN_T_I16] = 2,  [CLN_T_I32] = 4,  [CLN_T_I64] = 8};
    return sizes[type];
}

/* The three bytes before a field's value, as one number. */
#define CLN_FIELD_HEADER(type, id) ((guint32)(type) << 16 | (id))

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

/* If the struct at *@value starts with the struct field @id, moves *@value to that. */
static inline gboolean cln_value_enter(ClnValue *value, guint16 id)
{
    if (**value != CLN_T_STRUCT || cln_load_be(*value + 1, 2) != id)
        return FALSE;
    *value += 3;
    return TRUE;
}

/* Returns the address just past @value. */
ClnValue cln_value_skip(ClnValue value, guint8 type);

enum {
    CLN_FIELD_IDS = 8, /* field ids run from 0 to 7 in every struct that has a ClnStructSpec */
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

/* The fields of one struct in a message, by id. */
typedef struct {
    ClnValue field[CLN_FIELD_IDS];
} ClnStruct;

/* Finds the fields of the struct at *@value, and moves that past it. As in generated code, a field
 * of an unknown id or the wrong type is skipped. */
gboolean cln_value_struct(ClnValue *value, const ClnStructSpec *spec, ClnStruct *out,
                          GError **error);

/* A cursor over a list's items, or over a map's keys and values in turn. The caller counts down
 * @left, which for a map is the number of pairs. */
typedef struct {
    ClnValue at;
    guint32 left;
} ClnItems;

/* Opens a list or a set. An absent one is empty. Fails if its items are not of @type, with an error
 * that calls it @name. */
gboolean cln_value_list(ClnValue value, ClnWireType type, const char *name, ClnItems *out,
                        GError **error);
/* The same for a map from strings to @type. It must not be absent. */
gboolean cln_value_map(ClnValue value, ClnWireType type, const char *name, ClnItems *out,
                       GError **error);

static inline ClnBytes cln_items_take_bytes(ClnItems *items)
{
    ClnBytes bytes = cln_value_bytes(items->at);
    items->at = bytes.data + bytes.len;
    return bytes;
}

/* Returns the next item as valid UTF-8, which the caller frees. */
static inline char *cln_items_take_text(ClnItems *items)
{
    return cln_bytes_to_utf8(cln_items_take_bytes(items));
}

/* Writing */

static inline void cln_wire_field(ClnBuffer *out, ClnWireType type, guint16 id)
{
    cln_buffer_append_be(out, CLN_FIELD_HEADER(type, id), 3);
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

/* Replaces any bytes of @text that are not UTF-8, because generated clients fail on them. */
void cln_wire_text_field(ClnBuffer *out, guint16 id, const char *text);

/* These start a list, and a map whose keys are strings. Each returns the offset of the count, so
 * that cln_wire_set_count can fill it in once it is known. */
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

/* Writing in an inner loop. The caller reserves room once, and then writes through a bare pointer.
 * Each returns the address just past what it wrote. */

static inline guint8 *cln_put_number(guint8 *at, guint64 number, gsize width)
{
    cln_put_be(at, number, width);
    return at + width;
}

static inline guint8 *cln_put_field(guint8 *at, ClnWireType type, guint16 id)
{
    return cln_put_number(cln_put_number(at, type, 1), id, 2);
}

static inline guint8 *cln_put_stop(guint8 *at)
{
    return cln_put_number(at, CLN_T_STOP, 1);
}

/* @bytes must not be absent. */
static inline guint8 *cln_put_bytes_field(guint8 *at, guint16 id, ClnBytes bytes)
{
    at = cln_put_number(cln_put_field(at, CLN_T_STRING, id), bytes.len, 4);
    return mempcpy(at, bytes.data, bytes.len);
}
