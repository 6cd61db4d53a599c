/* thrift.h: what the files that speak Thrift share. One call is in flight at a time. */
#pragma once

#include "protocol/thrift/message.h"
#include "tools/bench/protocol.h"

typedef struct {
    ClnBenchSession session;
    const char *method;
    ClnMessage reply;
} ClnBenchThrift;

/* thrift-message.c */

/* Starts a call, and returns the buffer for its arguments. */
ClnBuffer *cln_bench_thrift_begin(ClnBenchSession *session, const char *method);
gboolean cln_bench_thrift_end(ClnBenchSession *session, GError **error);

/* Returns TRUE once the reply is whole, and FALSE without an error while more is needed. *@out is
 * the result, of @type, and lasts until the next call is sent. CLN_T_STOP stands for void. */
gboolean cln_bench_thrift_result(ClnBenchSession *session, ClnWireType type, ClnValue *out,
                                 GError **error);

/* The same, but waits. */
gboolean cln_bench_thrift_await(ClnBenchSession *session, ClnWireType type, ClnValue *out,
                                GError **error);

static inline void cln_bench_thrift_text(ClnBuffer *out, guint16 id, const char *text)
{
    cln_wire_bytes_field(out, id, cln_bytes_of(text));
}

/* thrift-calls.c */

gboolean cln_bench_thrift_send(ClnBenchSession *session, const ClnBenchCall *call, GError **error);
gboolean cln_bench_thrift_receive(ClnBenchSession *session, const ClnBenchCall *call,
                                  GError **error);

/* Appends the framed reply to a write. */
void cln_bench_thrift_acknowledge(ClnBuffer *out);
