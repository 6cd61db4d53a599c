/* row-reader.h: a ClnSink for the store's reads, which assembles cells into CQL rows and pushes
 * them into a stage. It holds only one row at a time. */
#pragma once

#include "model/query.h"
#include "query/exec/stage.h"

/* Copies of the static or of the regular values of a row. It is private to the reader. */
typedef struct {
    ClnBuffer bytes;
    guint *ordinals, count; /* of the values that are in @bytes */
} ClnCqlValueCopies;

typedef struct {
    ClnSink sink;

    /* The caller may set these before the read. */
    const gboolean *wanted; /* by ordinal; other columns read as null. NULL wants all */
    /* By ordinal, or NULL for all that are wanted. A large value of another column reads as empty.
     */
    const gboolean *needs_value;
    gboolean is_reversed;
    gboolean emits_static_rows;    /* see ClnCqlRow's @is_static */
    gboolean reads_one_partition;  /* so that CLN_CQL_SKIP_PARTITION can end the read */
    ClnBytes resumed;              /* the key of the partition in which the last page ended */
    gboolean is_resumed_exhausted; /* that partition has no more rows */

    ClnCqlFlow flow;      /* what the stage last returned */
    gboolean has_statics; /* the current partition has a static cell, wanted or not */

    /* Private. */
    ClnCqlExecution *exec;
    const ClnCqlTable *table;
    ClnCqlStage *stage;
    gsize max_row_size;
    GError *error;
    ClnCqlRow row;
    ClnBuffer key, name;
    ClnCqlValueCopies statics, regulars;
    gsize *offsets;                 /* of each value that has been copied, by ordinal */
    gboolean is_open;               /* a row has begun, and has not been pushed */
    gboolean has_rows;              /* the current partition has had a row */
    const ClnCqlColumn *previous;   /* the column of the last cell that had one */
    const ClnCqlColumn *collection; /* the multi-cell column that is being read */
    ClnBuffer elements;             /* its cells so far: element, value, element, ... */
    ClnBuffer element_offsets;      /* a gsize for each cell in @elements */

    const ClnCqlColumnOutputs *outputs_of_columns; /* NULL unless it projects */
    ClnCqlRow projected;
    guint n_outputs;
} ClnCqlRowReader;

void cln_cql_reader_init(ClnCqlRowReader *reader, ClnCqlExecution *exec, const ClnCqlTable *table,
                         ClnCqlStage *stage);

/* Makes a new reader push the outputs of @select, which has @outputs_of_columns, in place of the
 * table's columns. Each cell then goes straight to its outputs. */
void cln_cql_reader_project(ClnCqlRowReader *reader, const ClnCqlSelect *select);

void cln_cql_reader_clear(ClnCqlRowReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnCqlRowReader, cln_cql_reader_clear)

/* Call this after each read. It pushes the last row, and reports any failure of the reader or of a
 * stage, which the store sees only as a request to stop. The reader can then serve another read. */
gboolean cln_cql_reader_finish(ClnCqlRowReader *reader, GError **error);
