/* protocol.h: what the benchmark needs from a protocol, and a connection that speaks one. */
#pragma once

#include "tools/bench/connection.h"
#include "tools/bench/data.h"

typedef struct ClnBenchProtocol ClnBenchProtocol;

/* A server, and how to speak to it. */
typedef struct {
    ClnBenchEndpoint endpoint;
    const ClnBenchProtocol *protocol;
    gboolean is_unframed;
    GPid pid; /* 0 unless it is known to be a process on this machine */
} ClnBenchTarget;

/* The start of a protocol's own struct, the rest of which begins as zeros. */
typedef struct {
    const ClnBenchTarget *target;
    ClnBenchConnection connection;
} ClnBenchSession;

/* What preparing a server found and did. */
typedef struct {
    char version[32];       /* of its API, printable */
    gboolean owns_keyspace; /* this run made it, or may have */
} ClnBenchSetup;

void cln_bench_setup_set_version(ClnBenchSetup *setup, ClnBytes version);

struct ClnBenchProtocol {
    const char *name;      /* for --api */
    const char *alias;     /* another spelling of that; may be NULL */
    const char *title;     /* for the report, before the version */
    const char *port_flag; /* of colonnade serve */
    int usual_port;
    gsize session_size;

    /* These wait for their replies. */
    gboolean (*prepare)(ClnBenchSession *session, ClnBenchSetup *setup, GError **error);
    gboolean (*drop_keyspace)(ClnBenchSession *session, GError **error);
    gboolean (*greet)(ClnBenchSession *session, GError **error); /* before any call below */

    /* These never wait. @receive returns TRUE once the reply is whole and right, and FALSE without
     * an error while more is needed. */
    gboolean (*send)(ClnBenchSession *session, const ClnBenchCall *call, GError **error);
    gboolean (*receive)(ClnBenchSession *session, const ClnBenchCall *call, GError **error);
};

extern const ClnBenchProtocol cln_bench_classic, cln_bench_v19, cln_bench_cql;

/* Borrows @target. */
ClnBenchSession *cln_bench_session_open(ClnBenchLoop *loop, const ClnBenchTarget *target,
                                        GError **error);
void cln_bench_session_free(ClnBenchSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnBenchSession, cln_bench_session_free)
