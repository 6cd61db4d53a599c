/* move.h: the commands copy, verify, export and import. Each reads columns from a server or a file,
 * and passes them through a pipeline (core/pipeline.h). See README.md.
 *
 * A command that returns TRUE has gone through all of the data. It may still have left columns out
 * or found differences, which it counts in ClnMove's stats.
 * Ownership: the caller fills in and clears the ClnMove. Threads: one command at a time. */
#pragma once

#include "tools/migrate/core/pipeline.h"
#include "tools/migrate/preflight.h"

typedef struct {
    ClnRemote from, to;
    ClnMoveFilter filter;
    ClnMoveOverrides overrides;
    gboolean is_dry_run; /* stops before the first write */
    ClnMoveLimits limits;
    ClnMoveStats stats;
} ClnMove;

/* Resumes from the state file @state_path, unless @restarts is set, and removes that file at the
 * end. The counter file (files/counter-file.h) stays beside it. */
gboolean cln_move_copy(ClnMove *move, const char *state_path, gboolean restarts, GError **error);

gboolean cln_move_verify(ClnMove *move, GError **error);

/* If @path is NULL, these use the standard output and the standard input. */
gboolean cln_move_export(ClnMove *move, const char *path, GError **error);
gboolean cln_move_import(ClnMove *move, const char *path, GError **error);
