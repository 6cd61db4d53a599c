/* tracked-buffer.h: a connection's buffer, whose size counts against the limit on all of them.
 * Threads: one at a time. */
#pragma once

#include "base/buffer.h"
#include "net/limits.h"

enum {
    CLN_HELD_FIRST_SIZE = 16 * 1024,
    /* This much of each is not counted, so small calls go on whatever large ones have taken. */
    CLN_HELD_FREE_SIZE = 64 * 1024,
};

/* All zeros is an empty one. */
typedef struct {
    ClnBuffer bytes;
    gsize counted;
} ClnTrackedBuffer;

/* Makes room for more than @extra bytes. Fails where the limit or the system has none to give. */
gboolean cln_tracked_buffer_reserve(ClnTrackedBuffer *held, gsize extra, ClnLimits *limits);

/* Counts what the buffer has grown by in other ways, even past the limit. */
void cln_tracked_buffer_recount(ClnTrackedBuffer *held, ClnLimits *limits);

void cln_tracked_buffer_clear(ClnTrackedBuffer *held, ClnLimits *limits);
