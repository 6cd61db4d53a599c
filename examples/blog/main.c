/* A small blog on Colonnade. docs/blog.md is a tour of it. Start reading the code at model.c. */
#include <locale.h>
#include <signal.h>
#include <stdio.h>

#include "demo.h"
#include "site.h"

enum {
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
};

#define LOOPBACK "127.0.0.1"

typedef struct {
    GInetAddress *address;
    int port;
    char *thrift_host;
    int thrift_port;
    ClnCredentials credentials;
    gboolean demo;
} Options;

static void options_clear(Options *options)
{
    g_clear_object(&options->address);
    g_free(options->thrift_host);
    cln_credentials_clear(&options->credentials);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static gboolean check(gboolean good, GError **error, const char *message)
{
    if (!good)
        g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, message);
    return good;
}

static gboolean parse_options(Options *options, int argc, char **argv, GError **error)
{
    g_autofree char *listen = NULL;
    const GOptionEntry entries[] = {
        {"port", 0, 0, G_OPTION_ARG_INT, &options->port,
         "Serve pages on this port, or any free one for 0 (default 8080)", "N"},
        {"listen", 0, 0, G_OPTION_ARG_STRING, &listen,
         "Serve pages on this IP address (default " LOOPBACK ")", "ADDRESS"},
        {"thrift-port", 0, 0, G_OPTION_ARG_INT, &options->thrift_port,
         "Colonnade's port (default 9160)", "N"},
        {"thrift-host", 0, 0, G_OPTION_ARG_STRING, &options->thrift_host,
         "Colonnade's host (default " LOOPBACK ")", "HOST"},
        CLN_CREDENTIALS_FLAGS(&options->credentials),
        {"demo", 0, 0, G_OPTION_ARG_NONE, &options->demo,
         "Load the demo posts, if there is no author and no post yet", NULL},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, "A blog that lives in the keyspace " KEYSPACE ".");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return FALSE;
    options->address = g_inet_address_new_from_string(listen ? listen : LOOPBACK);
    return check(argc == 1, error, "only options are taken") &&
           check(options->address != NULL, error, "--listen takes an IP address") &&
           check(options->port >= 0 && options->port <= G_MAXUINT16, error,
                 "--port must be from 0 to 65535") &&
           check(options->thrift_port > 0 && options->thrift_port <= G_MAXUINT16, error,
                 "--thrift-port must be from 1 to 65535") &&
           cln_credentials_load(&options->credentials, error);
}

static void load_demo(Store *store)
{
    if (demo_load(store))
        g_printerr("blog: loaded the demo posts\n");
    else if (store_error(store))
        g_printerr("blog: warning: no demo posts: %s\n", store_error(store)->message);
}

static void announce(GInetAddress *address, guint16 port, const Guard *guard)
{
    g_autofree char *host = g_inet_address_to_string(address);
    g_autofree char *url = g_uri_join(G_URI_FLAGS_NONE, "http", NULL, host, port, "/", NULL, NULL);
    printf("\n  The blog:     %s\n  Writing key:  %s\n\n", url, guard_key(guard));
    fflush(stdout);
}

static gboolean serve(const Options *options, GError **error)
{
    /* Blocked before any thread starts, so that only sigwait() sees them. */
    sigset_t stop_signals;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &stop_signals, NULL);

    HttpServer *server = http_server_new(options->address, options->port, error);
    if (!server)
        return FALSE;
    g_autoptr(Store) store = store_new(options->thrift_host ? options->thrift_host : LOOPBACK,
                                       options->thrift_port, &options->credentials);
    g_autoptr(Guard) guard = guard_new(http_server_port(server));
    g_autoptr(Site) site = site_new(store, guard);
    if (options->demo)
        load_demo(store);

    gboolean started = http_server_start(server, site_handle, site, error);
    if (started) {
        announce(options->address, http_server_port(server), guard);
        sigwait(&stop_signals, &(int){0});
    }
    http_server_free(server); /* first, because its thread uses the rest */
    return started;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    g_set_prgname("blog");
    g_auto(Options) options = {.port = 8080, .thrift_port = 9160};
    g_autoptr(GError) error = NULL;
    if (!parse_options(&options, argc, argv, &error)) {
        g_printerr("blog: %s; see \"blog --help\"\n", error->message);
        return EXIT_USAGE;
    }
    if (!serve(&options, &error)) {
        g_printerr("blog: could not serve on port %d: %s\n", options.port, error->message);
        return EXIT_FAILED;
    }
    return 0;
}
