/* control.h: the socket through which other commands ask a running server to do something.
 *
 * It is a Unix socket in Linux's abstract namespace, so it needs no folder, and a server with a
 * cluster has one too. Its name holds the server's process id and a digest of its file's path, by
 * either of which it is found. Only root and the server's own user are answered. */
#pragma once

#include <glib.h>

#define CLN_CONTROL_RELOAD "reload"
#define CLN_CONTROL_PORTS "ports" /* answered with their numbers, each on a line */

/* The server's side */

/* Appends the answer to @request, and returns whether it succeeded. */
typedef gboolean (*ClnControlFunc)(const char *request, GString *answer, gpointer data);

typedef struct ClnControlServer ClnControlServer;

/* Calls @handle on a thread of its own, for one request at a time. */
ClnControlServer *cln_control_server_start(const char *config_path, ClnControlFunc handle,
                                           gpointer data, GError **error);
/* Waits for the request that is being handled. */
void cln_control_server_stop(ClnControlServer *control);

/* The other commands' side */

/* Each returns the names of the sockets that it finds, in an array that the caller frees: that of
 * the process @pid, or those of the servers that were started with the file @config_path. */
GPtrArray *cln_control_find_by_pid(guint pid);
GPtrArray *cln_control_find_by_file(const char *config_path);

/* Waits for the answer, and returns it for the caller to free. That of a request which failed is
 * the error's message. */
char *cln_control_request(const char *socket_name, const char *request, GError **error);
