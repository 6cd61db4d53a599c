/* batch.h: changes that are made together. Every batch is atomic, whatever its kind. */
#pragma once

#include "query/plan/change.h"

typedef struct {
    ClnCqlStep *steps;
    guint count;
    gboolean is_batch; /* or else one statement */
    ClnBatchKind kind;
    const ClnCqlExpr *timestamp; /* may be NULL */
    const ClnSchema *schema;
} ClnCqlBatch;

/* Leaves a write to commit, or else a result. */
gboolean cln_cql_run_batch(ClnCqlRun *run, const ClnCqlBatch *batch, GError **error);
