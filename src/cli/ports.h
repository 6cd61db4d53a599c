/* ports.h: the ports that a configuration asks for, each with its protocol. */
#pragma once

#include "net/server.h"
#include "server/cql/session.h"
#include "server/thrift/session.h"

typedef struct {
    const char *setting, *what;
    int number;
    ClnPort net;
    const ClnAddress *address; /* NULL where it is off */
} ClnNamedPort;

/* Stays at one address for as long as its server runs. */
typedef struct {
    ClnThriftPort classic, modern;
    ClnCqlPort cql;
    ClnLimits monitor_limits;
    ClnNamedPort each[4];
} ClnPorts;

/* Fails where cln_ports_open would, but lets no client connect. @may_be_taken may be NULL; it tells
 * whether a port is held by the server that the new one would replace. */
typedef gboolean (*ClnPortTest)(int number, gpointer data);
gboolean cln_ports_check(const ClnConfig *config, ClnPortTest may_be_taken, gpointer data,
                         GError **error);

/* Borrows @service and @prepared. */
void cln_ports_init(ClnPorts *ports, const ClnConfig *config, ClnService *service,
                    ClnCqlPrepared *prepared);

/* @tls may be NULL. */
gboolean cln_ports_open(ClnPorts *ports, ClnServer *server, const ClnConfig *config, ClnTls *tls,
                        GError **error);

/* Logs where each is, and warns where anyone could reach the data. */
void cln_ports_announce(const ClnPorts *ports, const ClnConfig *config);
