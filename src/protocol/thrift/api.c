#include "protocol/thrift/api.h"

/* An argument that has a default in the IDL is not required, as in Cassandra's generated code. */
const ClnFieldSpec cln_arg_specs[CLN_ARGS] = {
    [CLN_ARG_KEYSPACE] = {"keyspace", CLN_T_STRING, TRUE},
    [CLN_ARG_FAMILY] = {"column_family", CLN_T_STRING, TRUE},
    [CLN_ARG_KEY] = {"key", CLN_T_STRING, TRUE},
    [CLN_ARG_KEYS] = {"keys", CLN_T_LIST, TRUE},
    [CLN_ARG_PATH] = {"column_path", CLN_T_STRUCT, TRUE},
    [CLN_ARG_PARENT] = {"column_parent", CLN_T_STRUCT, TRUE},
    [CLN_ARG_PREDICATE] = {"predicate", CLN_T_STRUCT, TRUE},
    [CLN_ARG_START_KEY] = {"start_key", CLN_T_STRING},
    [CLN_ARG_END_KEY] = {"finish_key", CLN_T_STRING},
    [CLN_ARG_ROW_COUNT] = {"row_count", CLN_T_I32},
    [CLN_ARG_KEY_RANGE] = {"range", CLN_T_STRUCT, TRUE},
    [CLN_ARG_START_COLUMN] = {"start_column", CLN_T_STRING, TRUE},
    [CLN_ARG_INDEX_CLAUSE] = {"index_clause", CLN_T_STRUCT, TRUE},
    [CLN_ARG_REQUEST] = {"request", CLN_T_STRUCT, TRUE},
    [CLN_ARG_START_TOKEN] = {"start_token", CLN_T_STRING, TRUE},
    [CLN_ARG_END_TOKEN] = {"end_token", CLN_T_STRING, TRUE},
    [CLN_ARG_KEYS_PER_SPLIT] = {"keys_per_split", CLN_T_I32, TRUE},
    [CLN_ARG_VALUE] = {"value", CLN_T_STRING, TRUE},
    [CLN_ARG_TIMESTAMP] = {"timestamp", CLN_T_I64, TRUE},
    [CLN_ARG_COLUMN] = {"column", CLN_T_STRUCT, TRUE},
    [CLN_ARG_FAMILY_MAP] = {"cfmap", CLN_T_MAP, TRUE},
    [CLN_ARG_MUTATION_MAP] = {"mutation_map", CLN_T_MAP, TRUE},
    [CLN_ARG_EXPECTED] = {"expected", CLN_T_LIST},
    [CLN_ARG_UPDATES] = {"updates", CLN_T_LIST},
    [CLN_ARG_CREDENTIALS] = {"auth_request", CLN_T_STRUCT, TRUE},
    [CLN_ARG_PROPERTY] = {"property", CLN_T_STRING, TRUE},
    [CLN_ARG_KS_DEF] = {"ks_def", CLN_T_STRUCT, TRUE},
    [CLN_ARG_CF_DEF] = {"cf_def", CLN_T_STRUCT, TRUE},
    [CLN_ARG_QUERY] = {"query", CLN_T_STRING, TRUE},
    [CLN_ARG_COMPRESSION] = {"compression", CLN_T_I32, TRUE},
    [CLN_ARG_ITEM_ID] = {"itemId", CLN_T_I32, TRUE},
    [CLN_ARG_VALUES] = {"values", CLN_T_LIST, TRUE},
    [CLN_ARG_VERSION] = {"version", CLN_T_STRING, TRUE},
    [CLN_ARG_CQL_LEVEL] = {"consistency", CLN_T_I32, TRUE},
    [CLN_ARG_READ_LEVEL] = {"consistency_level", CLN_T_I32},
    [CLN_ARG_WRITE_LEVEL] = {"consistency_level", CLN_T_I32},
    [CLN_ARG_SERIAL_LEVEL] = {"serial_consistency_level", CLN_T_I32},
};

