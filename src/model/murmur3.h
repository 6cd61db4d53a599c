/* murmur3.h: the hash of Murmur3Partitioner. */
#pragma once

#include "base/bytes.h"

/* The first half of MurmurHash3 x64 128 with seed 0, as Cassandra computes it. It extends the sign
 * of the bytes after the last whole block, so a library's MurmurHash3 gives other tokens. */
gint64 cln_murmur3(ClnBytes key);
