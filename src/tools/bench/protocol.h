/* protocol.h: the method table that each protocol implements, and a session, which is a connection
 * that speaks one of them. */
#pragma once

#include "tools/bench/connection.h"
#include "tools/bench/data.h"

typedef struct ClnBenchProtocol ClnBenchProtocol;

/* A server, and how to speak to it. */
typedef struct {
    ClnBenchEndpoint endpoint;
    const ClnBenchProtocol *protocol;
    gboolean is_unframed;
    GPid pid;                   /* 0 unless it is known to be a process on this machine */
    const char *data_dir;       /* where its files are; may be NULL */
    ClnBenchFamilySet families; /* those that this run needs */
} ClnBenchTarget;

/* The first member of each protocol's own session struct, whose other members start as zeros. */
typedef struct {
    const ClnBenchTarget *target;
    ClnBenchConnection connection;
} ClnBenchSession;

/* What preparing a server found and did. */
typedef struct {
    char version[32];       /* of its API, printable */
    gboolean owns_keyspace; /* this run created it, or may have, and so drops it at the end */
} ClnBenchSetup;

void cln_bench_setup_set_version(ClnBenchSetup *setup, ClnBytes version);

struct ClnBenchProtocol {
    const char *name;      /* for --api */
    const char *title;     /* for the report, before the version */
    const char *port_flag; /* of colonnade serve; NULL if that does not speak the protocol */
    int default_port;
    gsize session_size;
    const char *const *workloads; /* the names of those that it can run; NULL for no limit */
    /* The families whose columns must be written in order. One client fills each. */
    ClnBenchFamilySet append_only;

    /* These wait for their replies. @prepare runs once: it checks the server and adds the
     * schema. The other two are NULL where there is nothing to do. */
    gboolean (*prepare)(ClnBenchSession *session, ClnBenchSetup *setup, GError **error);
    gboolean (*drop_keyspace)(ClnBenchSession *session, GError **error);
    gboolean (*handshake)(ClnBenchSession *session, GError **error); /* for each client */

    /* These never wait. @receive returns TRUE once the reply is complete and correct, and FALSE
     * without an error while more input is needed. */
    gboolean (*send)(ClnBenchSession *session, const ClnBenchCall *call, GError **error);
    gboolean (*receive)(ClnBenchSession *session, const ClnBenchCall *call, GError **error);
};

extern const ClnBenchProtocol cln_bench_classic, cln_bench_v19, cln_bench_cql, cln_bench_valkey;

/* Borrows @target. */
ClnBenchSession *cln_bench_session_open(ClnBenchLoop *loop, const ClnBenchTarget *target,
                                        GError **error);
void cln_bench_session_free(ClnBenchSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnBenchSession, cln_bench_session_free)

typedef gboolean (*ClnBenchSessionFunc)(ClnBenchSession *session, GError **error);

/* Runs the event loop until @read_reply succeeds or sets an error, or until the timeout. */
gboolean cln_bench_session_await(ClnBenchSession *session, ClnBenchSessionFunc read_reply,
                                 GError **error);

/* Calls @use to choose the benchmark's keyspace, and @create if the server refuses that. */
gboolean cln_bench_ensure_keyspace(ClnBenchSession *session, ClnBenchSessionFunc use,
                                   ClnBenchSessionFunc create, ClnBenchSetup *setup,
                                   GError **error);
