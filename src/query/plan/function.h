/* function.h: CQL's functions of at most one value. token() is the planner's. */
#pragma once

#include "protocol/native/types.h"
#include "store/store.h"

typedef struct {
    const char *name;
    ClnScalarId argument; /* CLN_NATIVE_CUSTOM where it takes none */
    ClnScalarId result;
    /* Gets a checked value that is not empty. NULL gives the same bytes back. */
    void (*run)(ClnBytes argument, ClnStore *store, ClnBuffer *out);
} ClnCqlFunction;

/* Finds the function @name that takes an @argument, or else, or where that is NULL, the first of
 * that name. */
gboolean cln_cql_find_function(const char *name, const ClnType *argument, ClnCqlFunction *found,
                               GError **error);

/* Whether the values of @type can stand where those of @wanted do. */
gboolean cln_cql_type_fits(const ClnType *type, const ClnType *wanted);
