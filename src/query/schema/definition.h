/* definition.h: one change to a draft of the schema, for the files that define.c calls on. */
#pragma once

#include "model/change.h"
#include "query/exec/run.h"

typedef struct {
    ClnCqlRun *run;
    const ClnCqlTree *tree;
    ClnSchema *draft;
    const char *keyspace_name;
    const ClnKeyspace *keyspace; /* in the draft; NULL where the statement is about a keyspace */
    const char *const *plugin_dirs;

    const char *changed; /* the name of the table or the type */
    gboolean is_moot;    /* IF has left nothing to do */
} ClnCqlDefinition;

/* Yields FALSE without an error where @is_expected, and marks the definition moot. */
gboolean cln_cql_moot_or_refuse(ClnCqlDefinition *definition, gboolean is_expected,
                                const char *kind, const char *name, gboolean exists,
                                GError **error);

/* alter.c */
gboolean cln_cql_alter_table(ClnCqlDefinition *definition, GError **error);
gboolean cln_cql_create_index(ClnCqlDefinition *definition, GError **error);
gboolean cln_cql_drop_index(ClnCqlDefinition *definition, GError **error);

/* user-types.c */
gboolean cln_cql_change_type(ClnCqlDefinition *definition, GError **error);
