/* A set of the serials of page groups and large values. They are mostly consecutive, so it is a
 * sparse bitmap. */
#include "store/embedded/scrub/private.h"

enum {
    SERIALS_PER_BLOCK = 1024,
};

typedef struct {
    guint64 number; /* first, because it is the key in the hash table */
    guint8 bits[SERIALS_PER_BLOCK / 8];
} BitmapBlock;

GHashTable *cln_serial_set_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

gboolean cln_serial_set_has(GHashTable *set, guint64 serial)
{
    const BitmapBlock *block = g_hash_table_lookup(set, &(guint64){serial / SERIALS_PER_BLOCK});
    return block && (block->bits[serial % SERIALS_PER_BLOCK / 8] >> serial % 8 & 1);
}

gboolean cln_serial_set_add(GHashTable *set, guint64 serial)
{
    if (cln_serial_set_has(set, serial))
        return FALSE;
    BitmapBlock *block = g_hash_table_lookup(set, &(guint64){serial / SERIALS_PER_BLOCK});
    if (!block) {
        block = g_new0(BitmapBlock, 1);
        block->number = serial / SERIALS_PER_BLOCK;
        g_hash_table_add(set, block);
    }
    block->bits[serial % SERIALS_PER_BLOCK / 8] |= 1 << serial % 8;
    return TRUE;
}
