/* catalog.h: builds the ClnSchema that front ends see from a snapshot of the cluster's schema.
 * Threads: any. */
#pragma once

#include "model/schema.h"
#include "store/cluster/system-schema.h"
#include "store/cluster/table.h"

/* Each table of a supported shape becomes a family, and the others are listed as unserved.
 * @previous is the schema that this server had before, which says what its storage-conf.xml
 * declares. It is NULL until that file has been applied. The result takes over @snapshot. */
ClnSchema *cln_catalog_of_cluster(ClnSystemSchema *snapshot, const ClnPartitioner *partitioner,
                                  const ClnSchema *previous, const char *const *plugin_dirs);

/* @schema must come from the function above, and not be a copy. It owns what these return. */
const ClnSystemSchema *cln_catalog_system_schema(const ClnSchema *schema);
ClnTable *cln_catalog_table(const ClnSchema *schema, const ClnFamily *family);
