/* catalog.h: a cache of the server's keyspaces and column families, filled on demand.
 * Threads: one. Ownership: a result is borrowed until the next call. Lists are sorted by name. */
#pragma once

#include "tools/shell/backend.h"

/* Empties the cache, so that the next call asks the server again. */
void cln_shell_catalog_forget(ClnShell *shell);

/* Returns an array of names. */
const GPtrArray *cln_shell_catalog_keyspaces(ClnShell *shell, GError **error);

/* Returns an array of ClnShellFamily. */
const GPtrArray *cln_shell_catalog_families(ClnShell *shell, const char *keyspace, GError **error);

const ClnShellFamily *cln_shell_catalog_family(ClnShell *shell, const char *keyspace,
                                               const char *name, GError **error);

/* Bypasses the cache, and returns the KsDef of @keyspace as a new reference. */
json_t *cln_shell_fetch_keyspace(ClnShell *shell, const char *keyspace, GError **error);
