/* counter-file.h: records the value to which `colonnade copy` last set each counter on the target.
 * A counter has no timestamp. When the two sides differ, only this record tells whether it is the
 * source or the target that has changed.
 *
 * It is a hash table in a memory-mapped file, which may be larger than memory and outlasts the
 * command. The file is created when the first counter is put. A power loss may lose entries. A
 * later copy then leaves those counters alone; it never overwrites one by mistake.
 * Ownership: families must outlive the file. Threads: any, concurrently. */
#pragma once

#include "tools/migrate/core/batch.h"

typedef struct ClnCounterFile ClnCounterFile;

/* What is recorded for one counter. @before and @after are equal unless an add was in flight. The
 * add may or may not have been applied, so the target may then have either value. */
typedef struct {
    gboolean is_known;
    gboolean may_be_absent; /* that add was to create the counter, so there is no @before */
    gint64 before, after;
} ClnCounterEntry;

/* @servers names the source and the target, since one file may serve several pairs. Refuses a file
 * of another kind, and one that another copy is using. */
ClnCounterFile *cln_counter_file_open(const char *path, const char *servers, GError **error);
void cln_counter_file_free(ClnCounterFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnCounterFile, cln_counter_file_free)

ClnCounterEntry cln_counter_file_get(ClnCounterFile *file, const ClnMoveFamily *family,
                                     const ClnMoveColumn *counter);
gboolean cln_counter_file_put(ClnCounterFile *file, const ClnMoveFamily *family,
                              const ClnMoveColumn *counter, ClnCounterEntry entry, GError **error);

/* Forgets every counter of @family. */
gboolean cln_counter_file_forget(ClnCounterFile *file, const ClnMoveFamily *family, GError **error);

gboolean cln_counter_file_sync(ClnCounterFile *file, GError **error);
