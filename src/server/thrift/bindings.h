/* bindings.h: which code serves each method. protocol/thrift/api.h describes the methods
 * themselves. Threads: any. Everything here is constant. */
#pragma once

#include "server/thrift/call.h"

typedef enum {
    CLN_RUN_NONBLOCKING, /* on the event loop, and again on a worker thread if it would block */
    CLN_RUN_BLOCKING,    /* always on a worker thread */
    CLN_RUN_WRITE,       /* the handler only builds call->commit.write; the session commits it */
    CLN_RUN_LOGIN,       /* the handler runs once the password has been checked */
} ClnRunKind;

enum {
    CLN_PUBLIC = 1,       /* may be called before a login */
    CLN_IGNORES_ARGS = 2, /* so a missing argument is no error */
    /* The method reports or changes the schema, so on a cluster the latest one is fetched first. */
    CLN_FETCHES_SCHEMA = 4,
};

typedef struct {
    ClnRunKind kind;
    ClnHandler handler;
    guint flags;
} ClnMethodBinding;

/* Each file of handlers ends with one of these tables, by ClnMethodId. They serve both APIs, except
 * that for the classic API the last one overrides the others. */
extern const ClnMethodBinding cln_write_methods[], cln_read_methods[], cln_scan_methods[],
    cln_cql_methods[], cln_connection_methods[], cln_describe_methods[], cln_schema_methods[],
    cln_classic_describe_methods[];

/* If the server requires logins, this submits the credentials before the handler of login runs. */
gboolean cln_rpc_begin_login(ClnCall *call, GError **error);

typedef struct {
    const ClnThriftApi *api;
    const char *setting; /* the name of the setting for its port */
} ClnApiBinding;

extern const ClnApiBinding cln_classic_binding, cln_v19_binding;
