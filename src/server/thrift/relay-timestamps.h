/* relay-timestamps.h: a cluster reports a conditional statement as applied even if its write loses
 * to a cell or a tombstone with a later timestamp. To detect that, the relay reads the timestamps
 * of the written columns before the statement runs, and again afterwards. Both functions are
 * blocking.
 *
 * Collections and user types that are not frozen are checked only beforehand, and not at all on
 * Cassandra 4, which reports no timestamps for them. A row whose key comes from now() or uuid() is
 * not checked either. */
#pragma once

#include "client/cql/request-group.h"
#include "query/plan/plan.h"

typedef struct ClnTimestampCheck ClnTimestampCheck;

/* Call this before sending @request, whose @plan is an INSERT, an UPDATE, a DELETE or a BATCH. The
 * check borrows @driver and @request. Fails if the statement would overwrite a column whose
 * timestamp is ahead of the cluster's clock. */
ClnTimestampCheck *cln_timestamp_check_begin(ClnDriver *driver, const ClnCqlPlan *plan,
                                             const ClnRequest *request, GError **error);

/* @result is the request's. Fails with CLN_ERROR_TIMED_OUT if it says "applied" but a column has
 * not changed, as happens under a tombstone with a later timestamp. */
gboolean cln_timestamp_check_end(ClnTimestampCheck *check, ClnBytes result, GError **error);

void cln_timestamp_check_free(ClnTimestampCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnTimestampCheck, cln_timestamp_check_free)
