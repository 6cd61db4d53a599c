#include "store/embedded/backup/block.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static guint64 checksum_of(const guint8 *header)
{
    return XXH3_64bits(header + 8, CLN_BLOCK_HEADER_SIZE - 8);
}

void cln_block_header_encode(ClnBlockHeader header, guint8 *out)
{
    cln_put_be(out + 8, header.size, 8);
    cln_put_be(out + 16, header.end.sequence, 8);
    cln_put_be(out + 24, header.end.checksum, 8);
    cln_put_be(out + 32, (guint64)header.end.time, 8);
    cln_put_be(out, checksum_of(out), 8);
}

gboolean cln_block_header_decode(const guint8 *bytes, ClnBlockHeader *out)
{
    *out = (ClnBlockHeader){cln_load_be(bytes + 8, 8),
                            {cln_load_be(bytes + 16, 8), cln_load_be(bytes + 24, 8),
                             (gint64)cln_load_be(bytes + 32, 8)}};
    return cln_load_be(bytes, 8) == checksum_of(bytes);
}
