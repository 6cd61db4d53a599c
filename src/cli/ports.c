#include "cli/ports.h"

#include "base/error.h"
#include "server/admin/http.h"

void cln_ports_init(ClnPorts *ports, const ClnConfig *config, ClnService *service,
                    ClnCqlPrepared *prepared, ClnMonitor *monitor)
{
    int cql_port = config->cluster ? CLN_PORT_OFF : config->cql_port;
    *ports = (ClnPorts){
        .classic = {&cln_classic_binding, service},
        .v19 = {&cln_v19_binding, service, prepared},
        .cql = {service, prepared},
        .each = {{cln_classic_binding.setting,
                  "classic Thrift API",
                  config->thrift_port,
                  {&cln_thrift_protocol, &ports->classic, &service->limits}},
                 {cln_v19_binding.setting,
                  "19.x Thrift API",
                  config->thrift19_port,
                  {&cln_thrift_protocol, &ports->v19, &service->limits}},
                 {"CqlPort", "CQL", cql_port, {&cln_cql_protocol, &ports->cql, &service->limits}},
                 {"MetricsPort",
                  "metrics",
                  config->metrics_port,
                  {&cln_admin_http_protocol, monitor, &ports->monitor_limits}}},
    };
    cln_admin_http_init_limits(&ports->monitor_limits);
}

static gboolean check_numbers(const ClnPorts *ports, const ClnConfig *config, GError **error)
{
    gboolean serves_data = FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(ports->each); i++) {
        const ClnNamedPort *port = &ports->each[i];
        serves_data |=
            port->number != CLN_PORT_OFF && port->net.protocol != &cln_admin_http_protocol;
        /* Loading has checked the file's ports, but a flag may have set one to a duplicate. */
        for (const ClnNamedPort *other = ports->each; port->number > 0 && other < port; other++) {
            if (other->number == port->number)
                return cln_invalid(error,
                                   "%s and %s are both %d; give each its own port, or turn one off",
                                   other->setting, port->setting, port->number);
        }
    }
    return serves_data ||
           cln_invalid(error, "every port is off; set ThriftPort%s",
                       config->cluster ? " or Thrift19Port" : ", Thrift19Port or CqlPort");
}

gboolean cln_ports_check(const ClnConfig *config, GHashTable *held, gboolean may_all_be_held,
                         GError **error)
{
    ClnPorts ports;
    cln_ports_init(&ports, config, &(ClnService){0}, NULL, NULL);
    if (!check_numbers(&ports, config, error))
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(ports.each); i++) {
        const ClnNamedPort *port = &ports.each[i];
        gboolean may_be_held =
            may_all_be_held || (held && g_hash_table_contains(held, GINT_TO_POINTER(port->number)));
        if (port->number != CLN_PORT_OFF &&
            !cln_server_probe(config->listen_address, port->number, may_be_held, error)) {
            g_prefix_error(error, "%s: ", port->setting);
            return FALSE;
        }
    }
    return TRUE;
}

gboolean cln_ports_open(ClnPorts *ports, ClnServer *server, const ClnConfig *config, ClnTls *tls,
                        GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(ports->each); i++) {
        ClnNamedPort *port = &ports->each[i];
        if (port->number == CLN_PORT_OFF)
            continue;
        port->net.tls = cln_config_has_tls(config, port->setting) ? tls : NULL;
        port->address =
            cln_server_listen(server, config->listen_address, port->number, &port->net, error);
        if (!port->address) {
            g_prefix_error(error, "%s: ", port->setting);
            return FALSE;
        }
    }
    return TRUE;
}

void cln_ports_announce(const ClnPorts *ports, const ClnConfig *config)
{
    gboolean is_exposed = FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(ports->each); i++) {
        const ClnNamedPort *port = &ports->each[i];
        if (!port->address)
            continue;
        g_autofree char *address = cln_address_format(port->address->ip, port->address->port);
        g_message("%s on %s%s", port->what, address, port->net.tls ? ", with TLS" : "");
        is_exposed |= port->net.protocol != &cln_admin_http_protocol &&
                      !cln_address_is_loopback(port->address) &&
                      !(port->net.tls && config->tls_client_ca_file);
    }
    if (config->cluster && config->cql_port != CLN_PORT_OFF)
        g_message("CqlPort stays closed: native clients connect to the cluster itself");
    if (is_exposed && !config->access)
        g_warning("listening beyond loopback without an Authenticator: anyone who can reach %s can "
                  "read, change and delete all data",
                  config->listen_address);
}
