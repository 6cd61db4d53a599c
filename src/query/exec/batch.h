/* batch.h: executes modifications that are applied together. A single INSERT, UPDATE or DELETE is a
 * batch of one. Every batch is atomic, whatever its kind. */
#pragma once

#include "query/exec/modification.h"

typedef struct {
    ClnCqlBatchEntry *entries;
    guint count;
    gboolean is_batch; /* FALSE for a single statement */
    ClnBatchKind kind;
    const ClnCqlExpr *timestamp; /* may be NULL */
} ClnCqlBatch;

/* Checks the user's rights, and builds the execution's write for the front end to commit. A batch
 * that has to read first, for an IF or to edit a list, is committed here under its row locks. */
gboolean cln_cql_execute_modifications(ClnCqlExecution *exec, const ClnCqlBatch *batch,
                                       GError **error);
