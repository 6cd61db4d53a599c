/* system-rows.h: generates the rows of the system tables from the schema, for system.c. */
#pragma once

#include "query/exec/stage.h"

/* Builds one row at a time, and pushes it into a stage. */
typedef struct {
    const ClnCqlExecution *exec;
    const ClnCqlTable *table; /* the system table */
    ClnCqlStage *stage;
    GError **error;
    ClnCqlRow row;
    ClnCqlFlow flow; /* what the stage last returned */
    ClnArena arena;  /* for the values of @row */
    ClnBuffer key;   /* the partition key of the previous row */
} ClnCqlSystemRows;

static inline gboolean cln_cql_system_rows_are_done(const ClnCqlSystemRows *rows)
{
    return rows->flow == CLN_CQL_STOP || rows->flow == CLN_CQL_FAILED;
}

/* Each pushes the rows that describe this server, one keyspace or one table. */
void cln_cql_system_local(ClnCqlSystemRows *rows);
void cln_cql_system_keyspace(ClnCqlSystemRows *rows, const ClnKeyspace *keyspace);
void cln_cql_system_types(ClnCqlSystemRows *rows, const ClnKeyspace *keyspace);
void cln_cql_system_table(ClnCqlSystemRows *rows, const ClnCqlTable *table);
void cln_cql_system_size_estimate(ClnCqlSystemRows *rows, const ClnCqlTable *table);
void cln_cql_system_columns(ClnCqlSystemRows *rows, const ClnCqlTable *table);
void cln_cql_system_legacy_columns(ClnCqlSystemRows *rows, const ClnCqlTable *table);
void cln_cql_system_indexes(ClnCqlSystemRows *rows, const ClnCqlTable *table);
