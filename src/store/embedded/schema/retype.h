/* retype.h: validates a family's rows before the type of its keys or values changes. Writes go on
 * while the rows are scanned, so they are validated too. If a row or a write does not fit the new
 * types, it is the schema change that fails. Threads: the schema change's, except where noted. */
#pragma once

#include "store/embedded/rows/txn.h"

typedef struct ClnRetyping ClnRetyping;

/* Returns NULL if the types of @after accept all that those of @before did. Borrows both. */
ClnRetyping *cln_retyping_new(const ClnSchema *before, const ClnSchema *after);
void cln_retyping_free(ClnRetyping *retyping);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnRetyping, cln_retyping_free)

/* Fails if a live row does not fit its new types. */
gboolean cln_retyping_check_rows(const ClnRetyping *retyping, ClnTxn *txn, GError **error);

/* Validates a mutation that is being applied under the old schema. Any thread may call this. */
void cln_retyping_observe(ClnRetyping *retyping, const ClnMutation *mutation);

/* Fails if an observed mutation did not fit. The caller has fenced the families. */
gboolean cln_retyping_check_writes(const ClnRetyping *retyping, GError **error);
