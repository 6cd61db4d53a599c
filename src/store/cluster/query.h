/* query.h: shorthands for the driver calls that the cluster store makes most. Threads: any. */
#pragma once

#include "client/cql/request-group.h"

/* Blocking. Each runs one request, and returns the finished group, which the caller frees. */
ClnRequestGroup *cln_cluster_query(ClnDriver *driver, const ClnRequest *request);
/* The same for a read, whose page is counted in @memory; see cln_request_group_count_responses. */
ClnRequestGroup *cln_cluster_fetch(ClnDriver *driver, const ClnRequest *request,
                                   ClnReservation *memory);
ClnRequestGroup *cln_cluster_query_schema(ClnDriver *driver, const char *text,
                                          gboolean is_read_only);

/* Returns a request for a prepared SELECT. The caller may add a routing key and a paging state. */
ClnRequest cln_cluster_select_request(const ClnBoundStatement *select, ClnConsistencyLevel level,
                                      gint32 page_size);
