/* create.h: creates the keyspaces and families that the target lacks.
 * Threads: only the main thread. */
#pragma once

#include "tools/migrate/remote/discovery.h"

/* Creates the parts of @source that are not in @before, the target's schema so far, and sets the
 * counterpart of each family in @source. Families with a skip_reason are skipped. Any other family
 * that cannot get a counterpart is a problem in @stats. Returns the target's new schema, which owns
 * the counterparts and which the caller frees.
 *
 * The classic API cannot create a family. If one is missing there, this prints the XML to add to
 * storage-conf.xml, and fails. */
ClnMoveSchema *cln_move_create_schema(ClnRemote *target, ClnMoveSchema *source,
                                      const ClnMoveSchema *before, ClnMoveStats *stats,
                                      GError **error);
