#include "server/thrift/bindings.h"

#include "server/thrift/handlers.h"

/* For both APIs. A call gets here only if its API has the method. */
static const ClnMethodBinding methods[CLN_METHODS] = {
    [CLN_METHOD_BATCH_MUTATE] = {CLN_RUN_WRITE, cln_rpc_batch_mutate},
    [CLN_METHOD_ATOMIC_BATCH_MUTATE] = {CLN_RUN_WRITE, cln_rpc_atomic_batch_mutate},
    [CLN_METHOD_BATCH_INSERT] = {CLN_RUN_WRITE, cln_rpc_batch_insert},
    [CLN_METHOD_INSERT] = {CLN_RUN_WRITE, cln_rpc_insert_column},
    [CLN_METHOD_ADD] = {CLN_RUN_WRITE, cln_rpc_add},
    [CLN_METHOD_REMOVE] = {CLN_RUN_WRITE, cln_rpc_remove},
    [CLN_METHOD_REMOVE_COUNTER] = {CLN_RUN_WRITE, cln_rpc_remove},
    [CLN_METHOD_CAS] = {CLN_RUN_BLOCKING, cln_rpc_cas},

    [CLN_METHOD_GET_SLICE] = {CLN_RUN_NONBLOCKING, cln_rpc_get_slice},
    [CLN_METHOD_GET] = {CLN_RUN_NONBLOCKING, cln_rpc_get},
    [CLN_METHOD_GET_COUNT] = {CLN_RUN_NONBLOCKING, cln_rpc_get_count},
    [CLN_METHOD_GET_MULTI_SLICE] = {CLN_RUN_NONBLOCKING, cln_rpc_get_multi_slice},
    [CLN_METHOD_MULTIGET_SLICE] = {CLN_RUN_NONBLOCKING, cln_rpc_get_slice},
    [CLN_METHOD_MULTIGET] = {CLN_RUN_NONBLOCKING, cln_rpc_get},
    [CLN_METHOD_MULTIGET_COUNT] = {CLN_RUN_NONBLOCKING, cln_rpc_get_count},

    [CLN_METHOD_GET_RANGE_SLICES] = {CLN_RUN_BLOCKING, cln_rpc_get_range_slices},
    [CLN_METHOD_GET_RANGE_SLICE] = {CLN_RUN_BLOCKING, cln_rpc_get_range_slices},
    [CLN_METHOD_GET_KEY_RANGE] = {CLN_RUN_BLOCKING, cln_rpc_get_key_range},
    [CLN_METHOD_GET_PAGED_SLICE] = {CLN_RUN_BLOCKING, cln_rpc_get_paged_slice},
    [CLN_METHOD_GET_INDEXED_SLICES] = {CLN_RUN_BLOCKING, cln_rpc_get_indexed_slices},
    [CLN_METHOD_DESCRIBE_SPLITS] = {CLN_RUN_BLOCKING, cln_rpc_describe_splits},
    [CLN_METHOD_DESCRIBE_SPLITS_EX] = {CLN_RUN_BLOCKING, cln_rpc_describe_splits_ex},

    [CLN_METHOD_LOGIN] = {CLN_RUN_LOGIN, cln_rpc_login},
    [CLN_METHOD_SET_KEYSPACE] = {CLN_RUN_NONBLOCKING, cln_rpc_set_keyspace, CLN_PUBLIC},
    [CLN_METHOD_TRACE_NEXT_QUERY] = {CLN_RUN_BLOCKING, cln_rpc_trace_next_query},
    [CLN_METHOD_USE_REMAINING_TTLS] = {CLN_RUN_NONBLOCKING, cln_rpc_use_remaining_ttls},
    [CLN_METHOD_COUNT_HIDDEN_KEYSPACES] = {CLN_RUN_NONBLOCKING, cln_rpc_count_hidden_keyspaces},

    /* Clients call these while they connect, before they log in. */
    [CLN_METHOD_GET_STRING_PROPERTY] = {CLN_RUN_NONBLOCKING, cln_rpc_get_string_property,
                                        CLN_PUBLIC},
    [CLN_METHOD_GET_STRING_LIST_PROPERTY] = {CLN_RUN_NONBLOCKING, cln_rpc_get_string_list_property,
                                             CLN_PUBLIC},
    [CLN_METHOD_DESCRIBE_CLUSTER_NAME] = {CLN_RUN_NONBLOCKING, cln_rpc_describe_cluster_name,
                                          CLN_PUBLIC},
    [CLN_METHOD_DESCRIBE_VERSION] = {CLN_RUN_NONBLOCKING, cln_rpc_describe_version, CLN_PUBLIC},
    [CLN_METHOD_DESCRIBE_TOKEN_MAP] = {CLN_RUN_NONBLOCKING, cln_rpc_describe_token_map, CLN_PUBLIC},
    [CLN_METHOD_DESCRIBE_PARTITIONER] = {CLN_RUN_NONBLOCKING, cln_rpc_describe_partitioner,
                                         CLN_PUBLIC},
    [CLN_METHOD_DESCRIBE_SNITCH] = {CLN_RUN_NONBLOCKING, cln_rpc_describe_snitch, CLN_PUBLIC},

    [CLN_METHOD_DESCRIBE_RING] = {CLN_RUN_NONBLOCKING, cln_rpc_describe_ring, CLN_FETCHES_SCHEMA},
    [CLN_METHOD_DESCRIBE_LOCAL_RING] = {CLN_RUN_NONBLOCKING, cln_rpc_describe_ring,
                                        CLN_FETCHES_SCHEMA},
    [CLN_METHOD_DESCRIBE_SCHEMA_VERSIONS] = {CLN_RUN_NONBLOCKING, cln_rpc_describe_schema_versions,
                                             CLN_FETCHES_SCHEMA},
    [CLN_METHOD_DESCRIBE_KEYSPACES] = {CLN_RUN_BLOCKING, cln_rpc_describe_keyspaces,
                                       CLN_FETCHES_SCHEMA},
    /* This one checks the login itself. */
    [CLN_METHOD_DESCRIBE_KEYSPACE] = {CLN_RUN_BLOCKING, cln_rpc_describe_keyspace,
                                      CLN_PUBLIC | CLN_FETCHES_SCHEMA},

    [CLN_METHOD_TRUNCATE] = {CLN_RUN_BLOCKING, cln_rpc_truncate},
    [CLN_METHOD_SYSTEM_ADD_KEYSPACE] = {CLN_RUN_BLOCKING, cln_rpc_change_schema,
                                        CLN_FETCHES_SCHEMA},
    [CLN_METHOD_SYSTEM_UPDATE_KEYSPACE] = {CLN_RUN_BLOCKING, cln_rpc_change_schema,
                                           CLN_FETCHES_SCHEMA},
    [CLN_METHOD_SYSTEM_DROP_KEYSPACE] = {CLN_RUN_BLOCKING, cln_rpc_change_schema,
                                         CLN_FETCHES_SCHEMA},
    [CLN_METHOD_SYSTEM_ADD_COLUMN_FAMILY] = {CLN_RUN_BLOCKING, cln_rpc_change_schema,
                                             CLN_FETCHES_SCHEMA},
    [CLN_METHOD_SYSTEM_UPDATE_COLUMN_FAMILY] = {CLN_RUN_BLOCKING, cln_rpc_change_schema,
                                                CLN_FETCHES_SCHEMA},
    [CLN_METHOD_SYSTEM_DROP_COLUMN_FAMILY] = {CLN_RUN_BLOCKING, cln_rpc_change_schema,
                                              CLN_FETCHES_SCHEMA},

    [CLN_METHOD_EXECUTE_CQL3_QUERY] = {CLN_RUN_NONBLOCKING, cln_rpc_execute_cql},
    [CLN_METHOD_PREPARE_CQL3_QUERY] = {CLN_RUN_NONBLOCKING, cln_rpc_prepare_cql},
    [CLN_METHOD_EXECUTE_PREPARED_CQL3_QUERY] = {CLN_RUN_NONBLOCKING, cln_rpc_execute_prepared_cql},
    [CLN_METHOD_SET_CQL_VERSION] = {CLN_RUN_NONBLOCKING, cln_rpc_set_cql_version},
    [CLN_METHOD_EXECUTE_CQL_QUERY] = {CLN_RUN_NONBLOCKING, cln_rpc_refuse_cql2, CLN_IGNORES_ARGS},
    [CLN_METHOD_PREPARE_CQL_QUERY] = {CLN_RUN_NONBLOCKING, cln_rpc_refuse_cql2, CLN_IGNORES_ARGS},
    [CLN_METHOD_EXECUTE_PREPARED_CQL_QUERY] = {CLN_RUN_NONBLOCKING, cln_rpc_refuse_cql2,
                                               CLN_IGNORES_ARGS},
};

/* The methods that mean something else in the classic API. */
static const ClnMethodBinding classic_methods[CLN_METHODS] = {
    [CLN_METHOD_INSERT] = {CLN_RUN_WRITE, cln_rpc_insert_value},
    /* Classic clients list the keyspaces before they log in. */
    [CLN_METHOD_DESCRIBE_KEYSPACES] = {CLN_RUN_NONBLOCKING, cln_rpc_describe_keyspace_names,
                                       CLN_PUBLIC},
    [CLN_METHOD_DESCRIBE_KEYSPACE] = {CLN_RUN_NONBLOCKING, cln_rpc_describe_keyspace,
                                      CLN_FETCHES_SCHEMA},
};

const ClnApiBinding cln_classic_binding = {&cln_thrift_classic, "ThriftPort"};
const ClnApiBinding cln_v19_binding = {&cln_thrift_v19, "Thrift19Port"};

const ClnMethodBinding *cln_method_binding(const ClnThriftApi *api, ClnMethodId id)
{
    return !api->is_v19 && classic_methods[id].handler ? &classic_methods[id] : &methods[id];
}
