/* ddl.h: plans the CQL statements that change a cluster from one schema to another. It runs none of
 * them. Threads: any. */
#pragma once

#include "store/cluster/catalog.h"

typedef struct {
    char *text;
    /* A CREATE ... IF NOT EXISTS. If it has no effect, another server won the race, and the
     * remaining steps must be planned again. */
    gboolean is_creation;
    char *probe; /* a query that succeeds once the new index is built; may be NULL */
} ClnDdl;

/* Returns an array of ClnDdl, or NULL if a cluster cannot have the schema @after. @before comes
 * from cln_catalog_of_cluster, and @data_centers from cln_driver_data_centers. */
GArray *cln_ddl_plan(const ClnSchema *before, const ClnSchema *after, const GPtrArray *data_centers,
                     GError **error);
