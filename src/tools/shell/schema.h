/* schema.h: the shell's calls that read and change the schema. backend.h's rules apply to them. */
#pragma once

#include "tools/shell/backend.h"

/* Each appends to @out, in any order: names that the caller frees, or ClnShellFamily. */
gboolean cln_backend_list_keyspaces(ClnShellBackend *backend, GPtrArray *out, GError **error);
gboolean cln_backend_list_families(ClnShellBackend *backend, const char *keyspace, GPtrArray *out,
                                   GError **error);

/* Runs a create, update or drop statement on @keyspace, or on a family or an index in it. It must
 * not be called on the classic API. */
gboolean cln_backend_alter(ClnShellBackend *backend, const char *keyspace,
                           const ClnShellCommand *command, GError **error);
