/* murmur3.h: the hash function of Murmur3Partitioner.
 * Threads: any. */
#pragma once

#include "base/bytes.h"

/* Returns the first half of MurmurHash3 x64 128 with seed 0, as Cassandra computes it. Cassandra
 * sign-extends the bytes after the last whole block, so a library's MurmurHash3 would give
 * different tokens. */
gint64 cln_murmur3(ClnBytes key);
