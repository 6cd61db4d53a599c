/* commands.h: the entry point of each subcommand, and helpers for parsing flags. An entry point
 * gets the arguments with its own name as argv[0], and returns the process's exit status.
 * Threads: the main thread. */
#pragma once

#include <glib.h>

enum {
    CLN_EXIT_OK = 0,
    CLN_EXIT_FAILED = 1,
    CLN_EXIT_USAGE = 2,
};

int cln_bench_main(int argc, char **argv);
int cln_check_main(int argc, char **argv);
int cln_copy_main(int argc, char **argv);
int cln_export_main(int argc, char **argv);
int cln_import_main(int argc, char **argv);
int cln_reload_main(int argc, char **argv);
int cln_restore_main(int argc, char **argv);
int cln_scrub_main(int argc, char **argv);
int cln_serve_main(int argc, char **argv);
int cln_shell_main(int argc, char **argv);
int cln_snapshot_main(int argc, char **argv);
int cln_verify_main(int argc, char **argv);

/* Parses the flags in @entries, and removes them from the arguments. That leaves the command's name
 * and at most @max_operands operands. @operands and @summary are shown by --help. On a usage error,
 * it prints a message and returns FALSE. */
gboolean cln_cli_parse(int *argc, char ***argv, const GOptionEntry *entries, const char *operands,
                       int max_operands, const char *summary);

/* Parses @text, the value of @flag, as a number from @min to @max. If @text is NULL, it leaves
 * *@out unchanged. On a usage error, it prints a message and returns FALSE. */
gboolean cln_cli_parse_number(const char *flag, const char *text, guint min, guint max,
                              guint64 *out);

/* Prints @error to standard error and returns CLN_EXIT_FAILED. */
int cln_cli_fail(const GError *error);
