/* splits.h: divides a token range into splits with about equal numbers of rows, for Thrift's
 * describe_splits. It scans the range to count them.
 * Threads: any worker. */
#pragma once

#include "service/service.h"

typedef struct {
    ClnBuffer end_token; /* as text; a split starts where the previous one ends */
    gint64 rows;
} ClnSplit;

/* Blocking. Counts the rows of all @families together. @range gives the two tokens, as text, and
 * its @count is the number of rows wanted in each split. Returns at least one ClnSplit, in an array
 * that the caller frees. */
GArray *cln_splits_find(ClnService *service, const ClnConnection *connection,
                        ClnReservation *memory, const ClnSchema *schema, const GPtrArray *families,
                        const ClnKeyRange *range, GError **error);
