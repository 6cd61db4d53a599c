/* relay-timestamps.h: keeps a conditional statement that is passed to a cluster from being reported
 * as applied where it loses to a later timestamp; see driver/clock.h. The timestamps of the columns
 * that it writes are read before it runs, and again afterwards. Everything in it is patient.
 *
 * Collections and user types that are not frozen are checked only beforehand, and not at all on
 * Cassandra 4, which tells no timestamps for them. Nor is a key that now() or uuid() makes up. */
#pragma once

#include "client/cql/exchange.h"
#include "query/plan/plan.h"

typedef struct ClnTimestampCheck ClnTimestampCheck;

/* Before the @request for @plan, an INSERT, UPDATE, DELETE or BATCH, is sent. Borrows all three.
 * Refuses a statement that would replace a column stamped ahead of the cluster's clock. */
ClnTimestampCheck *cln_timestamp_check_begin(ClnDriver *driver, const ClnCqlPlan *plan,
                                             const ClnRequest *request, GError **error);

/* Takes the request's @result. Fails with CLN_ERROR_TIMED_OUT where that says "applied", but a
 * column is as it was, as it is under a tombstone with a later timestamp. */
gboolean cln_timestamp_check_end(ClnTimestampCheck *check, ClnBytes result, GError **error);

void cln_timestamp_check_free(ClnTimestampCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnTimestampCheck, cln_timestamp_check_free)
