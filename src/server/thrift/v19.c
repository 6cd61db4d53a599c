/* The 19.x API: its table of bindings, and the handlers that set the state of a connection. */
#include "server/thrift/v19-handlers.h"

#include <uuid.h>

#include "server/thrift/bindings.h"
#include "server/thrift/handlers.h"

/* Some clients call set_keyspace before they log in. The name is then accepted unchecked, which is
 * safe because each later call looks the keyspace up again. */
static gboolean set_keyspace(ClnCall *call, GError **error)
{
    ClnBytes name = cln_value_bytes(call->args[CLN_ARG_KEYSPACE]);
    gboolean is_deferred = cln_login_is_required(&call->login) &&
                           name.len <= CLN_MAX_SCHEMA_NAME_SIZE && cln_bytes_are_printable(name);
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
    cln_wire_bytes_field(call->out, CLN_ID_RESULT, cln_bytes(id, sizeof id));
    return TRUE;
}

/* Colonnade's own two methods, for `colonnade copy`. After the first, reads on this connection give
 * the TTL that a column has left, and not the one that it was written with. */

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
    cln_wire_number_field(call->out, CLN_ID_RESULT, CLN_T_I32, count);
    return TRUE;
}

/* The handler object for the generated processor. It implements only the methods that have no
 * handler in the table below, because the processor is given no others. */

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

static gboolean process_generated(ClnCall *call, GError **error)
{
    return cln_generated_process(call, V19_TYPE_CASSANDRA_PROCESSOR, cln_v19_handler_get_type(),
                                 error);
}

static const ClnMethodBinding methods[CLN_METHODS] = {
    [CLN_METHOD_BATCH_MUTATE] = {CLN_RUN_WRITE, cln_rpc_batch_mutate},
    [CLN_METHOD_ATOMIC_BATCH_MUTATE] = {CLN_RUN_WRITE, cln_rpc_atomic_batch_mutate},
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
    [CLN_METHOD_MULTIGET_COUNT] = {CLN_RUN_NONBLOCKING, cln_rpc_get_count},

    [CLN_METHOD_GET_RANGE_SLICES] = {CLN_RUN_BLOCKING, cln_rpc_get_range_slices},
    [CLN_METHOD_GET_PAGED_SLICE] = {CLN_RUN_BLOCKING, cln_rpc_get_paged_slice},
    [CLN_METHOD_GET_INDEXED_SLICES] = {CLN_RUN_BLOCKING, cln_rpc_get_indexed_slices},
    [CLN_METHOD_DESCRIBE_SPLITS] = {CLN_RUN_BLOCKING, cln_rpc_describe_splits},
    [CLN_METHOD_DESCRIBE_SPLITS_EX] = {CLN_RUN_BLOCKING, cln_rpc_describe_splits_ex},

    [CLN_METHOD_LOGIN] = {CLN_RUN_LOGIN, cln_rpc_login},
    [CLN_METHOD_SET_KEYSPACE] = {CLN_RUN_NONBLOCKING, set_keyspace, .is_public = TRUE},
    [CLN_METHOD_TRACE_NEXT_QUERY] = {CLN_RUN_BLOCKING, trace_next_query},
    [CLN_METHOD_USE_REMAINING_TTLS] = {CLN_RUN_NONBLOCKING, use_remaining_ttls},
    [CLN_METHOD_COUNT_HIDDEN_KEYSPACES] = {CLN_RUN_NONBLOCKING, count_hidden_keyspaces},

    [CLN_METHOD_DESCRIBE_SCHEMA_VERSIONS] = {CLN_RUN_NONBLOCKING},
    [CLN_METHOD_DESCRIBE_KEYSPACES] = {CLN_RUN_BLOCKING},
    /* This one checks the login itself. */
    [CLN_METHOD_DESCRIBE_KEYSPACE] = {CLN_RUN_BLOCKING, .is_public = TRUE},
    [CLN_METHOD_DESCRIBE_CLUSTER_NAME] = {CLN_RUN_NONBLOCKING, .is_public = TRUE},
    [CLN_METHOD_DESCRIBE_VERSION] = {CLN_RUN_NONBLOCKING, .is_public = TRUE},
    [CLN_METHOD_DESCRIBE_RING] = {CLN_RUN_NONBLOCKING},
    [CLN_METHOD_DESCRIBE_LOCAL_RING] = {CLN_RUN_NONBLOCKING},
    [CLN_METHOD_DESCRIBE_TOKEN_MAP] = {CLN_RUN_NONBLOCKING, .is_public = TRUE},
    [CLN_METHOD_DESCRIBE_PARTITIONER] = {CLN_RUN_NONBLOCKING, .is_public = TRUE},
    [CLN_METHOD_DESCRIBE_SNITCH] = {CLN_RUN_NONBLOCKING, .is_public = TRUE},

    [CLN_METHOD_TRUNCATE] = {CLN_RUN_BLOCKING, cln_v19_truncate},
    [CLN_METHOD_SYSTEM_ADD_KEYSPACE] = {CLN_RUN_BLOCKING},
    [CLN_METHOD_SYSTEM_UPDATE_KEYSPACE] = {CLN_RUN_BLOCKING},
    [CLN_METHOD_SYSTEM_DROP_KEYSPACE] = {CLN_RUN_BLOCKING},
    [CLN_METHOD_SYSTEM_ADD_COLUMN_FAMILY] = {CLN_RUN_BLOCKING},
    [CLN_METHOD_SYSTEM_UPDATE_COLUMN_FAMILY] = {CLN_RUN_BLOCKING},
    [CLN_METHOD_SYSTEM_DROP_COLUMN_FAMILY] = {CLN_RUN_BLOCKING},

    [CLN_METHOD_EXECUTE_CQL3_QUERY] = {CLN_RUN_NONBLOCKING, cln_rpc_execute_cql},
    [CLN_METHOD_PREPARE_CQL3_QUERY] = {CLN_RUN_NONBLOCKING, cln_rpc_prepare_cql},
    [CLN_METHOD_EXECUTE_PREPARED_CQL3_QUERY] = {CLN_RUN_NONBLOCKING, cln_rpc_execute_prepared_cql},
    [CLN_METHOD_SET_CQL_VERSION] = {CLN_RUN_NONBLOCKING, cln_rpc_set_cql_version},
    [CLN_METHOD_EXECUTE_CQL_QUERY] = {CLN_RUN_NONBLOCKING, cln_rpc_refuse_cql2,
                                      .ignores_args = TRUE},
    [CLN_METHOD_PREPARE_CQL_QUERY] = {CLN_RUN_NONBLOCKING, cln_rpc_refuse_cql2,
                                      .ignores_args = TRUE},
    [CLN_METHOD_EXECUTE_PREPARED_CQL_QUERY] = {CLN_RUN_NONBLOCKING, cln_rpc_refuse_cql2,
                                               .ignores_args = TRUE},
};

const ClnApiBinding cln_v19_binding = {&cln_thrift_v19, "Thrift19Port", methods, process_generated};
