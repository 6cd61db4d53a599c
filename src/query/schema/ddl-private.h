/* ddl-private.h: the state of one DDL statement, which changes a draft of the schema. ddl.c shares
 * it with the files that implement the statements.
 *
 * A statement returns FALSE without an error, and sets @is_no_op, if IF EXISTS or IF NOT EXISTS has
 * left it nothing to do. */
#pragma once

#include "model/change.h"
#include "query/exec/execution.h"

typedef struct {
    ClnCqlExecution *exec;
    const ClnCqlAst *ast;
    ClnSchema *draft;
    const char *keyspace_name;
    /* In the draft; NULL for statements on keyspaces, and DROP TABLE. */
    const ClnKeyspace *keyspace;
    const char *const *plugin_dirs;

    const char *changed; /* the name of the table or the type */
    gboolean is_no_op;
} ClnCqlDdl;

/* Call this if an object exists but should not (@exists), or the reverse. If IF [NOT] EXISTS allows
 * that (@is_expected), the statement is a no-op, and otherwise an error. Returns FALSE. */
static inline gboolean cln_cql_no_op_or_fail(ClnCqlDdl *ddl, gboolean is_expected, const char *kind,
                                             const char *name, gboolean exists, GError **error)
{
    ddl->is_no_op = is_expected;
    return !is_expected &&
           cln_invalid(error, "%s %s %s", exists ? "there is already a" : "there is no", kind,
                       CLN_QUOTE_TEXT(name));
}

/* alter.c */
gboolean cln_cql_alter_table(ClnCqlDdl *ddl, GError **error);
gboolean cln_cql_create_index(ClnCqlDdl *ddl, GError **error);
gboolean cln_cql_drop_index(ClnCqlDdl *ddl, GError **error);

/* user-types.c */
gboolean cln_cql_change_type(ClnCqlDdl *ddl, GError **error);
