/* message.h: finds where a Thrift message ends and that it is sound, and frames its reply.
 *
 * Each message says by its first bytes whether it is framed and which header it has, and is
 * answered in the same framing. Scanning takes time in proportion to the bytes, however they
 * arrive, and no memory. */
#pragma once

#include "protocol/thrift/wire.h"

enum {
    CLN_DEEPEST = 64,
};

typedef enum {
    CLN_MESSAGE_CALL = 1,
    CLN_MESSAGE_REPLY = 2,
    CLN_MESSAGE_EXCEPTION = 3,
    CLN_MESSAGE_ONEWAY = 4,
} ClnMessageType;

/* All zeros is a message that has not begun. Places are offsets, since the input may move. */
typedef struct {
    gboolean is_framed;
    gboolean is_too_large; /* where that is the error */
    guint8 type;
    guint32 sequence;
    gsize name_at, name_len;
    gsize body_at; /* 0 until the header is whole */
    gsize size;    /* with any frame; so far, until the message is whole */

    /* Private. */
    gsize limit;
    guint depth;
    struct ClnLevel {
        guint8 types[2]; /* of a container's items, by turns; STOP in a struct */
        guint32 left;
    } levels[CLN_DEEPEST];
} ClnMessage;

/* Makes @message ready for the next one. */
static inline void cln_message_reset(ClnMessage *message)
{
    memset(message, 0, offsetof(ClnMessage, levels));
}

/* Goes on through @input, which starts with the message. Returns TRUE once it is whole, and FALSE
 * without an error while more is needed. After an error, nothing that follows can be read. */
gboolean cln_message_scan(ClnMessage *message, ClnBytes input, guint limit_mb, GError **error);

static inline ClnBytes cln_message_name(const ClnMessage *message, ClnBytes input)
{
    return cln_bytes(input.data + message->name_at, message->name_len);
}

/* Starts the answer to @message, and returns where for cln_message_end_reply. */
gsize cln_message_begin_reply(const ClnMessage *message, ClnBytes input, ClnMessageType type,
                              ClnBuffer *out);
void cln_message_end_reply(const ClnMessage *message, gsize start, ClnBuffer *out);
