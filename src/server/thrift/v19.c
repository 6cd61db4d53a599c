/* The 19.x API: its table of methods, and the ones that concern the connection. */
#include "server/thrift/v19.h"

#include <uuid.h>

#include "server/thrift/handlers.h"
#include "server/thrift/session.h"

/* Some clients choose before they log in. The name is then taken as it is, like any other to be
 * checked by each call that uses it. */
static gboolean set_keyspace(ClnCall *call, GError **error)
{
    ClnBytes name = cln_value_bytes(call->args[CLN_ARG_KEYSPACE]);
    gboolean is_deferred = cln_login_is_due(&call->login) && name.len <= CLN_LONGEST_SCHEMA_NAME &&
                           cln_bytes_are_printable(name);
    if (!is_deferred && !cln_call_find_keyspace(call, name, error))
        return FALSE;
    g_free(call->keyspace);
    call->keyspace = g_strndup((const char *)name.data, name.len);
    return TRUE;
}

static gboolean trace_next_query(ClnCall *call, GError **error G_GNUC_UNUSED)
{
    uuid_t id;
    uuid_generate_time(id);
    char text[UUID_STR_LEN];
    uuid_unparse_lower(id, text);
    cln_generated_set_text(&call->next_trace, text);
    cln_wire_field(call->out, CLN_T_STRING, 0);
    cln_wire_bytes(call->out, cln_bytes(id, sizeof id));
    return TRUE;
}

/* Two methods that Cassandra lacks, and so the IDL does too. They serve `colonnade copy`. */

static gboolean use_remaining_ttls(ClnCall *call, GError **error G_GNUC_UNUSED)
{
    call->wants_remaining_ttls = TRUE;
    return TRUE;
}

static gboolean count_hidden_keyspaces(ClnCall *call, GError **error G_GNUC_UNUSED)
{
    const GPtrArray *keyspaces = call->schema->keyspaces;
    guint count = 0;
    for (guint i = 0; i < keyspaces->len; i++)
        count += !cln_call_may_see(call, ((const ClnKeyspace *)keyspaces->pdata[i])->name, NULL);
    cln_wire_number_field(call->out, 0, CLN_T_I32, count);
    return TRUE;
}

/* The processor is only ever given the methods that the table below leaves to it. */

typedef V19CassandraHandler ClnV19Handler;
typedef V19CassandraHandlerClass ClnV19HandlerClass;

static GType cln_v19_handler_get_type(void);
G_DEFINE_TYPE(ClnV19Handler, cln_v19_handler, V19_TYPE_CASSANDRA_HANDLER)

static void cln_v19_handler_class_init(ClnV19HandlerClass *class)
{
    cln_v19_describe_install(class);
    cln_v19_schema_install(class);
}

static void cln_v19_handler_init(ClnV19Handler *handler G_GNUC_UNUSED)
{
}

static gboolean process(ClnCall *call, GError **error)
{
    return cln_generated_process(call, V19_TYPE_CASSANDRA_PROCESSOR, cln_v19_handler_get_type(),
                                 error);
}

#define A(meaning) CLN_ARG_##meaning

