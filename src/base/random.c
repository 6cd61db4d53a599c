#include "base/random.h"

/* Knuth's 64-bit linear congruential generator, of which only the high bits are good. */
guint32 cln_random(void)
{
    static _Thread_local guint64 state;
    if (G_UNLIKELY(!state))
        state = (guint64)g_random_int() << 32 | g_random_int();
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (guint32)(state >> 32);
}
