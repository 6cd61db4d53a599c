/* handlers.h: the ClnHandlers of the methods that carry rows or passwords, which the tables of both
 * APIs bind. They use the direct codec. call.h says what a handler may do, and on which threads. */
#pragma once

#include "server/thrift/call.h"

/* login.c. If the server requires logins, the session calls the first to submit the credentials,
 * and the second once they have been checked. Otherwise it calls only the second. */
gboolean cln_rpc_begin_login(ClnCall *call, GError **error);
gboolean cln_rpc_login(ClnCall *call, GError **error);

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

/* cql.c */
gboolean cln_rpc_execute_cql(ClnCall *call, GError **error);
gboolean cln_rpc_prepare_cql(ClnCall *call, GError **error);
gboolean cln_rpc_execute_prepared_cql(ClnCall *call, GError **error);
gboolean cln_rpc_set_cql_version(ClnCall *call, GError **error);
gboolean cln_rpc_refuse_cql2(ClnCall *call, GError **error);
