/* retry-policy.h: decides whether to retry a request after a node's ERROR response. retries.md has
 * the rules and the reasons for them. Threads: any. */
#pragma once

#include "base/error.h"
#include "protocol/native/wire.h"

typedef enum {
    CLN_RETRY_NEVER,
    CLN_RETRY_AFTER_PREPARE, /* on the same node */
    CLN_RETRY_NEXT_NODE,
    CLN_RETRY_NEXT_NODE_ONCE,
} ClnRetryAction;

typedef struct {
    ClnRetryAction action;
    gboolean may_have_run;
    ClnBytes unprepared_id; /* for CLN_RETRY_AFTER_PREPARE; borrowed from the response */
} ClnRetryDecision;

/* Reads the ERROR's body from @in. Always sets @error, for the case that there is no retry. */
ClnRetryDecision cln_retry_decide(ClnUnpacker *in, gboolean is_idempotent, gboolean is_conditional,
                                  GError **error);
