/* modification.h: turns an INSERT, an UPDATE or a DELETE into mutations. */
#pragma once

#include "query/exec/evaluate.h"
#include "query/plan/modification.h"

/* One modification of a batch, with its bound values. */
typedef struct {
    const ClnCqlModification *mod;
    ClnCqlScope scope;
} ClnCqlBatchEntry;

/* Modifications that are applied together. A single INSERT, UPDATE or DELETE is a batch of one.
 * Every batch is atomic, whatever its kind. */
typedef struct {
    ClnCqlBatchEntry *entries;
    guint count;
    gboolean is_batch; /* FALSE for a single statement */
    ClnBatchKind kind;
    const ClnCqlExpr *timestamp; /* may be NULL */
} ClnCqlBatch;

typedef struct {
    gint64 value;
    gboolean is_given; /* by USING TIMESTAMP, and not by the client's or the server's clock */
} ClnCqlTimestamp;

/* Evaluates USING TIMESTAMP. Leaves *@timestamp as it is if @expr is NULL or its value is unset. */
gboolean cln_cql_read_timestamp(const ClnCqlExpr *expr, const ClnCqlScope *scope,
                                ClnCqlTimestamp *timestamp, GError **error);

/* Adds the mutations of @count @entries to the execution's write, at @timestamp unless they have
 * their own. Edits that have to read a list are deferred; see list.h. */
gboolean cln_cql_add_mutations(const ClnCqlBatchEntry *entries, guint count,
                               ClnCqlTimestamp timestamp, GError **error);
