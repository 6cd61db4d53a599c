/* moving.h: the flags and the report that copy, verify, export and import share. */
#pragma once

#include "tools/migrate/move.h"

typedef struct {
    gboolean has_from, has_to;   /* which servers it talks to */
    gboolean writes;             /* to the second of them */
    const GOptionEntry *entries; /* its own flags; may be NULL */
    const char *operand;         /* for --help, if it takes a file */
    const char *summary;
    const char *done; /* "Copied" */

    /* @path is NULL where none was given, or "-". */
    gboolean (*run)(ClnMove *move, const char *path, gpointer data, GError **error);
    gpointer data;
} ClnMoveCommand;

/* Returns the exit status, which is a failure after any fault. */
int cln_cli_move(int argc, char **argv, const ClnMoveCommand *command);