#define A(meaning) CLN_ARG_##meaning
#define X(name) CLN_EXCEPTION_##name
#define DATA_EXCEPTIONS X(INVALID_REQUEST), X(UNAVAILABLE), X(TIMED_OUT)
#define SCHEMA_EXCEPTIONS X(INVALID_REQUEST), X(SCHEMA_DISAGREEMENT)
#define CQL_EXCEPTIONS DATA_EXCEPTIONS, X(SCHEMA_DISAGREEMENT)

/* clang-format off */
static const ClnMethod classic_methods[CLN_METHODS] = {
    [CLN_METHOD_BATCH_MUTATE] = {"batch_mutate", CLN_T_VOID, {DATA_EXCEPTIONS},
        {A(KEYSPACE), A(MUTATION_MAP), A(WRITE_LEVEL)}},
    [CLN_METHOD_BATCH_INSERT] = {"batch_insert", CLN_T_VOID, {DATA_EXCEPTIONS},
        {A(KEYSPACE), A(KEY), A(FAMILY_MAP), A(WRITE_LEVEL)}},
    [CLN_METHOD_INSERT] = {"insert", CLN_T_VOID, {DATA_EXCEPTIONS},
        {A(KEYSPACE), A(KEY), A(PATH), A(VALUE), A(TIMESTAMP), A(WRITE_LEVEL)}},
    [CLN_METHOD_REMOVE] = {"remove", CLN_T_VOID, {DATA_EXCEPTIONS},
        {A(KEYSPACE), A(KEY), A(PATH), A(TIMESTAMP), A(WRITE_LEVEL)}},

    [CLN_METHOD_GET_SLICE] = {"get_slice", CLN_T_LIST, {DATA_EXCEPTIONS},
        {A(KEYSPACE), A(KEY), A(PARENT), A(PREDICATE), A(READ_LEVEL)}},
    [CLN_METHOD_GET] = {"get", CLN_T_STRUCT,
        {X(INVALID_REQUEST), X(NOT_FOUND), X(UNAVAILABLE), X(TIMED_OUT)},
        {A(KEYSPACE), A(KEY), A(PATH), A(READ_LEVEL)}},
    [CLN_METHOD_GET_COUNT] = {"get_count", CLN_T_I32, {DATA_EXCEPTIONS},
        {A(KEYSPACE), A(KEY), A(PARENT), A(READ_LEVEL)}},
    [CLN_METHOD_MULTIGET_SLICE] = {"multiget_slice", CLN_T_MAP, {DATA_EXCEPTIONS},
        {A(KEYSPACE), A(KEYS), A(PARENT), A(PREDICATE), A(READ_LEVEL)}},
    [CLN_METHOD_MULTIGET] = {"multiget", CLN_T_MAP, {DATA_EXCEPTIONS},
        {A(KEYSPACE), A(KEYS), A(PATH), A(READ_LEVEL)}},

    [CLN_METHOD_GET_RANGE_SLICES] = {"get_range_slices", CLN_T_LIST, {DATA_EXCEPTIONS},
        {A(KEYSPACE), A(PARENT), A(PREDICATE), A(KEY_RANGE), A(READ_LEVEL)}},
    [CLN_METHOD_GET_RANGE_SLICE] = {"get_range_slice", CLN_T_LIST, {DATA_EXCEPTIONS},
        {A(KEYSPACE), A(PARENT), A(PREDICATE), A(START_KEY), A(END_KEY), A(ROW_COUNT), A(READ_LEVEL)}},
    [CLN_METHOD_GET_KEY_RANGE] = {"get_key_range", CLN_T_LIST, {DATA_EXCEPTIONS},
        {A(KEYSPACE), A(FAMILY), A(START_KEY), A(END_KEY), A(ROW_COUNT), A(READ_LEVEL)}},
    [CLN_METHOD_DESCRIBE_SPLITS] = {"describe_splits", CLN_T_LIST, {0},
        {A(START_TOKEN), A(END_TOKEN), A(KEYS_PER_SPLIT)}},

    [CLN_METHOD_LOGIN] = {"login", CLN_T_VOID, {X(AUTHENTICATION), X(AUTHORIZATION)},
        {A(KEYSPACE), A(CREDENTIALS)}},

    [CLN_METHOD_GET_STRING_PROPERTY] = {"get_string_property", CLN_T_STRING, {0}, {A(PROPERTY)}},
    [CLN_METHOD_GET_STRING_LIST_PROPERTY] = {"get_string_list_property", CLN_T_LIST, {0},
        {A(PROPERTY)}},
    [CLN_METHOD_DESCRIBE_KEYSPACES] = {"describe_keyspaces", CLN_T_SET},
    [CLN_METHOD_DESCRIBE_KEYSPACE] = {"describe_keyspace", CLN_T_MAP, {X(NOT_FOUND)},
        {A(KEYSPACE)}},
    [CLN_METHOD_DESCRIBE_CLUSTER_NAME] = {"describe_cluster_name", CLN_T_STRING},
    [CLN_METHOD_DESCRIBE_VERSION] = {"describe_version", CLN_T_STRING},
    [CLN_METHOD_DESCRIBE_RING] = {"describe_ring", CLN_T_LIST, {X(INVALID_REQUEST)}, {A(KEYSPACE)}},
    [CLN_METHOD_DESCRIBE_PARTITIONER] = {"describe_partitioner", CLN_T_STRING},
};

