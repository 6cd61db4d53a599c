/* checks.h: assertions and random bytes for the unit tests. GTest prints the seed of each run, and
 * --seed repeats it. */
#pragma once

#include "base/buffer.h"
#include "model/partitioner.h"

#define BYTES(literal) ((ClnBytes){(const guint8 *)(literal), sizeof(literal) - 1})

#define assert_bytes(actual, expected)                                                             \
    G_STMT_START                                                                                   \
    {                                                                                              \
        ClnBytes actual_ = (actual), expected_ = (expected);                                       \
        if (!cln_bytes_equal(actual_, expected_))                                                  \
            g_error("%s: got %s, not %s", G_STRLOC, CLN_QUOTE(actual_), CLN_QUOTE(expected_));     \
    }                                                                                              \
    G_STMT_END

#define assert_holds(text, part) assert_holds_at(G_STRLOC, (text), (part), TRUE)
#define assert_lacks(text, part) assert_holds_at(G_STRLOC, (text), (part), FALSE)

static inline void assert_holds_at(const char *place, const char *text, const char *part,
                                   gboolean wanted)
{
    if (!text || (strstr(text, part) != NULL) != wanted)
        g_error("%s: expected %s\"%s\" in: %s", place, wanted ? "" : "no ", part,
                text ? text : "NULL");
}

static inline int sign(int order)
{
    return (order > 0) - (order < 0);
}

static inline guint random_below(gsize limit)
{
    return (guint)g_test_rand_int_range(0, (gint32)limit);
}

/* Mostly the values at which signed, unsigned and escaped orders part ways. */
static inline guint8 random_edgy_byte(void)
{
    static const guint8 edges[] = {0x00, 0x01, 0x7f, 0x80, 0x81, 0xfe, 0xff};
    return random_below(4) ? edges[random_below(sizeof edges)] : (guint8)random_below(256);
}

static inline void append_edgy_bytes(ClnBuffer *out, gsize count)
{
    while (count--)
        cln_buffer_append_byte(out, random_edgy_byte());
}

/* Compares two row keys by token, and then by key. */
static inline int compare_row_keys(const ClnPartitioner *partitioner, ClnBytes a, ClnBytes b)
{
    g_auto(ClnBuffer) token_a = {0};
    g_auto(ClnBuffer) token_b = {0};
    partitioner->token_of(a, &token_a);
    partitioner->token_of(b, &token_b);
    int order = cln_bytes_compare(cln_buffer_bytes(&token_a), cln_buffer_bytes(&token_b));
    return order ? order : cln_bytes_compare(a, b);
}
