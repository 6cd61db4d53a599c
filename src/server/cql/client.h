/* client.h: keeps a driver from using a prepared statement whose types have changed.
 *
 * A driver encodes values and decodes rows by the types that it was told when it prepared the
 * statement, and versions 3 and 4 of the protocol cannot tell it of a change. So a statement's id
 * holds fingerprints of those types, and is checked against the plan at each execution. That needs
 * no memory of earlier schemas, and so works across a restart. ../README.md says how each driver
 * answers.
 * Threads: any, once the driver is named. */
#pragma once

#include "query/prepared.h"

enum {
    CLN_CQL_ID_SIZE = 16,
};

/* The driver at the other end of one connection. */
typedef struct {
    /* It reads the description of a result even where it asked to skip that, and it never takes a
     * new id for a statement. */
    gboolean keeps_ids;
    /* After it has prepared a statement again, it encodes the values by the new types. Others may
     * send the old bytes with the new id, as the Ruby driver does. */
    gboolean encodes_again;

    /* Private. */
    GMutex mutex;
    GHashTable *unprepared; /* the ids that it was asked to prepare again, by their keys */
} ClnCqlClient;

void cln_cql_client_init(ClnCqlClient *client);
void cln_cql_client_clear(ClnCqlClient *client);

/* Takes the DRIVER_NAME of STARTUP. */
void cln_cql_client_set_driver(ClnCqlClient *client, ClnBytes name);

/* Keeps @plan, which was made of @text, and fills in its @id for this client. */
gboolean cln_cql_client_prepare(ClnCqlClient *client, ClnCqlPrepared *prepared, ClnBytes text,
                                ClnCqlPlan *plan, guint8 id[CLN_CQL_ID_SIZE], GError **error);

/* As cln_cql_find_prepared, but fails where the client would misuse the plan. Clears
 * *@skips_metadata where it has to be told the result's columns. */
ClnCqlPlan *cln_cql_client_find(ClnCqlClient *client, ClnCqlPrepared *prepared, ClnBytes id,
                                ClnSchema *schema, const ClnLogin *login, gboolean *skips_metadata,
                                GError **error);