/* use_remaining_ttls and count_hidden_keyspaces are Colonnade's own, for `colonnade copy`.
 * Cassandra lacks them, and so the IDL does too. */
static const ClnMethod v19_methods[CLN_METHODS] = {
    [CLN_METHOD_BATCH_MUTATE] = {"batch_mutate", CLN_T_VOID, {DATA_EXCEPTIONS},
        {A(MUTATION_MAP), A(WRITE_LEVEL)}},
    [CLN_METHOD_ATOMIC_BATCH_MUTATE] = {"atomic_batch_mutate", CLN_T_VOID, {DATA_EXCEPTIONS},
        {A(MUTATION_MAP), A(WRITE_LEVEL)}},
    [CLN_METHOD_INSERT] = {"insert", CLN_T_VOID, {DATA_EXCEPTIONS},
        {A(KEY), A(PARENT), A(COLUMN), A(WRITE_LEVEL)}},
    [CLN_METHOD_ADD] = {"add", CLN_T_VOID, {DATA_EXCEPTIONS},
        {A(KEY), A(PARENT), A(COLUMN), A(WRITE_LEVEL)}},
    [CLN_METHOD_REMOVE] = {"remove", CLN_T_VOID, {DATA_EXCEPTIONS},
        {A(KEY), A(PATH), A(TIMESTAMP), A(WRITE_LEVEL)}},
    [CLN_METHOD_REMOVE_COUNTER] = {"remove_counter", CLN_T_VOID, {DATA_EXCEPTIONS},
        {A(KEY), A(PATH), A(WRITE_LEVEL)}},
    [CLN_METHOD_CAS] = {"cas", CLN_T_STRUCT, {DATA_EXCEPTIONS},
        {A(KEY), A(FAMILY), A(EXPECTED), A(UPDATES), A(SERIAL_LEVEL), A(WRITE_LEVEL)}},

    [CLN_METHOD_GET_SLICE] = {"get_slice", CLN_T_LIST, {DATA_EXCEPTIONS},
        {A(KEY), A(PARENT), A(PREDICATE), A(READ_LEVEL)}},
    [CLN_METHOD_GET] = {"get", CLN_T_STRUCT,
        {X(INVALID_REQUEST), X(NOT_FOUND), X(UNAVAILABLE), X(TIMED_OUT)},
        {A(KEY), A(PATH), A(READ_LEVEL)}},
    [CLN_METHOD_GET_COUNT] = {"get_count", CLN_T_I32, {DATA_EXCEPTIONS},
        {A(KEY), A(PARENT), A(PREDICATE), A(READ_LEVEL)}},
    [CLN_METHOD_GET_MULTI_SLICE] = {"get_multi_slice", CLN_T_LIST, {DATA_EXCEPTIONS}, {A(REQUEST)}},
    [CLN_METHOD_MULTIGET_SLICE] = {"multiget_slice", CLN_T_MAP, {DATA_EXCEPTIONS},
        {A(KEYS), A(PARENT), A(PREDICATE), A(READ_LEVEL)}},
    [CLN_METHOD_MULTIGET_COUNT] = {"multiget_count", CLN_T_MAP, {DATA_EXCEPTIONS},
        {A(KEYS), A(PARENT), A(PREDICATE), A(READ_LEVEL)}},

    [CLN_METHOD_GET_RANGE_SLICES] = {"get_range_slices", CLN_T_LIST, {DATA_EXCEPTIONS},
        {A(PARENT), A(PREDICATE), A(KEY_RANGE), A(READ_LEVEL)}},
    [CLN_METHOD_GET_PAGED_SLICE] = {"get_paged_slice", CLN_T_LIST, {DATA_EXCEPTIONS},
        {A(FAMILY), A(KEY_RANGE), A(START_COLUMN), A(READ_LEVEL)}},
    [CLN_METHOD_GET_INDEXED_SLICES] = {"get_indexed_slices", CLN_T_LIST, {DATA_EXCEPTIONS},
        {A(PARENT), A(INDEX_CLAUSE), A(PREDICATE), A(READ_LEVEL)}},
    [CLN_METHOD_DESCRIBE_SPLITS] = {"describe_splits", CLN_T_LIST, {X(INVALID_REQUEST)},
        {A(FAMILY), A(START_TOKEN), A(END_TOKEN), A(KEYS_PER_SPLIT)}},
    [CLN_METHOD_DESCRIBE_SPLITS_EX] = {"describe_splits_ex", CLN_T_LIST, {X(INVALID_REQUEST)},
        {A(FAMILY), A(START_TOKEN), A(END_TOKEN), A(KEYS_PER_SPLIT)}},

    [CLN_METHOD_LOGIN] = {"login", CLN_T_VOID, {X(AUTHENTICATION), X(AUTHORIZATION)},
        {A(CREDENTIALS)}},
    [CLN_METHOD_SET_KEYSPACE] = {"set_keyspace", CLN_T_VOID, {X(INVALID_REQUEST)}, {A(KEYSPACE)}},
    [CLN_METHOD_TRACE_NEXT_QUERY] = {"trace_next_query", CLN_T_STRING},
    [CLN_METHOD_USE_REMAINING_TTLS] = {"use_remaining_ttls", CLN_T_VOID, {X(INVALID_REQUEST)}},

    [CLN_METHOD_DESCRIBE_SCHEMA_VERSIONS] = {"describe_schema_versions", CLN_T_MAP,
        {X(INVALID_REQUEST)}},
    [CLN_METHOD_DESCRIBE_KEYSPACES] = {"describe_keyspaces", CLN_T_LIST, {X(INVALID_REQUEST)}},
    [CLN_METHOD_DESCRIBE_KEYSPACE] = {"describe_keyspace", CLN_T_STRUCT,
        {X(NOT_FOUND), X(INVALID_REQUEST)}, {A(KEYSPACE)}},
    [CLN_METHOD_COUNT_HIDDEN_KEYSPACES] = {"count_hidden_keyspaces", CLN_T_I32,
        {X(INVALID_REQUEST)}},
    [CLN_METHOD_DESCRIBE_CLUSTER_NAME] = {"describe_cluster_name", CLN_T_STRING},
    [CLN_METHOD_DESCRIBE_VERSION] = {"describe_version", CLN_T_STRING},
    [CLN_METHOD_DESCRIBE_RING] = {"describe_ring", CLN_T_LIST, {X(INVALID_REQUEST)}, {A(KEYSPACE)}},
    [CLN_METHOD_DESCRIBE_LOCAL_RING] = {"describe_local_ring", CLN_T_LIST, {X(INVALID_REQUEST)},
        {A(KEYSPACE)}},
    [CLN_METHOD_DESCRIBE_TOKEN_MAP] = {"describe_token_map", CLN_T_MAP, {X(INVALID_REQUEST)}},
    [CLN_METHOD_DESCRIBE_PARTITIONER] = {"describe_partitioner", CLN_T_STRING},
    [CLN_METHOD_DESCRIBE_SNITCH] = {"describe_snitch", CLN_T_STRING},

    [CLN_METHOD_TRUNCATE] = {"truncate", CLN_T_VOID, {DATA_EXCEPTIONS}, {A(FAMILY)}},
    [CLN_METHOD_SYSTEM_ADD_KEYSPACE] = {"system_add_keyspace", CLN_T_STRING, {SCHEMA_EXCEPTIONS},
        {A(KS_DEF)}},
    [CLN_METHOD_SYSTEM_UPDATE_KEYSPACE] = {"system_update_keyspace", CLN_T_STRING,
        {SCHEMA_EXCEPTIONS}, {A(KS_DEF)}},
    [CLN_METHOD_SYSTEM_DROP_KEYSPACE] = {"system_drop_keyspace", CLN_T_STRING, {SCHEMA_EXCEPTIONS},
        {A(KEYSPACE)}},
    [CLN_METHOD_SYSTEM_ADD_COLUMN_FAMILY] = {"system_add_column_family", CLN_T_STRING,
        {SCHEMA_EXCEPTIONS}, {A(CF_DEF)}},
    [CLN_METHOD_SYSTEM_UPDATE_COLUMN_FAMILY] = {"system_update_column_family", CLN_T_STRING,
        {SCHEMA_EXCEPTIONS}, {A(CF_DEF)}},
    [CLN_METHOD_SYSTEM_DROP_COLUMN_FAMILY] = {"system_drop_column_family", CLN_T_STRING,
        {SCHEMA_EXCEPTIONS}, {A(FAMILY)}},

    [CLN_METHOD_EXECUTE_CQL3_QUERY] = {"execute_cql3_query", CLN_T_STRUCT, {CQL_EXCEPTIONS},
        {A(QUERY), A(COMPRESSION), A(CQL_LEVEL)}},
    [CLN_METHOD_PREPARE_CQL3_QUERY] = {"prepare_cql3_query", CLN_T_STRUCT, {X(INVALID_REQUEST)},
        {A(QUERY), A(COMPRESSION)}},
    [CLN_METHOD_EXECUTE_PREPARED_CQL3_QUERY] = {"execute_prepared_cql3_query", CLN_T_STRUCT,
        {CQL_EXCEPTIONS}, {A(ITEM_ID), A(VALUES), A(CQL_LEVEL)}},
    [CLN_METHOD_SET_CQL_VERSION] = {"set_cql_version", CLN_T_VOID, {X(INVALID_REQUEST)},
        {A(VERSION)}},
    [CLN_METHOD_EXECUTE_CQL_QUERY] = {"execute_cql_query", CLN_T_STRUCT, {CQL_EXCEPTIONS},
        {A(QUERY), A(COMPRESSION)}},
    [CLN_METHOD_PREPARE_CQL_QUERY] = {"prepare_cql_query", CLN_T_STRUCT, {X(INVALID_REQUEST)},
        {A(QUERY), A(COMPRESSION)}},
    [CLN_METHOD_EXECUTE_PREPARED_CQL_QUERY] = {"execute_prepared_cql_query", CLN_T_STRUCT,
        {CQL_EXCEPTIONS}, {A(ITEM_ID), A(VALUES)}},
};
/* clang-format on */

