/* api.h: the two Thrift APIs as tables: each method's arguments, result and exceptions.
 *
 * The classic API is that of Cassandra 0.6, and 19.x is that of 0.7 to 3.11. They number the
 * arguments of one method differently, so the tables give each argument's meaning. Code that takes
 * or passes arguments by meaning works with both. A test checks the tables against the IDL.
 *
 * Threads: any. Everything here is constant. */
#pragma once

#include "model/consistency.h"
#include "protocol/thrift/wire.h"

/* Every method of either API. A search by name goes in this order, so the busiest come first. */
typedef enum {
    /* Writes */
    CLN_METHOD_BATCH_MUTATE,
    CLN_METHOD_ATOMIC_BATCH_MUTATE,
    CLN_METHOD_BATCH_INSERT,
    CLN_METHOD_INSERT,
    CLN_METHOD_ADD,
    CLN_METHOD_REMOVE,
    CLN_METHOD_REMOVE_COUNTER,
    CLN_METHOD_CAS,

    /* Reads by key */
    CLN_METHOD_GET_SLICE,
    CLN_METHOD_GET,
    CLN_METHOD_GET_COUNT,
    CLN_METHOD_GET_MULTI_SLICE,
    CLN_METHOD_MULTIGET_SLICE,
    CLN_METHOD_MULTIGET,
    CLN_METHOD_MULTIGET_COUNT,

    /* Range scans */
    CLN_METHOD_GET_RANGE_SLICES,
    CLN_METHOD_GET_RANGE_SLICE,
    CLN_METHOD_GET_KEY_RANGE,
    CLN_METHOD_GET_PAGED_SLICE,
    CLN_METHOD_GET_INDEXED_SLICES,
    CLN_METHOD_DESCRIBE_SPLITS,
    CLN_METHOD_DESCRIBE_SPLITS_EX,

    /* The connection */
    CLN_METHOD_LOGIN,
    CLN_METHOD_SET_KEYSPACE,
    CLN_METHOD_TRACE_NEXT_QUERY,
    CLN_METHOD_USE_REMAINING_TTLS,

    /* The server and its schema */
    CLN_METHOD_GET_STRING_PROPERTY,
    CLN_METHOD_GET_STRING_LIST_PROPERTY,
    CLN_METHOD_DESCRIBE_SCHEMA_VERSIONS,
    CLN_METHOD_DESCRIBE_KEYSPACES,
    CLN_METHOD_DESCRIBE_KEYSPACE,
    CLN_METHOD_COUNT_HIDDEN_KEYSPACES,
    CLN_METHOD_DESCRIBE_CLUSTER_NAME,
    CLN_METHOD_DESCRIBE_VERSION,
    CLN_METHOD_DESCRIBE_RING,
    CLN_METHOD_DESCRIBE_LOCAL_RING,
    CLN_METHOD_DESCRIBE_TOKEN_MAP,
    CLN_METHOD_DESCRIBE_PARTITIONER,
    CLN_METHOD_DESCRIBE_SNITCH,

    /* Schema changes */
    CLN_METHOD_TRUNCATE,
    CLN_METHOD_SYSTEM_ADD_KEYSPACE,
    CLN_METHOD_SYSTEM_UPDATE_KEYSPACE,
    CLN_METHOD_SYSTEM_DROP_KEYSPACE,
    CLN_METHOD_SYSTEM_ADD_COLUMN_FAMILY,
    CLN_METHOD_SYSTEM_UPDATE_COLUMN_FAMILY,
    CLN_METHOD_SYSTEM_DROP_COLUMN_FAMILY,

    /* CQL */
    CLN_METHOD_EXECUTE_CQL3_QUERY,
    CLN_METHOD_PREPARE_CQL3_QUERY,
    CLN_METHOD_EXECUTE_PREPARED_CQL3_QUERY,
    CLN_METHOD_SET_CQL_VERSION,
    CLN_METHOD_EXECUTE_CQL_QUERY,
    CLN_METHOD_PREPARE_CQL_QUERY,
    CLN_METHOD_EXECUTE_PREPARED_CQL_QUERY,

    CLN_METHODS,
} ClnMethodId;

