#include "client/cql/retry-policy.h"

#include "model/consistency.h"
#include "protocol/native/response.h"

typedef struct {
    ClnNativeErrorCode native;
    ClnErrorCode code;
    ClnRetryAction action, idempotent_action;
} Rule;

#define ONCE CLN_RETRY_NEXT_NODE_ONCE

static const Rule rules[] = {
    {CLN_NATIVE_UNPREPARED, CLN_ERROR_UNAVAILABLE, CLN_RETRY_AFTER_PREPARE,
     CLN_RETRY_AFTER_PREPARE},
    {CLN_NATIVE_IS_BOOTSTRAPPING, CLN_ERROR_UNAVAILABLE, CLN_RETRY_NEXT_NODE, CLN_RETRY_NEXT_NODE},
    {CLN_NATIVE_UNAVAILABLE, CLN_ERROR_UNAVAILABLE, .idempotent_action = ONCE},
    {CLN_NATIVE_OVERLOADED, CLN_ERROR_TIMED_OUT, .idempotent_action = ONCE},
    {CLN_NATIVE_SERVER_ERROR, CLN_ERROR_SYSTEM, .idempotent_action = ONCE},
    {CLN_NATIVE_TRUNCATE_ERROR, CLN_ERROR_TIMED_OUT},
    {CLN_NATIVE_WRITE_TIMEOUT, CLN_ERROR_TIMED_OUT},
    {CLN_NATIVE_READ_TIMEOUT, CLN_ERROR_TIMED_OUT},
    {CLN_NATIVE_READ_FAILURE, CLN_ERROR_TIMED_OUT},
    {CLN_NATIVE_WRITE_FAILURE, CLN_ERROR_TIMED_OUT},
    {CLN_NATIVE_CDC_WRITE_FAILURE, CLN_ERROR_TIMED_OUT},
    {CLN_NATIVE_CAS_WRITE_UNKNOWN, CLN_ERROR_TIMED_OUT},
    {CLN_NATIVE_FUNCTION_FAILURE, CLN_ERROR_INVALID},
    {CLN_NATIVE_BAD_CREDENTIALS, CLN_ERROR_INVALID},
    {CLN_NATIVE_SYNTAX_ERROR, CLN_ERROR_INVALID},
    {CLN_NATIVE_UNAUTHORIZED, CLN_ERROR_INVALID},
    {CLN_NATIVE_INVALID, CLN_ERROR_INVALID},
    {CLN_NATIVE_CONFIG_ERROR, CLN_ERROR_INVALID},
    {CLN_NATIVE_ALREADY_EXISTS, CLN_ERROR_INVALID},
};

static Rule rule_of(int native)
{
    for (gsize i = 0; i < G_N_ELEMENTS(rules); i++) {
        if ((int)rules[i].native == native)
            return rules[i];
    }
    return (Rule){native, CLN_ERROR_SYSTEM};
}

ClnRetryDecision cln_retry_decide(ClnUnpacker *in, gboolean is_idempotent, gboolean is_conditional,
                                  GError **error)
{
    g_autoptr(GError) response = NULL;
    cln_response_take_error(in, &response);
    Rule rule = rule_of(response->code);
    if (rule.native == CLN_NATIVE_UNAVAILABLE) {
        /* Paxos checks the serial consistency level before it proposes, so nothing has happened.
         * It checks the commit's level only after the proposal is accepted. */
        guint level = cln_native_take_short(in);
        if (level == CLN_LEVEL_SERIAL || level == CLN_LEVEL_LOCAL_SERIAL)
            rule.action = ONCE;
        else if (is_conditional)
            rule.code = CLN_ERROR_TIMED_OUT;
    }
    g_set_error_literal(error, CLN_ERROR, (gint)rule.code, response->message);
    return (ClnRetryDecision){is_idempotent ? rule.idempotent_action : rule.action,
                              rule.code == CLN_ERROR_TIMED_OUT || rule.code == CLN_ERROR_SYSTEM,
                              rule.action == CLN_RETRY_AFTER_PREPARE ? cln_native_take_string(in)
                                                                     : CLN_ABSENT};
}
