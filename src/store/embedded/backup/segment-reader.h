/* segment-reader.h: reads the commits of a timeline in order, across its segments, and checks that
 * none is damaged or missing. A server may be writing to the timeline meanwhile.
 * Ownership: it borrows its timeline. Threads: one. Every call may block. */
#pragma once

#include <stdio.h>

#include "store/embedded/backup/block.h"
#include "store/embedded/backup/layout.h"

/* Start it as {timeline, index}. */
typedef struct {
    const ClnTimeline *timeline;
    guint index; /* of the segment that is being read */

    ClnCommitMark at;    /* the last commit that was read, and the time that has been reached */
    gboolean is_at_end;  /* of the last segment */
    ClnBytes commit;     /* of the last step, if it read one; it lasts until the next */
    ClnCommitMark whole; /* the end of the last block that was read whole, */
    guint64 whole_size;  /* and its offset in this segment */

    /* The last partial segment has ended at invalid bytes, and not because they ran out. */
    gboolean has_damaged_end;

    /* Private. */
    FILE *file;
    char *path;
    gboolean has_begun;
    guint64 offset, size; /* in the file, and of it */
    ClnBlockHeader block; /* its size is what is left of it */
    guint64 block_size;   /* as its header has it */
    ClnBuffer buffer;
} ClnSegmentReader;

void cln_segment_reader_clear(ClnSegmentReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnSegmentReader, cln_segment_reader_clear)

/* Reads one commit, or the header of a block. A partial segment ends wherever it stops being valid.
 * In any other, that is CLN_ERROR_DAMAGED, as is a gap after the segment before. */
gboolean cln_segment_reader_step(ClnSegmentReader *reader, GError **error);

/* Takes steps until it is at the end. */
gboolean cln_segment_reader_finish(ClnSegmentReader *reader, GError **error);
