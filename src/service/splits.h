/* splits.h: cuts a range of tokens into parts of about equal numbers of rows, by counting them. */
#pragma once

#include "service/service.h"

typedef struct {
    ClnBuffer end_token; /* as text. A split starts where the one before it ends */
    gint64 rows;
} ClnSplit;

/* Counts the rows of all @families together. The tokens are text, and @range's count is the rows
 * to a split. Returns at least one ClnSplit, in an array that the caller frees. Blocking. */
GArray *cln_splits_find(ClnService *service, const ClnConnection *connection,
                        const ClnSchema *schema, const GPtrArray *families,
                        const ClnKeyRange *range, GError **error);
