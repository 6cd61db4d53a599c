/* address.h: socket addresses as text. */
#pragma once

#include <glib.h>
#include <netinet/in.h>

typedef struct {
    char ip[INET6_ADDRSTRLEN]; /* an IPv4 address is written as one, even on an IPv6 socket */
    int port;
} ClnAddress;

/* Each is empty where the socket has lost its connection. */
ClnAddress cln_address_of_socket(int fd);
ClnAddress cln_address_of_peer(int fd);

gboolean cln_address_is_loopback(const ClnAddress *address);

/* Returns "host:port" or "[host]:port", which the caller frees. */
char *cln_address_format(const char *host, int port);
