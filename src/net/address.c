#include "net/address.h"

#include <arpa/inet.h>
#include <string.h>

static ClnAddress describe(const ClnSocketAddress *storage)
{
    ClnAddress address = {.port = ntohs(storage->v4.sin_port)};
    const struct in6_addr *v6 = &storage->v6.sin6_addr;
    if (storage->any.sa_family == AF_INET)
        inet_ntop(AF_INET, &storage->v4.sin_addr, address.ip, sizeof address.ip);
    else if (storage->any.sa_family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(v6))
        inet_ntop(AF_INET, v6->s6_addr + 12, address.ip, sizeof address.ip);
    else if (storage->any.sa_family == AF_INET6)
        inet_ntop(AF_INET6, v6, address.ip, sizeof address.ip);
    return address;
}

ClnAddress cln_address_of_socket(int fd)
{
    ClnSocketAddress storage = {.v6 = {0}};
    getsockname(fd, &storage.any, &(socklen_t){sizeof storage});
    return describe(&storage);
}

ClnAddress cln_address_of_peer(int fd)
{
    ClnSocketAddress storage = {.v6 = {0}};
    getpeername(fd, &storage.any, &(socklen_t){sizeof storage});
    return describe(&storage);
}

gboolean cln_address_is_loopback(const ClnAddress *address)
{
    return g_str_has_prefix(address->ip, "127.") || g_str_equal(address->ip, "::1");
}

char *cln_address_format(const char *host, int port)
{
    return g_strdup_printf(strchr(host, ':') ? "[%s]:%d" : "%s:%d", host, port);
}
