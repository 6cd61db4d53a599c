/* contact.h: parses and resolves contact points, the nodes that a driver first connects to.
 * Threads: any. */
#pragma once

#include "net/address.h"

enum {
    CLN_DEFAULT_CONTACT_PORT = 9042,
};

/* Splits "HOST", "HOST:PORT", "[ADDRESS]", "[ADDRESS]:PORT" or a bare IPv6 address. Returns the
 * host, which the caller frees. */
char *cln_contact_parse(const char *text, int *port, GError **error);

/* Blocking. Returns an array of ClnAddress. */
GArray *cln_contact_resolve(const char *host, int port, GError **error);
