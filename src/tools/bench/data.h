/* data.h: the benchmark's schema, and the calls on it, in no protocol's terms.
 *
 * Rows and columns go by numbers, from which their keys and names are spelled. A value is a hash
 * of its place and its timestamp, so any reply can be checked without remembering the writes. */
#pragma once

#include "base/bytes.h"

/* The only keyspace that is ever named. */
#define CLN_BENCH_KEYSPACE "ColonnadeBench"

typedef enum {
    CLN_BENCH_NO_NAMES,
    CLN_BENCH_LABELS,
    CLN_BENCH_NUMBERS,
    CLN_BENCH_MOMENTS,
} ClnBenchNames;

typedef struct {
    const char *name;
    ClnBenchNames columns;
    ClnBenchNames supers; /* none in a standard family */
} ClnBenchFamily;

typedef enum {
    CLN_BENCH_ROWS,
    CLN_BENCH_SENSORS,
    CLN_BENCH_TIMELINES,
    CLN_BENCH_QUEUE,
    CLN_BENCH_COMMENTS,
    CLN_BENCH_FAT,
    CLN_BENCH_FAMILIES,
} ClnBenchFamilyId;

extern const ClnBenchFamily cln_bench_families[CLN_BENCH_FAMILIES];

const char *cln_bench_comparator(ClnBenchNames names);

/* Returns the <Keyspace> element for Colonnade or Cassandra 0.6, which the caller frees. */
char *cln_bench_schema_xml(void);

typedef enum {
    CLN_BENCH_PUT,
    CLN_BENCH_DELETE,
    CLN_BENCH_SLICE,        /* of columns, which in a super family are those of one super column */
    CLN_BENCH_SLICE_SUPERS, /* of whole super columns */
} ClnBenchVerb;

/* Consecutive numbers. At the level of a reversed slice they count down. */
typedef struct {
    guint64 first;
    guint count;
} ClnBenchSpan;

/* The spans are what a write changes, or what a slice must return. */
typedef struct {
    ClnBenchVerb verb;
    ClnBenchFamilyId family;
    guint64 row;
    ClnBenchSpan supers, columns;
    gint64 timestamp; /* of a write; for a slice, the oldest that it may return */

    guint limit;
    gboolean is_reversed;
    gboolean has_start; /* the slice names its first column, and does not start at the row's end */
} ClnBenchCall;

static inline gboolean cln_bench_is_read(const ClnBenchCall *call)
{
    return call->verb >= CLN_BENCH_SLICE;
}

/* Room for a key, a name or a value. Each function returns a part of it. */
typedef struct {
    guint8 bytes[48];
} ClnBenchText;

ClnBytes cln_bench_key(guint64 row, ClnBenchText *room);
ClnBytes cln_bench_name(ClnBenchNames names, guint64 number, ClnBenchText *room);
ClnBytes cln_bench_value(const ClnBenchCall *call, guint64 super, guint64 column, gint64 timestamp,
                         ClnBenchText *room);

/* Scrambles the bits of @value, one to one. */
static inline guint64 cln_bench_mix(guint64 value)
{
    value = (value ^ value >> 30) * G_GUINT64_CONSTANT(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * G_GUINT64_CONSTANT(0x94d049bb133111eb);
    return value ^ value >> 31;
}

/* Checks of a slice's reply. Super columns and columns are given by their places in it, from 0. */

typedef struct {
    ClnBytes name, value;
    gint64 timestamp;
} ClnBenchColumn;

gboolean cln_bench_check_count(guint count, guint expected, const char *what, GError **error);
gboolean cln_bench_check_super(const ClnBenchCall *call, guint place, ClnBytes name,
                               GError **error);
gboolean cln_bench_check_column(const ClnBenchCall *call, guint super_place, guint place,
                                const ClnBenchColumn *column, GError **error);
