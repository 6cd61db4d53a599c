/* reader.h: a sink that puts cells together as CQL rows. It holds one row at a time. */
#pragma once

#include "model/query.h"
#include "query/exec/row.h"
#include "query/exec/run.h"

typedef struct ClnCqlReader ClnCqlReader;

/* @row lasts for the call. Returns whether to go on; a failure is left in the reader's error. */
typedef gboolean (*ClnCqlTake)(ClnCqlReader *reader, const ClnCqlRow *row);

struct ClnCqlReader {
    ClnSink sink;
    ClnCqlRun *run;
    const ClnCqlTable *table;
    ClnCqlTake take;
    GError *error;

    /* The caller may set these before the read. */
    const gboolean *wanted; /* the other columns are null; NULL for all */
    gboolean is_reversed;
    gboolean takes_static_rows;
    ClnBytes resumed;         /* the key of a partition that an earlier page has had rows of */
    gboolean is_resumed_over; /* and that has no more */

    /* Private. */
    ClnCqlRow row;
    gsize *offsets; /* of the row's values in their buffer, plus 1 */
    ClnBuffer key, statics, regulars, name;
    gboolean is_open, has_rows, has_statics, skips, has_stopped;
    guint last_place;             /* of the last cell's column */
    const ClnCqlColumn *gathered; /* whose cells are in @elements */
    ClnBuffer elements;
    GArray *places;
};

void cln_cql_reader_init(ClnCqlReader *reader, ClnCqlRun *run, const ClnCqlTable *table,
                         ClnCqlTake take);
void cln_cql_reader_clear(ClnCqlReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnCqlReader, cln_cql_reader_clear)

/* After the read: takes the last row, and hands over any failure. */
gboolean cln_cql_reader_finish(ClnCqlReader *reader, GError **error);
