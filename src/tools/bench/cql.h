/* cql.h: what the files that speak CQL's native protocol share. One request is in flight at a time.
 */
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

/* The table that stands for a family. A super column's name is a clustering column. So is a
 * column's, unless it is one of a few labels: then each label is a column of the table. */
typedef struct {
    const char *name, *definition;
    /* Markers and results run: key, super column, column, values, limit. NULL where unused. */
    const char *statements[CLN_BENCH_STATEMENTS];
} ClnBenchTable;

extern const ClnBenchTable cln_bench_tables[CLN_BENCH_FAMILIES];

/* cql-message.c */

typedef struct {
    guint8 bytes[64];
    gsize len;
} ClnBenchStatementId;

typedef struct {
    ClnBenchSession session;
    const char *request; /* its name, for messages */
    ClnBenchStatementId ids[CLN_BENCH_FAMILIES][CLN_BENCH_STATEMENTS];
} ClnBenchCql;

/* Lasts until the next request is sent. */
typedef struct {
    ClnOpcode opcode;
    ClnUnpacker body;
} ClnBenchReply;

/* Starts a request, and returns the buffer for its body. Borrows @name. */
ClnBuffer *cln_bench_cql_begin(ClnBenchSession *session, ClnOpcode opcode, const char *name);
gboolean cln_bench_cql_end(ClnBenchSession *session, GError **error);

/* Returns TRUE once the reply is whole, and FALSE without an error while more is needed. An ERROR
 * is a refusal. */
gboolean cln_bench_cql_reply(ClnBenchSession *session, ClnBenchReply *out, GError **error);

/* Ends the request, and waits for its reply. */
gboolean cln_bench_cql_ask(ClnBenchSession *session, ClnBenchReply *out, GError **error);

/* Fails unless @reply is a RESULT of @kind, and moves its body past the kind. */
gboolean cln_bench_cql_expect(ClnBenchSession *session, ClnBenchReply *reply, ClnResultKind kind,
                              GError **error);

/* Sets @error to say that the reply does not fit the request, and returns FALSE. */
gboolean cln_bench_cql_misfit(ClnBenchSession *session, GError **error);

/* cql-calls.c */

gboolean cln_bench_cql_send(ClnBenchSession *session, const ClnBenchCall *call, GError **error);
gboolean cln_bench_cql_receive(ClnBenchSession *session, const ClnBenchCall *call, GError **error);
