/* address.h: socket addresses as text. Threads: any. */
#pragma once

#include <glib.h>
#include <netinet/in.h>

typedef struct {
    char ip[INET6_ADDRSTRLEN]; /* an IPv4 address is written as one, even on an IPv6 socket */
    int port;
} ClnAddress;

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} ClnSocketAddress;

/* The socket's own address, and that of its other end. @ip is empty if the kernel has none, as
 * after a reset. */
ClnAddress cln_address_of_socket(int fd);
ClnAddress cln_address_of_peer(int fd);

gboolean cln_address_is_loopback(const ClnAddress *address);

/* Returns "host:port" or "[host]:port", which the caller frees. */
char *cln_address_format(const char *host, int port);
