#include "tools/bench/temp-server.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/wait.h>

#include "tools/bench/error.h"
#include "tools/bench/process.h"

#define CONFIG_FILE "storage-conf.xml"
#define LOG_FILE "server.log"

enum {
    LINES_SHOWN = 5,
    OPEN_FOLDERS = 8,
};

static gboolean write_config(const ClnBenchTempServer *server, GError **error)
{
    g_autofree char *path = g_build_filename(server->folder, CONFIG_FILE, NULL);
    g_autofree char *xml = cln_bench_schema_xml();
    return g_file_set_contents(path, xml, -1, error);
}

static gboolean spawn(ClnBenchTempServer *server, const ClnBenchProtocol *protocol, GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return FALSE;
    g_autofree char *config = g_build_filename(server->folder, CONFIG_FILE, NULL);
    g_autofree char *path = g_build_filename(server->folder, LOG_FILE, NULL);
    int log = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (log < 0)
        return cln_bench_fail(error, CLN_BENCH_FAILED, "%s: %s", path, g_strerror(errno));
    /* The last flag for a port wins, so this turns on only the port of @protocol. */
    const char *argv[] = {program,
                          "serve",
                          "--config",
                          config,
                          "--thrift-port=off",
                          "--thrift19-port=off",
                          "--cql-port=off",
                          protocol->port_flag,
                          "0",
                          NULL};
    gboolean has_started =
        g_spawn_async_with_fds(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
                               cln_bench_process_detach, NULL, &server->pid, -1, log, log, error);
    close(log);
    return has_started;
}

static char *read_log(const ClnBenchTempServer *server)
{
    g_autofree char *path = g_build_filename(server->folder, LOG_FILE, NULL);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* Returns 0 until the server is ready. */
static int find_port(const ClnBenchTempServer *server)
{
    g_autofree char *log = read_log(server);
    g_auto(GStrv) parts = g_regex_split_simple("(?:API|CQL) on \\S+:(\\d+)\\n.* is ready", log,
                                               G_REGEX_DOTALL | G_REGEX_RAW, 0);
    return g_strv_length(parts) > 1 ? (int)g_ascii_strtoull(parts[1], NULL, 10) : 0;
}

gboolean cln_bench_temp_server_start(ClnBenchTempServer *server, ClnBenchLoop *loop,
                                     ClnBenchTarget *target, GError **error)
{
    server->folder = g_dir_make_tmp("colonnade-bench-XXXXXX", error);
    if (!server->folder || !write_config(server, error) ||
        !spawn(server, target->protocol, error)) {
        g_prefix_error(error, "could not start a temporary server: ");
        return FALSE;
    }
    while (!(target->endpoint.port = find_port(server))) {
        if (waitpid(server->pid, NULL, WNOHANG)) {
            server->pid = 0;
            return cln_bench_fail(error, CLN_BENCH_NO_ANSWER, "the temporary server did not start");
        }
        if (!cln_bench_loop_iterate(loop, error))
            return FALSE;
    }
    target->endpoint.host = "127.0.0.1";
    target->pid = server->pid;
    return TRUE;
}

void cln_bench_temp_server_explain(const ClnBenchTempServer *server, GError *error)
{
    g_autofree char *log = read_log(server);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(log), "\n", -1);
    guint count = g_strv_length(lines);
    if (!count)
        return;
    g_autofree char *last = g_strjoinv("\n  ", lines + (count - MIN(count, LINES_SHOWN)));
    g_autofree char *message = error->message;
    error->message = g_strdup_printf("%s\nThe server's log ends:\n  %s", message, last);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *position G_GNUC_UNUSED)
{
    return remove(path);
}

gboolean cln_bench_temp_server_remove(ClnBenchTempServer *server, GError **error)
{
    cln_bench_process_end(&server->pid);
    g_autofree char *folder = g_steal_pointer(&server->folder);
    return !folder || !nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) ||
           cln_bench_fail(error, CLN_BENCH_FAILED, "could not delete %s: %s", folder,
                          g_strerror(errno));
}