static const ClnThriftLevel classic_levels[] = {
    {"ZERO", CLN_LEVEL_FOR_WRITES, CLN_LEVEL_ANY},
    {"ONE", CLN_LEVEL_FOR_READS | CLN_LEVEL_FOR_WRITES, CLN_LEVEL_ONE},
    {"QUORUM", CLN_LEVEL_FOR_READS | CLN_LEVEL_FOR_WRITES, CLN_LEVEL_QUORUM},
    {"DCQUORUM", CLN_LEVEL_FOR_READS | CLN_LEVEL_FOR_WRITES, CLN_LEVEL_LOCAL_QUORUM},
    {"DCQUORUMSYNC", CLN_LEVEL_FOR_READS | CLN_LEVEL_FOR_WRITES, CLN_LEVEL_EACH_QUORUM},
    {"ALL", CLN_LEVEL_FOR_READS | CLN_LEVEL_FOR_WRITES, CLN_LEVEL_ALL},
    {"ANY", CLN_LEVEL_FOR_WRITES, CLN_LEVEL_ANY},
};

static const ClnThriftLevel v19_levels[] = {
    {NULL},
    {"ONE", CLN_LEVEL_FOR_READS | CLN_LEVEL_FOR_WRITES, CLN_LEVEL_ONE},
    {"QUORUM", CLN_LEVEL_FOR_READS | CLN_LEVEL_FOR_WRITES, CLN_LEVEL_QUORUM},
    {"LOCAL_QUORUM", CLN_LEVEL_FOR_READS | CLN_LEVEL_FOR_WRITES, CLN_LEVEL_LOCAL_QUORUM},
    {"EACH_QUORUM", CLN_LEVEL_FOR_READS | CLN_LEVEL_FOR_WRITES, CLN_LEVEL_EACH_QUORUM},
    {"ALL", CLN_LEVEL_FOR_READS | CLN_LEVEL_FOR_WRITES, CLN_LEVEL_ALL},
    {"ANY", CLN_LEVEL_FOR_WRITES, CLN_LEVEL_ANY},
    {"TWO", CLN_LEVEL_FOR_READS | CLN_LEVEL_FOR_WRITES, CLN_LEVEL_TWO},
    {"THREE", CLN_LEVEL_FOR_READS | CLN_LEVEL_FOR_WRITES, CLN_LEVEL_THREE},
    {"SERIAL", CLN_LEVEL_FOR_READS | CLN_LEVEL_FOR_SERIAL, CLN_LEVEL_SERIAL},
    {"LOCAL_SERIAL", CLN_LEVEL_FOR_READS | CLN_LEVEL_FOR_SERIAL, CLN_LEVEL_LOCAL_SERIAL},
    {"LOCAL_ONE", CLN_LEVEL_FOR_READS | CLN_LEVEL_FOR_WRITES, CLN_LEVEL_LOCAL_ONE},
};

