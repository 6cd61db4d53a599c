#include "model/murmur3.h"

enum {
    WORD = 8,
    BLOCK = 2 * WORD,
};

static const guint64 C1 = 0x87c37b91114253d5, C2 = 0x4cf5ad432745937f;

static guint64 rotate(guint64 word, int bits)
{
    return word << bits | word >> (64 - bits);
}

static guint64 scramble_low(guint64 word)
{
    return rotate(word * C1, 31) * C2;
}

static guint64 scramble_high(guint64 word)
{
    return rotate(word * C2, 33) * C1;
}

static guint64 avalanche(guint64 word)
{
    word = (word ^ word >> 33) * 0xff51afd7ed558ccd;
    word = (word ^ word >> 33) * 0xc4ceb9fe1a85ec53;
    return word ^ word >> 33;
}

static guint64 load_le(const guint8 *at)
{
    return GUINT64_SWAP_LE_BE(cln_load_be(at, WORD));
}

gint64 cln_murmur3(ClnBytes key)
{
    guint64 low = 0, high = 0;
    ClnBytes rest = key;
    for (; rest.len >= BLOCK; rest = cln_bytes_after(rest, BLOCK)) {
        low = (rotate(low ^ scramble_low(load_le(rest.data)), 27) + high) * 5 + 0x52dce729;
        high = (rotate(high ^ scramble_high(load_le(rest.data + WORD)), 31) + low) * 5 + 0x38495ab5;
    }
    guint64 tail[2] = {0};
    for (gsize i = 0; i < rest.len; i++)
        tail[i / WORD] ^= (guint64)(gint64)(gint8)rest.data[i] << (i % WORD * 8);
    low ^= scramble_low(tail[0]) ^ key.len;
    high ^= scramble_high(tail[1]) ^ key.len;
    low += high;
    high += low;
    return (gint64)(avalanche(low) + avalanche(high));
}
