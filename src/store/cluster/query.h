/* query.h: shorthands for the driver calls that the cluster store makes most. Threads: any. */
#pragma once

#include "client/cql/exchange.h"
#include "protocol/native/rows.h"

/* Blocking. Each runs one request, and returns the finished group, which the caller frees. */
ClnExchange *cln_cluster_query(ClnDriver *driver, const ClnRequest *request);
ClnExchange *cln_cluster_query_schema(ClnDriver *driver, const char *text, gboolean is_read_only);

/* Returns a request for a prepared SELECT. The caller may add a routing key and a paging state. */
ClnRequest cln_cluster_select_request(const ClnBoundStatement *select, ClnLevel level,
                                      gint32 page_size);

/* Opens the result of request @number, whose rows must have @columns values each. */
gboolean cln_cluster_open_rows(const ClnExchange *group, guint number, guint columns, ClnRows *rows,
                               GError **error);
