/* cql.h: what the files for CQL's native protocol share. A session has one request in flight at a
 * time. */
#pragma once

#include "protocol/native/frame.h"
#include "protocol/native/request.h"
#include "protocol/native/response.h"
#include "tools/bench/protocol.h"

/* cql-tables.c */

typedef enum {
    CLN_BENCH_INSERT_ROW,
    CLN_BENCH_DELETE_ROW,
    CLN_BENCH_SELECT_ROWS,
    CLN_BENCH_STATEMENTS,
} ClnBenchStatement;

/* The CQL table that stands for a family. A super column's name becomes a clustering column. So
 * does a column's name, except in a family of CLN_BENCH_LABELS: there each label, such as "C0", is
 * a regular column of the table. */
typedef struct {
    const char *name, *definition;
    /* NULL where unused. Bind markers and selected columns come in this order: key, super column,
     * column, values, limit. */
    const char *statements[CLN_BENCH_STATEMENTS];
} ClnBenchTable;

extern const ClnBenchTable cln_bench_tables[CLN_BENCH_FAMILIES];

/* cql-message.c */

typedef struct {
    guint8 bytes[64];
    gsize len;
} ClnBenchStatementId;

/* Points into the connection's input, so it lasts until the next request is sent. */
typedef struct {
    ClnOpcode opcode;
    ClnUnpacker body;
} ClnBenchReply;

typedef struct {
    ClnBenchSession session;
    ClnBenchReply reply; /* the last one that cln_bench_cql_call waited for */
    const char *request; /* its name, for messages */
    ClnBenchStatementId ids[CLN_BENCH_FAMILIES][CLN_BENCH_STATEMENTS];
} ClnBenchCql;

/* Starts a request, and returns the buffer for its body. Borrows @name. */
ClnBuffer *cln_bench_cql_begin(ClnBenchSession *session, ClnOpcode opcode, const char *name);
gboolean cln_bench_cql_end(ClnBenchSession *session, GError **error);

/* Returns TRUE once the reply is complete, and FALSE without an error while more input is needed.
 * An ERROR reply fails with CLN_BENCH_REFUSED. */
gboolean cln_bench_cql_reply(ClnBenchSession *session, ClnBenchReply *out, GError **error);

/* Ends and sends the request, and waits for its reply. */
gboolean cln_bench_cql_call(ClnBenchSession *session, ClnBenchReply *out, GError **error);

/* Fails unless @reply is a RESULT of @kind, and moves its body past the kind. */
gboolean cln_bench_cql_expect(ClnBenchSession *session, ClnBenchReply *reply, ClnResultKind kind,
                              GError **error);

/* Sets @error to say that the reply does not fit the request, and returns FALSE. */
gboolean cln_bench_cql_wrong_reply(ClnBenchSession *session, GError **error);

/* cql-calls.c */

gboolean cln_bench_cql_send(ClnBenchSession *session, const ClnBenchCall *call, GError **error);
gboolean cln_bench_cql_receive(ClnBenchSession *session, const ClnBenchCall *call, GError **error);
