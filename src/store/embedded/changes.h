/* changes.h: what a transaction will commit, in key order, with one change for each key.
 * Ownership: values are borrowed until the end. Threads: one. All zeros is no changes. */
#pragma once

#include "store/embedded/view.h"

typedef struct {
    ClnBytes key;
    ClnBytes value; /* what the record becomes; absent if it is deleted, or if that is not known */
    ClnBytes patch; /* if not absent, is written in place of the value */
} ClnChange;

typedef struct {
    GTree *tree;
    ClnBuffer undo;
} ClnChanges;

void cln_changes_clear(ClnChanges *changes);

/* Each may return NULL. A seek keeps to the keys that begin with @prefix. */
const ClnChange *cln_changes_find(const ClnChanges *changes, ClnBytes key);
const ClnChange *cln_changes_seek(const ClnChanges *changes, ClnSeek how, ClnBytes key,
                                  ClnBytes prefix);

/* Replaces any change to the same key. Copies the key. */
void cln_changes_add(ClnChanges *changes, ClnChange change);

/* Keeps, or takes back, what was added since the last call. */
void cln_changes_settle(ClnChanges *changes, gboolean keep);

/* Writes them all or none, to the database and then to its cache. */
gboolean cln_changes_commit(const ClnChanges *changes, ClnDb *db, ClnWaitMode mode, GError **error);