const ClnThriftApi cln_thrift_classic = {"classic", FALSE, classic_methods, classic_levels,
                                         G_N_ELEMENTS(classic_levels)};
const ClnThriftApi cln_thrift_v19 = {"19.x", TRUE, v19_methods, v19_levels,
                                     G_N_ELEMENTS(v19_levels)};

ClnMethodId cln_thrift_find_method(const ClnThriftApi *api, ClnBytes name)
{
    for (ClnMethodId id = 0; name.len && id < CLN_METHODS; id++) {
        const char *known = api->methods[id].name;
        if (known && *known == (char)*name.data && cln_bytes_equal(cln_bytes_of(known), name))
            return id;
    }
    return CLN_METHODS;
}

const ClnThriftApi *cln_thrift_api_of_version(const char *version)
{
    /* Cassandra 0.6 says 2.x. From 2.2 on, Cassandra calls the 19.x API 20.1.0. */
    const guint last_classic_major = 2;
    guint64 major = g_ascii_strtoull(version, NULL, 10);
    return major <= last_classic_major ? &cln_thrift_classic : &cln_thrift_v19;
}

guint16 cln_method_exception_id(const ClnMethod *method, ClnException exception)
{
    for (guint id = 1; id <= CLN_MAX_EXCEPTIONS; id++) {
        if (method->exceptions[id - 1] == exception)
            return (guint16)id;
    }
    return 0;
}

gboolean cln_method_read_args(const ClnMethod *method, ClnValue body, ClnValue args[CLN_ARGS],
                              GError **error)
{
    ClnStructSpec spec = {method->name};
    for (guint id = 1; id <= CLN_MAX_ARGS; id++)
        spec.fields[id] = cln_arg_specs[method->args[id - 1]];
    ClnStruct found;
    if (!cln_value_struct(&body, &spec, &found, error))
        return FALSE;
    memset(args, 0, CLN_ARGS * sizeof *args);
    for (guint id = 1; id <= CLN_MAX_ARGS; id++)
        args[method->args[id - 1]] = found.field[id];
    return TRUE;
}
