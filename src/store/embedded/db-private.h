/* db-private.h: what txn.c needs of a database. */
#pragma once

#include <rocksdb/c.h>

#include "store/embedded/db.h"

struct ClnDb {
    rocksdb_t *rocks;
    rocksdb_column_family_handle_t *spaces[CLN_SPACES];
    rocksdb_writeoptions_t *patient_write, *quick_write;
    struct ClnFolder *folder;
    ClnCollector collector;
};

/* Frees @status, and turns it into @error where it is not NULL. */
gboolean cln_db_check(char *status, const char *doing, GError **error);
