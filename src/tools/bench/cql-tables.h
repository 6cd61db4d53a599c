/* cql-tables.h: the benchmark's tables and statements in CQL, and the values that a call binds. */
#pragma once

#include "protocol/native/request.h"
#include "tools/bench/data.h"

typedef enum {
    CLN_BENCH_INSERT_ROW,
    CLN_BENCH_DELETE_ROW, /* or the rows before it, in a family that is trimmed */
    CLN_BENCH_SELECT_ROWS,
    CLN_BENCH_STATEMENTS,
} ClnBenchStatement;

/* The CQL table that stands for a family. A super column's name becomes a clustering column. So
 * does a column's name, except in a family of CLN_BENCH_LABELS: there each label, such as "C0", is
 * a regular column of the table. */
typedef struct {
    const char *name, *definition;
    /* NULL where unused. Bind markers and selected columns come in this order: key, super column,
     * column, values, limit. */
    const char *statements[CLN_BENCH_STATEMENTS];
} ClnBenchTable;

extern const ClnBenchTable cln_bench_tables[CLN_BENCH_FAMILIES];

/* Whether the call's columns together make one CQL row. Otherwise each of them is a CQL row. */
static inline gboolean cln_bench_is_one_row(const ClnBenchCall *call)
{
    return cln_bench_families[call->family].columns == CLN_BENCH_LABELS;
}

/* The values for @call's statement, in @arena. A write's are for the one CQL row of @columns. */
ClnBoundValues cln_bench_bind_write(const ClnBenchCall *call, ClnBenchRange columns,
                                    ClnArena *arena);
ClnBoundValues cln_bench_bind_read(const ClnBenchCall *call, ClnArena *arena);
