/* v19-schema.h: the calls of the 19.x backend that read and change the schema. See backend.h. */
#pragma once

#include "tools/shell/backend.h"

gboolean cln_v19_list_keyspaces(ClnShellBackend *self, GPtrArray *out, GError **error);
gboolean cln_v19_list_families(ClnShellBackend *self, const char *keyspace, GPtrArray *out,
                               GError **error);
gboolean cln_v19_alter(ClnShellBackend *self, const char *keyspace, const ClnShellCommand *command,
                       GError **error);
