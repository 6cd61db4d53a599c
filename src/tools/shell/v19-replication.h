/* v19-replication.h: the copies of a keyspace whose statement does not spell them out. */
#pragma once

#include "tools/shell/v19-call.h"

/* Gives @def the strategy and the options that it lacks. Where it names no copies, that asks the
 * server for its nodes, and follows cln_replication_choose. */
gboolean cln_v19_complete_replication(ClnShellBackend *self, V19KsDef *def, GError **error);
