/* bindings.h: which code serves each method. protocol/thrift/api.h describes the methods
 * themselves. Threads: any. Everything here is constant. */
#pragma once

#include <glib-object.h>

#include "server/thrift/call.h"

typedef enum {
    CLN_RUN_NONBLOCKING, /* on the event loop, and again on a worker thread if it would block */
    CLN_RUN_BLOCKING,    /* always on a worker thread */
    CLN_RUN_WRITE,       /* the handler only builds call->commit.write; the session commits it */
    CLN_RUN_LOGIN,       /* the handler runs once the password has been checked */
} ClnRunKind;

typedef struct {
    ClnRunKind kind;
    ClnHandler handler;    /* NULL leaves the call to the generated processor */
    gboolean is_public;    /* may be called before a login */
    gboolean ignores_args; /* so a missing argument is not an error */
} ClnMethodBinding;

/* Each file of handlers ends with one of these tables, by ClnMethodId. They serve both APIs. */
extern const ClnMethodBinding cln_write_methods[], cln_read_methods[], cln_scan_methods[],
    cln_cql_methods[], cln_connection_methods[];

/* If the server requires logins, this submits the credentials before the handler of login runs. */
gboolean cln_call_submit_login(ClnCall *call, GError **error);

/* classic.c and v19.c each define one of these, and the methods of its generated processor. */
typedef struct {
    const ClnThriftApi *api;
    const char *setting;               /* the name of the setting for its port */
    const ClnMethodBinding *generated; /* by ClnMethodId, for the methods that have no handler */
    GType (*processor_type)(void), (*handler_type)(void);
} ClnApiBinding;

extern const ClnApiBinding cln_classic_binding, cln_v19_binding;
