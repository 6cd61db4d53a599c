/* message.h: the envelope of a Thrift message: its optional frame and its header.
 *
 * The scanner finds where a message ends, and checks every length and type in it, so that wire.h
 * can then read it without checks. It tells from the first bytes whether the message is framed, and
 * whether its header is the versioned ("strict") one or the old one. Scanning allocates nothing,
 * and takes time in proportion to the message's size, however many pieces that arrives in.
 *
 * Threads: a ClnMessage is used by one thread at a time. */
#pragma once

#include "protocol/thrift/wire.h"

/* The error for a message that is too large names this setting. Thrift has no code for that error,
 * so client/thrift recognizes it by the name. */
#define CLN_MESSAGE_LIMIT_SETTING "MaxMessageSizeInMB"

enum {
    CLN_MAX_NESTING = 64, /* of structs and containers in a message */
};

typedef enum {
    CLN_MESSAGE_CALL = 1,
    CLN_MESSAGE_REPLY = 2,
    CLN_MESSAGE_EXCEPTION = 3,
    CLN_MESSAGE_ONEWAY = 4,
} ClnMessageType;

/* The scanner's state and what it has found. It starts as all zeros. It holds offsets and not
 * pointers, because the input buffer may move as it grows. */
typedef struct {
    gboolean is_framed;
    gboolean is_too_large; /* the scan failed because the message passes the limit */
    guint8 type;
    guint32 sequence;
    gsize name_at, name_len;
    gsize body_at; /* 0 until the header is whole */
    gsize size;    /* the bytes scanned so far, including any frame header */

    /* Private. */
    gsize limit; /* the offset by which the message must end */
    guint depth;
    struct ClnNesting {
        guint8 types[2]; /* of a map's keys and values, or twice a list's; STOP in a struct */
        guint32 left;    /* values that the container still holds */
    } stack[CLN_MAX_NESTING];
} ClnMessage;

/* Call this before scanning the next message. */
static inline void cln_message_reset(ClnMessage *message)
{
    memset(message, 0, offsetof(ClnMessage, stack));
}

/* Continues the scan of @input, which starts with the message. Returns TRUE once the message is
 * complete, and FALSE without an error while more input is needed. After an error there is no way
 * to find the next message, so the connection has to be closed. */
gboolean cln_message_scan(ClnMessage *message, ClnBytes input, guint limit_mb, GError **error);

/* The least size of a message whose scan needs more input. With a frame, it is the exact size. */
static inline gsize cln_message_min_size(const ClnMessage *message)
{
    return message->is_framed ? message->limit : message->size;
}

static inline ClnBytes cln_message_name(const ClnMessage *message, ClnBytes input)
{
    return cln_bytes(input.data + message->name_at, message->name_len);
}

/* Appends a versioned header, and returns the offset at which the message starts. The caller then
 * appends one struct, and passes that offset to cln_message_end, which fills in the frame size. */
gsize cln_message_begin(ClnBuffer *out, gboolean is_framed, ClnMessageType type, ClnBytes name,
                        guint32 sequence);
void cln_message_end(ClnBuffer *out, gboolean is_framed, gsize start);
