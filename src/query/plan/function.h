/* function.h: CQL's built-in scalar functions and aggregates. token(), ttl() and writetime() need
 * the table or the row, and so are expressions of their own; see expr.h. */
#pragma once

#include "protocol/native/types.h"
#include "store/store.h"

/* A scalar function of at most one argument. */
typedef struct {
    const char *name;     /* in lower case */
    ClnScalarId argument; /* CLN_NATIVE_CUSTOM if it takes none */
    ClnScalarId result;
    /* Appends the result to @out. A null, empty or invalid argument gives null without a call.
     * @apply is NULL for a conversion that returns the same bytes, such as intAsBlob. */
    void (*apply)(ClnBytes argument, ClnStore *store, ClnBuffer *out);
} ClnCqlFunction;

/* Finds the overload of @name that takes the type @argument, which may be NULL. If there is none,
 * it finds the first function of that name. */
gboolean cln_cql_find_function(const char *name, const ClnType *argument, ClnCqlFunction *found,
                               GError **error);

/* Whether a value of @type may be used where one of @wanted is expected. */
gboolean cln_cql_type_is_assignable(const ClnType *type, const ClnType *wanted);

/* The state of one aggregate over one group of rows. It starts as all zeros. */
typedef struct {
    guint64 count;   /* of the arguments so far that were not null */
    ClnBuffer value; /* for the aggregate's own use, such as a running minimum or sum */
} ClnCqlAccumulator;

typedef struct {
    const char *name;  /* in lower case */
    const char *usage; /* the error message for wrong arguments */
    /* Returns NULL if the aggregate does not accept the type @argument. That is NULL for *. */
    const ClnType *(*result_type)(const ClnType *argument);
    /* Optional. Called for each argument that is not null, before it is counted. */
    void (*add)(ClnCqlAccumulator *state, const ClnType *type, ClnBytes argument);
    /* Returns the result, which may point into @state, or CLN_ABSENT for null. */
    ClnBytes (*finish)(ClnCqlAccumulator *state);
} ClnCqlAggregate;

/* Returns NULL if @name is not an aggregate. */
const ClnCqlAggregate *cln_cql_find_aggregate(const char *name);
