/* connection.h: a non-blocking TCP connection, with optional TLS, on the benchmark's event loop. It
 * moves bytes, and knows no protocol. */
#pragma once

#include <credentials.h>
#include <tls.h>

#include "base/buffer.h"
#include "tools/bench/loop.h"

typedef struct {
    const char *host;
    int port;
    double timeout;                    /* seconds, to connect and for each reply */
    const ClnCredentials *credentials; /* may be NULL */
} ClnBenchEndpoint;

/* All zeros is a closed connection. An open one must not be moved, because libuv points to it. */
typedef struct {
    ClnBuffer out; /* what cln_bench_connection_send will send */
    ClnBuffer in;  /* what has arrived since the last send */
    GError *error; /* set once the connection is lost */

    /* Optional. Called from the loop when @in has grown or @error is set. */
    void (*on_input)(gpointer data);
    gpointer data;

    /* Private. */
    ClnBenchLoop *loop;
    const ClnBenchEndpoint *endpoint;
    char *address; /* HOST:PORT, for messages */
    uv_tcp_t *socket;
    ClnTlsStream *tls_stream; /* may be NULL */
    gboolean is_encrypted;    /* the TLS handshake is complete */
    int status;               /* libuv's result of connecting */
} ClnBenchConnection;

/* Borrows @endpoint. The caller closes the connection even if this fails. */
gboolean cln_bench_connection_open(ClnBenchConnection *connection, ClnBenchLoop *loop,
                                   const ClnBenchEndpoint *endpoint, GError **error);
void cln_bench_connection_close(ClnBenchConnection *connection);

/* Sends @out without waiting, and empties both buffers. */
gboolean cln_bench_connection_send(ClnBenchConnection *connection, GError **error);

/* Fails if the connection is lost, or if more than the timeout has passed since the time @since. */
gboolean cln_bench_connection_check(const ClnBenchConnection *connection, guint64 since,
                                    GError **error);

/* Makes the same check, and then runs one iteration of the event loop. */
gboolean cln_bench_connection_wait(ClnBenchConnection *connection, guint64 since, GError **error);
