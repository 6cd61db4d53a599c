/* move.h: the commands copy, verify, export and import. Each reads columns from a server or a file,
 * and passes them through a pipeline (core/pipeline.h). See README.md.
 *
 * A command that returns TRUE has gone through all of the data. It may still have left columns out
 * or found differences, which it counts in ClnMove's stats.
 * Ownership: the caller fills in and clears the ClnMove. Threads: one command at a time. */
#pragma once

#include "tools/migrate/core/pipeline.h"
#include "tools/migrate/remote/connection.h"

/* The checks that the user has overridden, each with the flag of the same name. */
typedef struct {
    gboolean change_partitioner, change_comparator, change_types, one_copy, overwrite_counters;
} ClnMoveOverrides;

typedef struct {
    ClnRemote from, to;     /* one that the command does not use has no name */
    const char *path;       /* for export and import; NULL for the standard output or input */
    const char *state_path; /* for copy */
    gboolean restarts;
    ClnMoveFilter filter;
    ClnMoveOverrides overrides;
    gboolean is_dry_run; /* stops before the first write */
    ClnMoveLimits limits;
    ClnMoveStats stats;
} ClnMove;

/* Resumes from the state file, unless @restarts is set, and removes that file at the end. The
 * counter file (files/counter-file.h) stays beside it. */
gboolean cln_move_copy(ClnMove *move, GError **error);

gboolean cln_move_verify(ClnMove *move, GError **error);
gboolean cln_move_export(ClnMove *move, GError **error);
gboolean cln_move_import(ClnMove *move, GError **error);
