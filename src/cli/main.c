/* The program's entry point, which dispatches to a subcommand. */
#include <locale.h>
#include <stdio.h>

#include "base/bytes.h"
#include "cli/commands.h"

/* jemalloc's options, which keep the process within MemoryInMB. With several arenas, memory that
 * one thread frees stays resident for seconds while another thread allocates as much again. The
 * default of keeping freed pages for ten seconds also passes the limit after large replies, and
 * returning them at once doubles the CPU time. */
const char *malloc_conf = "narenas:1,dirty_decay_ms:1000";

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"serve", cln_serve_main, "Run the server"},
    {"check", cln_check_main,
     "Tell whether a storage-conf.xml would be served, and show its schema"},
    {"reload", cln_reload_main, "Have a running server read its storage-conf.xml again"},
    {"status", cln_status_main, "Show what a running server is doing"},
    {"shell", cln_shell_main, "Read and write a running server's data"},
    {"bench", cln_bench_main, "Measure this machine, or a running server"},
    {"snapshot", cln_snapshot_main, "Copy all data as of one moment, while the server runs"},
    {"restore", cln_restore_main, "Put a snapshot or a backup into an empty data directory"},
    {"undrop", cln_undrop_main, "Bring back a dropped or truncated family or keyspace"},
    {"scrub", cln_scrub_main, "Check all stored data, and repair what can be repaired"},
    {"compact", cln_compact_main, "Give back the disk space of deleted and expired data now"},
    {"copy", cln_copy_main, "Copy the schema and the rows of one server to another"},
    {"verify", cln_verify_main, "Compare the rows of two servers"},
    {"export", cln_export_main, "Write a server's schema and rows as JSON Lines"},
    {"import", cln_import_main, "Write such a file to a server"},
};

static void print_usage(FILE *to)
{
    fputs("Usage: colonnade COMMAND [OPTION...]\n\n"
          "A column-family store with super columns, served over Cassandra's Thrift API.\n\n",
          to);
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(to, "  %-10s %s\n", commands[i].name, commands[i].summary);
    fputs("\nSee \"colonnade COMMAND --help\" for a command's options.\n", to);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    if (argc < 2) {
        print_usage(stderr);
        return CLN_EXIT_USAGE;
    }
    const char *name = argv[1];
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, name)) {
        print_usage(stdout);
        return CLN_EXIT_OK;
    }
    if (g_str_equal(name, "--version")) {
        puts("colonnade " PACKAGE_VERSION);
        return CLN_EXIT_OK;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(name, commands[i].name)) {
            g_autofree char *program = g_strconcat("colonnade ", name, NULL);
            g_set_prgname(program);
            return commands[i].run(argc - 1, argv + 1);
        }
    }
    fprintf(stderr, "colonnade: there is no command %s; see \"colonnade --help\"\n",
            CLN_QUOTE_TEXT(name));
    return CLN_EXIT_USAGE;
}
