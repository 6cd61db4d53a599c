/* block.h: the header of a block. A segment is a series of blocks, each of which has some commits,
 * as they are in the commit log. README.md has the layout. Threads: any. */
#pragma once

#include "store/embedded/log/record.h"

enum {
    CLN_BLOCK_HEADER_SIZE = 40,
};

typedef struct {
    guint64 size;      /* of its commits; it may have none */
    ClnCommitMark end; /* the last commit so far, with a time up to which none is missing */
} ClnBlockHeader;

void cln_block_header_encode(ClnBlockHeader header, guint8 *out);

/* Returns FALSE if the checksum is wrong. */
gboolean cln_block_header_decode(const guint8 *bytes, ClnBlockHeader *out);
