#include "timeuuid.h"

#include <uuid.h>

/* A TimeUUID counts ticks of 100 ns from 15 October 1582. */
#define TICKS_BEFORE_1970 G_GUINT64_CONSTANT(0x01b21dd213814000)

/* libuuid makes them only for the present moment, and the demo posts are dated in the past. */
char *timeuuid_new(gint64 when)
{
    guint64 ticks = TICKS_BEFORE_1970 + (guint64)when * 10;
    return g_strdup_printf("%08x-%04x-1%03x-%04x-%04x%08x", (guint32)ticks, (guint16)(ticks >> 32),
                           (guint)(ticks >> 48) & 0xfff, (g_random_int() & 0x3fff) | 0x8000,
                           (g_random_int() & 0xffff) | 0x0100, g_random_int());
}

gboolean timeuuid_is_valid(const char *text)
{
    uuid_t id;
    return uuid_parse(text, id) == 0 && uuid_type(id) == UUID_TYPE_DCE_TIME;
}

gint64 timeuuid_time(const char *text)
{
    uuid_t id;
    struct timeval time;
    if (!timeuuid_is_valid(text) || uuid_parse(text, id) != 0 || uuid_time(id, &time) < 0)
        return 0;
    /* Sixty bits end in the year 5236. Anything later is an early time that has wrapped. */
    const gint64 last = ((G_GUINT64_CONSTANT(1) << 60) - TICKS_BEFORE_1970) / 10000000;
    return time.tv_sec > last ? 0 : time.tv_sec * G_USEC_PER_SEC + time.tv_usec;
}
