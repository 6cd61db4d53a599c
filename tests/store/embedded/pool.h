/* pool.h: random names and keys, in their order, so that the model can know each by its number. */
#pragma once

#include "../../support/checks.h"
#include "model/partitioner.h"
#include "model/type.h"

enum {
    MAX_VALUE_SIZE = 10 << 20,
};

typedef struct {
    const ClnType *type; /* NULL for keys */
    ClnBytes *at;
    gint count;
} Pool;

/* Each has up to @count members, no two of which compare equal, and lasts as long as @arena.
 * Names get a comparator at random. */
Pool pool_of_names(GStringChunk *arena, gint count);
Pool pool_of_keys(GStringChunk *arena, const ClnPartitioner *partitioner, gint count);
void pool_clear(Pool *pool);

/* Bytes that do not compress, and that last as long as the process. At most MAX_VALUE_SIZE. */
ClnBytes random_noise(gsize len);

static inline gint random_int(gint limit)
{
    return (gint)random_below((gsize)limit);
}

static inline gboolean one_in(gint chances)
{
    return random_int(chances) == 0;
}

/* From 1 to @most, with each order of magnitude about as likely. */
static inline gint random_size(gint most)
{
    gint limit = 2 << random_below(g_bit_storage((gulong)most));
    return 1 + random_int(MIN(limit, most));
}

#define PICK(array) ((array)[random_below(G_N_ELEMENTS(array))])
