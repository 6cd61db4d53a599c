/* loop.h: an event loop on a thread of its own, and what its connections need of it. */
#pragma once

#include <uv.h>

#include "net/connection.h"

typedef struct ClnLoop ClnLoop;

ClnLoop *cln_loop_start(GError **error);

/* Hands over an accepted socket, which the port's limits count already: among the sockets and,
 * if it @is_admitted, among the connections. Any thread. */
void cln_loop_adopt(ClnLoop *loop, int fd, const ClnPort *port, gboolean is_admitted);

/* Has every connection answer what it has received, and close. Any thread. */
void cln_loop_drain(ClnLoop *loop);
/* Waits for that, and frees the loop. */
void cln_loop_join(ClnLoop *loop);

/* From a connection to its loop. Only the first two are for any thread. */
void cln_loop_schedule(ClnLoop *loop, ClnConnection *connection);
void cln_loop_end_errand(ClnLoop *loop, ClnAsyncRequest *errand);
void cln_loop_gather(ClnLoop *loop, ClnGroupFunc run, gpointer item);
void cln_loop_forget(ClnLoop *loop, GList *link);

/* From a loop to its connections. A new one has set the data of the link that is returned. */
GList *cln_connection_open(ClnLoop *loop, uv_loop_t *uv, int fd, const ClnPort *port,
                           gboolean is_admitted);
void cln_connection_continue(ClnConnection *connection);
void cln_async_request_finish(ClnAsyncRequest *errand);
void cln_connection_drain(ClnConnection *connection);
void cln_connection_tick(ClnConnection *connection); /* each second */
