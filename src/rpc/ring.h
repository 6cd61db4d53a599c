/* ring.h: what both APIs say of the ring. One server holds all of it. */
#pragma once

#include "rpc/call.h"

/* Returns the server's token as text, which the caller frees. The range from it to itself is the
 * whole ring. */
static inline char *cln_ring_token(const ClnCall *call)
{
    ClnBuffer text = {0};
    call->schema->partitioner->format(CLN_EMPTY, &text);
    cln_buffer_append_byte(&text, '\0');
    return (char *)text.data;
}
