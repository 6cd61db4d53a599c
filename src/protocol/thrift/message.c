#include "protocol/thrift/message.h"

#include "base/error.h"

enum {
    VERSION_1 = 0x8001, /* the first two bytes of a versioned header */
    COMPACT_PROTOCOL = 0x82,
    TLS_HELLO = 0x1603,
    FRAME_HEADER = 4,
    LONGEST_METHOD_NAME = 256,
};

#define malformed(error, ...) cln_fail((error), CLN_ERROR_MALFORMED, __VA_ARGS__)

static gboolean too_large(ClnMessage *message, guint limit_mb, GError **error)
{
    message->is_too_large = TRUE;
    return malformed(error,
                     "the message is larger than the limit of %u MB; send less at a time, or "
                     "raise MaxMessageSizeInMB",
                     limit_mb);
}

/* The header */

/* A frame's length is followed by a version (80) or a name's length (00). An unframed header
 * starts with a version, or else has a letter of the name in that place. */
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
    if (name_len > LONGEST_METHOD_NAME && cln_load_be(input.data, 2) == TLS_HELLO)
        return malformed(error, "the client speaks TLS, and this port has none");
    if (name_len > LONGEST_METHOD_NAME)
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
    message->levels[message->depth++] = (struct ClnLevel){0};
    gsize limit = (gsize)limit_mb << 20, frame = cln_load_be(input.data, 4);
    message->limit = message->is_framed ? FRAME_HEADER + frame : limit;
    return !message->is_framed || frame <= limit || too_large(message, limit_mb, error);
}

/* The body */

typedef enum {
    GOES_ON,
    NEEDS_BYTES,
    TOO_LONG,
    TOO_DEEP,
    NEGATIVE,
    BAD_TYPE,
} Outcome;

typedef struct {
    ClnMessage *message;
    ClnBytes input;
    gsize at;
} Walk;

/* Whether the @count bytes at hand are there, or ever can be. */
static inline Outcome need(const Walk *walk, gsize count)
{
    if (walk->at + count > walk->message->limit)
        return TOO_LONG;
    return walk->at + count > walk->input.len ? NEEDS_BYTES : GOES_ON;
}

static inline Outcome push(ClnMessage *message, struct ClnLevel level)
{
    if (message->depth == CLN_DEEPEST)
        return TOO_DEEP;
    message->levels[message->depth++] = level;
    return GOES_ON;
}

/* The least that a value of @type takes, or 0 where there is no such type. */
static gsize least_size(guint8 type)
{
    if (type < CLN_T_STRING || type > CLN_T_LIST)
        return cln_wire_fixed_size(type);
    return type == CLN_T_STRUCT ? 1 : 4;
}

static Outcome enter_container(Walk *walk, guint n_types)
{
    Outcome outcome = need(walk, n_types + 4);
    if (outcome != GOES_ON)
        return outcome;
    const guint8 *types = walk->input.data + walk->at;
    guint8 first = types[0], last = types[n_types - 1];
    gsize count = cln_load_be(types + n_types, 4);
    walk->at += n_types + 4;
    if (count > G_MAXINT32)
        return NEGATIVE;
    /* Some clients give an empty container no types. */
    if ((!least_size(first) && (count || first)) || (!least_size(last) && (count || last)))
        return BAD_TYPE;
    if (!count)
        return GOES_ON;
    if (need(walk, count * (least_size(first) + (n_types - 1) * least_size(last))) == TOO_LONG)
        return TOO_LONG;
    return push(walk->message, (struct ClnLevel){{first, last}, (guint32)(count * n_types)});
}

/* Steps over a plain value, even past the input's end, or into one that holds others. */
static inline Outcome enter_value(Walk *walk, guint8 type)
{
    gsize size = cln_wire_fixed_size(type);
    if (type == CLN_T_STRING) {
        Outcome outcome = need(walk, 4);
        if (outcome != GOES_ON)
            return outcome;
        size = 4 + cln_load_be(walk->input.data + walk->at, 4);
        if (size - 4 > G_MAXINT32)
            return NEGATIVE;
    }
    walk->at += size;
    if (size)
        return walk->at > walk->message->limit ? TOO_LONG : GOES_ON;
    if (type == CLN_T_STRUCT)
        return push(walk->message, (struct ClnLevel){0});
    if (type == CLN_T_MAP || type == CLN_T_SET || type == CLN_T_LIST)
        return enter_container(walk, type == CLN_T_MAP ? 2 : 1);
    return BAD_TYPE;
}

/* Takes one field or one item. Only a step that goes on has changed the message's levels. */
static inline Outcome step(Walk *walk)
{
    ClnMessage *message = walk->message;
    struct ClnLevel *level = &message->levels[message->depth - 1];
    if (level->types[0] != CLN_T_STOP) {
        if (!level->left) {
            message->depth--;
            return GOES_ON;
        }
        Outcome outcome = enter_value(walk, level->types[level->left % 2]);
        level->left -= outcome == GOES_ON;
        return outcome;
    }
    Outcome outcome = need(walk, 1);
    if (outcome != GOES_ON)
        return outcome;
    guint8 type = walk->input.data[walk->at];
    walk->at += type == CLN_T_STOP ? 1 : 3;
    message->depth -= type == CLN_T_STOP;
    return type == CLN_T_STOP ? GOES_ON : enter_value(walk, type);
}

gboolean cln_message_scan(ClnMessage *message, ClnBytes input, guint limit_mb, GError **error)
{
    if (!message->body_at && !scan_header(message, input, limit_mb, error))
        return FALSE;
    Walk walk = {message, input, message->size};
    Outcome outcome = GOES_ON;
    while (message->depth && (outcome = step(&walk)) == GOES_ON)
        message->size = walk.at;

    switch (outcome) {
    case GOES_ON:
        return !message->is_framed || message->size == message->limit ||
               malformed(error, "the message ends before its frame does");
    case TOO_LONG:
        return message->is_framed ? malformed(error, "the message runs past the end of its frame")
                                  : too_large(message, limit_mb, error);
    case TOO_DEEP:
        return malformed(error, "the message is nested more than %d deep", CLN_DEEPEST);
    case NEGATIVE:
        return malformed(error, "the message holds a negative length");
    case BAD_TYPE:
        return malformed(error, "the message holds a value of no known type");
    default:
        return FALSE;
    }
}

/* Replies */

gsize cln_message_begin_reply(const ClnMessage *message, ClnBytes input, ClnMessageType type,
                              ClnBuffer *out)
{
    gsize start = out->len;
    if (message->is_framed)
        cln_buffer_append_be(out, 0, FRAME_HEADER);
    cln_buffer_append_be(out, (guint64)VERSION_1 << 16 | type, 4);
    cln_wire_bytes(out, cln_message_name(message, input));
    cln_buffer_append_be(out, message->sequence, 4);
    return start;
}

void cln_message_end_reply(const ClnMessage *message, gsize start, ClnBuffer *out)
{
    if (message->is_framed)
        cln_put_be(out->data + start, out->len - start - FRAME_HEADER, FRAME_HEADER);
}
