/* ask.h: the shapes of request and answer that the cluster store uses throughout. */
#pragma once

#include "client/cql/exchange.h"
#include "protocol/native/rows.h"

/* Blocking. Each returns an exchange of one request that has ended. */
ClnExchange *cln_ask(ClnDriver *driver, const ClnRequest *request);
ClnExchange *cln_ask_about_schema(ClnDriver *driver, const char *text, gboolean only_reads);

/* A prepared SELECT. The caller may go on to say which row it reads, and from which page on. */
ClnRequest cln_ask_to_read(const ClnBoundStatement *select, ClnLevel level, gint32 page_size);

/* Opens the answer @number, whose rows must have @columns values each. */
gboolean cln_ask_rows(const ClnExchange *exchange, guint number, guint columns, ClnRows *rows,
                      GError **error);
