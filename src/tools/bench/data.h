/* data.h: the benchmark's schema and the calls on it, independent of any protocol.
 *
 * Rows and columns are numbered, and a key or a name is derived from the number. A value is a hash
 * of its row, its name and its timestamp. So a reply can be checked without remembering the writes.
 */
#pragma once

#include "model/write.h"

/* The benchmark touches no other keyspace. */
#define CLN_BENCH_KEYSPACE "ColonnadeBench"

/* The TTL of the family Series, in seconds. A macro, because a CQL statement has it as text. */
#define CLN_BENCH_TTL 2

/* The bytes in a value, except in Blobs and Series. Those of Rows can be made larger. */
#define CLN_BENCH_VALUE_SIZE 34

typedef enum {
    CLN_BENCH_NO_NAMES,
    CLN_BENCH_LABELS, /* "C0", "C1" and so on */
    CLN_BENCH_LONGS,
    CLN_BENCH_TIME_UUIDS,
} ClnBenchNameType;

typedef struct {
    const char *name;
    ClnBenchNameType columns;
    ClnBenchNameType supers; /* CLN_BENCH_NO_NAMES in a standard family */
    gboolean expires; /* its columns have CLN_BENCH_TTL, and its tombstones no grace period */
} ClnBenchFamily;

typedef enum {
    CLN_BENCH_ROWS,
    CLN_BENCH_SENSORS,
    CLN_BENCH_TIMELINES,
    CLN_BENCH_QUEUE,
    CLN_BENCH_COMMENTS,
    CLN_BENCH_FAT,
    CLN_BENCH_BLOBS,
    CLN_BENCH_SERIES,
    CLN_BENCH_TRIMMED,
    CLN_BENCH_FAMILIES,
} ClnBenchFamilyId;

extern const ClnBenchFamily cln_bench_families[CLN_BENCH_FAMILIES];

/* The column that has the large value in a row of Blobs. Small ones come before it. */
#define CLN_BENCH_BLOB ((guint64)G_MAXINT64)

/* A set of families, with a bit for each id. Every run has the basic ones. It has any other only if
 * a workload needs it, since not every server or API can have those. */
typedef guint ClnBenchFamilySet;
#define CLN_BENCH_BASIC_FAMILIES ((1U << CLN_BENCH_BLOBS) - 1)

static inline gboolean cln_bench_has_family(ClnBenchFamilySet families, ClnBenchFamilyId family)
{
    return (families >> family & 1) != 0;
}

/* Returns NULL for CLN_BENCH_NO_NAMES. */
const char *cln_bench_comparator(ClnBenchNameType names);

/* Returns the <Keyspace> element for Colonnade or Cassandra 0.6, which the caller frees. */
char *cln_bench_schema_xml(ClnBenchFamilySet families);

typedef enum {
    CLN_BENCH_PUT,
    CLN_BENCH_DELETE,
    CLN_BENCH_TRIM,         /* deletes the range of all columns before the call's one column */
    CLN_BENCH_SLICE,        /* of columns, which in a super family are those of one super column */
    CLN_BENCH_SLICE_SUPERS, /* of whole super columns */
} ClnBenchVerb;

/* Consecutive numbers. They count down from @first if they are what a reversed slice selects. */
typedef struct {
    guint64 first;
    guint count;
} ClnBenchRange;

/* @supers and @columns are what a write changes, or what a slice must return. */
typedef struct {
    ClnBenchVerb verb;
    ClnBenchFamilyId family;
    guint64 row;
    ClnBenchRange supers, columns;
    gint64 timestamp; /* of a write; for a slice, the oldest that it may return */
    guint value_size; /* in Rows */

    guint limit;
    gboolean is_reversed;
    gboolean has_start; /* the slice starts at a named column, not at one end of the row */
    /* If not 0, the monotonic time in microseconds from which the slice's columns may expire. */
    gint64 expires;
} ClnBenchCall;

static inline gboolean cln_bench_is_read(const ClnBenchCall *call)
{
    return call->verb >= CLN_BENCH_SLICE;
}

/* A slice that a stalled server answers this late has no one right reply. */
static inline gboolean cln_bench_may_have_expired(const ClnBenchCall *call)
{
    return call->expires && g_get_monotonic_time() >= call->expires;
}

/* The bytes of the names and the values that @call puts. */
gsize cln_bench_payload(const ClnBenchCall *call);

/* Memory for one key, name or value. The next three functions return bytes that point into it. A
 * value that is too large for it lasts only until the next such value is made. */
typedef struct {
    guint8 bytes[48];
} ClnBenchScratch;

ClnBytes cln_bench_key(guint64 row, ClnBenchScratch *scratch);
ClnBytes cln_bench_name(ClnBenchNameType names, guint64 number, ClnBenchScratch *scratch);
ClnBytes cln_bench_value(const ClnBenchCall *call, guint64 super, guint64 column, gint64 timestamp,
                         ClnBenchScratch *scratch);

/* SplitMix64's finalizer: a hash of @value that has no collisions. */
static inline guint64 cln_bench_mix(guint64 value)
{
    value = (value ^ value >> 30) * G_GUINT64_CONSTANT(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * G_GUINT64_CONSTANT(0x94d049bb133111eb);
    return value ^ value >> 31;
}

/* Checks of a slice's reply. An index counts from 0 in the reply. They fail with CLN_BENCH_WRONG.
 */

gboolean cln_bench_check_count(guint count, guint expected, const char *what, GError **error);
gboolean cln_bench_check_super(const ClnBenchCall *call, guint index, ClnBytes name,
                               GError **error);
gboolean cln_bench_check_column(const ClnBenchCall *call, guint super_index, guint index,
                                const ClnColumn *column, GError **error);
