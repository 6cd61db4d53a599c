#include "protocol/native/frame.h"

#include <lz4.h>

#include "base/error.h"

enum {
    RESPONSE = 0x80,
    FLAGS_AT = 1,
    STREAM_AT = 2,
    LENGTH_SIZE = 4,
    TRACING_ID_SIZE = 16,
    MIN_COMPRESSED_SIZE = 256,
    /* No LZ4 block expands by more than this factor. */
    MAX_LZ4_RATIO = 255,
};

const guint8 cln_native_unset[1];

/* Before version 3, a stream's id was one byte. */
static gsize stream_size(guint8 version)
{
    return version < 3 ? 1 : 2;
}

gsize cln_frame_read_header(ClnBytes input, ClnFrame *frame)
{
    ClnUnpacker in = {input};
    guint8 first = (guint8)cln_unpack_be(&in, 1);
    frame->version = first & (RESPONSE - 1);
    frame->is_response = first >= RESPONSE;
    frame->flags = (guint8)cln_unpack_be(&in, 1);
    frame->stream = (gint16)cln_unpack_be(&in, stream_size(frame->version));
    frame->opcode = (guint8)cln_unpack_be(&in, 1);
    frame->length = (guint32)cln_unpack_be(&in, LENGTH_SIZE);
    return in.overrun ? 0 : input.len - in.rest.len;
}

gsize cln_frame_begin(const ClnFrame *frame, ClnBuffer *out)
{
    gsize start = out->len;
    gsize opcode_at = STREAM_AT + stream_size(frame->version);
    guint8 *header = cln_buffer_extend(out, opcode_at + 1 + LENGTH_SIZE);
    header[0] = frame->version | (frame->is_response ? RESPONSE : 0);
    header[FLAGS_AT] = frame->flags;
    cln_put_be(header + STREAM_AT, (guint16)frame->stream, stream_size(frame->version));
    header[opcode_at] = frame->opcode;
    return start;
}

void cln_frame_end(gsize start, ClnBuffer *out)
{
    gsize body = start + CLN_FRAME_HEADER_SIZE - 2 + stream_size(out->data[start] & (RESPONSE - 1));
    cln_put_be(out->data + body - LENGTH_SIZE, out->len - body, LENGTH_SIZE);
}

void cln_frame_compress(gsize start, ClnBuffer *out)
{
    gsize body = start + CLN_FRAME_HEADER_SIZE, size = out->len - body;
    g_autofree char *packed =
        size >= MIN_COMPRESSED_SIZE && size <= LZ4_MAX_INPUT_SIZE ? g_try_malloc(size) : NULL;
    int packed_size = packed ? LZ4_compress_default((const char *)out->data + body, packed,
                                                    (int)size, (int)size - LENGTH_SIZE - 1)
                             : 0;
    if (packed_size <= 0)
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow g_autofree */
        return;
    out->len = body;
    cln_buffer_append_be(out, size, LENGTH_SIZE);
    cln_buffer_append(out, cln_bytes(packed, (gsize)packed_size));
    out->data[start + FLAGS_AT] |= CLN_FRAME_COMPRESSED;
    cln_frame_end(start, out);
}

gsize cln_frame_decompressed_size(ClnBytes body)
{
    gsize claimed = cln_unpack_be(&(ClnUnpacker){body}, LENGTH_SIZE);
    return MIN(claimed, MIN(body.len * MAX_LZ4_RATIO, G_MAXINT32));
}

gboolean cln_frame_decompress(ClnBytes body, ClnBuffer *out, GError **error)
{
    gsize size = cln_frame_decompressed_size(body);
    ClnUnpacker in = {body};
    gboolean is_whole =
        cln_unpack_be(&in, LENGTH_SIZE) == size && in.rest.len <= G_MAXINT32 && !in.overrun;
    if (is_whole && size)
        is_whole =
            LZ4_decompress_safe((const char *)in.rest.data, (char *)cln_buffer_extend(out, size),
                                (int)in.rest.len, (int)size) == (int)size;
    return is_whole || cln_fail(error, CLN_ERROR_MALFORMED, "the frame's body is not LZ4");
}

ClnUnpacker cln_frame_open(const ClnFrame *frame, ClnBytes body)
{
    ClnUnpacker in = {body};
    if (frame->is_response && frame->flags & CLN_FRAME_TRACED)
        cln_unpack_bytes(&in, TRACING_ID_SIZE);
    if (frame->is_response && frame->flags & CLN_FRAME_HAS_WARNINGS) {
        for (guint left = cln_native_take_short(&in); left && !in.overrun; left--)
            cln_native_take_string(&in);
    }
    if (frame->flags & CLN_FRAME_HAS_PAYLOAD) {
        for (guint left = cln_native_take_short(&in); left && !in.overrun; left--) {
            cln_native_take_string(&in);
            cln_native_take_bytes(&in);
        }
    }
    return in;
}
