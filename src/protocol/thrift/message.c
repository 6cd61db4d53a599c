#include "protocol/thrift/message.h"

#include "base/error.h"

enum {
    VERSION_1 = 0x8001, /* the first two bytes of a versioned header */
    COMPACT_PROTOCOL = 0x82,
    TLS_HELLO = 0x1603,
    FRAME_HEADER = 4,
    MAX_METHOD_NAME = 256,
};

#define malformed(error, ...) cln_fail((error), CLN_ERROR_MALFORMED, __VA_ARGS__)

static gboolean too_large(ClnMessage *message, guint limit_mb, GError **error)
{
    message->is_too_large = TRUE;
    return malformed(error,
                     "the message is larger than the limit of %u MB; send less at a time, or "
                     "raise " CLN_MESSAGE_LIMIT_SETTING,
                     limit_mb);
}

/* The header */

/* In a framed message, byte 4 follows the frame's length: it is the first byte of a version (0x80)
 * or of the method name's length (0x00). An unframed message either starts with a version, or has
 * the first letter of the method name in byte 4. */
static gboolean is_framed(const guint8 *start)
{
    return cln_load_be(start, 2) != VERSION_1 &&
           (start[4] == VERSION_1 >> 8 || start[4] == COMPACT_PROTOCOL || start[4] == 0);
}

static gboolean scan_header(ClnMessage *message, ClnBytes input, guint limit_mb, GError **error)
{
    if (input.len <= FRAME_HEADER)
        return FALSE;
    message->is_framed = is_framed(input.data);
    gsize at = message->is_framed ? FRAME_HEADER : 0;
    if (input.len < at + 4)
        return FALSE;
    gboolean is_versioned = cln_load_be(input.data + at, 2) == VERSION_1;
    gsize name_at = at + (is_versioned ? 8 : 4);
    if (input.len < name_at)
        return FALSE;
    gsize name_len = cln_load_be(input.data + name_at - 4, 4);
    if (name_len > MAX_METHOD_NAME && cln_load_be(input.data, 2) == TLS_HELLO)
        return malformed(error, "the client speaks TLS, and this port has none");
    if (name_len > MAX_METHOD_NAME)
        return malformed(error,
                         "this port speaks Thrift's binary protocol, and no message of that "
                         "begins with %s",
                         CLN_QUOTE(cln_bytes(input.data, MIN(input.len, 8))));
    gsize name_end = name_at + name_len, body_at = name_end + (is_versioned ? 4 : 5);
    if (input.len < body_at)
        return FALSE;

    message->name_at = name_at;
    message->name_len = name_len;
    message->type = input.data[is_versioned ? at + 3 : name_end];
    message->sequence = (guint32)cln_load_be(input.data + body_at - 4, 4);
    message->size = message->body_at = body_at;
    message->stack[message->depth++] = (struct ClnNesting){0};
    gsize limit = (gsize)limit_mb << 20, frame = cln_load_be(input.data, 4);
    message->limit = message->is_framed ? FRAME_HEADER + frame : limit;
    return !message->is_framed || frame <= limit || too_large(message, limit_mb, error);
}

/* The body */

typedef enum {
    STEP_OK,
    NEEDS_BYTES,
    TOO_LONG,
    TOO_DEEP,
    NEGATIVE,
    BAD_TYPE,
} StepResult;

/* A copy of the message's state, which the compiler can keep in registers. */
typedef struct {
    ClnBytes input; /* as much as has arrived, up to @limit */
    gsize at, limit;
    struct ClnNesting *stack, *top; /* @top is one past the innermost struct or container */
} Scanner;

/* Checks that the next @count bytes are within the limit, and have arrived. */
static inline StepResult need(const Scanner *scanner, gsize count)
{
    if (G_LIKELY(scanner->at + count <= scanner->input.len))
        return STEP_OK;
    return scanner->at + count > scanner->limit ? TOO_LONG : NEEDS_BYTES;
}

static inline StepResult push(Scanner *scanner, struct ClnNesting nesting)
{
    if (scanner->top == scanner->stack + CLN_MAX_NESTING)
        return TOO_DEEP;
    *scanner->top++ = nesting;
    return STEP_OK;
}

/* Returns the size of the smallest value of @type, or 0 if there is no such type. */
static gsize min_size(guint8 type)
{
    if (type < CLN_T_STRING || type > CLN_T_LIST)
        return cln_wire_fixed_size(type);
    return type == CLN_T_STRUCT ? 1 : 4;
}

