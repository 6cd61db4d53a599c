/* connection.h: bytes to and from a server, in no protocol. */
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

/* Stays at one address from its opening to its closing. All zeros is a closed one. */
typedef struct {
    ClnBuffer out; /* what cln_bench_connection_send will send */
    ClnBuffer in;  /* what has come since then */
    GError *error; /* why nothing more will come */

    /* Optional. Called from the loop when @in has grown or @error is set. */
    void (*on_input)(gpointer data);
    gpointer data;

    /* Private. */
    ClnBenchLoop *loop;
    const ClnBenchEndpoint *endpoint;
    uv_tcp_t *socket;
    ClnTunnel *tunnel;  /* may be NULL */
    gboolean is_sealed; /* its handshake is done */
    int status;         /* of connecting */
} ClnBenchConnection;

/* Borrows @endpoint. The connection is to be closed even if this fails. */
gboolean cln_bench_connection_open(ClnBenchConnection *connection, ClnBenchLoop *loop,
                                   const ClnBenchEndpoint *endpoint, GError **error);
void cln_bench_connection_close(ClnBenchConnection *connection);

/* Empties both buffers, and never waits. */
gboolean cln_bench_connection_send(ClnBenchConnection *connection, GError **error);

/* Fails if the connection is lost, or the timeout has passed @since. */
gboolean cln_bench_connection_check(const ClnBenchConnection *connection, guint64 since,
                                    GError **error);

/* Checks as above, then turns the loop once. */
gboolean cln_bench_connection_wait(ClnBenchConnection *connection, guint64 since, GError **error);
