/* commands.h: the entry point of each subcommand, and helpers for parsing flags. An entry point
 * gets the arguments with its own name as argv[0], and returns the process's exit status.
 * Threads: the main thread. */
#pragma once

#include <glib.h>

#include "model/consistency.h"

enum {
    CLN_EXIT_OK = 0,
    CLN_EXIT_FAILED = 1,
    CLN_EXIT_USAGE = 2,
};

int cln_bench_main(int argc, char **argv);
int cln_check_main(int argc, char **argv);
int cln_compact_main(int argc, char **argv);
int cln_copy_main(int argc, char **argv);
int cln_export_main(int argc, char **argv);
int cln_import_main(int argc, char **argv);
int cln_reload_main(int argc, char **argv);
int cln_restore_main(int argc, char **argv);
int cln_scrub_main(int argc, char **argv);
int cln_serve_main(int argc, char **argv);
int cln_shell_main(int argc, char **argv);
int cln_snapshot_main(int argc, char **argv);
int cln_status_main(int argc, char **argv);
int cln_undrop_main(int argc, char **argv);
int cln_verify_main(int argc, char **argv);

/* Prints a usage error, and returns FALSE. The parsers below fail in this way. */
gboolean cln_cli_refuse(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Parses the flags in @entries, and removes them from the arguments. That leaves the command's name
 * and at most @max_operands operands. @operands and @summary are shown by --help. For text, use
 * G_OPTION_ARG_FILENAME, which passes the bytes unchanged whatever the locale. */
gboolean cln_cli_parse(int *argc, char ***argv, const GOptionEntry *entries, const char *operands,
                       int max_operands, const char *summary);

typedef enum {
    CLN_CLI_CLASSIC,
    CLN_CLI_V19,
    CLN_CLI_CQL,
    CLN_CLI_VALKEY,
} ClnCliApi;

/* These parse @text, the value of @flag. If @text is NULL, they leave *@out unchanged, except that
 * a level defaults to quorum. For a word, *@out is its index among the first @count of @words. An
 * API is one of those up to @last. */
gboolean cln_cli_parse_number(const char *flag, const char *text, guint min, guint max,
                              guint64 *out);
gboolean cln_cli_parse_word(const char *flag, const char *text, const char *const *words,
                            guint count, guint *out);
gboolean cln_cli_parse_api(const char *flag, const char *text, ClnCliApi last, ClnCliApi *out);
gboolean cln_cli_parse_level(const char *flag, const char *text, gboolean allows_one,
                             ClnConsistencyLevel *out);

/* Prints @error to standard error and returns CLN_EXIT_FAILED. */
int cln_cli_fail(const GError *error);
