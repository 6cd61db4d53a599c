/* target.h: what each fuzz target defines. It aborts where it finds a fault.
 * libFuzzer calls it under tests/fuzz/run, and replay.c under `make check`. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Takes the bytes before the next @separator, or all, off the front of @input. */
static inline ClnBytes take_field(ClnBytes *input, guint8 separator)
{
    const guint8 *end = input->len ? memchr(input->data, separator, input->len) : NULL;
    ClnBytes field = cln_bytes(input->data, end ? (gsize)(end - input->data) : input->len);
    *input = cln_bytes_after(*input, field.len + (end != NULL));
    return field;
}
