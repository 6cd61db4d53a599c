/* control.h: the control socket, through which `colonnade reload`, `check` and `status` talk to a
 * running server.
 *
 * It is a Unix socket in Linux's abstract namespace, so it needs no folder, and a server without a
 * data directory has one too. Its name contains the server's process id and a digest of the path of
 * its storage-conf.xml, so that it can be found by either. Only root and the server's own user are
 * answered.
 * Threads: any. The client's calls block. */
#pragma once

#include <glib.h>

#define CLN_CONTROL_RELOAD "reload"
#define CLN_CONTROL_STATUS "status" /* the answer is JSON; see status.h */
#define CLN_CONTROL_PORTS "ports"   /* the answer has the number of each open port, one to a line */

/* The server's side */

/* Handles @request, appends the text of the reply to @answer, and returns whether it succeeded. */
typedef gboolean (*ClnControlFunc)(const char *request, GString *answer, gpointer data);

typedef struct ClnControlServer ClnControlServer;

/* Starts a thread that calls @handle for one request at a time. */
ClnControlServer *cln_control_server_start(const char *config_path, ClnControlFunc handle,
                                           gpointer data, GError **error);
/* Waits for any request that is being handled, and frees @control. */
void cln_control_server_stop(ClnControlServer *control);

/* The client's side */

/* Each returns socket names, in an array that the caller frees: that of the process @pid, or those
 * of all servers that were started with the file @config_path. */
GPtrArray *cln_control_find_by_pid(guint pid);
GPtrArray *cln_control_find_by_file(const char *config_path);

/* Sends @request, and returns the answer, which the caller frees. If the request failed, it returns
 * NULL, and the answer is the error's message. */
char *cln_control_request(const char *socket_name, const char *request, GError **error);
