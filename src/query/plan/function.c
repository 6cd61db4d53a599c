#include "query/plan/function.h"

#include <uuid.h>

#include "base/error.h"
#include "model/scalar.h"

enum {
    TICKS_PER_MILLISECOND = 1000 * CLN_TICKS_PER_MICROSECOND,
};

/* UUIDs */

/* The store's timestamps are unique in this process, and a random node id tells processes apart. */
static void now(ClnBytes none G_GNUC_UNUSED, ClnStore *store, ClnBuffer *out)
{
    static uuid_t random;
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        uuid_generate_random(random);
        g_once_init_leave(&is_ready, TRUE);
    }
    cln_scalar_time_uuid((cln_store_timestamp(store) - CLN_UUID_EPOCH) * CLN_TICKS_PER_MICROSECOND,
                         cln_load_be(random + 8, 8), out);
}

static void random_uuid(ClnBytes none G_GNUC_UNUSED, ClnStore *store G_GNUC_UNUSED, ClnBuffer *out)
{
    uuid_generate_random(cln_buffer_extend(out, sizeof(uuid_t)));
}

static gint64 first_tick(ClnBytes timestamp)
{
    const gint64 epoch = CLN_UUID_EPOCH / 1000, time = (gint64)cln_load_be(timestamp.data, 8);
    return (CLAMP(time, epoch, epoch + CLN_LAST_TICK / TICKS_PER_MILLISECOND) - epoch) *
           TICKS_PER_MILLISECOND;
}

static void min_time_uuid(ClnBytes timestamp, ClnStore *store G_GNUC_UNUSED, ClnBuffer *out)
{
    cln_scalar_time_uuid(first_tick(timestamp), CLN_LOWEST_NODE, out);
}

static void max_time_uuid(ClnBytes timestamp, ClnStore *store G_GNUC_UNUSED, ClnBuffer *out)
{
    cln_scalar_time_uuid(first_tick(timestamp) + TICKS_PER_MILLISECOND - 1, CLN_HIGHEST_NODE, out);
}

/* Time conversions. The argument's size tells whether it is a timeuuid, a timestamp or a date. */

static gint64 milliseconds_of(ClnBytes time)
{
    if (time.len == sizeof(uuid_t))
        return cln_scalar_tick_of(time.data) / TICKS_PER_MILLISECOND + CLN_UUID_EPOCH / 1000;
    gint64 number = (gint64)cln_load_be(time.data, time.len);
    return time.len == 8 ? number : (number - CLN_CQL_EPOCH_DAY) * CLN_MILLISECONDS_PER_DAY;
}

static void to_timestamp(ClnBytes time, ClnStore *store G_GNUC_UNUSED, ClnBuffer *out)
{
    cln_buffer_append_be(out, (guint64)milliseconds_of(time), 8);
}

static void to_date(ClnBytes time, ClnStore *store G_GNUC_UNUSED, ClnBuffer *out)
{
    gint64 days = cln_floor_divide(milliseconds_of(time), CLN_MILLISECONDS_PER_DAY);
    cln_buffer_append_be(out, (guint64)CLAMP(days + CLN_CQL_EPOCH_DAY, 0, G_MAXUINT32), 4);
}

static const ClnCqlFunction functions[] = {
    {"now", CLN_NATIVE_CUSTOM, CLN_NATIVE_TIMEUUID, now},
    {"uuid", CLN_NATIVE_CUSTOM, CLN_NATIVE_UUID, random_uuid},
    {"mintimeuuid", CLN_NATIVE_TIMESTAMP, CLN_NATIVE_TIMEUUID, min_time_uuid},
    {"maxtimeuuid", CLN_NATIVE_TIMESTAMP, CLN_NATIVE_TIMEUUID, max_time_uuid},
    {"dateof", CLN_NATIVE_TIMEUUID, CLN_NATIVE_TIMESTAMP, to_timestamp},
    {"unixtimestampof", CLN_NATIVE_TIMEUUID, CLN_NATIVE_BIGINT, to_timestamp},
    {"totimestamp", CLN_NATIVE_TIMEUUID, CLN_NATIVE_TIMESTAMP, to_timestamp},
    {"totimestamp", CLN_NATIVE_DATE, CLN_NATIVE_TIMESTAMP, to_timestamp},
    {"tounixtimestamp", CLN_NATIVE_TIMESTAMP, CLN_NATIVE_BIGINT, to_timestamp},
    {"tounixtimestamp", CLN_NATIVE_TIMEUUID, CLN_NATIVE_BIGINT, to_timestamp},
    {"tounixtimestamp", CLN_NATIVE_DATE, CLN_NATIVE_BIGINT, to_timestamp},
    {"todate", CLN_NATIVE_TIMESTAMP, CLN_NATIVE_DATE, to_date},
    {"todate", CLN_NATIVE_TIMEUUID, CLN_NATIVE_DATE, to_date},
};