/* clang-format off */
static const ClnMethod methods[] = {
    {"batch_mutate", CLN_METHOD_WRITE, cln_rpc_batch_mutate, {A(MUTATION_MAP), A(WRITE_LEVEL)}},
    {"atomic_batch_mutate", CLN_METHOD_WRITE, cln_rpc_atomic_batch_mutate,
     {A(MUTATION_MAP), A(WRITE_LEVEL)}},
    {"insert", CLN_METHOD_WRITE, cln_rpc_insert_column,
     {A(KEY), A(PARENT), A(COLUMN), A(WRITE_LEVEL)}},
    {"add", CLN_METHOD_WRITE, cln_rpc_add, {A(KEY), A(PARENT), A(COLUMN), A(WRITE_LEVEL)}},
    {"remove", CLN_METHOD_WRITE, cln_rpc_remove, {A(KEY), A(PATH), A(TIMESTAMP), A(WRITE_LEVEL)}},
    {"remove_counter", CLN_METHOD_WRITE, cln_rpc_remove, {A(KEY), A(PATH), A(WRITE_LEVEL)}},
    {"cas", CLN_METHOD_BLOCKING, cln_rpc_cas,
     {A(KEY), A(FAMILY), A(EXPECTED), A(UPDATES), A(SERIAL_LEVEL), A(WRITE_LEVEL)}},

    {"get_slice", CLN_METHOD_NONBLOCKING, cln_rpc_get_slice,
     {A(KEY), A(PARENT), A(PREDICATE), A(READ_LEVEL)}},
    {"get", CLN_METHOD_NONBLOCKING, cln_rpc_get, {A(KEY), A(PATH), A(READ_LEVEL)}, .unavailable_id = 3},
    {"get_count", CLN_METHOD_NONBLOCKING, cln_rpc_get_count,
     {A(KEY), A(PARENT), A(PREDICATE), A(READ_LEVEL)}},
    {"get_multi_slice", CLN_METHOD_NONBLOCKING, cln_rpc_get_multi_slice, {A(REQUEST)},
     .unavailable_id = 2},
    {"multiget_slice", CLN_METHOD_NONBLOCKING, cln_rpc_get_slice,
     {A(KEYS), A(PARENT), A(PREDICATE), A(READ_LEVEL)}},
    {"multiget_count", CLN_METHOD_NONBLOCKING, cln_rpc_get_count,
     {A(KEYS), A(PARENT), A(PREDICATE), A(READ_LEVEL)}},

    {"get_range_slices", CLN_METHOD_BLOCKING, cln_rpc_get_range_slices,
     {A(PARENT), A(PREDICATE), A(KEY_RANGE), A(READ_LEVEL)}},
    {"get_paged_slice", CLN_METHOD_BLOCKING, cln_rpc_get_paged_slice,
     {A(FAMILY), A(KEY_RANGE), A(START_COLUMN), A(READ_LEVEL)}},
    {"get_indexed_slices", CLN_METHOD_BLOCKING, cln_rpc_get_indexed_slices,
     {A(PARENT), A(INDEX_CLAUSE), A(PREDICATE), A(READ_LEVEL)}},
    {"describe_splits", CLN_METHOD_BLOCKING, cln_rpc_describe_splits,
     {A(FAMILY), A(START_TOKEN), A(END_TOKEN), A(KEYS_PER_SPLIT)}},
    {"describe_splits_ex", CLN_METHOD_BLOCKING, cln_rpc_describe_splits_ex,
     {A(FAMILY), A(START_TOKEN), A(END_TOKEN), A(KEYS_PER_SPLIT)}},

    {"login", CLN_METHOD_LOGIN, cln_rpc_login, {A(CREDENTIALS)}, .cannot_refuse = TRUE},
    {"set_keyspace", CLN_METHOD_NONBLOCKING, set_keyspace, {A(KEYSPACE)}, .is_public = TRUE},
    {"trace_next_query", CLN_METHOD_BLOCKING, trace_next_query, .cannot_refuse = TRUE},
    {"use_remaining_ttls", CLN_METHOD_NONBLOCKING, use_remaining_ttls},
    {"count_hidden_keyspaces", CLN_METHOD_NONBLOCKING, count_hidden_keyspaces},

    {"describe_schema_versions"},
    {"describe_keyspaces", CLN_METHOD_BLOCKING},
    {"describe_keyspace", CLN_METHOD_BLOCKING, .is_public = TRUE}, /* refuses under another id */
    {"describe_cluster_name", .is_public = TRUE},
    {"describe_version", .is_public = TRUE},
    {"describe_ring"},
    {"describe_local_ring"},
    {"describe_token_map", .is_public = TRUE},
    {"describe_partitioner", .is_public = TRUE},
    {"describe_snitch", .is_public = TRUE},

    {"truncate", CLN_METHOD_BLOCKING, cln_v19_truncate, {A(FAMILY)}, .unavailable_id = 2},
    {"system_add_keyspace", CLN_METHOD_BLOCKING},
    {"system_update_keyspace", CLN_METHOD_BLOCKING},
    {"system_drop_keyspace", CLN_METHOD_BLOCKING},
    {"system_add_column_family", CLN_METHOD_BLOCKING},
    {"system_update_column_family", CLN_METHOD_BLOCKING},
    {"system_drop_column_family", CLN_METHOD_BLOCKING},

    {"execute_cql3_query", CLN_METHOD_NONBLOCKING, cln_rpc_execute_cql,
     {A(QUERY), A(COMPRESSION), A(ANY_LEVEL)}},
    {"prepare_cql3_query", CLN_METHOD_NONBLOCKING, cln_rpc_prepare_cql, {A(QUERY), A(COMPRESSION)}},
    {"execute_prepared_cql3_query", CLN_METHOD_NONBLOCKING, cln_rpc_execute_prepared_cql,
     {A(ITEM_ID), A(VALUES), A(ANY_LEVEL)}},
    {"set_cql_version", CLN_METHOD_NONBLOCKING, cln_rpc_set_cql_version, {A(VERSION)}},
    {"execute_cql_query", CLN_METHOD_NONBLOCKING, cln_rpc_refuse_cql2},
    {"prepare_cql_query", CLN_METHOD_NONBLOCKING, cln_rpc_refuse_cql2},
    {"execute_prepared_cql_query", CLN_METHOD_NONBLOCKING, cln_rpc_refuse_cql2},
    {NULL},
};
/* clang-format on */

const ClnApi cln_v19_api = {"19.x", "Thrift19Port", TRUE, methods, process};
