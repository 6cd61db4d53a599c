/* cql-tables.h: the benchmark's tables and statements in CQL. */
#pragma once

#include "tools/bench/data.h"

typedef enum {
    CLN_BENCH_INSERT_ROW,
    CLN_BENCH_DELETE_ROW,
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
