/* The tables and the statements, which docs/bench.md lists too. A Thrift slice returns each
 * column's timestamp, and the checks need it, so each SELECT asks for WRITETIME. */
#include "tools/bench/cql-tables.h"

#define FOUR_VALUES "c0, WRITETIME(c0), c1, WRITETIME(c1), c2, WRITETIME(c2), c3, WRITETIME(c3)"
#define ONE_VALUE "value, WRITETIME(value)"
#define USING_TTL "USING TTL " G_STRINGIFY(CLN_BENCH_TTL)

enum {
    MAX_KEY_PARTS = 3,
};

const ClnBenchTable cln_bench_tables[CLN_BENCH_FAMILIES] = {
    [CLN_BENCH_ROWS] =
        {
            "cql_rows",
            "key text PRIMARY KEY, c0 blob, c1 blob, c2 blob, c3 blob, c4 blob",
            {"INSERT INTO cql_rows (key, c0, c1, c2, c3, c4) VALUES (?, ?, ?, ?, ?, ?)", NULL,
             "SELECT " FOUR_VALUES ", c4, WRITETIME(c4) FROM cql_rows WHERE key = ?"},
        },
    [CLN_BENCH_SENSORS] =
        {
            "cql_sensors",
            "key text, at timeuuid, value blob, PRIMARY KEY (key, at)",
            {"INSERT INTO cql_sensors (key, at, value) VALUES (?, ?, ?)", NULL,
             "SELECT at, " ONE_VALUE " FROM cql_sensors WHERE key = ? AND at >= ? LIMIT ?"},
        },
    [CLN_BENCH_TIMELINES] =
        {
            "cql_timelines",
            "key text, at timeuuid, value blob, PRIMARY KEY (key, at)",
            {"INSERT INTO cql_timelines (key, at, value) VALUES (?, ?, ?)", NULL,
             "SELECT at, " ONE_VALUE " FROM cql_timelines WHERE key = ? AND at <= ? "
             "ORDER BY at DESC LIMIT ?"},
        },
    [CLN_BENCH_QUEUE] =
        {
            "cql_queue",
            "key text, place bigint, value blob, PRIMARY KEY (key, place)",
            {"INSERT INTO cql_queue (key, place, value) VALUES (?, ?, ?)",
             "DELETE FROM cql_queue WHERE key = ? AND place = ?",
             "SELECT place, " ONE_VALUE " FROM cql_queue WHERE key = ? LIMIT ?"},
        },
    [CLN_BENCH_COMMENTS] =
        {
            "cql_comments",
            "key text, at timeuuid, c0 blob, c1 blob, c2 blob, c3 blob, PRIMARY KEY (key, at)",
            {"INSERT INTO cql_comments (key, at, c0, c1, c2, c3) VALUES (?, ?, ?, ?, ?, ?)", NULL,
             "SELECT at, " FOUR_VALUES " FROM cql_comments WHERE key = ? ORDER BY at DESC LIMIT ?"},
        },
    [CLN_BENCH_FAT] =
        {
            "cql_fat",
            "key text, at timeuuid, place bigint, value blob, PRIMARY KEY (key, at, place)",
            {"INSERT INTO cql_fat (key, at, place, value) VALUES (?, ?, ?, ?)", NULL,
             "SELECT place, " ONE_VALUE " FROM cql_fat WHERE key = ? AND at = ? AND place >= ? "
             "LIMIT ?"},
        },
    [CLN_BENCH_BLOBS] =
        {
            "cql_blobs",
            "key text, place bigint, value blob, PRIMARY KEY (key, place)",
            {"INSERT INTO cql_blobs (key, place, value) VALUES (?, ?, ?)", NULL,
             "SELECT place, " ONE_VALUE " FROM cql_blobs WHERE key = ? AND place >= ? LIMIT ?"},
        },
    [CLN_BENCH_SERIES] =
        {
            "cql_series",
            "key text, place bigint, value blob, PRIMARY KEY (key, place)",
            {"INSERT INTO cql_series (key, place, value) VALUES (?, ?, ?) " USING_TTL, NULL,
             "SELECT place, " ONE_VALUE " FROM cql_series WHERE key = ? AND place >= ? LIMIT ?"},
        },
    [CLN_BENCH_TRIMMED] =
        {
            "cql_trimmed",
            "key text, place bigint, value blob, PRIMARY KEY (key, place)",
            {"INSERT INTO cql_trimmed (key, place, value) VALUES (?, ?, ?)",
             "DELETE FROM cql_trimmed WHERE key = ? AND place < ?",
             "SELECT place, " ONE_VALUE " FROM cql_trimmed WHERE key = ? LIMIT ?"},
        },
};

static void bind_value(ClnBoundValues *bound, ClnBytes value, ClnArena *arena)
{
    bound->values[bound->count++] = cln_arena_copy(arena, value);
}

/* Binds the key and any super column, and leaves room for the rest of the key and @more values. */
static ClnBoundValues bind_parent(const ClnBenchCall *call, guint more, ClnArena *arena)
{
    ClnBenchNameType supers = cln_bench_families[call->family].supers;
    ClnBoundValues bound = {cln_arena_new(arena, ClnBytes, MAX_KEY_PARTS + more)};
    ClnBenchScratch scratch;
    bind_value(&bound, cln_bench_key(call->row, &scratch), arena);
    if (supers && call->verb != CLN_BENCH_SLICE_SUPERS)
        bind_value(&bound, cln_bench_name(supers, call->supers.first, &scratch), arena);
    return bound;
}

ClnBoundValues cln_bench_bind_write(const ClnBenchCall *call, ClnBenchRange columns,
                                    ClnArena *arena)
{
    ClnBoundValues bound = bind_parent(call, columns.count, arena);
    ClnBenchScratch scratch;
    if (!cln_bench_is_one_row(call))
        bind_value(
            &bound,
            cln_bench_name(cln_bench_families[call->family].columns, columns.first, &scratch),
            arena);
    for (guint i = 0; call->verb == CLN_BENCH_PUT && i < columns.count; i++)
        bind_value(
            &bound,
            cln_bench_value(call, call->supers.first, columns.first + i, call->timestamp, &scratch),
            arena);
    return bound;
}

ClnBoundValues cln_bench_bind_read(const ClnBenchCall *call, ClnArena *arena)
{
    const ClnBenchFamily *family = &cln_bench_families[call->family];
    ClnBoundValues bound = bind_parent(call, 1, arena);
    ClnBenchScratch scratch;
    if (call->has_start)
        bind_value(&bound, cln_bench_name(family->columns, call->columns.first, &scratch), arena);
    if (family->supers || !cln_bench_is_one_row(call)) {
        cln_put_be(scratch.bytes, call->limit, sizeof(gint32));
        bind_value(&bound, cln_bytes(scratch.bytes, sizeof(gint32)), arena);
    }
    return bound;
}
