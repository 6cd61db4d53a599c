/* retype.h: checks a family's rows before the type of its keys or values changes. Writes go on
 * while the rows are read, so they are checked too, and one that does not suit refuses the change.
 */
#pragma once

#include "store/embedded/rows/txn.h"

typedef struct ClnRetyping ClnRetyping;

/* Returns NULL where the types of @after allow all that those of @before did. Borrows both. */
ClnRetyping *cln_retyping_new(const ClnSchema *before, const ClnSchema *after);
void cln_retyping_free(ClnRetyping *retyping);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnRetyping, cln_retyping_free)

/* Refuses the change where a live row does not suit its new types. */
gboolean cln_retyping_check_rows(const ClnRetyping *retyping, ClnTxn *txn, GError **error);

/* Any thread may note a write to the earlier schema. */
void cln_retyping_observe(ClnRetyping *retyping, const ClnMutation *mutation);

/* Refuses the change where a noted write does not suit it. The caller holds all row locks. */
gboolean cln_retyping_check_writes(const ClnRetyping *retyping, GError **error);
