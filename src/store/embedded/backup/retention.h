/* retention.h: deletes from a backup what no restore within its retention period needs.
 * Threads: the one that takes bases. Every call blocks, and uses only files. */
#pragma once

#include "store/embedded/backup/layout.h"

/* Deletes the timelines, bases and segments that are needed only for moments before @cutoff. The
 * newest base and all that follows it always stay. Sets *@has_deleted_base if it deletes one. */
gboolean cln_retention_prune(const GPtrArray *timelines, gint64 cutoff, gboolean *has_deleted_base,
                             GError **error);

/* Deletes the stored data files that no base lists. */
gboolean cln_retention_sweep(const char *dir, GError **error);
