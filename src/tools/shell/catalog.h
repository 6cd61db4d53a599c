/* catalog.h: the server's keyspaces and families, fetched when first needed.
 * Ownership: what a call returns is borrowed until the next call. Lists are sorted by name. */
#pragma once

#include "tools/shell/backend.h"

typedef struct ClnShellCatalog ClnShellCatalog;

/* Borrows @backend. */
ClnShellCatalog *cln_shell_catalog_new(ClnBackend *backend);
void cln_shell_catalog_free(ClnShellCatalog *catalog);

/* Makes the next call ask the server again. */
void cln_shell_catalog_forget(ClnShellCatalog *catalog);

/* Of strings. */
const GPtrArray *cln_shell_keyspaces(ClnShellCatalog *catalog, GError **error);

/* Of ClnFamilyInfo. */
const GPtrArray *cln_shell_families(ClnShellCatalog *catalog, const char *keyspace, GError **error);

const ClnFamilyInfo *cln_shell_family(ClnShellCatalog *catalog, const char *keyspace,
                                      const char *name, GError **error);
