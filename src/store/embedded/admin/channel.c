#include "store/embedded/admin/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

const char *const cln_admin_event_tags[CLN_SCRUB_EVENTS] = {[CLN_SCRUB_PROGRESS] = "p",
                                                            [CLN_SCRUB_FINDING] = "f",
                                                            [CLN_SCRUB_WARNING] = "d",
                                                            [CLN_SCRUB_NOTE] = "n"};

/* A socket address holds only 108 bytes, too few for some folders, so the path goes through a
 * descriptor of the folder in /proc/self/fd. */
GSocket *cln_admin_open_socket(const char *folder, gboolean listens, GError **error)
{
    int fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) {
        g_set_error_literal(error, G_IO_ERROR, g_io_error_from_errno(errno), g_strerror(errno));
        return NULL;
    }
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d/" CLN_ADMIN_SOCKET, fd);
    g_autoptr(GSocketAddress) address = g_unix_socket_address_new(path);
    g_autoptr(GSocket) socket = g_socket_new(G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, error);
    gboolean is_open = socket && (listens ? g_socket_bind(socket, address, FALSE, error) &&
                                                g_socket_listen(socket, error)
                                          : g_socket_connect(socket, address, NULL, error));
    close(fd);
    return is_open ? g_steal_pointer(&socket) : NULL;
}

ClnAdminChannel *cln_admin_channel_new(GSocket *socket, GCancellable *cancellable)
{
    GIOStream *stream = G_IO_STREAM(g_socket_connection_factory_create_connection(socket));
    ClnAdminChannel channel = {socket, cancellable, stream,
                               g_data_input_stream_new(g_io_stream_get_input_stream(stream))};
    return g_memdup2(&channel, sizeof channel);
}

void cln_admin_channel_free(ClnAdminChannel *channel)
{
    g_object_unref(channel->lines);
    g_object_unref(channel->stream);
    g_free(channel);
}

gboolean cln_admin_send(const ClnAdminChannel *channel, const char *tag, const char *text)
{
    g_autofree char *line = g_strdelimit(g_strconcat(tag, text, " ", NULL), "\n", ' ');
    gsize len = strlen(line);
    line[len - 1] = '\n';
    return g_output_stream_write_all(g_io_stream_get_output_stream(channel->stream), line, len,
                                     NULL, channel->cancellable, NULL);
}

char *cln_admin_receive(const ClnAdminChannel *channel)
{
    return g_data_input_stream_read_line(channel->lines, NULL, channel->cancellable, NULL);
}
