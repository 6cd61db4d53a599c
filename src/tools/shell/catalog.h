/* catalog.h: a cache of the server's keyspaces and column families, filled on demand.
 * Threads: one. Ownership: a result is borrowed until the next call. Lists are sorted by name. */
#pragma once

#include "tools/shell/backend.h"

typedef struct ClnShellCatalog ClnShellCatalog;

/* Borrows @backend. */
ClnShellCatalog *cln_shell_catalog_new(ClnShellBackend *backend);
void cln_shell_catalog_free(ClnShellCatalog *catalog);

/* Empties the cache, so that the next call asks the server again. */
void cln_shell_catalog_forget(ClnShellCatalog *catalog);

/* Returns an array of names. */
const GPtrArray *cln_shell_catalog_keyspaces(ClnShellCatalog *catalog, GError **error);

/* Returns an array of ClnShellFamily. */
const GPtrArray *cln_shell_catalog_families(ClnShellCatalog *catalog, const char *keyspace,
                                            GError **error);

const ClnShellFamily *cln_shell_catalog_family(ClnShellCatalog *catalog, const char *keyspace,
                                               const char *name, GError **error);
