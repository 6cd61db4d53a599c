/* bindings.h: which code serves each method of an API. protocol/thrift/api.h describes the methods
 * themselves.
 * Threads: any. Everything here is constant. */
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

/* @api must have the method @id. */
const ClnMethodBinding *cln_method_binding(const ClnThriftApi *api, ClnMethodId id);

typedef struct {
    const ClnThriftApi *api;
    const char *setting; /* the name of the setting for its port */
} ClnApiBinding;

extern const ClnApiBinding cln_classic_binding, cln_v19_binding;
