/* collation.h: the token of CollatingOrderPreservingPartitioner.
 * Threads: any. */
#pragma once

#include "base/buffer.h"

/* Appends the collation key of @text. For ASCII, it is exactly the key of Java's en_US Collator.
 * Other characters sort after "z", by their UTF-16 code units, and a byte that is not UTF-8 counts
 * as U+FFFD. */
void cln_collation_key(ClnBytes text, ClnBuffer *out);
