/* error.h: the errors of the shell. src/cli/shell.c turns their codes into exit statuses.
 * A result that cannot be decoded keeps the decoder's CLN_ERROR, and counts as no answer.
 * Threads: any. */
#pragma once

#include <glib.h>

#define CLN_SHELL_ERROR (cln_shell_error_quark())
GQuark cln_shell_error_quark(void);

typedef enum {
    CLN_SHELL_REFUSED,     /* by either side, and nothing was written; or printing failed */
    CLN_SHELL_NO_EFFECT,   /* a write lost to a column with a higher timestamp */
    CLN_SHELL_SYNTAX,      /* the text is not a statement */
    CLN_SHELL_NOT_FOUND,   /* the one column or super column that get named is missing */
    CLN_SHELL_CONNECTION,  /* no answer, so a write may or may not have been applied */
    CLN_SHELL_TOO_LARGE,   /* the reply would be too large; a smaller page may work */
    CLN_SHELL_INTERRUPTED, /* by the user */
} ClnShellErrorCode;

/* Each sets @error and evaluates to FALSE. */
#define cln_shell_fail(error, code, ...)                                                           \
    (g_set_error((error), CLN_SHELL_ERROR, (code), __VA_ARGS__), FALSE)
#define cln_shell_refuse(error, ...) cln_shell_fail((error), CLN_SHELL_REFUSED, __VA_ARGS__)

/* Each sets @error and returns FALSE. */
gboolean cln_shell_no_family(const char *keyspace, const char *family, GError **error);
gboolean cln_shell_needs_v19(const char *what, GError **error);

/* Prints @error to standard error, with control characters escaped. */
void cln_shell_report(const GError *error);
