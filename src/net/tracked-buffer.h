/* tracked-buffer.h: a connection's buffer, whose capacity counts against MaxBufferedInMB.
 * Threads: one at a time. */
#pragma once

#include "base/buffer.h"
#include "net/limits.h"

enum {
    CLN_BUFFER_INITIAL_SIZE = 16 * 1024,
    /* This much of each buffer is not counted, so that small requests still work when large ones
     * have used up the limit. */
    CLN_BUFFER_FREE_SIZE = 64 * 1024,
};

/* All zeros is an empty buffer. */
typedef struct {
    ClnBuffer bytes;
    gsize counted;
} ClnTrackedBuffer;

/* Makes room for more than @extra bytes. Fails at the limit, or if the system is out of memory. */
gboolean cln_tracked_buffer_reserve(ClnTrackedBuffer *buffer, gsize extra, ClnLimits *limits);

/* Counts any growth that came from appending to @bytes directly, even beyond the limit. */
void cln_tracked_buffer_recount(ClnTrackedBuffer *buffer, ClnLimits *limits);

void cln_tracked_buffer_clear(ClnTrackedBuffer *buffer, ClnLimits *limits);