/* What an argument means, whichever id and name a method gives it. */
typedef enum {
    CLN_ARG_NONE,
    CLN_ARG_KEYSPACE,
    CLN_ARG_FAMILY,
    CLN_ARG_KEY,
    CLN_ARG_KEYS,
    CLN_ARG_PATH,
    CLN_ARG_PARENT,
    CLN_ARG_PREDICATE,
    CLN_ARG_START_KEY,
    CLN_ARG_END_KEY,
    CLN_ARG_ROW_COUNT,
    CLN_ARG_KEY_RANGE,
    CLN_ARG_START_COLUMN,
    CLN_ARG_INDEX_CLAUSE,
    CLN_ARG_REQUEST,
    CLN_ARG_START_TOKEN,
    CLN_ARG_END_TOKEN,
    CLN_ARG_KEYS_PER_SPLIT,
    CLN_ARG_VALUE,
    CLN_ARG_TIMESTAMP,
    CLN_ARG_COLUMN,
    CLN_ARG_FAMILY_MAP,
    CLN_ARG_MUTATION_MAP,
    CLN_ARG_EXPECTED,
    CLN_ARG_UPDATES,
    CLN_ARG_CREDENTIALS,
    CLN_ARG_PROPERTY,
    CLN_ARG_KS_DEF,
    CLN_ARG_CF_DEF,
    CLN_ARG_QUERY,
    CLN_ARG_COMPRESSION,
    CLN_ARG_ITEM_ID,
    CLN_ARG_VALUES,
    CLN_ARG_VERSION,
    /* Consistency levels. Whether a CQL statement reads or writes is known only once it is parsed.
     */
    CLN_ARG_CQL_LEVEL,
    CLN_ARG_READ_LEVEL,
    CLN_ARG_WRITE_LEVEL,
    CLN_ARG_SERIAL_LEVEL,
    CLN_ARGS,
} ClnArg;

/* The name and the type of each argument. */
extern const ClnFieldSpec cln_arg_specs[CLN_ARGS];

/* The exceptions that the IDL files declare. */
typedef enum {
    CLN_EXCEPTION_NONE,
    CLN_EXCEPTION_INVALID_REQUEST,
    CLN_EXCEPTION_NOT_FOUND,
    CLN_EXCEPTION_UNAVAILABLE,
    CLN_EXCEPTION_TIMED_OUT,
    CLN_EXCEPTION_AUTHENTICATION,
    CLN_EXCEPTION_AUTHORIZATION,
    CLN_EXCEPTION_SCHEMA_DISAGREEMENT,
} ClnException;

enum {
    CLN_MAX_ARGS = CLN_FIELD_IDS - 1,
    CLN_MAX_EXCEPTIONS = 4,
    /* A reply is a struct. This field holds the result, and any other holds an exception. */
    CLN_ID_RESULT = 0,
};

typedef struct {
    const char *name; /* NULL where the API lacks the method */
    ClnWireType result;
    /* Both lists are in the order of their field ids, which start at 1. */
    ClnException exceptions[CLN_MAX_EXCEPTIONS];
    ClnArg args[CLN_MAX_ARGS];
} ClnMethod;

/* Returns the id of @exception in @method's reply, or 0 if the method does not declare it. */
guint16 cln_method_exception_id(const ClnMethod *method, ClnException exception);

/* Finds @method's arguments in the scanned struct at @body, and stores each in @args[ClnArg]. */
gboolean cln_method_read_args(const ClnMethod *method, ClnValue body, ClnValue args[CLN_ARGS],
                              GError **error);

/* What a consistency level may be used for. */
typedef enum {
    CLN_LEVEL_FOR_READS = 1,
    CLN_LEVEL_FOR_WRITES = 2,
    CLN_LEVEL_FOR_SERIAL = 4,
} ClnLevelUses;

/* A member of the IDL's enum ConsistencyLevel. */
typedef struct {
    const char *name; /* NULL where no member has this number */
    ClnLevelUses uses;
    ClnConsistencyLevel level;
} ClnThriftLevel;

typedef struct {
    const char *name;             /* as users write it: "classic" or "19.x" */
    gboolean is_v19;              /* 19.x has TTLs, counters, range deletes and schema changes */
    const ClnMethod *methods;     /* indexed by ClnMethodId */
    const ClnThriftLevel *levels; /* indexed by their numbers on the wire */
    guint n_levels;
} ClnThriftApi;

extern const ClnThriftApi cln_thrift_classic, cln_thrift_v19;

/* Returns CLN_METHODS if @api has no method called @name. */
ClnMethodId cln_thrift_find_method(const ClnThriftApi *api, ClnBytes name);

/* Returns the API of a server whose describe_version gave @version, such as "19.39.0". */
const ClnThriftApi *cln_thrift_api_of_version(const char *version);
