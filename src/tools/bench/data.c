#include "tools/bench/data.h"

#include "tools/bench/error.h"

enum {
    KEY_DIGITS = 9,
    EVENT_SIZE = 1000,
    BLOB_SIZE = 1 << 20,
};

const ClnBenchFamily cln_bench_families[CLN_BENCH_FAMILIES] = {
    [CLN_BENCH_ROWS] = {"Rows", CLN_BENCH_LABELS},
    [CLN_BENCH_SENSORS] = {"Sensors", CLN_BENCH_TIME_UUIDS},
    [CLN_BENCH_TIMELINES] = {"Timelines", CLN_BENCH_TIME_UUIDS},
    [CLN_BENCH_QUEUE] = {"Queue", CLN_BENCH_LONGS},
    [CLN_BENCH_COMMENTS] = {"Comments", CLN_BENCH_LABELS, CLN_BENCH_TIME_UUIDS},
    [CLN_BENCH_FAT] = {"Fat", CLN_BENCH_LONGS, CLN_BENCH_TIME_UUIDS},
    [CLN_BENCH_BLOBS] = {"Blobs", CLN_BENCH_LONGS},
    [CLN_BENCH_SERIES] = {"Series", CLN_BENCH_LONGS, .expires = TRUE},
    [CLN_BENCH_TRIMMED] = {"Trimmed", CLN_BENCH_LONGS},
};

const char *cln_bench_comparator(ClnBenchNameType names)
{
    static const char *const comparators[] = {
        [CLN_BENCH_LABELS] = "BytesType",
        [CLN_BENCH_LONGS] = "LongType",
        [CLN_BENCH_TIME_UUIDS] = "TimeUUIDType",
    };
    return comparators[names];
}

char *cln_bench_schema_xml(ClnBenchFamilySet families)
{
    GString *xml = g_string_new("<Keyspace Name=\"" CLN_BENCH_KEYSPACE "\">\n");
    for (ClnBenchFamilyId i = 0; i < CLN_BENCH_FAMILIES; i++) {
        if (!cln_bench_has_family(families, i))
            continue;
        const ClnBenchFamily *family = &cln_bench_families[i];
        g_string_append_printf(xml, "  <ColumnFamily Name=\"%s\" ", family->name);
        if (family->expires)
            g_string_append(xml, "GCGraceSeconds=\"0\" ");
        if (family->supers)
            g_string_append_printf(xml, "ColumnType=\"Super\" CompareWith=\"%s\" ",
                                   cln_bench_comparator(family->supers));
        g_string_append_printf(xml, "%s=\"%s\"/>\n",
                               family->supers ? "CompareSubcolumnsWith" : "CompareWith",
                               cln_bench_comparator(family->columns));
    }
    g_string_append(xml, "  <ReplicaPlacementStrategy>org.apache.cassandra.locator."
                         "RackUnawareStrategy</ReplicaPlacementStrategy>\n"
                         "  <ReplicationFactor>1</ReplicationFactor>\n"
                         "  <EndPointSnitch>org.apache.cassandra.locator.EndPointSnitch"
                         "</EndPointSnitch>\n"
                         "</Keyspace>");
    return g_string_free(xml, FALSE);
}

/* Keys, names and values */

ClnBytes cln_bench_key(guint64 row, ClnBenchScratch *scratch)
{
    static const guint8 prefix[] = {'k', 'e', 'y'};
    memcpy(scratch->bytes, prefix, sizeof prefix);
    for (gsize i = KEY_DIGITS; i--; row /= 10)
        scratch->bytes[sizeof prefix + i] = (guint8)('0' + row % 10);
    return cln_bytes(scratch->bytes, sizeof prefix + KEY_DIGITS);
}

ClnBytes cln_bench_name(ClnBenchNameType names, guint64 number, ClnBenchScratch *scratch)
{
    guint8 *at = scratch->bytes;
    if (names == CLN_BENCH_LABELS) {
        at[0] = 'C';
        at[1] = (guint8)('0' + number);
        return cln_bytes(at, 2);
    }
    if (names == CLN_BENCH_LONGS) {
        cln_put_be(at, number, 8);
        return cln_bytes(at, 8);
    }
    /* A UUID of version 1, with the number for its time. */
    cln_put_be(at, number, 4);
    cln_put_be(at + 4, number >> 32, 2);
    cln_put_be(at + 6, number >> 48 | 0x1000, 2);
    cln_put_be(at + 8, G_GUINT64_CONSTANT(0x8000000000000001), 8);
    return cln_bytes(at, 16);
}

