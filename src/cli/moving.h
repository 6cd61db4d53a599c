/* moving.h: the flags and the final report that copy, verify, export and import share.
 * Ownership: a command's fields are borrowed. Threads: only the main thread. */
#pragma once

#include "tools/migrate/move.h"

typedef struct {
    gboolean has_from, has_to;   /* which servers it talks to */
    gboolean writes;             /* whether it writes to the --to server */
    const GOptionEntry *entries; /* its own flags; may be NULL */
    const char *operand;         /* for --help, if it takes a file */
    const char *summary;
    const char *done; /* the first word of the report, such as "Copied" */

    /* Does the work. @path is NULL if no file was given, or if it was "-". */
    gboolean (*run)(ClnMove *move, const char *path, gpointer data, GError **error);
    gpointer data;
} ClnMoveCommand;

/* Parses the flags and runs @command. Returns the exit status, which is a failure also if anything
 * was left out or differed. */
int cln_cli_move(int argc, char **argv, const ClnMoveCommand *command);
