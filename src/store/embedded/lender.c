/* The store sends a line at once, and another after the borrower's one byte. Each is empty, or else
 * says what went wrong. */
#include "store/embedded/lender.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"

#define SOCKET_NAME "snapshot-socket"
#define LOAN_NAME "snapshot-files"

/* Binds or connects. An address holds only 108 bytes, so it leads through a descriptor. */
static GSocket *open_socket(const char *folder, gboolean listens, GError **error)
{
    int fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) {
        g_set_error_literal(error, G_IO_ERROR, g_io_error_from_errno(errno), g_strerror(errno));
        return NULL;
    }
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d/" SOCKET_NAME, fd);
    g_autoptr(GSocketAddress) address = g_unix_socket_address_new(path);
    g_autoptr(GSocket) socket = g_socket_new(G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, error);
    gboolean is_open = socket && (listens ? g_socket_bind(socket, address, FALSE, error) &&
                                                g_socket_listen(socket, error)
                                          : g_socket_connect(socket, address, NULL, error));
    close(fd);
    return is_open ? g_steal_pointer(&socket) : NULL;
}

/* The store's side */

struct ClnLender {
    ClnDb *db;
    char *socket_path, *loan_path;
    GSocket *socket;
    GCancellable *stopping;
    GThread *thread;
};

static gboolean say(const ClnLender *lender, GSocket *borrower, const char *text)
{
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    return g_socket_send(borrower, line, strlen(line), lender->stopping, NULL) > 0;
}

static void lend(const ClnLender *lender, GSocket *borrower)
{
    g_autoptr(GError) error = NULL;
    if (!cln_db_checkpoint(lender->db, lender->loan_path, &error)) {
        g_warning("%s", error->message);
        say(lender, borrower, error->message);
    } else if (say(lender, borrower, "") &&
               g_socket_receive(borrower, &(char){0}, 1, lender->stopping, NULL) > 0 &&
               say(lender, borrower, "")) {
        g_message("a snapshot was taken");
    }
    cln_files_remove_folder(lender->loan_path);
}

static gpointer run(gpointer data)
{
    const ClnLender *lender = data;
    while (!g_cancellable_is_cancelled(lender->stopping)) {
        g_autoptr(GSocket) borrower = g_socket_accept(lender->socket, lender->stopping, NULL);
        if (borrower)
            lend(lender, borrower);
        else if (!g_cancellable_is_cancelled(lender->stopping))
            g_usleep(G_USEC_PER_SEC / 10); /* out of descriptors */
    }
    return NULL;
}

ClnLender *cln_lender_start(ClnDb *db, GError **error)
{
    const char *folder = cln_db_folder(db)->data;
    ClnLender *lender = g_new(ClnLender, 1);
    *lender =
        (ClnLender){db, g_build_filename(folder, SOCKET_NAME, NULL),
                    g_build_filename(folder, LOAN_NAME, NULL), .stopping = g_cancellable_new()};
    /* What a killed run may have left. RocksDB builds a checkpoint under the second name. */
    g_autofree char *unfinished = g_strconcat(lender->loan_path, ".tmp", NULL);
    cln_files_remove_folder(lender->loan_path);
    cln_files_remove_folder(unfinished);
    unlink(lender->socket_path);

    lender->socket = open_socket(folder, TRUE, error);
    if (!lender->socket) {
        g_prefix_error(error, "cannot listen on %s: ", lender->socket_path);
        cln_lender_stop(lender);
        return NULL;
    }
    lender->thread = g_thread_new("lender", run, lender);
    return lender;
}

void cln_lender_stop(ClnLender *lender)
{
    g_cancellable_cancel(lender->stopping);
    g_clear_pointer(&lender->thread, g_thread_join);
    g_clear_object(&lender->socket);
    g_object_unref(lender->stopping);
    unlink(lender->socket_path);
    g_free(lender->socket_path);
    g_free(lender->loan_path);
    g_free(lender);
}

/* The borrower's side */

struct ClnLoan {
    GSocket *socket;
    char *folder;
};

static gboolean hear(const ClnLoan *loan, GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (char byte = 0; g_socket_receive(loan->socket, &byte, 1, NULL, NULL) > 0;) {
        if (byte == '\n')
            return !line->len || cln_fail(error, CLN_ERROR_SYSTEM, "the server %s", line->str);
        g_string_append_c(line, byte);
    }
    return cln_fail(error, CLN_ERROR_SYSTEM, "the server stopped before the copy was done");
}

ClnLoan *cln_loan_begin(const char *folder, GError **error)
{
    g_autoptr(GError) cause = NULL;
    GSocket *socket = open_socket(folder, FALSE, &cause);
    if (!socket) {
        if (cause->code != G_IO_ERROR_NOT_FOUND && cause->code != G_IO_ERROR_CONNECTION_REFUSED)
            g_set_error(error, CLN_ERROR, CLN_ERROR_SYSTEM, "cannot use %s: %s", folder,
                        cause->message);
        return NULL;
    }
    ClnLoan *loan = g_new(ClnLoan, 1);
    *loan = (ClnLoan){socket, g_build_filename(folder, LOAN_NAME, NULL)};
    if (!hear(loan, error))
        g_clear_pointer(&loan, cln_loan_free);
    return loan;
}

void cln_loan_free(ClnLoan *loan)
{
    g_object_unref(loan->socket);
    g_free(loan->folder);
    g_free(loan);
}

const char *cln_loan_folder(const ClnLoan *loan)
{
    return loan->folder;
}

gboolean cln_loan_confirm(ClnLoan *loan, GError **error)
{
    g_socket_send(loan->socket, "?", 1, NULL, NULL);
    return hear(loan, error);
}
