/* retention.h: deletes from a backup what no restore within its retention period needs.
 * Threads: the one that takes bases. Every call blocks, and uses only files. */
#pragma once

#include "store/embedded/backup/layout.h"

/* Deletes the timelines, bases and segments that are needed only for moments more than @period
 * before @now. Only the time in which the backup was written counts, so neither a long stop nor a
 * clock that jumps ahead costs the history. The last timeline must have a base, which stays.
 * Sets *@has_deleted_base if it deletes one. */
gboolean cln_retention_prune(const GPtrArray *timelines, gint64 now, gint64 period,
                             gboolean *has_deleted_base, GError **error);

/* Deletes the stored data files that no base lists. */
gboolean cln_retention_sweep(const char *dir, GError **error);
