/* expiry.h: finds out when columns expire.
 *
 * Thrift gives a column's TTL as it was written, and not the time that remains. Colonnade gives the
 * remaining time on request, and so does CQL's TTL(). A timestamp alone does not give a column's
 * age, since clients choose their own. If neither way works, the column keeps its whole TTL,
 * counted from now.
 * Threads: any. */
#pragma once

#include "tools/migrate/core/batch.h"
#include "tools/migrate/remote/connection.h"

/* Makes the expiry of each column in @batch exact where possible. @batch was read from @remote. */
gboolean cln_expiry_find(ClnRemote *remote, ClnMoveBatch *batch, GError **error);
