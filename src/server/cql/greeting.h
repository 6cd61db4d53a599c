/* greeting.h: what a connection agrees on before its statements: OPTIONS, STARTUP, the login and
 * REGISTER. Threads: its loop's. */
#pragma once

#include "protocol/native/frame.h"
#include "server/cql/client.h"
#include "service/service.h"

typedef struct {
    ClnLogin login;
    ClnCqlClient client;
    guint8 version; /* 0 before STARTUP */
    gboolean compresses;
    gboolean has_logged_in;
    gboolean wants_schema_events;
} ClnCqlGreeting;

/* Appends the response to @frame, which is no statement. CLN_SUSPENDED says that a password is
 * being checked: keep the input, and call the second when the connection resumes. */
ClnVerdict cln_cql_greet(ClnCqlGreeting *greeting, const ClnFrame *frame, ClnUnpacker *in,
                         ClnBuffer *out);
void cln_cql_finish_login(ClnCqlGreeting *greeting, const ClnFrame *frame, ClnBuffer *out);

/* Appends an ERROR. */
void cln_cql_respond_error(const ClnFrame *frame, guint code, ClnBuffer *out, const char *format,
                           ...) G_GNUC_PRINTF(4, 5);
