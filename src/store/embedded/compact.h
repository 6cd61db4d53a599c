/* compact.h: `colonnade compact`, which gives all disk space back that can be, at once. This is for
 * a process other than the server, which may be running.
 * Threads: any. */
#pragma once

#include "store/embedded/embedded.h"

/* The size of the store's files and its log. */
typedef struct {
    guint64 before, after;
} ClnCompactStats;

/* Called every few seconds, on a thread of its own, with the sizes of the files that have been
 * written so far, and of all files. */
typedef void (*ClnCompactProgressFunc)(guint64 new_bytes, guint64 all_bytes);

/* Blocking. Compacts the store in the directories of @options, or has the server that runs there do
 * so. */
gboolean cln_compact_directory(const ClnEmbeddedOptions *options, ClnCompactProgressFunc progress,
                               ClnCompactStats *out, GError **error);
