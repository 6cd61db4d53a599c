/* refusal.h: what follows from a node's ERROR. README.md has the reasons. Threads: any. */
#pragma once

#include "base/error.h"
#include "protocol/native/wire.h"

typedef enum {
    CLN_REMEDY_NONE,
    CLN_REMEDY_PREPARE,
    CLN_REMEDY_OTHER_NODE,
    CLN_REMEDY_OTHER_NODE_ONCE,
} ClnRemedy;

typedef struct {
    ClnRemedy remedy;
    gboolean may_have_run;
    ClnBytes id; /* of the statement to prepare; borrowed */
} ClnRefusal;

/* Also sets @error to what the request fails with where no remedy helps. */
ClnRefusal cln_refusal_take(ClnUnpacker *in, gboolean is_idempotent, gboolean is_conditional,
                            GError **error);
