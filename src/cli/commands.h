/* commands.h: the subcommands, and what they share. Each takes the arguments from its own name on
 * and returns the process's exit status. */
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

/* Takes the flags in @entries out of the arguments, which leaves the command's name and at most
 * @max_operands more. @operands and @summary are for --help. Prints what is wrong, if anything. */
gboolean cln_cli_parse(int *argc, char ***argv, const GOptionEntry *entries, const char *operands,
                       int max_operands, const char *summary);

/* The same for the value of one flag. Keeps *@out where @text is NULL. */
gboolean cln_cli_parse_number(const char *flag, const char *text, guint least, guint most,
                              guint64 *out);

/* Prints @error to standard error and returns CLN_EXIT_FAILED. */
int cln_cli_fail(const GError *error);
