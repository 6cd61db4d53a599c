#include "tools/bench/null-server.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "net/address.h"
#include "protocol/thrift/message.h"
#include "tools/bench/error.h"
#include "tools/bench/process.h"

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
        cln_bench_process_detach(NULL);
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
