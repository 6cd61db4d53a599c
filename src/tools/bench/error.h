/* error.h: the reasons for which a benchmark ends early. The code decides the exit status. */
#pragma once

#include <glib.h>

#define CLN_BENCH_ERROR (g_quark_from_static_string("cln_bench_error"))

typedef enum {
    CLN_BENCH_FAILED,      /* a local failure, or a server that cannot be measured */
    CLN_BENCH_REFUSED,     /* the server answered with an exception */
    CLN_BENCH_WRONG,       /* it answered, but not with what was written */
    CLN_BENCH_NO_ANSWER,   /* it could not be reached, hung up or took too long */
    CLN_BENCH_INTERRUPTED, /* by a signal */
} ClnBenchErrorCode;

/* Sets @error and evaluates to FALSE. */
#define cln_bench_fail(error, code, ...)                                                           \
    (g_set_error((error), CLN_BENCH_ERROR, (code), __VA_ARGS__), FALSE)

static inline gboolean cln_bench_error_is(const GError *error, ClnBenchErrorCode code)
{
    return error && g_error_matches(error, CLN_BENCH_ERROR, (gint)code);
}
