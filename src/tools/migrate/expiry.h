/* expiry.h: when a column expires. Thrift gives its TTL as that was written, and not how much of it
 * is left. Colonnade tells that when asked, and so does CQL's TTL(). A timestamp does not, since a
 * client may write with any. So a column that neither tells of keeps its whole TTL. */
#pragma once

#include "tools/migrate/link.h"
#include "tools/migrate/sheaf.h"

/* Learns what it can of the lives in @sheaf, which was read from @remote. */
gboolean cln_expiry_find(ClnRemote *remote, ClnSheaf *sheaf, GError **error);
