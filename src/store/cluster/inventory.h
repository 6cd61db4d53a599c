/* inventory.h: the cluster's schema, as its system tables have it. */
#pragma once

#include "client/cql/driver.h"
#include "store/cluster/layout.h"

typedef struct {
    const char *name;
    GTree *replication;
    gboolean durable_writes;
    GTree *layouts; /* by name */
} ClnListedKeyspace;

/* It is reference-counted, and never changes. */
typedef struct {
    char *version;
    GTree *keyspaces; /* by name, without the cluster's own */
    ClnArena arena;
} ClnInventory;

/* Both are patient. The caller frees the version, which is a UUID as text. */
char *cln_inventory_version(ClnDriver *driver, GError **error);
ClnInventory *cln_inventory_take(ClnDriver *driver, GError **error);

ClnInventory *cln_inventory_ref(ClnInventory *inventory);
void cln_inventory_unref(ClnInventory *inventory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnInventory, cln_inventory_unref)

/* Returns NULL where there is no such table. */
const ClnLayout *cln_inventory_layout(const ClnInventory *inventory, const char *keyspace,
                                      const char *name);

/* Whether a cluster keeps that name of a keyspace for itself. */
gboolean cln_inventory_is_reserved(const char *keyspace);
