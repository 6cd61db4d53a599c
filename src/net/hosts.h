/* hosts.h: counts the open connections of each client's address.
 * Threads: any. */
#pragma once

#include "net/address.h"

typedef struct ClnHosts ClnHosts;

ClnHosts *cln_hosts_new(void);
void cln_hosts_free(ClnHosts *hosts);

/* @change is 1 or -1. @hosts may be NULL. */
void cln_hosts_count(ClnHosts *hosts, const ClnAddress *peer, int change);

typedef struct {
    ClnAddress address; /* without a port */
    guint connections;
} ClnHostCount;

/* Returns an array of ClnHostCount, the most connections first, which the caller frees. */
GArray *cln_hosts_list(ClnHosts *hosts);
