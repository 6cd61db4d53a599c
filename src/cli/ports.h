/* ports.h: the listening ports of a server, and the protocol that each one speaks.
 * Threads: the main thread. */
#pragma once

#include "net/server.h"
#include "server/admin/monitor.h"
#include "server/cql/session.h"
#include "server/thrift/session.h"

typedef struct {
    const char *setting, *what;
    int number;
    ClnPort net;
    const ClnAddress *address; /* NULL until the port is open */
} ClnNamedPort;

/* It contains pointers into itself, so it must not move after cln_ports_init. */
typedef struct {
    ClnThriftPort classic, v19;
    ClnCqlPort cql;
    ClnLimits monitor_limits;
    ClnNamedPort each[4];
} ClnPorts;

/* Fails if cln_ports_open would, but does not listen. A port that is in use is accepted if its
 * number is in the set @held, which may be NULL, or if @may_all_be_held. */
gboolean cln_ports_check(const ClnConfig *config, GHashTable *held, gboolean may_all_be_held,
                         GError **error);

/* Borrows @service and @prepared. */
void cln_ports_init(ClnPorts *ports, const ClnConfig *config, ClnService *service,
                    ClnCqlPrepared *prepared, ClnMonitor *monitor);

/* Starts to listen on each port that is not off. @tls may be NULL. */
gboolean cln_ports_open(ClnPorts *ports, ClnServer *server, const ClnConfig *config, ClnTls *tls,
                        GError **error);

/* Logs each port's address, and warns if the data is reachable from other machines without a login
 * or a client certificate. */
void cln_ports_announce(const ClnPorts *ports, const ClnConfig *config);
