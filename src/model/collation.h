/* collation.h: the token of CollatingOrderPreservingPartitioner. */
#pragma once

#include "base/buffer.h"

/* Appends the key that Java's en_US Collator gives @text, exactly so for ASCII. Other characters
 * sort after "z" by their UTF-16 code units, and a byte that is not UTF-8 counts as U+FFFD. */
void cln_collation_key(ClnBytes text, ClnBuffer *out);
