/* handlers.h: the methods that carry rows or passwords, for the tables of both APIs. Each is a
 * ClnHandler, and takes its arguments by their meaning. */
#pragma once

#include "server/thrift/call.h"

/* login.c. Where there are logins, the first submits the credentials before the second answers. */
gboolean cln_rpc_begin_login(ClnCall *call, GError **error);
gboolean cln_rpc_login(ClnCall *call, GError **error);

/* reads.c. Each takes one key, or else keys and answers with a map. */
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

/* cql.c */
gboolean cln_rpc_execute_cql(ClnCall *call, GError **error);
gboolean cln_rpc_prepare_cql(ClnCall *call, GError **error);
gboolean cln_rpc_execute_prepared_cql(ClnCall *call, GError **error);
gboolean cln_rpc_set_cql_version(ClnCall *call, GError **error);
gboolean cln_rpc_refuse_cql2(ClnCall *call, GError **error);