/* Finds a conversion such as intAsBlob or blobAsInt. */
static gboolean find_conversion(const char *name, ClnCqlFunction *found)
{
    gboolean is_to_blob = g_str_has_suffix(name, "asblob");
    if (!is_to_blob && !g_str_has_prefix(name, "blobas"))
        return FALSE;
    gsize len = strlen(name) - strlen("asblob");
    ClnScalarId id =
        cln_native_scalar_named(cln_bytes(is_to_blob ? name : name + strlen("blobas"), len));
    if (id)
        *found = is_to_blob ? (ClnCqlFunction){name, id, CLN_NATIVE_BLOB}
                            : (ClnCqlFunction){name, CLN_NATIVE_BLOB, id};
    return found->name != NULL;
}

gboolean cln_cql_find_function(const char *name, const ClnType *argument, ClnCqlFunction *found,
                               GError **error)
{
    static const char *const unsupported[] = {"min", "max", "sum", "avg", NULL};
    *found = (ClnCqlFunction){0};
    for (const ClnCqlFunction *each = functions; each < functions + G_N_ELEMENTS(functions);
         each++) {
        if (g_str_equal(each->name, name) &&
            (!found->name || (argument && cln_native_scalar_of(argument) == each->argument)))
            *found = *each;
    }
    if (found->name || find_conversion(name, found))
        return TRUE;
    if (g_strv_contains(unsupported, name))
        return cln_invalid(error, "%s() is not supported; COUNT is the only aggregate", name);
    if (g_str_has_suffix(name, "json"))
        return cln_invalid(error, "JSON is not supported");
    return cln_invalid(error, "there is no function %s, and user-defined ones are not supported",
                       CLN_QUOTE_TEXT(name));
}

gboolean cln_cql_type_is_assignable(const ClnType *type, const ClnType *wanted)
{
    static const ClnScalarId widenings[][2] = {
        {CLN_NATIVE_ASCII, CLN_NATIVE_TEXT},       {CLN_NATIVE_TIMEUUID, CLN_NATIVE_UUID},
        {CLN_NATIVE_TIMESTAMP, CLN_NATIVE_BIGINT}, {CLN_NATIVE_BIGINT, CLN_NATIVE_TIMESTAMP},
        {CLN_NATIVE_COUNTER, CLN_NATIVE_BIGINT},   {CLN_NATIVE_BIGINT, CLN_NATIVE_COUNTER},
        {CLN_NATIVE_INT, CLN_NATIVE_VARINT},       {CLN_NATIVE_BIGINT, CLN_NATIVE_VARINT},
    };
    ClnScalarId from = cln_native_scalar_of(type), to = cln_native_scalar_of(wanted);
    gboolean fits = cln_type_equal(type, wanted) || (from && from == to) || to == CLN_NATIVE_BLOB;
    for (gsize i = 0; i < G_N_ELEMENTS(widenings); i++)
        fits |= from == widenings[i][0] && to == widenings[i][1];
    return fits;
}

/* Aggregates */

static const ClnType *count_type(const ClnType *argument G_GNUC_UNUSED)
{
    return cln_native_type(CLN_NATIVE_BIGINT);
}

static ClnBytes count_finish(ClnCqlAccumulator *state)
{
    cln_buffer_append_be(&state->value, state->count, 8);
    return cln_buffer_bytes(&state->value);
}

static const ClnCqlAggregate aggregates[] = {
    {"count", "COUNT takes *, or one column", count_type, NULL, count_finish},
};

const ClnCqlAggregate *cln_cql_find_aggregate(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(aggregates); i++) {
        if (g_str_equal(aggregates[i].name, name))
            return &aggregates[i];
    }
    return NULL;
}
