#include "host.h"

#include <sys/socket.h>
#include <unistd.h>

#include "../store/embedded/files.h"
#include "net/loop.h"

static const char storage_conf[] =
    "<Storage><MemoryInMB>64</MemoryInMB><MaxReplySizeInMB>1</MaxReplySizeInMB>"
    "<MetricsPort>0</MetricsPort><Keyspaces><Keyspace Name='Library'>"
    "<ColumnFamily Name='Standard'/><ColumnFamily Name='Longs' CompareWith='Long'/>"
    "<ColumnFamily Name='Super' ColumnType='Super' CompareWith='UTF8'/>"
    "<ColumnFamily Name='Hits' ValueType='CounterColumnType'/>"
    "<ColumnFamily Name='SuperHits' ColumnType='Super' ValueType='CounterColumnType'/>"
    "<ColumnFamily Name='Pairs' CompareWith='CompositeType(Int32Type,ReversedType(UTF8Type))'/>"
    "<ColumnFamily Name='Dynamic' CompareWith='DynamicCompositeType(a=>AsciiType)'/>"
    "<ColumnFamily Name='People'><Column Name='a' Indexed='true'/></ColumnFamily>"
    "</Keyspace></Keyspaces></Storage>";

ClnService host_service;

static char *folder;
static ClnConfig *config;
static ClnLoop *loop;

static void stop(void)
{
    cln_loop_drain(loop);
    cln_loop_join(loop);
    g_assert_true(cln_service_close(&host_service, NULL));
    cln_config_free(config);
    files_remove(folder);
    g_free(folder);
}

static void ignore(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                   const char *message G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
}

void host_start(void)
{
    signal(SIGPIPE, SIG_IGN);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    g_log_set_fatal_mask("GLib", G_LOG_LEVEL_WARNING);
    g_log_set_handler(G_LOG_DOMAIN, G_LOG_LEVEL_WARNING | G_LOG_LEVEL_MESSAGE, ignore, NULL);
    /* In memory where that can be, since each change of the schema waits for a sync. */
    folder = g_build_filename(access("/dev/shm", W_OK) ? g_get_tmp_dir() : "/dev/shm",
                              "cln-fuzz-XXXXXX", NULL);
    g_assert_nonnull(g_mkdtemp(folder));
    g_autofree char *path = g_build_filename(folder, "storage-conf.xml", NULL);
    g_assert_true(g_file_set_contents(path, storage_conf, -1, NULL));
    config = cln_config_load(path, NULL);
    g_assert_true(config && cln_service_open(&host_service, config, (ClnOpenProgress){0}, NULL));
    loop = cln_loop_start(NULL);
    atexit(stop);
}

int host_connect(const ClnPort *port)
{
    int ends[2];
    g_assert_no_errno(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
    host_service.limits.sockets++;
    cln_connection_accept(loop, ends[1], port, FALSE);
    return ends[0];
}

void host_send(int socket, ClnBytes input)
{
    gssize len = TEMP_FAILURE_RETRY(write(socket, input.data, input.len));
    g_assert_true(len == (gssize)input.len || errno == EPIPE);
}

void host_finish(int socket, ClnBuffer *output)
{
    shutdown(socket, SHUT_WR);
    for (gssize len = 1; len > 0; output->len += (gsize)MAX(len, 0))
        len = TEMP_FAILURE_RETRY(read(socket, cln_buffer_reserve(output, 4096), 4096));
    close(socket);
}
