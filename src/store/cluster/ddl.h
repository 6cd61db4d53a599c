/* ddl.h: the statements that make a cluster's schema into the one that is wanted. */
#pragma once

#include "store/cluster/catalog.h"

typedef struct {
    char *text;
    /* It does nothing where another server was first, and the rest must then be planned again. */
    gboolean is_creation;
    char *probe; /* a query that works once the statement has had its effect; may be NULL */
} ClnDdl;

/* Returns an array of ClnDdl, or NULL where the cluster cannot have @after. @before is a catalog,
 * and @data_centers is as cln_driver_data_centers returns it. */
GArray *cln_ddl_plan(const ClnSchema *before, const ClnSchema *after, const GPtrArray *data_centers,
                     GError **error);

/* Returns the statement that gives a table its guard, which the caller frees. */
char *cln_ddl_add_guard(const ClnLayout *layout);
