/* records.h: the lines of an export, written and read. docs/moving.md has the format. */
#pragma once

#include "tools/migrate/sheaf.h"

enum {
    CLN_LONGEST_LINE_MB = 256,
};

/* Writing. Each prints whole lines. */

void cln_records_print_start(FILE *out, const ClnOutline *outline);

/* A column that would make too long a line is a fault in @sheaf. */
void cln_records_print_sheaf(FILE *out, ClnSheaf *sheaf);

void cln_records_print_end(FILE *out, const ClnTally *tally);

/* Reading. Starts as {choice}. */
typedef struct {
    const ClnChoice *choice;

    ClnOutline *outline; /* NULL before the first record; whole once there is a row */
    gboolean has_rows, has_ended;
    gint64 columns, left_out;
} ClnRecordReader;

void cln_record_reader_clear(ClnRecordReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnRecordReader, cln_record_reader_clear)

/* Takes the next line, which may be anyone's. Sets *@out, which the caller frees, if it has columns
 * of a chosen family. */
gboolean cln_records_read(ClnRecordReader *reader, ClnBytes line, ClnSheaf **out, GError **error);

/* Whether a file that begins with @start is the output of Cassandra's sstable2json. */
gboolean cln_records_are_sstable(ClnBytes start);
