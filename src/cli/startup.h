/* startup.h: the first steps of starting a server. `serve` and `check` share them, so that they
 * accept the same files and flags.
 * Ownership: a ClnStartup owns its strings.
 * Threads: one at a time. */
#pragma once

#include "config/config.h"
#include "net/tls.h"

enum {
    CLN_STARTUP_FLAGS = 8,
};

/* The path of storage-conf.xml, and the values of the flags that override it. Each may be NULL. */
typedef struct {
    char *path;
    char *values[CLN_STARTUP_FLAGS];
} ClnStartup;

void cln_startup_clear(ClnStartup *startup);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnStartup, cln_startup_clear)

/* Fills CLN_STARTUP_FLAGS entries, which put their values in @startup. */
void cln_startup_describe_flags(ClnStartup *startup, GOptionEntry *entries);

/* Reads the file, and applies the flags. */
ClnConfig *cln_startup_load(const ClnStartup *startup, GError **error);

/* Fails if @config is unservable. Otherwise it loads the server's certificates into *@out_tls,
 * which stays NULL if TLS is off, and checks the TLS files of the cluster. It adds a warning to
 * @config if the certificate has expired. */
gboolean cln_startup_load_security(ClnConfig *config, ClnTls **out_tls, GError **error);

/* How many worker threads a server with @config has. */
guint cln_startup_workers(const ClnConfig *config);
