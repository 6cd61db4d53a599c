/* prepared-ids.h: keeps a driver from using a prepared statement whose types have changed.
 *
 * A driver encodes values and decodes rows by the types that it was told when it prepared the
 * statement, and versions 3 and 4 of the protocol cannot tell it of a change. So a statement's id
 * holds fingerprints of those types, and is checked against the plan at each execution. That needs
 * no memory of earlier schemas, and so works across a restart. prepared-ids.md says how each driver
 * reacts.
 * Threads: any, after cln_cql_ids_set_driver. */
#pragma once

#include "query/prepared.h"

enum {
    CLN_CQL_ID_SIZE = 16,
};

/* What is known of the driver on one connection. */
typedef struct {
    /* The driver reads a result's metadata even if it asked to skip that, and it never accepts a
     * new id for a statement. */
    gboolean keeps_ids;
    /* After the driver has prepared a statement again, it encodes the values by the new types.
     * Others, such as the Ruby driver, may send the old bytes with the new id. */
    gboolean encodes_again;

    /* Private. */
    ClnBudget *budget;
    GMutex mutex;
    GHashTable *unprepared; /* the ids that got UNPREPARED, by their keys */
} ClnCqlPreparedIds;

/* What it remembers of a driver is overhead in @budget, which may be NULL. */
void cln_cql_ids_init(ClnCqlPreparedIds *ids, ClnBudget *budget);
void cln_cql_ids_clear(ClnCqlPreparedIds *ids);

/* @name is the DRIVER_NAME of STARTUP. */
void cln_cql_ids_set_driver(ClnCqlPreparedIds *ids, ClnBytes name);

/* Caches @plan, which was made from @text, and fills in its @id for this driver. */
gboolean cln_cql_ids_prepare(ClnCqlPreparedIds *ids, ClnCqlPrepared *prepared, ClnBytes text,
                             ClnCqlPlan *plan, guint8 id[CLN_CQL_ID_SIZE], GError **error);

/* Like cln_cql_find_prepared, but fails if the driver would misuse the plan. Clears the option
 * skips_metadata in @exec if the driver must be told the result's columns. */
ClnCqlPlan *cln_cql_ids_find(ClnCqlPreparedIds *ids, ClnCqlPrepared *prepared, ClnBytes id,
                             ClnCqlExecution *exec, GError **error);
