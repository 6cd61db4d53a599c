#include "base/ordered.h"

enum {
    ESCAPED_ZERO = 0xff,
    TERMINATOR = 0x01,
};

void cln_ordered_append(ClnBuffer *out, ClnBytes component)
{
    gsize start = out->len;
    cln_buffer_append(out, component);
    cln_ordered_encode(out, start);
}

void cln_ordered_encode(ClnBuffer *buffer, gsize start)
{
    gsize from = buffer->len, zeros = 0;
    for (gsize i = start; i < from; i++)
        zeros += buffer->data[i] == 0;
    cln_buffer_extend(buffer, zeros);
    /* Moves bytes backwards from the end. Those before the first zero are already in place. */
    for (gsize to = buffer->len; to > from;) {
        guint8 byte = buffer->data[--from];
        if (byte == 0)
            buffer->data[--to] = ESCAPED_ZERO;
        buffer->data[--to] = byte;
    }
    cln_buffer_append_be(buffer, TERMINATOR, 2);
}

gsize cln_ordered_read(ClnBytes bytes, ClnBuffer *out)
{
    return cln_ordered_read_masked(bytes, 0, out);
}

gsize cln_ordered_read_masked(ClnBytes bytes, guint8 mask, ClnBuffer *out)
{
    guint8 *to = out ? cln_buffer_reserve(out, bytes.len) : NULL;
    gsize at = 0, len = 0;
    for (;; at++, len++) {
        g_assert(at + 1 < bytes.len);
        guint8 byte = bytes.data[at] ^ mask;
        if (byte == 0 && (bytes.data[++at] ^ mask) == TERMINATOR)
            break;
        if (to)
            to[len] = byte;
    }
    if (out)
        out->len += len;
    return at + 1;
}

void cln_prefix_successor(ClnBuffer *prefix)
{
    while (prefix->len && prefix->data[prefix->len - 1] == 0xff)
        prefix->len--;
    g_assert(prefix->len);
    prefix->data[prefix->len - 1]++;
}
