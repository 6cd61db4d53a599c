#include "tools/migrate/compare.h"

#include "protocol/thrift/wire.h"

enum {
    SLACK_SECONDS = 5, /* for rounding, and for the time that a write takes */
};

/* An expiry that is not exact is the latest that there can be. So only an exact one can be known to
 * be the later of two. */
static char *compare_expiry(const ClnDatum *source, const ClnDatum *target)
{
    if (!source->life != !target->life)
        return g_strdup_printf("it expires only on the %s", source->life ? "source" : "target");
    gint64 longer = target->expires - source->expires;
    if (ABS(longer) <= SLACK_SECONDS || (longer > 0 ? target : source)->life != CLN_LIFE_EXACT)
        return NULL;
    return g_strdup_printf("it expires %" G_GINT64_FORMAT " seconds %s on the target", ABS(longer),
                           longer > 0 ? "later" : "sooner");
}

char *cln_compare_columns(const ClnShape *family, const ClnDatum *source, const ClnDatum *target)
{
    if (cln_bytes_equal(source->value, target->value)) {
        if (source->timestamp == target->timestamp)
            return compare_expiry(source, target);
        return g_strdup_printf("the timestamp is %" G_GINT64_FORMAT
                               " on the source and %" G_GINT64_FORMAT " on the target",
                               source->timestamp, target->timestamp);
    }
    if (family->is_counter && source->value.len == 8 && target->value.len == 8)
        return g_strdup_printf("the counter is %" G_GINT64_FORMAT
                               " on the source and %" G_GINT64_FORMAT " on the target",
                               cln_value_i64(source->value.data),
                               cln_value_i64(target->value.data));
    return g_strdup_printf("the value is %s on the source and %s on the target",
                           CLN_QUOTE(source->value), CLN_QUOTE(target->value));
}

gboolean cln_compare_may_have_expired(const ClnDatum *datum, gint64 now)
{
    return datum->life && datum->expires <= now + SLACK_SECONDS;
}
