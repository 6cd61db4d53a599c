/* handlers.h: the ClnHandlers, which bindings.c binds to methods. call.h says what a handler may
 * do, and on which threads. */
#pragma once

#include "server/thrift/call.h"

/* connection.c. If the server requires logins, the session calls the first to submit the
 * credentials, and the second once they have been checked. Otherwise it calls only the second. */
gboolean cln_rpc_begin_login(ClnCall *call, GError **error);
gboolean cln_rpc_login(ClnCall *call, GError **error);
gboolean cln_rpc_set_keyspace(ClnCall *call, GError **error);
gboolean cln_rpc_trace_next_query(ClnCall *call, GError **error);
gboolean cln_rpc_use_remaining_ttls(ClnCall *call, GError **error);

/* reads.c. The first three also serve the multiget methods, which take a list of keys and return
 * a map from key to result. */
gboolean cln_rpc_get(ClnCall *call, GError **error);
gboolean cln_rpc_get_slice(ClnCall *call, GError **error);
gboolean cln_rpc_get_count(ClnCall *call, GError **error);
gboolean cln_rpc_get_multi_slice(ClnCall *call, GError **error);

/* scans.c */
gboolean cln_rpc_get_range_slices(ClnCall *call, GError **error);
gboolean cln_rpc_get_key_range(ClnCall *call, GError **error);
gboolean cln_rpc_get_paged_slice(ClnCall *call, GError **error);
gboolean cln_rpc_get_indexed_slices(ClnCall *call, GError **error);
gboolean cln_rpc_describe_splits(ClnCall *call, GError **error);
gboolean cln_rpc_describe_splits_ex(ClnCall *call, GError **error);

/* writes.c */
gboolean cln_rpc_insert_value(ClnCall *call, GError **error);
gboolean cln_rpc_insert_column(ClnCall *call, GError **error);
gboolean cln_rpc_add(ClnCall *call, GError **error);
gboolean cln_rpc_remove(ClnCall *call, GError **error);
gboolean cln_rpc_batch_insert(ClnCall *call, GError **error);
gboolean cln_rpc_batch_mutate(ClnCall *call, GError **error);
gboolean cln_rpc_atomic_batch_mutate(ClnCall *call, GError **error);
gboolean cln_rpc_cas(ClnCall *call, GError **error);

/* describe.c */
gboolean cln_rpc_describe_cluster_name(ClnCall *call, GError **error);
gboolean cln_rpc_describe_version(ClnCall *call, GError **error);
gboolean cln_rpc_describe_partitioner(ClnCall *call, GError **error);
gboolean cln_rpc_describe_snitch(ClnCall *call, GError **error);
gboolean cln_rpc_describe_ring(ClnCall *call, GError **error);
gboolean cln_rpc_describe_token_map(ClnCall *call, GError **error);
gboolean cln_rpc_describe_schema_versions(ClnCall *call, GError **error);
gboolean cln_rpc_describe_keyspaces(ClnCall *call, GError **error);
gboolean cln_rpc_count_hidden_keyspaces(ClnCall *call, GError **error);
gboolean cln_rpc_get_string_property(ClnCall *call, GError **error);
gboolean cln_rpc_get_string_list_property(ClnCall *call, GError **error);
gboolean cln_rpc_describe_keyspace_names(ClnCall *call, GError **error);
gboolean cln_rpc_describe_keyspace(ClnCall *call, GError **error);

/* schema.c. The second serves all the system_* methods. */
gboolean cln_rpc_truncate(ClnCall *call, GError **error);
gboolean cln_rpc_change_schema(ClnCall *call, GError **error);

/* cql.c */
gboolean cln_rpc_execute_cql(ClnCall *call, GError **error);
gboolean cln_rpc_prepare_cql(ClnCall *call, GError **error);
gboolean cln_rpc_execute_prepared_cql(ClnCall *call, GError **error);
gboolean cln_rpc_set_cql_version(ClnCall *call, GError **error);
gboolean cln_rpc_refuse_cql2(ClnCall *call, GError **error);
