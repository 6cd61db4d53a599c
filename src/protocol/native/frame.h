/* frame.h: the header and the compression of frames, in versions 3 and 4 of the native protocol. */
#pragma once

#include "protocol/native/wire.h"

enum {
    CLN_NATIVE_MIN_VERSION = 3,
    CLN_NATIVE_MAX_VERSION = 4,
    CLN_FRAME_HEADER_SIZE = 9,
    CLN_EVENT_STREAM = -1,
};

typedef enum {
    CLN_OP_ERROR = 0x00,
    CLN_OP_STARTUP = 0x01,
    CLN_OP_READY = 0x02,
    CLN_OP_AUTHENTICATE = 0x03,
    CLN_OP_OPTIONS = 0x05,
    CLN_OP_SUPPORTED = 0x06,
    CLN_OP_QUERY = 0x07,
    CLN_OP_RESULT = 0x08,
    CLN_OP_PREPARE = 0x09,
    CLN_OP_EXECUTE = 0x0a,
    CLN_OP_REGISTER = 0x0b,
    CLN_OP_EVENT = 0x0c,
    CLN_OP_BATCH = 0x0d,
    CLN_OP_AUTH_CHALLENGE = 0x0e,
    CLN_OP_AUTH_RESPONSE = 0x0f,
    CLN_OP_AUTH_SUCCESS = 0x10,
} ClnOpcode;

enum {
    CLN_FRAME_COMPRESSED = 0x01,
    CLN_FRAME_TRACED = 0x02,
    CLN_FRAME_HAS_PAYLOAD = 0x04,
    CLN_FRAME_HAS_WARNINGS = 0x08,
};

typedef struct {
    guint8 version;
    gboolean is_response;
    guint8 flags;
    gint16 stream;
    guint8 opcode;
    guint32 length; /* of the body */
} ClnFrame;

/* Reads a header of any protocol version, so that a client with an unsupported one can be told so.
 * Returns the header's size, or 0 if @input is too short. */
gsize cln_frame_read_header(ClnBytes input, ClnFrame *frame);

/* Begins a frame, and returns where it starts. Its length is left to cln_frame_end. */
gsize cln_frame_begin(const ClnFrame *frame, ClnBuffer *out);
void cln_frame_end(gsize start, ClnBuffer *out);

/* Compresses the finished frame at @start with LZ4, if that makes it smaller. */
void cln_frame_compress(gsize start, ClnBuffer *out);

/* Returns the uncompressed size that a compressed @body claims, capped at the most that LZ4 could
 * give. The caller checks that against its limits, and then decompresses the body. */
gsize cln_frame_decompressed_size(ClnBytes body);
gboolean cln_frame_decompress(ClnBytes body, ClnBuffer *out, GError **error);

/* Returns a reader of the uncompressed @body, positioned after any tracing id, warnings and custom
 * payload. */
ClnUnpacker cln_frame_open(const ClnFrame *frame, ClnBytes body);
