/* startup.h: the first steps of a server's start, which `check` takes too, so that the two commands
 * accept the same files. */
#pragma once

#include "config/config.h"
#include "net/tls.h"

enum {
    CLN_STARTUP_FLAGS = 7,
};

/* A file, and the flags that override it. Each may be NULL. */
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

/* Refuses a configuration that asks for protection which it would not get, and loads its
 * certificates as cln_cli_load_tls does. */
gboolean cln_startup_secure(ClnConfig *config, ClnTls **out_tls, GError **error);
