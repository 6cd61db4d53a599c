/* move.h: the four commands. Each joins a source, a server (walk.h) or a file (records.h), to what
 * is done with its columns, through a pump (pump.h).
 *
 * One that returns TRUE has gone through all of the data, and may still have counted faults. */
#pragma once

#include "tools/migrate/preflight.h"
#include "tools/migrate/pump.h"

typedef struct {
    ClnRemote from, to;
    ClnChoice choice;
    ClnConsent consent;
    gboolean is_dry_run; /* stops before the first write */
    ClnPumping pumping;
    ClnTally tally;
} ClnMove;

/* Goes on from where the file @state_path says, unless it @restarts. Removes that at the end.
 * The ledger of counters (ledger.h) stays beside it. */
gboolean cln_move_copy(ClnMove *move, const char *state_path, gboolean restarts, GError **error);

gboolean cln_move_verify(ClnMove *move, GError **error);

/* For each, @path is NULL for the standard stream. */
gboolean cln_move_export(ClnMove *move, const char *path, GError **error);
gboolean cln_move_import(ClnMove *move, const char *path, GError **error);
