/* upgrade.h: migrates a store from disk format 1. README.md has the steps.
 * Threads: one. */
#pragma once

#include "store/embedded/embedded.h"
#include "store/embedded/rocksdb/db.h"

/* Blocking. Upgrades the store in the directories of @options, or finishes an upgrade that was
 * interrupted. It does nothing to a store that is new or up to date. */
gboolean cln_upgrade_if_needed(const ClnEmbeddedOptions *options, GError **error);

/* Fails if @db is in format 1, and its disk has no room for the rest of the copy. */
gboolean cln_upgrade_check_room(const ClnDb *db, GError **error);
