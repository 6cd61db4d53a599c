/* system-schema.h: a snapshot of the cluster's system_schema tables, with a layout for each table.
 * Threads: any. A snapshot is immutable, and owns its layouts. */
#pragma once

#include "base/arena.h"
#include "client/cql/driver.h"
#include "store/cluster/layout.h"

typedef struct {
    const char *name;
    GTree *replication;
    gboolean durable_writes;
    GTree *layouts; /* by table name */
} ClnKeyspaceMetadata;

typedef struct {
    const char *version;
    GTree *keyspaces; /* by name, without the system keyspaces */
    ClnArena arena;
} ClnSystemSchema;

/* Both are blocking. The version is a UUID as text, which the caller frees. */
char *cln_system_schema_read_version(ClnDriver *driver, GError **error);
ClnSystemSchema *cln_system_schema_read(ClnDriver *driver, GError **error);

void cln_system_schema_free(ClnSystemSchema *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnSystemSchema, cln_system_schema_free)

/* Returns NULL if there is no such table. */
const ClnLayout *cln_system_schema_layout(const ClnSystemSchema *snapshot, const char *keyspace,
                                          const char *name);

/* Whether the name is "system" or starts with "system_", which Cassandra uses for itself. */
gboolean cln_system_schema_is_reserved(const char *keyspace);
