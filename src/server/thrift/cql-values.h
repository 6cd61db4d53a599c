/* cql-values.h: CQL's values and results as clients of Thrift know them. They are the native
 * protocol's, but that a collection has lengths of 2 bytes, as it had in Cassandra 2.1. */
#pragma once

#include "protocol/native/response.h"
#include "server/thrift/call.h"

/* Turns the *@value that is bound to @marker into the native one. */
gboolean cln_rpc_read_cql_value(const ClnColumnSpec *marker, ClnArena *arena, ClnBytes *value,
                                GError **error);

/* Appends the body of a RESULT as the call's CqlResult. An empty one is void. */
gboolean cln_rpc_write_cql_result(ClnCall *call, ClnBytes result, GError **error);

/* The same in steps, for a result that comes in pages. Its fields are private. */
typedef struct {
    ClnCall *call;
    gsize start, count_at;
    ClnArena arena;
    ClnColumnSpecs columns;
    guint rows;
} ClnCqlReply;

void cln_cql_reply_begin(ClnCqlReply *reply, ClnCall *call);
/* *@paging_state is a part of @result, and absent on the last page. */
gboolean cln_cql_reply_add(ClnCqlReply *reply, ClnBytes result, ClnBytes *paging_state,
                           GError **error);
void cln_cql_reply_end(ClnCqlReply *reply);
void cln_cql_reply_clear(ClnCqlReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnCqlReply, cln_cql_reply_clear)
