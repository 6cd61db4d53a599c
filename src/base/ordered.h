/* ordered.h: an order-preserving encoding for keys that are made of several byte strings. Encoded
 * components are concatenated, and memcmp then orders the keys component by component.
 *
 * In a component, each byte 00 is written as 00 FF, and the terminator 00 01 follows. So "a" is 61
 * 00 01. No encoded component is a prefix of another, and what comes after it cannot change the
 * order. This is part of the disk format.
 * Threads: any. */
#pragma once

#include "base/buffer.h"

/* Appends @component, encoded. */
void cln_ordered_append(ClnBuffer *out, ClnBytes component);

/* Encodes the bytes of @buffer from @start on as one component, in place. */
void cln_ordered_encode(ClnBuffer *buffer, gsize start);

/* Returns the encoded length of the component that @bytes starts with. Unless @out is NULL, it
 * appends the decoded component to it. */
gsize cln_ordered_read(ClnBytes bytes, ClnBuffer *out);

/* Like cln_ordered_read, for a component whose every byte was XORed with @mask. */
gsize cln_ordered_read_masked(ClnBytes bytes, guint8 mask, ClnBuffer *out);

/* Changes @prefix into the smallest string that sorts after every string with that prefix: 61 FF
 * becomes 62. It must contain a byte other than FF, as any encoded component does. */
void cln_prefix_successor(ClnBuffer *prefix);
