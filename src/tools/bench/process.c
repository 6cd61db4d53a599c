#include "tools/bench/process.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <ftw.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "net/address.h"
#include "protocol/thrift/message.h"
#include "tools/bench/error.h"

#define LOG_FILE "server.log"

enum {
    LINES_SHOWN = 5,
    OPEN_FOLDERS = 8,
    STAT_BLOCK_SIZE = 512,
};

/* Any process */

gboolean cln_bench_process_cpu(GPid pid, guint64 *out, GError **error)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &used))
        return cln_bench_fail(error, CLN_BENCH_FAILED, "there is no process %d on this machine",
                              pid);
    *out = (guint64)used.tv_sec * CLN_BENCH_SECOND + (guint64)used.tv_nsec;
    return TRUE;
}

static guint64 ended_children_cpu(GPid pid)
{
    /* The places of cutime and cstime, counted from the parenthesis that ends the name. */
    enum {
        USER_TICKS = 14,
        KERNEL_TICKS = 15
    };
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid), *text = NULL;
    const char *rest = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
    g_auto(GStrv) fields = g_strsplit(rest ? rest : "", " ", -1);
    if (g_strv_length(fields) <= KERNEL_TICKS)
        return 0;
    guint64 ticks = g_ascii_strtoull(fields[USER_TICKS], NULL, 10) +
                    g_ascii_strtoull(fields[KERNEL_TICKS], NULL, 10);
    return ticks * (CLN_BENCH_SECOND / (guint64)sysconf(_SC_CLK_TCK));
}

/* Sees the children of the main thread, which is the one that forks in Valkey. */
static guint64 running_children_cpu(GPid pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/children", pid, pid), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return 0;
    guint64 total = 0, used;
    GPid child;
    for (char *at = text; (child = (GPid)g_ascii_strtoull(at, &at, 10));)
        total += cln_bench_process_cpu(child, &used, NULL) ? used : 0;
    return total;
}

gboolean cln_bench_process_cpu_with_children(GPid pid, guint64 *out, GError **error)
{
    /* A child that ends between the two readings would be missed, so they are then repeated. */
    guint64 ended, running;
    do {
        ended = ended_children_cpu(pid);
        running = running_children_cpu(pid);
    } while (ended != ended_children_cpu(pid));
    if (!cln_bench_process_cpu(pid, out, error))
        return FALSE;
    *out += ended + running;
    return TRUE;
}

guint64 cln_bench_process_memory(GPid pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", pid), *pages = NULL;
    const char *second = g_file_get_contents(path, &pages, NULL, NULL) ? strchr(pages, ' ') : NULL;
    return second ? g_ascii_strtoull(second, NULL, 10) * (guint64)sysconf(_SC_PAGESIZE) : 0;
}

guint64 cln_bench_process_written(GPid pid)
{
    static const char label[] = "\nwrite_bytes:";
    g_autofree char *path = g_strdup_printf("/proc/%d/io", pid), *text = NULL;
    const char *line = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    return line ? g_ascii_strtoull(line + strlen(label), NULL, 10) : 0;
}

guint64 cln_bench_disk_usage(const char *folder)
{
    FTS *tree = fts_open((char *[]){(char *)folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    if (!tree)
        return 0;
    guint64 blocks = 0;
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_F || entry->fts_info == FTS_D)
            blocks += (guint64)entry->fts_statp->st_blocks;
    }
    fts_close(tree);
    return blocks * STAT_BLOCK_SIZE;
}

/* Called in a child, right after the fork. The child then dies with its parent. It does not get the
 * terminal's Ctrl-C, because the parent still needs it to clean up. */
static void detach(gpointer unused G_GNUC_UNUSED)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void cln_bench_process_end(GPid *pid)
{
    if (*pid && !kill(*pid, SIGKILL))
        TEMP_FAILURE_RETRY(waitpid(*pid, NULL, 0));
    *pid = 0;
}

/* The null server */

static void watch(int poller, int fd)
{
    epoll_ctl(poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.fd = fd}});
}

/* Uses bare system calls, so that the floor includes no library's cost. It takes each read for one
 * request, since on loopback a request as small as those of "write" arrives in one piece. */
static void serve(int listener)
{
    g_auto(ClnBuffer) reply = {0};
    cln_message_begin(&reply, TRUE, CLN_MESSAGE_REPLY, cln_bytes_of("batch_mutate"), 0);
    cln_wire_stop(&reply);
    cln_message_end(&reply, TRUE, 0);
    int poller = epoll_create1(0);
    watch(poller, listener);
    struct epoll_event events[64];
    char request[4096];
    for (int count; (count = (int)TEMP_FAILURE_RETRY(
                         epoll_wait(poller, events, G_N_ELEMENTS(events), -1))) > 0;) {
        for (int i = 0; i < count; i++) {
            int fd = events[i].data.fd;
            if (fd == listener)
                watch(poller, accept(listener, NULL, NULL));
            else if (read(fd, request, sizeof request) <= 0 || write(fd, reply.data, reply.len) < 0)
                close(fd);
        }
    }
}

static gboolean listen_on_loopback(int fd)
{
    const struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    return !setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) &&
           !bind(fd, (const struct sockaddr *)&address, sizeof address) && !listen(fd, SOMAXCONN);
}

gboolean cln_bench_null_server_start(ClnBenchTarget *target, GError **error)
{
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    GPid pid = listener >= 0 && listen_on_loopback(listener) ? fork() : -1;
    if (!pid) {
        detach(NULL);
        serve(listener);
        _exit(EXIT_FAILURE);
    }
    if (pid < 0)
        g_set_error(error, CLN_BENCH_ERROR, CLN_BENCH_FAILED, "could not start the null server: %s",
                    g_strerror(errno));
    else
        *target = (ClnBenchTarget){
            {"127.0.0.1", cln_address_of_socket(listener).port}, &cln_bench_classic, .pid = pid};
    if (listener >= 0)
        close(listener);
    return pid > 0;
}

/* The temporary Colonnade */

static gboolean spawn(ClnBenchTempServer *server, const ClnBenchTarget *target, GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return FALSE;
    g_autofree char *config = g_build_filename(server->folder, "storage-conf.xml", NULL);
    g_autofree char *xml = cln_bench_schema_xml(target->families);
    if (!g_file_set_contents(config, xml, -1, error))
        return FALSE;
    g_autofree char *path = g_build_filename(server->folder, LOG_FILE, NULL);
    int log = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (log < 0)
        return cln_bench_fail(error, CLN_BENCH_FAILED, "%s: %s", path, g_strerror(errno));
    /* The last flag for a port wins, so this turns on only the port of the protocol. */
    const char *argv[] = {program,
                          "serve",
                          "--config",
                          config,
                          "--thrift-port=off",
                          "--thrift19-port=off",
                          "--cql-port=off",
                          target->protocol->port_flag,
                          "0",
                          NULL};
    gboolean has_started =
        g_spawn_async_with_fds(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, detach, NULL,
                               &server->pid, -1, log, log, error);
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
    if (!server->folder || !spawn(server, target, error)) {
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
    target->data_dir = server->folder;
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
