/* link.h: the connection under a backend, made again when it is found closed. */
#pragma once

#include <glib-object.h>

#include "tools/shell/backend.h"

typedef struct {
    ClnShellEndpoint endpoint;
    GObject *client; /* may be NULL */
} ClnShellConnection;

/* Copies @endpoint. */
void cln_shell_connection_init(ClnShellConnection *link, const ClnShellEndpoint *endpoint);
void cln_shell_connection_clear(ClnShellConnection *link);

/* Connects a generated client of @type, unless one is still connected. Returns whether it made a
 * new one. Where connecting fails, the link is left with none. */
gboolean cln_shell_connection_renew(ClnShellConnection *link, GType type, GError **error);

/* Logs in, if the endpoint has a user. Where that fails, the link is left with no client. */
gboolean cln_shell_connection_login(ClnShellConnection *link, const char *keyspace, GError **error);

/* What came of a call. */
typedef struct {
    gboolean is_invalid, is_unavailable, has_timed_out; /* the exceptions of both APIs */
    const char *why;                                    /* may be NULL */
    const GError *error;                                /* the client's own; may be NULL */
} ClnShellOutcome;

/* Turns a failure into an error of CLN_SHELL_ERROR. */
gboolean cln_outcome_check(ClnShellOutcome outcome, GError **error);

/* Absent gives NULL. */
GByteArray *cln_to_binary(ClnBytes bytes);

/* NULL gives empty. The result lives as long as @arena. */
ClnBytes cln_from_binary(const GByteArray *binary, GStringChunk *arena);
