/* archiver.h: copies commits from the backlog to the backup's folder.
 *
 * It attaches to the folder as needed: it locks it, finds where the newest timeline ends, and looks
 * for that commit in the backlog. If that is not there, it starts a new timeline. A failure
 * detaches it, so the next step assumes nothing about the folder. Threads: one. Every call may
 * block. It uses only files, and so may outlast its store. */
#pragma once

#include "store/embedded/backup/segment-writer.h"

/* The strings are borrowed. */
typedef struct {
    const char *dir;        /* the backup's folder */
    const char *data, *log; /* the store's */
    const char *store_id;
} ClnBackupPlaces;

/* Start it as {places}. */
typedef struct {
    ClnBackupPlaces places;

    guint timeline;        /* 0 while it is detached */
    guint64 generation;    /* changes with the timeline, also if its number does not */
    ClnCommitMark synced;  /* the last commit that is durable there, and the time reached */
    gboolean is_caught_up; /* the last step has reached its @end */
    guint64 bytes_written; /* the caller may reset it */

    /* Private. */
    int lock; /* a descriptor plus 1, or 0 */
    ClnBacklogReader *reader;
    ClnSegmentWriter *writer;
    guint last_timeline;
    gboolean has_rival; /* another server has had the folder since this one */
    gboolean has_gap;   /* so that the newest timeline cannot be continued */
    guint64 first_file; /* of the backlog, as far as it knows */
    gint64 written_at;  /* in monotonic time */
} ClnArchiver;

/* Copies commits up to @end, but no more than some MB, and syncs them. With @is_last, it also seals
 * the segment if it has caught up. */
gboolean cln_archiver_step(ClnArchiver *archiver, ClnLogPosition end, gboolean is_last,
                           GError **error);

void cln_archiver_detach(ClnArchiver *archiver);
