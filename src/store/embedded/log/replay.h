/* replay.h: reads back the commits that a log has beyond the data files, in order.
 *
 * The log ends at the first commit that is missing or invalid. That is normal after a crash, which
 * can tear whatever had not been synced. It is damage if SYNCED says that the commit was synced.
 * Threads: one. Every call may block. */
#pragma once

#include "base/arena.h"
#include "store/embedded/log/synced.h"

/* Start it as {data, log, recovery, sequence, syncs}. */
typedef struct {
    const char *data, *log; /* the two folders */
    const ClnRecoveryInfo *recovery;
    guint64 sequence; /* of the last commit that is in the data files, or has been read */
    gboolean syncs;   /* syncs each file first, so that its commits may be flushed */

    /* Private. */
    GPtrArray *paths;
    guint n_opened;
    int fd;
    guint64 offset, size;
} ClnLogReplay;

void cln_log_replay_clear(ClnLogReplay *replay);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnLogReplay, cln_log_replay_clear)

/* Sets @record to the next commit, which lives in @arena, or to an absent one at the end. */
gboolean cln_log_replay_next(ClnLogReplay *replay, ClnArena *arena, ClnBytes *record,
                             GError **error);