static StepResult enter_container(Scanner *scanner, guint n_types)
{
    StepResult result = need(scanner, n_types + 4);
    if (result != STEP_OK)
        return result;
    const guint8 *types = scanner->input.data + scanner->at;
    guint8 first = types[0], last = types[n_types - 1];
    gsize count = cln_load_be(types + n_types, 4);
    scanner->at += n_types + 4;
    if (count > G_MAXINT32)
        return NEGATIVE;
    /* Some clients give an empty container no types. */
    if ((!min_size(first) && (count || first)) || (!min_size(last) && (count || last)))
        return BAD_TYPE;
    if (!count)
        return STEP_OK;
    if (need(scanner, count * (min_size(first) + (n_types - 1) * min_size(last))) == TOO_LONG)
        return TOO_LONG;
    return push(scanner, (struct ClnNesting){{first, last}, (guint32)(count * n_types)});
}

/* Steps into a struct or a container, or over any other value. The bytes that it steps over need
 * not have arrived: the next step waits for them. */
static inline StepResult enter_value(Scanner *scanner, guint8 type)
{
    gsize size = cln_wire_fixed_size(type);
    if (type == CLN_T_STRING) {
        StepResult result = need(scanner, 4);
        if (result != STEP_OK)
            return result;
        size = 4 + cln_load_be(scanner->input.data + scanner->at, 4);
        if (size - 4 > G_MAXINT32)
            return NEGATIVE;
    }
    scanner->at += size;
    if (size)
        return scanner->at > scanner->limit ? TOO_LONG : STEP_OK;
    if (type == CLN_T_STRUCT)
        return push(scanner, (struct ClnNesting){0});
    if (type == CLN_T_MAP || type == CLN_T_SET || type == CLN_T_LIST)
        return enter_container(scanner, type == CLN_T_MAP ? 2 : 1);
    return BAD_TYPE;
}

/* Scans one field or one item. It changes the stack only if it returns STEP_OK, so a step that
 * lacked bytes can be repeated. */
static inline StepResult step(Scanner *scanner)
{
    struct ClnNesting *nesting = scanner->top - 1;
    gboolean is_struct = nesting->types[0] == CLN_T_STOP;
    guint8 type = CLN_T_STOP;
    if (is_struct) {
        StepResult result = need(scanner, 1);
        if (result != STEP_OK)
            return result;
        type = scanner->input.data[scanner->at];
        scanner->at += type == CLN_T_STOP ? 1 : 3;
    } else if (nesting->left) {
        type = nesting->types[nesting->left % 2];
    }
    if (type == CLN_T_STOP) {
        scanner->top--;
        return STEP_OK;
    }
    StepResult result = enter_value(scanner, type);
    if (!is_struct && result == STEP_OK)
        nesting->left--;
    return result;
}

gboolean cln_message_scan(ClnMessage *message, ClnBytes input, guint limit_mb, GError **error)
{
    if (!message->body_at && !scan_header(message, input, limit_mb, error))
        return FALSE;
    Scanner scanner = {cln_bytes(input.data, MIN(input.len, message->limit)), message->size,
                       message->limit, message->stack, message->stack + message->depth};
    StepResult result = STEP_OK;
    while (scanner.top > scanner.stack && (result = step(&scanner)) == STEP_OK)
        message->size = scanner.at;
    message->depth = (guint)(scanner.top - scanner.stack);

    switch (result) {
    case STEP_OK:
        return !message->is_framed || message->size == message->limit ||
               malformed(error, "the message ends before its frame does");
    case TOO_LONG:
        return message->is_framed ? malformed(error, "the message runs past the end of its frame")
                                  : too_large(message, limit_mb, error);
    case TOO_DEEP:
        return malformed(error, "the message is nested more than %d deep", CLN_MAX_NESTING);
    case NEGATIVE:
        return malformed(error, "the message holds a negative length");
    case BAD_TYPE:
        return malformed(error, "the message holds a value of no known type");
    default:
        return FALSE;
    }
}

/* Writing */

gsize cln_message_begin(ClnBuffer *out, gboolean is_framed, ClnMessageType type, ClnBytes name,
                        guint32 sequence)
{
    gsize start = out->len;
    if (is_framed)
        cln_buffer_append_be(out, 0, FRAME_HEADER);
    cln_buffer_append_be(out, (guint64)VERSION_1 << 16 | type, 4);
    cln_wire_bytes(out, name);
    cln_buffer_append_be(out, sequence, 4);
    return start;
}

void cln_message_end(ClnBuffer *out, gboolean is_framed, gsize start)
{
    if (is_framed)
        cln_put_be(out->data + start, out->len - start - FRAME_HEADER, FRAME_HEADER);
}
