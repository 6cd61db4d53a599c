#include "client/cql/contact.h"

#include <netdb.h>

#include "base/bytes.h"
#include "base/error.h"

char *cln_contact_parse(const char *text, int *port, GError **error)
{
    const char *host = text, *end = strchr(text, ':');
    if (*text == '[')
        end = strchr(++host, ']');
    else if (!end || g_hostname_is_ip_address(text))
        end = text + strlen(text);
    const char *rest = end ? end + (host != text) : "";
    gint64 number = CLN_DEFAULT_CONTACT_PORT;
    if (!end || end == host ||
        (*rest && (*rest != ':' ||
                   !g_ascii_string_to_signed(rest + 1, 10, 1, G_MAXUINT16, &number, NULL)))) {
        g_set_error(error, CLN_ERROR, CLN_ERROR_INVALID,
                    "%s is not a contact point; use HOST, HOST:PORT or [ADDRESS]:PORT, with a port "
                    "from 1 to 65535",
                    CLN_QUOTE_TEXT(text));
        return NULL;
    }
    *port = (int)number;
    return g_strndup(host, (gsize)(end - host));
}

GArray *cln_contact_resolve(const char *host, int port, GError **error)
{
    struct addrinfo *found = NULL;
    int status = getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status) {
        g_set_error(error, CLN_ERROR, CLN_ERROR_UNAVAILABLE, "cannot resolve %s: %s",
                    CLN_QUOTE_TEXT(host), gai_strerror(status));
        return NULL;
    }
    GArray *addresses = g_array_new(FALSE, FALSE, sizeof(ClnAddress));
    for (const struct addrinfo *each = found; each; each = each->ai_next) {
        ClnAddress address = {.port = port};
        if (!getnameinfo(each->ai_addr, each->ai_addrlen, address.ip, sizeof address.ip, NULL, 0,
                         NI_NUMERICHOST))
            g_array_append_val(addresses, address);
    }
    freeaddrinfo(found);
    return addresses;
}
