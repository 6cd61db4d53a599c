/* hooks.h: the store's rules, in the forms in which RocksDB calls back. */
#pragma once

#include "store/embedded/db-private.h"

/* Has @options collect the records of @space and merge their patches, as @db says. */
void cln_hooks_install(rocksdb_options_t *options, const ClnDb *db, ClnSpace space);