static gsize value_size(const ClnBenchCall *call, guint64 column)
{
    if (call->family == CLN_BENCH_ROWS)
        return call->value_size;
    if (call->family == CLN_BENCH_BLOBS && column == CLN_BENCH_BLOB)
        return BLOB_SIZE;
    return call->family == CLN_BENCH_SERIES ? EVENT_SIZE : CLN_BENCH_VALUE_SIZE;
}

/* Random bytes, which do not compress, so that the disk can be compared with the payload. */
static ClnBytes large_value(guint64 seed, gsize size)
{
    static ClnBuffer value; /* there is one thread */
    guint8 *bytes = cln_buffer_reserve(&value, size + 8);
    for (gsize at = 0; at < size; at += 8)
        cln_put_be(bytes + at, cln_bench_mix(seed + at), 8);
    return cln_bytes(bytes, size);
}

/* A small value is random letters from a to p, so compression can halve it but do no better. */
ClnBytes cln_bench_value(const ClnBenchCall *call, guint64 super, guint64 column, gint64 timestamp,
                         ClnBenchScratch *scratch)
{
    const guint64 each_byte = G_GUINT64_CONSTANT(0x0101010101010101);
    guint64 seed = cln_bench_mix(call->row * CLN_BENCH_FAMILIES + call->family + (super << 40));
    seed = cln_bench_mix(seed + column) + (guint64)timestamp;
    gsize size = value_size(call, column);
    if (size > CLN_BENCH_VALUE_SIZE)
        return large_value(cln_bench_mix(seed), size);
    for (gsize at = 0; at < size; at += 16) {
        seed = cln_bench_mix(seed);
        cln_put_be(scratch->bytes + at, (seed & each_byte * 15) + each_byte * 'a', 8);
        cln_put_be(scratch->bytes + at + 8, (seed >> 4 & each_byte * 15) + each_byte * 'a', 8);
    }
    return cln_bytes(scratch->bytes, size);
}

/* The columns of one call all have the same size. */
gsize cln_bench_payload(const ClnBenchCall *call)
{
    if (call->verb != CLN_BENCH_PUT)
        return 0;
    ClnBenchScratch scratch;
    ClnBytes name = cln_bench_name(cln_bench_families[call->family].columns, 0, &scratch);
    return call->columns.count * (name.len + value_size(call, call->columns.first));
}

/* Checks */

static guint64 number_at(const ClnBenchCall *call, ClnBenchVerb level, guint index)
{
    guint64 first = level == CLN_BENCH_SLICE ? call->columns.first : call->supers.first;
    return call->is_reversed && call->verb == level ? first - index : first + index;
}

static gboolean expect(ClnBytes found, ClnBytes expected, const char *what, guint index,
                       GError **error)
{
    return G_LIKELY(cln_bytes_equal(found, expected)) ||
           cln_bench_fail(error, CLN_BENCH_WRONG, "the %s %u is %s, not %s", what, index + 1,
                          CLN_QUOTE(found), CLN_QUOTE(expected));
}

gboolean cln_bench_check_count(guint count, guint expected, const char *what, GError **error)
{
    return count == expected ||
           cln_bench_fail(error, CLN_BENCH_WRONG, "the number of %s is %u, not %u", what, count,
                          expected);
}

gboolean cln_bench_check_super(const ClnBenchCall *call, guint index, ClnBytes name, GError **error)
{
    ClnBenchScratch scratch;
    guint64 number = number_at(call, CLN_BENCH_SLICE_SUPERS, index);
    return expect(name, cln_bench_name(cln_bench_families[call->family].supers, number, &scratch),
                  "name of super column", index, error);
}

gboolean cln_bench_check_column(const ClnBenchCall *call, guint super_index, guint index,
                                const ClnColumn *column, GError **error)
{
    ClnBenchScratch scratch;
    guint64 super = number_at(call, CLN_BENCH_SLICE_SUPERS, super_index);
    guint64 number = number_at(call, CLN_BENCH_SLICE, index);
    if (!expect(column->name,
                cln_bench_name(cln_bench_families[call->family].columns, number, &scratch),
                "name of column", index, error))
        return FALSE;
    if (column->timestamp < call->timestamp)
        return cln_bench_fail(error, CLN_BENCH_WRONG,
                              "the timestamp of column %u is from before this run", index + 1);
    return expect(column->value, cln_bench_value(call, super, number, column->timestamp, &scratch),
                  "value of column", index, error);
}
