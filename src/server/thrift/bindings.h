/* bindings.h: which code serves each method of an API. protocol/thrift/api.h describes the methods
 * themselves. classic.c and v19.c each have one table.
 * Threads: any. Everything here is constant. */
#pragma once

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
    gboolean ignores_args; /* so a missing argument is no error */
} ClnMethodBinding;

typedef struct {
    const ClnThriftApi *api;
    const char *setting;             /* the name of the setting for its port */
    const ClnMethodBinding *methods; /* indexed by ClnMethodId */
    /* Answers a call through the generated processor, which writes the reply's header too. */
    ClnHandler process_generated;
} ClnApiBinding;

extern const ClnApiBinding cln_classic_binding, cln_v19_binding;
