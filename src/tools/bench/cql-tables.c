/* The tables and the statements, which docs/bench.md lists too. A Thrift slice returns each
 * column's timestamp, and the checks need it, so each SELECT asks for WRITETIME. */
#include "tools/bench/cql-tables.h"

#define FOUR_VALUES "c0, WRITETIME(c0), c1, WRITETIME(c1), c2, WRITETIME(c2), c3, WRITETIME(c3)"
#define ONE_VALUE "value, WRITETIME(value)"

const ClnBenchTable cln_bench_tables[CLN_BENCH_FAMILIES] = {
    [CLN_BENCH_ROWS] = {"cql_rows",
                        "key text PRIMARY KEY, c0 blob, c1 blob, c2 blob, c3 blob, c4 blob",
                        {"INSERT INTO cql_rows (key, c0, c1, c2, c3, c4) VALUES (?, ?, ?, ?, ?, ?)",
                         NULL,
                         "SELECT " FOUR_VALUES ", c4, WRITETIME(c4) FROM cql_rows WHERE key = ?"}},
    [CLN_BENCH_SENSORS] = {"cql_sensors",
                           "key text, at timeuuid, value blob, PRIMARY KEY (key, at)",
                           {"INSERT INTO cql_sensors (key, at, value) VALUES (?, ?, ?)", NULL,
                            "SELECT at, " ONE_VALUE
                            " FROM cql_sensors WHERE key = ? AND at >= ? LIMIT ?"}},
    [CLN_BENCH_TIMELINES] = {"cql_timelines",
                             "key text, at timeuuid, value blob, PRIMARY KEY (key, at)",
                             {"INSERT INTO cql_timelines (key, at, value) VALUES (?, ?, ?)", NULL,
                              "SELECT at, " ONE_VALUE
                              " FROM cql_timelines WHERE key = ? AND at <= ? "
                              "ORDER BY at DESC LIMIT ?"}},
    [CLN_BENCH_QUEUE] = {"cql_queue",
                         "key text, place bigint, value blob, PRIMARY KEY (key, place)",
                         {"INSERT INTO cql_queue (key, place, value) VALUES (?, ?, ?)",
                          "DELETE FROM cql_queue WHERE key = ? AND place = ?",
                          "SELECT place, " ONE_VALUE " FROM cql_queue WHERE key = ? LIMIT ?"}},
    [CLN_BENCH_COMMENTS] =
        {"cql_comments",
         "key text, at timeuuid, c0 blob, c1 blob, c2 blob, c3 blob, PRIMARY KEY (key, at)",
         {"INSERT INTO cql_comments (key, at, c0, c1, c2, c3) VALUES (?, ?, ?, ?, ?, ?)", NULL,
          "SELECT at, " FOUR_VALUES " FROM cql_comments WHERE key = ? ORDER BY at DESC LIMIT ?"}},
    [CLN_BENCH_FAT] =
        {"cql_fat",
         "key text, at timeuuid, place bigint, value blob, PRIMARY KEY (key, at, place)",
         {"INSERT INTO cql_fat (key, at, place, value) VALUES (?, ?, ?, ?)", NULL,
          "SELECT place, " ONE_VALUE " FROM cql_fat WHERE key = ? AND at = ? AND place >= ? "
          "LIMIT ?"}},
};
