/* ordered.h: joining byte strings so that the whole sorts as its parts do.
 *
 * A part is written with each 00 as 00 FF, and closed by 00 01. No part is then a prefix of
 * another, so whatever follows it cannot change the order. */
#pragma once

#include "base/buffer.h"

void cln_ordered_append(ClnBuffer *out, ClnBytes part);

/* Makes a part of what @buffer holds from @start on, in place. */
void cln_ordered_close(ClnBuffer *buffer, gsize start);

/* Returns the length of the part that @bytes starts with, and appends its content to @out, if
 * that is not NULL. */
gsize cln_ordered_read(ClnBytes bytes, ClnBuffer *out);

/* The same, for a part whose every byte was XORed with @mask. */
gsize cln_ordered_read_masked(ClnBytes bytes, guint8 mask, ClnBuffer *out);

/* Changes @prefix into the least string that sorts after everything it begins. It must hold a
 * byte other than FF, as it does whenever it ends in a part. */
void cln_ordered_skip_past(ClnBuffer *prefix);
