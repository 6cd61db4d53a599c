/* handshake.h: the messages that set up a connection: OPTIONS, STARTUP, AUTH_RESPONSE and REGISTER.
 * Threads: only the connection's event loop. */
#pragma once

#include "protocol/native/frame.h"
#include "server/cql/prepared-ids.h"
#include "service/service.h"

typedef struct {
    ClnLogin login;
    ClnCqlPreparedIds ids;
    guint8 version; /* 0 before STARTUP */
    gboolean compresses;
    gboolean has_logged_in;
    gboolean wants_schema_events;
} ClnCqlHandshake;

/* Appends the response to @frame, which is not a statement. CLN_SUSPENDED means that a password is
 * being checked: keep the input, and call cln_cql_finish_login when the connection resumes. */
ClnServeResult cln_cql_handshake_respond(ClnCqlHandshake *handshake, const ClnFrame *frame,
                                         ClnUnpacker *in, ClnBuffer *out);
void cln_cql_finish_login(ClnCqlHandshake *handshake, const ClnFrame *frame, ClnBuffer *out);
