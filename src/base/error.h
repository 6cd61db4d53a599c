/* error.h: Colonnade's only GError domain. The code tells the caller what to do next. */
#pragma once

#include <glib.h>

#define CLN_ERROR (cln_error_quark())
GQuark cln_error_quark(void);

typedef enum {
    CLN_ERROR_INVALID,     /* a request or a file is wrong; nothing was changed */
    CLN_ERROR_MALFORMED,   /* bytes that do not follow their protocol */
    CLN_ERROR_SYSTEM,      /* a disk, a socket or a library failed */
    CLN_ERROR_DAMAGED,     /* stored data is missing, or is not what was written */
    CLN_ERROR_UNAVAILABLE, /* too few of a cluster's nodes are up; nothing was changed */
    CLN_ERROR_TIMED_OUT,   /* a cluster did not answer in full; a write may have been applied */
    CLN_ERROR_WOULD_BLOCK, /* not a failure: repeat the call on a thread that may block */
    CLN_ERROR_PENDING,     /* not a failure: repeat the call when its callback says so */
    CLN_ERROR_STALE,       /* not a failure: the schema changed, so build the request again */
} ClnErrorCode;

/* Each sets @error and evaluates to FALSE, for `return cln_fail(...)`. */
#define cln_fail(error, code, ...) (g_set_error((error), CLN_ERROR, (code), __VA_ARGS__), FALSE)
#define cln_invalid(error, ...) cln_fail((error), CLN_ERROR_INVALID, __VA_ARGS__)
/* Like cln_invalid, but evaluates to NULL, for a function that returns a pointer. */
#define cln_invalid_null(error, ...) ((void)cln_invalid((error), __VA_ARGS__), NULL)

static inline gboolean cln_error_is(const GError *error, ClnErrorCode code)
{
    return error && g_error_matches(error, CLN_ERROR, (gint)code);
}
