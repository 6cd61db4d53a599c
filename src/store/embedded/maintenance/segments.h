/* segments.h: compacts the parts of the data that hold enough garbage to be worth it.
 *
 * A segment is the keys of one file in a CF's last level, since a compaction rewrites whole files.
 * The garbage records (rows/garbage.h) that have fallen due are added up by segment.
 * Threads: one at a time. The calls block. */
#pragma once

#include "store/embedded/core/state.h"

enum {
    /* A segment that has got no new garbage for this long is taken to be finished with. */
    CLN_SEGMENT_QUIET_SECONDS = 30,
};

/* Compacts the segments that are worth it or, with @compacts_all, all data. */
gboolean cln_segments_compact(ClnEmbedded *store, gboolean compacts_all, GError **error);

/* Merges one series of small files, if a CF has very many files. Sets *@merged if it found one. */
gboolean cln_segments_merge_small(ClnDb *db, gboolean *merged, GError **error);
