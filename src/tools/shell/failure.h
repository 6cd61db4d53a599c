/* failure.h: the ways in which a statement fails. Scripts tell them apart by the exit status. */
#pragma once

#include <glib.h>

#define CLN_SHELL_ERROR (cln_shell_error_quark())
GQuark cln_shell_error_quark(void);

typedef enum {
    CLN_SHELL_REFUSED,     /* by the shell or the server; nothing was written */
    CLN_SHELL_NO_EFFECT,   /* on some of its columns, which have a higher timestamp */
    CLN_SHELL_SYNTAX,      /* the text is not a statement */
    CLN_SHELL_NOT_FOUND,   /* the one column or super column that was asked for */
    CLN_SHELL_CONNECTION,  /* there was no answer, so a write may or may not have been applied */
    CLN_SHELL_TOO_LARGE,   /* the reply would pass the server's limit; less at a time may do */
    CLN_SHELL_INTERRUPTED, /* by the user */
} ClnShellErrorCode;

/* Sets @error and yields FALSE. */
#define cln_shell_fail(error, code, ...)                                                           \
    (g_set_error((error), CLN_SHELL_ERROR, (code), __VA_ARGS__), FALSE)
#define cln_shell_refuse(error, ...) cln_shell_fail((error), CLN_SHELL_REFUSED, __VA_ARGS__)

/* Each sets @error and returns FALSE. */
gboolean cln_shell_no_keyspace(const char *keyspace, GError **error);
gboolean cln_shell_no_family(const char *keyspace, const char *family, GError **error);
gboolean cln_shell_needs_v19(const char *what, GError **error);

/* Prints @error to standard error, safely for a terminal. */
void cln_shell_report(const GError *error);
