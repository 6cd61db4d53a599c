/* records.h: writes and reads the records of an export, which are one JSON object to a line.
 * docs/moving.md describes the format.
 * Threads: any thread may print to a stream of its own. A reader is used by one thread. */
#pragma once

#include "tools/migrate/core/batch.h"
#include "tools/migrate/core/stats.h"

enum {
    CLN_MAX_EXPORT_LINE_MB = 256,
};

/* Writing. Each prints whole lines. */

void cln_records_print_start(FILE *out, const ClnMoveSchema *schema);

/* A column whose value is too large for a line is left out, as a problem in @batch. */
void cln_records_print_batch(FILE *out, ClnMoveBatch *batch);

void cln_records_print_end(FILE *out, const ClnMoveStats *stats);

/* Reading. Initialize a reader as {filter}. It borrows the filter, and owns the schema. */
typedef struct {
    const ClnMoveFilter *filter;

    ClnMoveSchema *schema; /* NULL before the first record; complete once there is a row */
    gboolean has_rows, has_ended;
    gint64 columns, left_out;
} ClnExportReader;

void cln_export_reader_clear(ClnExportReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnExportReader, cln_export_reader_clear)

/* Reads the next line, which is untrusted. If it holds columns of a chosen family, sets *@out to a
 * batch of them, which the caller frees. */
gboolean cln_records_read(ClnExportReader *reader, ClnBytes line, ClnMoveBatch **out,
                          GError **error);

/* Whether a file that begins with @start is the output of Cassandra's sstable2json. */
gboolean cln_records_are_sstable(ClnBytes start);
