/* channel.h: either end of a connection to the admin socket, through which commands ask a running
 * store for their work. The socket is in the store's folder, so a client needs access to that
 * folder. The store never takes a path from a client.
 *
 * The client sends a request as one line. Each line of the reply starts with a tag, which marks
 * either an event of a scrub, or the end of the reply with its result or with an error message.
 * Threads: one for each channel. */
#pragma once

#include <gio/gio.h>

#include "store/embedded/scrub/request.h"

#define CLN_ADMIN_SOCKET "admin-socket"

/* The subfolder of the store's in which it hard-links the files for a snapshot. */
#define CLN_CHECKPOINT_FOLDER "snapshot-files"

#define CLN_ADMIN_BEGIN_CHECKPOINT "begin checkpoint"
#define CLN_ADMIN_END_CHECKPOINT "end checkpoint"
#define CLN_ADMIN_COMPACT "compact"
#define CLN_ADMIN_SCRUB "scrub"
#define CLN_ADMIN_SCRUB_DRY_RUN "scrub without repairs"
#define CLN_ADMIN_STATUS "status"
#define CLN_ADMIN_UNDROP "undrop " /* followed by JSON */

#define CLN_ADMIN_SUCCESS "."
#define CLN_ADMIN_FAILURE "!"
extern const char *const cln_admin_event_tags[CLN_SCRUB_EVENTS];

/* Binds and listens, or else connects, in @folder. The error is one of GIO's. */
GSocket *cln_admin_open_socket(const char *folder, gboolean listens, GError **error);

typedef struct {
    GSocket *socket;
    GCancellable *cancellable; /* may be NULL */

    /* Private. */
    GIOStream *stream;
    GDataInputStream *lines;
} ClnAdminChannel;

/* The channel holds a reference to @socket, and borrows @cancellable. */
ClnAdminChannel *cln_admin_channel_new(GSocket *socket, GCancellable *cancellable);
void cln_admin_channel_free(ClnAdminChannel *channel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnAdminChannel, cln_admin_channel_free)

gboolean cln_admin_send(const ClnAdminChannel *channel, const char *tag, const char *text);

/* Returns a line without its newline, which the caller frees, or NULL if the connection ended. */
char *cln_admin_receive(const ClnAdminChannel *channel);
